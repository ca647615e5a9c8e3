#include "model/analysis/measures.h"

#include "model/analysis/decisions.h"

#include <numeric>
#include <set>

namespace binpoint {
namespace {

using Scale = Measure::Scale;

double ratioOr(double part, double whole, double otherwise)
{
    return whole > 0 ? part / whole : otherwise;
}

Measure accuracyOf(const Comparison& comparison)
{
    if (comparison.floatAccuracyPct && comparison.fixedAccuracyPct)
        return {
            "accuracy", Scale::Percent,         *comparison.floatAccuracyPct, *comparison.fixedAccuracyPct, true, {},
            0,          comparison.agreementPct};
    return {"agreement", Scale::Percent, 100, comparison.agreementPct, false, {}, 0, comparison.agreementPct};
}

Measure f1Of(Task task, const Evidence& evidence)
{
    const auto [cases, hasTruth, threshold] = detectionScores(task, evidence);
    Decisions inFloat;
    Decisions inFixed;
    std::set<int> unlike(evidence.comparison.undefinedSamples.begin(), evidence.comparison.undefinedSamples.end());
    for (const ScoredCase& each : cases) {
        inFloat.add(each.inFloat >= threshold, each.truth);
        inFixed.add(each.inFixed >= threshold, each.truth);
        if ((each.inFloat >= threshold) != (each.inFixed >= threshold))
            unlike.insert(each.sample);
    }
    const auto alike = static_cast<double>(evidence.comparison.samples - std::ssize(unlike));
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

double meanOverlap(const std::vector<Decisions>& byClass)
{
    double sum = 0;
    double present = 0;
    for (const Decisions& decisions : byClass)
        if (decisions.any()) {
            sum += decisions.overlap();
            ++present;
        }
    return ratioOr(sum, present, 0);
}

Measure meanIouOf(const Evidence& evidence)
{
    const MaskCounts counts(evidence);
    const double differing = std::accumulate(counts.differingShares.begin(), counts.differingShares.end(), 0.0);
    return {"mean IoU",
            Scale::Share,
            meanOverlap(counts.inFloat),
            meanOverlap(counts.inFixed),
            !evidence.samples.targets.empty(),
            {},
            0,
            100 * (1 - differing / evidence.comparison.samples)};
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

/// The chance that an anomaly scores above a normal sample.
double areaUnderCurve(const Scores& anomalyScores, double ScoredCase::*score)
{
    std::vector<std::pair<double, bool>> scores;
    for (const ScoredCase& each : anomalyScores.cases)
        scores.emplace_back(each.*score, each.truth);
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
    if (const Scores scores = anomalyScores(evidence); scores.hasTruth)
        return {"AUC",
                Scale::Share,
                areaUnderCurve(scores, &ScoredCase::inFloat),
                areaUnderCurve(scores, &ScoredCase::inFixed),
                true,
                "of the reconstruction error"};
    Residuals residuals;
    forEachDefined(evidence.comparison, [&](int sample) {
        residuals.add(SampleResult(evidence, sample), reconstructionTarget(evidence, sample));
    });
    Measure measure = residuals.rootMeanSquare(true);
    measure.detail = "of the reconstruction; labels for normal samples (0) and anomalies give the AUC";
    return measure;
}

Measure similarityOf(const Evidence& evidence)
{
    Measure measure{"cosine similarity", Scale::Share, 0, 0, evidence.hasValueTargets()};
    double count = 0;
    double least = 1;
    forEachDefined(evidence.comparison, [&](int sample) {
        const SampleResult result(evidence, sample);
        const Reals truth = measure.hasTruth ? result.targets : result.inFloat;
        measure.inFloat += cosineSimilarity(result.inFloat, truth);
        measure.inFixed += cosineSimilarity(result.inFixed, truth);
        least = std::min(least, cosineSimilarity(result.inFixed, result.inFloat));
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
