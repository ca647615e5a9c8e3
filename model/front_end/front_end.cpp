#include "model/front_end/front_end.h"

#include "model/base/context.h"
#include "model/base/limits.h"
#include "model/front_end/description.h"

#include <QJsonDocument>

namespace binpoint {
namespace {

using namespace front_end;

NodeId withScaling(Builder& builder, NodeId x, const Description& description)
{
    const auto byBand = [&](const std::vector<double>& numbers, const char* name) {
        if (const int bands = builder.shape(x).back(); numbers.size() != 1 && std::ssize(numbers) != bands)
            refuse("\"{}\" has {} values, but a frame has {} features", name, numbers.size(), bands);
        return builder.constant({{static_cast<int>(numbers.size())}, {numbers.begin(), numbers.end()}});
    };
    if (description.scale)
        x = builder.product(x, builder.scalar(static_cast<float>(*description.scale)));
    if (!description.mean.empty())
        x = builder.difference(x, byBand(description.mean, "mean"));
    return description.deviation.empty()
               ? x
               : builder.binary(op::Binary::Kind::Divide, x, byBand(description.deviation, "std"));
}

/// Gives [1, frames, features], or the last two the other way round.
NodeId addLayers(Builder& builder, const Description& description, const std::string& input, int samples, bool streams)
{
    const Recipe& recipe = description.recipe;
    op::Spectrum spectrum = recipe.spectrum;
    if (recipe.pad && !streams)
        recipe.pad(spectrum, samples);
    builder.setLayer(input);
    const NodeId sound = builder.input(input, {1, samples});
    builder.setLayer(frontEndLayer);
    NodeId x = builder.setPart(builder.add(std::move(spectrum), {sound}), "spectrum");
    x = withScaling(builder, recipe.finish ? recipe.finish(builder, x, streams) : x, description);
    x = recipe.bandsFirst ? builder.transpose(x, {0, 2, 1}) : x;
    markFrontEnd(builder, sound + 1);
    return x;
}

/// Frames and features.
std::pair<int, int> extentsFor(const Description& description, int samples, bool streams)
{
    Builder builder;
    const Shape shape = builder.shape(addLayers(builder, description, "sound", samples, streams));
    return description.recipe.bandsFirst ? std::pair(shape[2], shape[1]) : std::pair(shape[1], shape[2]);
}

/// The clip that gives as many frames as the model takes: of whole seconds if one does, and else the shortest.
int samplesFor(const Description& description, const FeatureDemand& demand)
{
    const op::Spectrum& spectrum = description.recipe.spectrum;
    const int frame = static_cast<int>(spectrum.window.size());
    const auto [someFrames, features] = extentsFor(description, 4 * frame, demand.streams);
    const std::int64_t frames = std::max<std::int64_t>(elementCount(demand.shape) / features, 1);
    const auto framesOf = [&](std::int64_t samples) {
        return extentsFor(description, static_cast<int>(std::min(samples, limits::tensorElements)), demand.streams)
            .first;
    };
    if (demand.streams)
        return static_cast<int>(std::min(frame + (frames - 1) * spectrum.hop, limits::tensorElements));
    std::int64_t samples =
        std::clamp<std::int64_t>(4 * frame + (frames - someFrames) * spectrum.hop, frame, limits::tensorElements);
    const std::int64_t seconds = (samples + spectrum.sampleRate / 2) / spectrum.sampleRate * spectrum.sampleRate;
    if (seconds >= frame && framesOf(seconds) == frames)
        return static_cast<int>(seconds);
    for (int step = nextPowerOfTwo(std::min(spectrum.hop, limits::transformLength)); step > 0; step /= 2)
        if (samples - step >= frame && framesOf(samples - step) >= frames)
            samples -= step;
    return static_cast<int>(samples);
}

void checkFit(const Shape& features, const FeatureDemand& demand)
{
    const Shape wanted = withoutOnes(demand.shape);
    if (withoutOnes(features) == wanted || wanted == Shape{static_cast<int>(elementCount(features))})
        return;
    const bool fitsTurned = wanted == withoutOnes({features[2], features[1]});
    refuse("it gives features of {}, but input '{}' takes {}; {}", describe(withoutBatch(features)), demand.input,
           describe(withoutBatch(demand.shape)),
           fitsTurned ? "they fit with the other value of \"transpose\", which swaps the axes"
                      : "check \"samples\", the hop and the number of bands");
}

/// micro_speech and microWakeWord divide the operator's numbers by 25.6, so that they end near 26.
bool wantsUsualScale(const Description& description, const FeatureDemand& demand)
{
    const QJsonObject& given = description.arguments.given();
    return given["like"] == "audio_microfrontend" && !description.scale && description.deviation.empty() &&
           given["out_scale"].toDouble(1) == 1 && demand.largest > 25 && demand.largest < 27;
}

} // namespace

std::string checkedFrontEnd(std::string_view json)
{
    const QJsonObject object = objectIn(json);
    const Description description(object);
    extentsFor(description, description.samples.value_or(4 * description.recipe.spectrum.length), false);
    return jsonText(object);
}

std::string readFrontEnd(const Path& path)
{
    const std::string bytes = readFile(path, limits::jsonBytes);
    return concerning(pathToText(path), [&] { return checkedFrontEnd(bytes); });
}

FrontEnd makeFrontEnd(const std::string& text, const std::optional<FeatureDemand>& demand)
{
    Description description(objectIn(text));
    FrontEnd made;
    for (const Argument& argument : description.arguments.read())
        if (!argument.value.isNull() && !argument.value.isUndefined() && !argument.value.isArray())
            made.settings.emplace_back(argument.name.toStdString(),
                                       argument.value.toVariant().toString().toStdString());
    if (!demand && !description.samples)
        refuse("\"samples\" is missing: the length of a clip");
    // A model with state that takes a whole clip is no stream of frames.
    bool streams = demand && demand->streams;
    if (streams && description.samples) {
        const auto [frames, features] = extentsFor(description, *description.samples, false);
        streams = std::int64_t{frames} * features != elementCount(demand->shape) ||
                  extentsFor(description, *description.samples, true).first == frames;
    }
    int samples = description.samples.value_or(0);
    if (demand && (streams || samples == 0)) {
        samples = samplesFor(description, {demand->input, demand->shape, streams});
        made.notices.push_back(
            streams
                ? fmt::format("each call takes {} samples, and the sound moves on by as many frames as the model takes",
                              samples)
                : fmt::format(
                      "a clip is taken to have {} samples, which fits the model; \"samples\" gives another length",
                      samples));
    }
    if (demand && wantsUsualScale(description, *demand)) {
        description.scale = 1 / 25.6;
        made.notices.emplace_back("the features are divided by 25.6, as in micro_speech and microWakeWord, since the "
                                  "model's input ends near 26; \"scale\" gives another factor");
    }
    Builder builder;
    NodeId x = addLayers(builder, description, demand ? demand->input : "sound", samples, streams);
    if (demand) {
        checkFit(builder.shape(x), *demand);
        x = builder.reshape(x, demand->shape);
        builder.setFrontEnd(x);
    }
    builder.output("features", x);
    made.graph = std::move(builder).finish();
    return made;
}

std::vector<std::string> frontEndLibraries()
{
    std::vector<std::string> names(libraries().size());
    std::ranges::transform(libraries(), names.begin(), &Library::name);
    return names;
}

std::string startingFrontEnd(const std::string& name, int sampleRate)
{
    const Library& library = *std::ranges::find(libraries(), name, &Library::name);
    QJsonObject object = objectIn(library.start);
    object["like"] = library.name;
    object[library.rateKey] = sampleRate;
    return jsonText(object);
}

std::string withFeatureScaling(const std::string& description, std::optional<double> scale,
                               const std::vector<double>& mean, const std::vector<double>& deviation)
{
    QJsonObject object = objectIn(description);
    if (scale)
        object["scale"] = *scale;
    for (const auto& [name, numbers] : {std::pair("mean", mean), {"std", deviation}})
        if (!numbers.empty())
            object[name] = QJsonArray::fromVariantList(QVariantList(numbers.begin(), numbers.end()));
    return jsonText(object);
}

std::string withScalingOf(const std::string& description, const std::string& other)
{
    QJsonObject object = objectIn(description);
    const QJsonObject before = objectIn(other);
    for (const char* key : {"scale", "mean", "std"})
        if (!object.contains(key) && before.contains(key))
            object[key] = before[key];
    return jsonText(object);
}

} // namespace binpoint
