#include "model/base/limits.h"
#include "model/front_end/libraries.h"

#include <cmath>
#include <numbers>

namespace binpoint::front_end {

// Kaldi and python_speech_features, which emphasise the high frequencies and time their frames.
namespace {

int samplesIn(double count)
{
    return static_cast<int>(std::clamp<double>(count, 0, limits::tensorElements));
}

Array liftered(Array rows, double lifter)
{
    return scaledRows(std::move(rows),
                      [=](int k) { return lifter > 0 ? 1 + lifter / 2 * std::sin(std::numbers::pi * k / lifter) : 1; });
}

Recipe kaldiFrames(Arguments& arguments, bool isCepstrum)
{
    for (const auto& [name, only] : std::initializer_list<std::pair<const char*, QJsonValue>>{{"dither", 0},
                                                                                              {"use_energy", false},

                                                                                              {"subtract_mean", false},
                                                                                              {"vtln_warp", 1},
                                                                                              {"blackman_coeff", 0.42}})
        arguments.require(name, only);
    for (const char* name : {"channel", "energy_floor", "raw_energy", "min_duration", "vtln_low", "vtln_high"})
        arguments.ignore(name);
    // Among bands, it only moves the energy.
    isCepstrum ? arguments.require("htk_compat", false) : arguments.ignore("htk_compat");
    const int rate = arguments.count("sample_frequency", 16000);
    const int size = samplesIn(rate * arguments.number("frame_length", 25, {20, 30, 32}) * 0.001);
    op::Spectrum spectrum{
        .hop = samplesIn(rate * arguments.number("frame_shift", 10, {20}) * 0.001),
        .removesMean = arguments.flag("remove_dc_offset", true),
        .emphasis = static_cast<float>(arguments.number("preemphasis_coefficient", 0.97, {0})),
        .window = namedWindow(
            arguments.choice("window_type", {"povey", "hamming", "hanning", "rectangular", "blackman"}), size, false),
        .length = arguments.flag("round_to_power_of_two", true) ? nextPowerOfTwo(size) : size,
        .kind =
            isCepstrum || arguments.flag("use_power", true) ? op::Spectrum::Kind::Power : op::Spectrum::Kind::Magnitude,
        .sampleRate = rate};
    const double high = arguments.number("high_freq", 0, {-400});
    spectrum.bands = melWeights({.count = arguments.count("num_mel_bins", 23),
                                 .low = arguments.number("low_freq", 20, {0, 40}),
                                 .high = high > 0 ? high : rate / 2.0 + high,
                                 .binWidth = 1.0 * rate / spectrum.length,
                                 .lastBin = spectrum.length / 2 - 1},
                                spectrum.bins());
    if (isCepstrum || arguments.flag("use_log_fbank", true)) {
        spectrum.floor = std::numeric_limits<float>::epsilon();
        spectrum.logGain = 1;
    }
    if (arguments.flag("snip_edges", true))
        return {spectrum};
    return {spectrum, [size](op::Spectrum& padded, int samples) {
                padded.border = op::Spectrum::Border::Symmetric;
                padded.padBefore = size / 2 - padded.hop / 2;
                padded.padAfter =
                    ((samples + padded.hop / 2) / padded.hop - 1) * padded.hop + size - padded.padBefore - samples;
            }};
}

Recipe speechFeaturesFrames(Arguments& arguments, std::optional<int> length)
{
    const int rate = arguments.count("samplerate", 16000);
    const int size = samplesIn(std::round(rate * arguments.number("winlen", 0.025, {0.02, 0.03, 0.032})));
    op::Spectrum spectrum{.hop = samplesIn(std::round(rate * arguments.number("winstep", 0.01, {0.02}))),
                          .emphasis = static_cast<float>(arguments.number("preemph", 0.97, {0})),
                          .window = namedWindow(readWindowName(arguments, "winfunc", "boxcar"), size, false),
                          .length = arguments.count("nfft", length.value_or(nextPowerOfTwo(size)), {256, 512, 1024}),
                          .kind = op::Spectrum::Kind::Power,
                          .floor = static_cast<float>(std::numeric_limits<double>::epsilon()),
                          .logGain = 1,
                          .sampleRate = rate};
    spectrum.emphasisSpansFrames = spectrum.emphasis != 0;
    spectrum.window.resize(std::min(size, spectrum.length));
    for (float& value : spectrum.window)
        value = static_cast<float>(value / std::sqrt(spectrum.length));
    spectrum.bands = melWeights({.count = arguments.count("nfilt", 26, {32, 40}),
                                 .low = arguments.number("lowfreq", 0, {300}),
                                 .high = arguments.number("highfreq", rate / 2.0, {4000}),
                                 .binWidth = rate / (spectrum.length + 1.0),
                                 .triangles = MelBands::Triangles::OnBins},
                                spectrum.bins());
    return {spectrum, [size](op::Spectrum& padded, int samples) {
                const int hops = (std::max(samples - size, 0) + padded.hop - 1) / padded.hop;
                padded.padAfter = hops * padded.hop + static_cast<int>(padded.window.size()) - samples;
            }};
}

/// The frame's energy becomes one more band, which the first coefficient alone takes.
Array withEnergyFirst(op::Spectrum& spectrum, const Array& rows)
{
    const int count = rows.shape[1];
    Array bands = *spectrum.bands;
    bands.values.insert(bands.values.end(), spectrum.bins(), 1);
    ++bands.shape[0];
    spectrum.bands = std::make_shared<const Array>(std::move(bands));
    Array wider{{rows.shape[0], count + 1}, std::vector<float>(rows.values.size() + rows.shape[0])};
    wider.values[count] = 1;
    for (int i = count; i < std::ssize(rows.values); ++i)
        wider.values[i + i / count] = rows.values[i];
    return wider;
}

} // namespace

Recipe kaldiBands(Arguments& arguments)
{
    return kaldiFrames(arguments, false);
}

Recipe kaldiCepstrum(Arguments& arguments)
{
    Recipe recipe = kaldiFrames(arguments, true);
    const Array rows = cosineTransform(arguments.count("num_ceps", 13), recipe.spectrum.bands->shape[0]);
    appendTransform(recipe, liftered(rows, arguments.number("cepstral_lifter", 22, {0})));
    return recipe;
}

Recipe speechFeaturesBands(Arguments& arguments)
{
    return speechFeaturesFrames(arguments, 512);
}

Recipe speechFeaturesCepstrum(Arguments& arguments)
{
    Recipe recipe = speechFeaturesFrames(arguments, {});
    Array rows = cosineTransform(arguments.count("numcep", 13), recipe.spectrum.bands->shape[0]);
    rows = liftered(std::move(rows), arguments.number("ceplifter", 22, {0}));
    appendTransform(recipe, arguments.flag("appendEnergy", true) ? withEnergyFirst(recipe.spectrum, rows) : rows);
    return recipe;
}

} // namespace binpoint::front_end
