#include "model/data/dataset.h"

#include "model/data/sample_file.h"
#include "model/graph/outputs.h"

#include <algorithm>
#include <cmath>

namespace binpoint {
namespace {

int classCount(const Graph& graph)
{
    return graph.outputs.empty() ? 0 : std::max(graph[graph.outputs[0].node].size(), 2);
}

int targetSize(const Graph& graph)
{
    if (graph.outputs.empty())
        return 0;
    const Node& output = graph[graph.outputs[0].node];
    return output.size() == 1 && givesProbabilities(graph[computingNode(graph, graph.outputs[0].node)]) ? 0
                                                                                                        : output.size();
}

/// `front` has the inputs, and `graph` the outputs.
std::vector<WantedSamples> wantedSamples(const DataSource& source, const Graph& front, const Graph& graph)
{
    std::vector<WantedSamples> wanted;
    for (const Port& port : front.inputs) {
        const Shape shape = withoutBatch(front[port.node].shape);
        WantedSamples& each =
            wanted.emplace_back(WantedSamples{port.name, shape.empty() ? Shape{1} : shape, port.channelAxis == 1,
                                              classCount(graph), targetSize(graph), source.reading, source.usual});
        const Node* spectrum = spectrumBehind(front, port.node);
        each.takesSpectrum = spectrum != nullptr;
        each.sampleRate = spectrum ? spectrum->as<op::Spectrum>()->sampleRate : 0;
        if (graph.isStateful())
            each.callHop = source.usual.hop.value_or(
                spectrum ? std::min(each.size(), spectrum->shape[1] * spectrum->as<op::Spectrum>()->hop) : each.size());
    }
    return wanted;
}

/// The length of the shortest axis that an index input picks from.
float indexLimit(const Graph& graph, NodeId input)
{
    float limit = unbounded;
    for (const Node& node : graph.nodes) {
        const auto* gather = node.as<op::Gather>();
        // A mask's table has two entries, for 0 and for every other index.
        if (!gather || graph[node.inputs[0]].shape == Shape{2})
            continue;
        NodeId source = node.inputs[1];
        while (graph[source].is<op::Reshape, op::Transpose, op::Broadcast>())
            source = graph[source].inputs[0];
        if (source == input)
            limit = std::min(limit, static_cast<float>(graph[node.inputs[0]].shape[gather->axis]));
    }
    return limit;
}

void checkValues(const std::vector<float>& values, const Graph& graph, const Port& port, const Path& path)
{
    const Node& input = graph[port.node];
    const float limit = input.isIndex ? indexLimit(graph, port.node) : unbounded;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const float value = values[i];
        if (!std::isfinite(value))
            refuse("{}: sample {} (counted from 0) holds {} in element {} of input '{}'; correct or remove it",
                   pathToText(path), i / input.size(), std::isnan(value) ? "NaN" : "infinity", i % input.size(),
                   port.name);
        if (input.isIndex && value != std::floor(value))
            refuse("{}: sample {} (counted from 0) holds {}, but input '{}' takes whole numbers as indices",
                   pathToText(path), i / input.size(), value, port.name);
        if (value >= limit || value < -limit)
            refuse("{}: sample {} (counted from 0) holds the index {}, but input '{}' picks from only {} entries",
                   pathToText(path), i / input.size(), value, port.name, limit);
    }
}

/// Whether the numbers give each sample the first output's values, or a class for each of its places.
bool areTargets(const std::vector<float>& numbers, int count, const Graph& graph)
{
    if (graph.outputs.empty() || numbers.empty() || numbers.size() % count != 0)
        return false;
    const std::ptrdiff_t each = std::ssize(numbers) / count;
    const AxisSplit classes = classLayout(graph, graph.outputs[0]);
    const bool isMask = each > 1 && each == std::ptrdiff_t{classes.outer} * classes.inner &&
                        std::ranges::all_of(numbers, [](float number) { return number == std::floor(number); });
    return isMask || each == graph[graph.outputs[0].node].size();
}

/// Numbers named labels as the known names are ordered. Gives a name that is not among those, and then changes nothing.
std::optional<std::string> renumber(Labels& labels, const std::vector<std::string>& known)
{
    std::vector<int> places;
    for (const std::string& name : labels.names) {
        places.push_back(static_cast<int>(std::ranges::find(known, name) - known.begin()));
        if (places.back() == std::ssize(known))
            return name;
    }
    for (std::size_t sample = 0; !places.empty() && sample < labels.classes.size(); ++sample)
        labels.classes[sample] = places[labels.classes[sample]];
    labels.names = known;
    return std::nullopt;
}

void setClasses(Dataset& dataset, Labels labels, const Path& path, const Graph& graph)
{
    if (std::ssize(labels.classes) != dataset.count)
        refuse("{}: there are {} labels for {} samples; give one for each", pathToText(path), labels.classes.size(),
               dataset.count);
    const auto warn = [&](const std::string& text) {
        dataset.notices.push_back({Problem::Severity::Warning, {}, pathToText(path) + ": " + text});
    };
    const bool isNamed = !labels.names.empty();
    if (isNamed && !dataset.classNames.empty())
        if (const std::optional<std::string> stranger = renumber(labels, dataset.classNames))
            warn(fmt::format("its class '{}' is not among the project's class names, so its classes are numbered in "
                             "sorted order",
                             *stranger));
    const int classes = classCount(graph);
    const int highest = std::ranges::max(labels.classes);
    // An autoencoder's labels tell the anomalies, and a single number may well be a count.
    if (isNamed && std::ssize(labels.names) != classes && !mirrorsItsInput(graph))
        warn(fmt::format("its {} class name(s) are numbered in sorted order, but the model has {} classes, so the "
                         "accuracy may be wrong; use the classes' numbers as their names",
                         labels.names.size(), classes));
    else if (highest >= classes && targetSize(graph) != 1)
        warn(fmt::format("the labels reach {}, but the model's classes are 0 to {}", highest, classes - 1));
    dataset.labels = std::move(labels.classes);
    if (isNamed)
        dataset.classNames = std::move(labels.names);
}

/// Gives whether they were of any use.
bool setLabels(Dataset& dataset, Labels labels, const Path& path, const Graph& graph)
{
    if (areTargets(labels.numbers, dataset.count, graph)) {
        const auto broken = std::ranges::find_if(labels.numbers, [](float number) { return !std::isfinite(number); });
        if (broken != labels.numbers.end())
            refuse("{}: the target of sample {} (counted from 0) is {}; correct or remove it", pathToText(path),
                   (broken - labels.numbers.begin()) / (std::ssize(labels.numbers) / dataset.count), *broken);
        dataset.targets = std::move(labels.numbers);
    }
    if (!labels.classes.empty())
        setClasses(dataset, std::move(labels), path, graph);
    return !dataset.labels.empty() || !dataset.targets.empty();
}

constexpr const char* uselessLabels = "neither whole class numbers from 0, one-hot rows, masks nor values for the "
                                      "model's first output, for each sample";

std::vector<Samples> readInputs(const DataSource& source, const std::vector<WantedSamples>& wanted)
{
    if (wanted.size() == 1 && source.paths.size() > 1)
        if (std::optional<Samples> recorded = readRecordings(source.paths, wanted[0]))
            return {std::move(*recorded)};
    if (wanted.empty() || (source.paths.size() != 1 && source.paths.size() != wanted.size()))
        refuse("{} data file(s) were given for a model with {} input(s); give one file, or one for each input",
               source.paths.size(), wanted.size());
    if (source.paths.size() == 1)
        return readSampleFile(source.paths[0], wanted, source.rawType);
    std::vector<Samples> samples;
    for (std::size_t i = 0; i < wanted.size(); ++i)
        samples.push_back(std::move(readSampleFile(source.paths[i], {wanted[i]}, source.rawType)[0]));
    return samples;
}

} // namespace

Dataset loadDataset(const DataSource& source, const Graph& graph, const std::vector<std::string>& classNames,
                    const Graph* frontEnd)
{
    const Graph& front = frontEnd ? *frontEnd : graph;
    std::vector<Samples> inputs = readInputs(source, wantedSamples(source, front, graph));
    Dataset dataset{.classNames = classNames};
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const Path& path = source.paths[source.paths.size() == 1 ? 0 : i];
        const Port& port = front.inputs[i];
        Samples& samples = inputs[i];
        const int count = static_cast<int>(samples.values.size() / front[port.node].size());
        if (i > 0 && count != dataset.count)
            refuse("{}: input '{}' has {} samples, but input '{}' has {}; give each the same number", pathToText(path),
                   port.name, count, graph.inputs[0].name, dataset.count);
        checkValues(samples.values, front, port, path);
        dataset.isSequence = samples.isSequence;
        dataset.secondsApart = samples.isSequence ? samples.secondsApart : 0;
        dataset.count = count;
        dataset.inputs.push_back(std::move(samples.values));
        std::ranges::move(samples.columns, std::back_inserter(dataset.columns));
        for (const std::string& notice : samples.notices)
            dataset.notices.push_back({Problem::Severity::Notice, {}, pathToText(path) + ": " + notice});
        const bool isLabelled = !samples.labels.classes.empty() || !samples.labels.numbers.empty();
        if (isLabelled && !graph.outputs.empty() && source.labels.empty() && dataset.labels.empty() &&
            dataset.targets.empty() && !setLabels(dataset, std::move(samples.labels), path, graph))
            dataset.notices.push_back(
                {Problem::Severity::Notice,
                 {},
                 fmt::format("{}: 'y' holds {}, and is left out", pathToText(path), uselessLabels)});
    }
    if (!source.labels.empty() &&
        !setLabels(dataset, readLabelFile(source.labels, dataset.count, targetSize(graph)), source.labels, graph))
        refuse("{}: it holds {}", pathToText(source.labels), uselessLabels);
    return dataset;
}

} // namespace binpoint
