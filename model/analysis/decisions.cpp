#include "model/analysis/decisions.h"

#include "model/graph/outputs.h"

#include <numeric>

namespace binpoint {
namespace {

/// The class at each place. One channel says yes or no.
std::vector<int> maskOf(Reals values, AxisSplit classes, float threshold)
{
    std::vector<int> mask;
    for (int outer = 0; outer < classes.outer; ++outer)
        for (int inner = 0; inner < classes.inner; ++inner) {
            const auto score = [&](int index) {
                return values[(outer * classes.length + index) * classes.inner + inner];
            };
            int best = 0;
            for (int index = 1; index < classes.length; ++index)
                best = score(index) > score(best) ? index : best;
            mask.push_back(classes.length == 1 && score(0) >= threshold ? 1 : best);
        }
    return mask;
}

/// Counts each class's decisions. A place whose true class the model lacks, such as 255, is left out.
void addMask(std::vector<Decisions>& byClass, const std::vector<int>& found, const std::vector<int>& truth)
{
    for (std::size_t place = 0; place < found.size(); ++place) {
        if (truth[place] < 0 || truth[place] >= std::ssize(byClass))
            continue;
        byClass[truth[place]].add(found[place] == truth[place], true);
        if (found[place] != truth[place])
            byClass[found[place]].add(true, false);
    }
}

} // namespace

void forEachDefined(const Comparison& comparison, const std::function<void(int)>& visit)
{
    for (int sample = 0; sample < comparison.samples; ++sample)
        if (!std::ranges::binary_search(comparison.undefinedSamples, sample))
            visit(sample);
}

SampleResult::SampleResult(const Evidence& evidence, int sample, int output)
{
    const std::size_t size = evidence.parts.partOf[output].size();
    inFloat = Reals(evidence.comparison.floatOutputs[output].values).subspan(sample * size, size);
    inFixed = Reals(evidence.comparison.fixedOutputs[output].values).subspan(sample * size, size);
    targets = Reals(evidence.samples.targets).subspan(sample * evidence.targetsEach(), evidence.targetsEach());
}

double squaredDistance(Reals a, Reals b)
{
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus{},
                              [](double u, double v) { return (u - v) * (u - v); });
}

double dotProduct(Reals a, Reals b)
{
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus{}, std::multiplies<double>{});
}

double cosineSimilarity(Reals a, Reals b)
{
    const double lengths = std::sqrt(dotProduct(a, a) * dotProduct(b, b));
    return lengths > 0 ? dotProduct(a, b) / lengths : std::ranges::equal(a, b) ? 1 : 0;
}

int measuredOutput(Task task, const Evidence& evidence)
{
    const OutputParts& parts = evidence.parts;
    if (task != Task::Detection)
        return 0;
    if (const auto part = std::ranges::find_if(parts.parts, &OutputPart::isProbability); part != parts.parts.end())
        return part->output;
    return static_cast<int>(std::ranges::min_element(parts.partOf, {}, std::ranges::size) - parts.partOf.begin());
}

Scores detectionScores(Task task, const Evidence& evidence)
{
    const int output = measuredOutput(task, evidence);
    const std::vector<int>& partOf = evidence.parts.partOf[output];
    const auto isProbability = [&](int part) { return evidence.parts.parts[part].isProbability; };
    const bool probabilities = std::ranges::any_of(partOf, isProbability);
    const bool byTargets = output == 0 && evidence.hasValueTargets();
    const std::vector<int>& labels = evidence.samples.labels;
    const bool byLabels = output == 0 && !labels.empty() && withoutOnes(evidence.output().shape).size() <= 1;

    Scores scores{.hasTruth = byTargets || byLabels, .threshold = probabilities ? 0.5F : 0};
    forEachDefined(evidence.comparison, [&](int sample) {
        const SampleResult result(evidence, sample, output);
        for (int i = 0; i < std::ssize(partOf); ++i) {
            if (probabilities && !isProbability(partOf[i]))
                continue;
            const bool truth = byTargets  ? result.targets[i] >= 0.5
                               : byLabels ? labels[sample] == (partOf.size() == 1 ? 1 : i)
                                          : result.inFloat[i] >= scores.threshold;
            scores.cases.push_back({sample, result.inFloat[i], result.inFixed[i], truth});
        }
    });
    return scores;
}

std::vector<float> reconstructionTarget(const Evidence& evidence, int sample)
{
    const Port& port = evidence.graph.inputs[0];
    const Reals given = evidence.samples.sample(0, sample);
    std::vector<float> input(given.begin(), given.end());
    for (std::size_t i = 0; port.normalisation && i < input.size(); ++i)
        input[i] = port.normalisation->undone(input[i], i);
    return input;
}

double reconstructionError(const Evidence& evidence, int sample, Reals output)
{
    return squaredDistance(output, reconstructionTarget(evidence, sample)) / static_cast<double>(output.size());
}

Scores anomalyScores(const Evidence& evidence)
{
    const std::vector<int>& labels = evidence.samples.labels;
    // With names, the labels are numbered in sorted order, where "abnormal" and "anomaly" come first.
    const std::vector<std::string>& names = evidence.samples.classNames;
    const auto named = std::ranges::find(names, "normal");
    const int normal = named == names.end() ? 0 : static_cast<int>(named - names.begin());

    Scores scores;
    forEachDefined(evidence.comparison, [&](int sample) {
        const SampleResult result(evidence, sample);
        scores.cases.push_back({sample, reconstructionError(evidence, sample, result.inFloat),
                                reconstructionError(evidence, sample, result.inFixed),
                                !labels.empty() && labels[sample] != normal});
    });
    const auto anomalies = std::ranges::count_if(scores.cases, &ScoredCase::truth);
    scores.hasTruth = anomalies > 0 && anomalies < std::ssize(scores.cases);
    return scores;
}

double Masks::differingShare() const
{
    return std::inner_product(inFloat.begin(), inFloat.end(), inFixed.begin(), 0.0, std::plus{}, std::not_equal_to{}) /
           static_cast<double>(inFloat.size());
}

Masks masksOf(const Evidence& evidence, int sample)
{
    constexpr float largestClass = 1e6F;
    const AxisSplit classes = classLayout(evidence.graph, evidence.graph.outputs[0]);
    const float threshold = evidence.parts.parts[0].isProbability ? 0.5F : 0;
    const SampleResult result(evidence, sample);
    const bool areIndices = evidence.output().isIndex;
    const auto classesIn = [&](Reals values, float least) {
        std::vector<int> indices(areIndices ? values.size() : 0);
        for (std::size_t i = 0; i < indices.size(); ++i)
            indices[i] = static_cast<int>(std::clamp(values[i], 0.0F, static_cast<float>(classes.length - 1)));
        return areIndices ? indices : maskOf(values, classes, least);
    };
    Masks masks{classesIn(result.inFloat, threshold), classesIn(result.inFixed, threshold)};
    masks.truth = evidence.hasValueTargets() ? classesIn(result.targets, 0.5F) : masks.inFloat;
    if (!evidence.hasValueTargets())
        std::ranges::transform(result.targets, masks.truth.begin(),
                               [](float value) { return static_cast<int>(std::clamp(value, -1.0F, +largestClass)); });
    return masks;
}

void Decisions::add(bool said, bool truth)
{
    hits += said && truth ? 1 : 0;
    misses += !said && truth ? 1 : 0;
    falseAlarms += said && !truth ? 1 : 0;
}

double Decisions::f1() const
{
    return any() ? 2.0 * static_cast<double>(hits) / static_cast<double>(2 * hits + misses + falseAlarms) : 1;
}

double Decisions::overlap() const
{
    return any() ? static_cast<double>(hits) / static_cast<double>(hits + misses + falseAlarms) : 0;
}

MaskCounts::MaskCounts(const Evidence& evidence)
    : inFloat(namedClassCount(evidence.graph)), inFixed(inFloat), differingShares(evidence.comparison.samples, 1)
{
    forEachDefined(evidence.comparison, [&](int sample) {
        const Masks masks = masksOf(evidence, sample);
        addMask(inFloat, masks.inFloat, masks.truth);
        addMask(inFixed, masks.inFixed, masks.truth);
        differingShares[sample] = masks.differingShare();
    });
}

} // namespace binpoint
