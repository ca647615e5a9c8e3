#include "model/analysis/measures.h"

#include "model/graph/outputs.h"

#include <numeric>

namespace binpoint {
namespace {

using Scale = Measure::Scale;
using Reals = std::span<const float>;

/// Sums over the samples for which float has a result.
void forEachDefined(const Comparison& comparison, const std::function<void(int)>& visit)
{
    for (int sample = 0; sample < comparison.samples; ++sample)
        if (!std::ranges::binary_search(comparison.undefinedSamples, sample))
            visit(sample);
}

/// One sample's first output, in float and in fixed point, and its targets if there are any.
struct SampleResult {
    SampleResult(const Evidence& evidence, int sample, int output = 0)
    {
        const std::size_t size = evidence.parts.partOf[output].size();
        inFloat = Reals(evidence.comparison.floatOutputs[output].values).subspan(sample * size, size);
        inFixed = Reals(evidence.comparison.fixedOutputs[output].values).subspan(sample * size, size);
        targets = Reals(evidence.samples.targets).subspan(sample * evidence.targetsEach(), evidence.targetsEach());
    }

    Reals inFloat;
    Reals inFixed;
    Reals targets;
};

double ratioOr(double part, double whole, double otherwise)
{
    return whole > 0 ? part / whole : otherwise;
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

Measure accuracyOf(const Comparison& comparison)
{
    if (comparison.floatAccuracyPct && comparison.fixedAccuracyPct)
        return {
            "accuracy", Scale::Percent,         *comparison.floatAccuracyPct, *comparison.fixedAccuracyPct, true, {},
            0,          comparison.agreementPct};
    return {"agreement", Scale::Percent, 100, comparison.agreementPct, false, {}, 0, comparison.agreementPct};
}

/// Yes-or-no decisions against the truth.
struct Decisions {
    std::int64_t hits = 0;
    std::int64_t misses = 0;
    std::int64_t falseAlarms = 0;

    void add(bool said, bool truth)
    {
        hits += said && truth ? 1 : 0;
        misses += !said && truth ? 1 : 0;
        falseAlarms += said && !truth ? 1 : 0;
    }
    double wrong() const { return static_cast<double>(misses + falseAlarms); }
    double f1() const { return ratioOr(2.0 * static_cast<double>(hits), 2.0 * static_cast<double>(hits) + wrong(), 1); }
    double overlap() const { return static_cast<double>(hits) / (static_cast<double>(hits) + wrong()); }
};

/// A detector's scores are its probabilities, or else the logits of its smallest output.
int scoreOutput(Task task, const Evidence& evidence)
{
    const OutputParts& parts = evidence.parts;
    if (task != Task::Detection)
        return 0;
    if (const auto part = std::ranges::find_if(parts.parts, &OutputPart::isProbability); part != parts.parts.end())
        return part->output;
    return static_cast<int>(std::ranges::min_element(parts.partOf, {}, std::ranges::size) - parts.partOf.begin());
}

Measure f1Of(Task task, const Evidence& evidence)
{
    const int output = scoreOutput(task, evidence);
    const std::vector<int>& partOf = evidence.parts.partOf[output];
    const auto isProbability = [&](int part) { return evidence.parts.parts[part].isProbability; };
    const bool probabilities = std::ranges::any_of(partOf, isProbability);
    const float threshold = probabilities ? 0.5F : 0;
    const bool byTargets = output == 0 && evidence.hasValueTargets();
    const std::vector<int>& labels = evidence.samples.labels;
    const bool byLabels = output == 0 && !labels.empty() && withoutOnes(evidence.output().shape).size() <= 1;

    Decisions inFloat;
    Decisions inFixed;
    int alike = 0;
    forEachDefined(evidence.comparison, [&](int sample) {
        const SampleResult result(evidence, sample, output);
        bool same = true;
        for (int i = 0; i < std::ssize(partOf); ++i) {
            if (probabilities && !isProbability(partOf[i]))
                continue;
            const bool floatSays = result.inFloat[i] >= threshold;
            const bool fixedSays = result.inFixed[i] >= threshold;
            const bool truth = byTargets  ? result.targets[i] >= 0.5
                               : byLabels ? labels[sample] == (partOf.size() == 1 ? 1 : i)
                                          : floatSays;
            inFloat.add(floatSays, truth);
            inFixed.add(fixedSays, truth);
            same = same && floatSays == fixedSays;
        }
        alike += same ? 1 : 0;
    });
    const bool hasTruth = byTargets || byLabels;
    std::string detail =
        fmt::format("at a threshold of {}: {} miss{} and {} false alarm{}", threshold, inFixed.misses,
                    inFixed.misses == 1 ? "" : "es", inFixed.falseAlarms, inFixed.falseAlarms == 1 ? "" : "s");
    detail += hasTruth ? fmt::format(", where float has {} and {}", inFloat.misses, inFloat.falseAlarms)
                       : fmt::format(", beside float's {} finds", inFloat.hits);
    return {"F1",
            Scale::Share,
            inFloat.f1(),
            inFixed.f1(),
            hasTruth,
            detail,
            0,
            100.0 * alike / evidence.comparison.samples};
}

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

double meanOverlap(const std::vector<Decisions>& byClass)
{
    double sum = 0;
    double present = 0;
    for (const Decisions& decisions : byClass)
        if (decisions.hits > 0 || decisions.wrong() > 0) {
            sum += decisions.overlap();
            ++present;
        }
    return ratioOr(sum, present, 0);
}

Measure meanIouOf(const Evidence& evidence)
{
    constexpr float largestClass = 1e6F;
    const AxisSplit classes = classLayout(evidence.graph, evidence.graph.outputs[0]);
    const float threshold = evidence.parts.parts[0].isProbability ? 0.5F : 0;
    std::vector<Decisions> inFloat(std::max(classes.length, 2));
    std::vector<Decisions> inFixed = inFloat;
    double alike = 0;
    forEachDefined(evidence.comparison, [&](int sample) {
        const SampleResult result(evidence, sample);
        const std::vector<int> ofFloat = maskOf(result.inFloat, classes, threshold);
        const std::vector<int> ofFixed = maskOf(result.inFixed, classes, threshold);
        std::vector<int> truth = evidence.hasValueTargets() ? maskOf(result.targets, classes, 0.5F) : ofFloat;
        if (!evidence.hasValueTargets())
            std::ranges::transform(result.targets, truth.begin(), [](float value) {
                return static_cast<int>(std::clamp(value, -1.0F, +largestClass));
            });
        addMask(inFloat, ofFloat, truth);
        addMask(inFixed, ofFixed, truth);
        alike += std::inner_product(ofFloat.begin(), ofFloat.end(), ofFixed.begin(), 0, std::plus{}, std::equal_to{});
    });
    const double agreementPct = 100 * alike / evidence.comparison.samples / (classes.outer * classes.inner);
    return {"mean IoU", Scale::Share, meanOverlap(inFloat), meanOverlap(inFixed), !evidence.samples.targets.empty(), {},
            0,          agreementPct};
}

/// Sums of squares against the targets, or without them against float.
struct Residuals {
    explicit Residuals(const Evidence& evidence)
    {
        forEachDefined(evidence.comparison, [&](int sample) {
            const SampleResult result(evidence, sample);
            add(result, evidence.hasValueTargets() ? result.targets : result.inFloat);
        });
    }
    Residuals() = default;

    void add(const SampleResult& result, Reals truth)
    {
        inFloat += squaredDistance(result.inFloat, truth);
        inFixed += squaredDistance(result.inFixed, truth);
        signal += dotProduct(truth, truth);
        sum += std::accumulate(truth.begin(), truth.end(), 0.0);
        count += static_cast<double>(truth.size());
    }

    Measure rootMeanSquare(bool hasTruth) const
    {
        const auto root = [&](double squares) { return std::sqrt(ratioOr(std::max(squares, 0.0), count, 0)); };
        return {"RMSE",
                Scale::Error,
                root(inFloat),
                root(inFixed),
                hasTruth,
                {},
                root(signal - ratioOr(sum * sum, count, 0))};
    }

    double inFloat = 0;
    double inFixed = 0;
    double signal = 0;
    double sum = 0;
    double count = 0;
};

/// The chance that an anomaly scores above a normal sample. Each pair is a score and whether it is an anomaly's.
double areaUnderCurve(std::vector<std::pair<double, bool>> scores)
{
    std::ranges::sort(scores);
    double normalBelow = 0;
    double anomalies = 0;
    double wins = 0;
    for (auto tie = scores.begin(), end = tie; tie != scores.end(); tie = end) {
        end = std::find_if(tie, scores.end(), [&](const auto& entry) { return entry.first != tie->first; });
        const auto tied = static_cast<double>(std::count_if(tie, end, [](const auto& entry) { return entry.second; }));
        const double normal = static_cast<double>(end - tie) - tied;
        wins += tied * (normalBelow + normal / 2);
        normalBelow += normal;
        anomalies += tied;
    }
    return ratioOr(wins, anomalies * normalBelow, 0.5);
}

Measure reconstructionOf(const Evidence& evidence)
{
    const Port& port = evidence.graph.inputs[0];
    if (evidence.graph[port.node].size() != evidence.output().size())
        refuse("the task is reconstruction, but the model's first output, {}, is not the size of its input, {}",
               describe(withoutBatch(evidence.output().shape)),
               describe(withoutBatch(evidence.graph[port.node].shape)));
    const std::vector<int>& labels = evidence.samples.labels;
    // With names, the labels are numbered in sorted order, where "abnormal" and "anomaly" come first.
    const std::vector<std::string>& names = evidence.samples.classNames;
    const auto named = std::ranges::find(names, "normal");
    const int normal = named == names.end() ? 0 : static_cast<int>(named - names.begin());

    Residuals residuals;
    std::vector<std::pair<double, bool>> inFloat;
    std::vector<std::pair<double, bool>> inFixed;
    forEachDefined(evidence.comparison, [&](int sample) {
        const SampleResult result(evidence, sample);
        const Reals given = evidence.samples.sample(0, sample);
        std::vector<float> input(given.begin(), given.end());
        for (std::size_t i = 0; port.normalisation && i < input.size(); ++i)
            input[i] = port.normalisation->undone(input[i], i);
        residuals.add(result, input);
        const bool isAnomaly = !labels.empty() && labels[sample] != normal;
        inFloat.emplace_back(squaredDistance(result.inFloat, input), isAnomaly);
        inFixed.emplace_back(squaredDistance(result.inFixed, input), isAnomaly);
    });
    const auto anomalies = std::ranges::count_if(inFloat, [](const auto& entry) { return entry.second; });
    if (anomalies == 0 || anomalies == std::ssize(inFloat)) {
        Measure measure = residuals.rootMeanSquare(true);
        measure.detail = "of the reconstruction; labels for normal samples (0) and anomalies give the AUC";
        return measure;
    }
    return {"AUC", Scale::Share, areaUnderCurve(inFloat), areaUnderCurve(inFixed), true, "of the reconstruction error"};
}

Measure similarityOf(const Evidence& evidence)
{
    const auto cosine = [](Reals a, Reals b) {
        return ratioOr(dotProduct(a, b), std::sqrt(dotProduct(a, a) * dotProduct(b, b)),
                       std::ranges::equal(a, b) ? 1 : 0);
    };
    Measure measure{"cosine similarity", Scale::Share, 0, 0, evidence.hasValueTargets()};
    double count = 0;
    double least = 1;
    forEachDefined(evidence.comparison, [&](int sample) {
        const SampleResult result(evidence, sample);
        const Reals truth = measure.hasTruth ? result.targets : result.inFloat;
        measure.inFloat += cosine(result.inFloat, truth);
        measure.inFixed += cosine(result.inFixed, truth);
        least = std::min(least, cosine(result.inFixed, result.inFloat));
        ++count;
    });
    measure.inFloat = ratioOr(measure.inFloat, count, 0);
    measure.inFixed = ratioOr(measure.inFixed, count, 0);
    measure.detail = fmt::format("the least of any sample to float is {:.4f}", least);
    return measure;
}

Measure signalQualityOf(const Evidence& evidence, const Fidelity& fidelity)
{
    if (!evidence.hasValueTargets())
        return {"SQNR", Scale::Decibels, perfectSqnrDb, fidelity.least()};
    const Residuals residuals(evidence);
    return {"SQNR", Scale::Decibels, sqnrDb(residuals.signal, residuals.inFloat),
            sqnrDb(residuals.signal, residuals.inFixed), true};
}

} // namespace

std::string Measure::title() const
{
    return static_cast<char>(std::toupper(name.at(0))) + name.substr(1);
}

std::string Measure::text(double value) const
{
    switch (scale) {
    case Scale::Percent:
        return fmt::format("{:.2f} %", value);
    case Scale::Share:
        return fmt::format("{:.4f}", value);
    case Scale::Decibels:
        return fmt::format("{:.1f} dB", value);
    case Scale::Error:
        break;
    }
    return fmt::format("{:.4g}", value);
}

Measure measureOf(Task task, const Evidence& evidence, const Fidelity& fidelity)
{
    switch (task) {
    case Task::Classification:
        return accuracyOf(evidence.comparison);
    case Task::MultiLabel:
    case Task::Detection:
        return f1Of(task, evidence);
    case Task::Segmentation:
        return meanIouOf(evidence);
    case Task::Regression:
        return Residuals(evidence).rootMeanSquare(evidence.hasValueTargets());
    case Task::Reconstruction:
        return reconstructionOf(evidence);
    case Task::Embedding:
        return similarityOf(evidence);
    case Task::Signal:
        break;
    }
    return signalQualityOf(evidence, fidelity);
}

} // namespace binpoint
