#include "model/front_end/libraries.h"

#include <cmath>
#include <numbers>
#include <numeric>

namespace binpoint::front_end {

// librosa and torchaudio's transforms, which centre their frames and give the bands first.
namespace {

Recipe centredFrames(Arguments& arguments, op::Spectrum spectrum, const QStringList& padModes)
{
    using enum op::Spectrum::Border;
    const std::string mode = arguments.choice("pad_mode", padModes);
    spectrum.border = mode == "constant" ? Zeros : mode == "reflect" ? Reflect : Symmetric;
    const int amount = arguments.flag("center", true) ? spectrum.length / 2 : 0;
    return {std::move(spectrum),
            [amount](op::Spectrum& padded, int) { padded.padBefore = padded.padAfter = amount; },
            {},
            true};
}

Recipe librosaFrames(Arguments& arguments, std::optional<int> hop, int power)
{
    const int rate = arguments.count("sr", 22050);
    const int length = arguments.count("n_fft", 2048, {256, 400, 512, 1024});
    const int size = arguments.count("win_length", length, {rate / 40, rate * 3 / 100});
    if (arguments.given().value("hop_length").isNull())
        hop.reset();
    arguments.ignore("dtype");
    return centredFrames(
        arguments,
        {.hop = arguments.count("hop_length", hop.value_or(size / 4), {length / 4, length / 2, rate / 100, rate / 50}),
         .window = centredIn(namedWindow(readWindowName(arguments, "window", "hann"), size, true), length),
         .length = length,
         .kind = readPower(arguments, power),
         .sampleRate = rate},
        {"constant", "reflect", "symmetric"});
}

Recipe librosaBands(Arguments& arguments, const char* normKey)
{
    Recipe recipe = librosaFrames(arguments, 512, 2);
    op::Spectrum& spectrum = recipe.spectrum;
    spectrum.bands = melWeights({.count = arguments.count("n_mels", 128, {20, 26, 32, 40, 64, 80}),
                                 .low = arguments.number("fmin", 0, {20, 50, 125}),
                                 .high = arguments.number("fmax", spectrum.sampleRate / 2.0, {4000, 7600, 8000}),
                                 .binWidth = 1.0 * spectrum.sampleRate / spectrum.length,
                                 .triangles = MelBands::Triangles::InHertz,
                                 .slaneyScale = !arguments.flag("htk", false),
                                 .equalArea = arguments.choice(normKey, {"slaney", ""}) == "slaney"},
                                spectrum.bins());
    return recipe;
}

Array cepstrumRows(Arguments& arguments, const Recipe& recipe, int count)
{
    const int bands = recipe.spectrum.bands->shape[0];
    arguments.require("dct_type", 2);
    const bool isOrthonormal = arguments.choice("norm", {"ortho", ""}) == "ortho";
    return scaledRows(cosineTransform(arguments.count("n_mfcc", count), bands),
                      [&](int k) { return isOrthonormal ? 1 : std::sqrt(bands * (k == 0 ? 4.0 : 2.0)); });
}

Recipe torchFrames(Arguments& arguments)
{
    const int rate = arguments.count("sample_rate", 16000);
    const int length = arguments.count("n_fft", 400, {256, 512, 1024, 2048});
    const int size = arguments.count("win_length", length, {rate / 40, rate * 3 / 100});
    std::vector<float> window = namedWindow(readWindowName(arguments, "window_fn", "hann"), size, true);
    const QJsonValue normalized = arguments.value("normalized", false, {true});
    if (!normalized.isBool() && normalized != "window" && normalized != "frame_length")
        refuse("\"normalized\" is true, false, \"window\" or \"frame_length\"");
    const double energy = normalized == false ? 1
                          : normalized == "frame_length"
                              ? length
                              : std::inner_product(window.begin(), window.end(), window.begin(), 0.0);
    for (float& value : window)
        value = static_cast<float>(value / std::sqrt(energy));
    arguments.require("pad", 0);
    arguments.require("wkwargs", {});
    arguments.require("onesided", arguments.has("onesided") ? true : QJsonValue());
    return centredFrames(arguments,
                         {.hop = arguments.count("hop_length", size / 2, {length / 4, rate / 100, rate / 50}),
                          .window = centredIn(std::move(window), length),
                          .length = length,
                          .kind = readPower(arguments, 2),
                          .sampleRate = rate},
                         {"reflect", "constant"});
}

Recipe torchBands(Arguments& arguments, const char* normKey)
{
    Recipe recipe = torchFrames(arguments);
    op::Spectrum& spectrum = recipe.spectrum;
    const int highest = spectrum.sampleRate / 2;
    spectrum.bands = melWeights({.count = arguments.count("n_mels", 128, {20, 23, 32, 40, 64, 80}),
                                 .low = arguments.number("f_min", 0, {20, 50, 125}),
                                 .high = arguments.number("f_max", highest, {4000, 7600, 8000}),
                                 .binWidth = 1.0 * highest / (spectrum.bins() - 1),
                                 .triangles = MelBands::Triangles::InHertz,
                                 .slaneyScale = arguments.choice("mel_scale", {"htk", "slaney"}) == "slaney",
                                 .equalArea = arguments.choice(normKey, {"", "slaney"}) == "slaney"},
                                spectrum.bins());
    return recipe;
}

Recipe withLog(Arguments& arguments, Recipe recipe, const QJsonValue& topDb)
{
    readLog(arguments, recipe, {}, topDb);
    return recipe;
}

} // namespace

Recipe librosaSpectrum(Arguments& arguments)
{
    return withLog(arguments, librosaFrames(arguments, {}, 1), 80);
}

Recipe librosaMel(Arguments& arguments)
{
    return withLog(arguments, librosaBands(arguments, "norm"), 80);
}

Recipe librosaCepstrum(Arguments& arguments)
{
    Recipe recipe = librosaBands(arguments, "mel_norm");
    readLog(arguments, recipe, "db", 80);
    const double lifter = arguments.number("lifter", 0, {22});
    appendTransform(recipe, scaledRows(cepstrumRows(arguments, recipe, 20), [=](int k) {
                        return lifter > 0 ? 1 + lifter / 2 * std::sin(std::numbers::pi * (k + 1) / lifter) : 1;
                    }));
    return recipe;
}

Recipe torchSpectrum(Arguments& arguments)
{
    return withLog(arguments, torchFrames(arguments), {});
}

Recipe torchMel(Arguments& arguments)
{
    return withLog(arguments, torchBands(arguments, "norm"), {});
}

Recipe torchCepstrum(Arguments& arguments)
{
    // Both it and its mel spectrogram have an argument "norm".
    arguments.unpack("melkwargs", {{"norm", "mel_norm"}});
    Recipe recipe = torchBands(arguments, "mel_norm");
    readLog(arguments, recipe, arguments.flag("log_mels", false) ? QJsonValue(1e-6) : "db", 80);
    appendTransform(recipe, cepstrumRows(arguments, recipe, 40));
    return recipe;
}

} // namespace binpoint::front_end
