#include "model/charts/task_charts.h"

#include "model/charts/score_charts.h"
#include "model/charts/value_charts.h"
#include "model/graph/outputs.h"

namespace binpoint {
namespace {

Chart classChart(const QString& name, const QString& explanation, const Dataset& samples,
                 const std::vector<double>& inFloat, const std::vector<double>& inFixed)
{
    constexpr std::size_t mostBars = 60;
    QStringList names;
    for (const std::string& each : samples.classNames)
        names << QString::fromStdString(each);
    const auto series = [&](const char* title, Ink ink, const std::vector<double>& values, double from, double to) {
        return values.size() > mostBars ? Series{title, ink, Series::Style::Line, thinnedLine(values)}
                                        : Series{title, ink, Series::Style::Area, barOutline(values, from, to)};
    };
    return {name,
            explanation,
            Axis::counting(std::ssize(inFloat), "Class", names),
            {0, 105, "Per cent"},
            {series("Float", Ink::Float, inFloat, -0.36, -0.02), series("Fixed", Ink::Fixed, inFixed, 0.02, 0.36)}};
}

Chart accuracyChart(const Evidence& evidence)
{
    const Comparison& comparison = evidence.comparison;
    const bool hasLabels = !evidence.samples.labels.empty();
    const std::vector<int>& truth = hasLabels ? evidence.samples.labels : comparison.floatClasses;
    const int classes = std::max(evidence.output().size(), namedClassCount(evidence.graph));
    const auto rightShares = [&](const std::vector<int>& found) {
        std::vector<double> right(classes);
        std::vector<double> all(classes);
        forEachDefined(comparison, [&](int sample) {
            if (truth[sample] < 0 || truth[sample] >= classes)
                return;
            ++all[truth[sample]];
            right[truth[sample]] += found[sample] == truth[sample] ? 100 : 0;
        });
        std::ranges::transform(right, all, right.begin(), std::divides{}); // a class without samples is not drawn
        return right;
    };
    return classChart(hasLabels ? "Accuracy by class" : "Agreement by class",
                      hasLabels ? "Of each class's samples, the share that is classed right."
                                : "Of the samples that float gives a class, the share that fixed point gives it too.",
                      evidence.samples, rightShares(comparison.floatClasses), rightShares(comparison.fixedClasses));
}

std::vector<Chart> maskCharts(const Evidence& evidence)
{
    MaskCounts counts(evidence);
    const auto overlaps = [](const std::vector<Decisions>& byClass) {
        std::vector<double> percents;
        for (const Decisions& decisions : byClass)
            percents.push_back(100 * decisions.overlap());
        return percents;
    };
    for (double& share : counts.differingShares)
        share *= 100;
    return {classChart("IoU by class",
                       QString("The pixels that both the mask and %1 give a class, over those that either does.")
                           .arg(evidence.samples.targets.empty() ? "float's" : "the true one"),
                       evidence.samples, overlaps(counts.inFloat), overlaps(counts.inFixed)),
            sampleChart("Differing pixels", "Per cent", "The share of each sample's pixels whose class is not float's.",
                        counts.differingShares)};
}

std::vector<Chart> detectionCharts(Task task, const Evidence& evidence)
{
    const Scores scores = detectionScores(task, evidence);
    return {withThreshold(thresholdChart(scores, "Score"), scores.threshold),
            withThreshold(distributionChart(scores, "Score", "Absent", "Present"), scores.threshold)};
}

std::vector<Chart> anomalyCharts(const Evidence& evidence)
{
    const Scores scores = anomalyScores(evidence);
    const QString title = "Mean squared error";
    if (scores.hasTruth)
        return {distributionChart(scores, title, "Normal", "Anomaly"), thresholdChart(scores, title)};
    return {distributionChart(scores, title, "Fixed", "Fixed"), valueCharts(evidence, {}).back()};
}

Chart similarityChart(const Evidence& evidence)
{
    std::vector<double> similarities(evidence.comparison.samples);
    forEachDefined(evidence.comparison, [&](int sample) {
        const SampleResult result(evidence, sample);
        similarities[sample] = cosineSimilarity(result.inFixed, result.inFloat);
    });
    return sampleChart("Similarity to float", "Cosine", "1 where both embeddings point the same way.", similarities);
}

} // namespace

bool chartsElements(Task task, const Evidence& evidence, int output)
{
    return output != measuredOutput(task, evidence) || task == Task::Regression || task == Task::Signal;
}

std::vector<Chart> taskCharts(Task task, const Evidence& evidence, const ChartSubject& subject)
{
    if (chartsElements(task, evidence, subject.output))
        return valueCharts(evidence, subject);
    switch (task) {
    case Task::Classification:
        if (evidence.output().size() == 1)
            return detectionCharts(task, evidence);
        return {accuracyChart(evidence), valueCharts(evidence, {}).back()};
    case Task::Segmentation:
        return maskCharts(evidence);
    case Task::Reconstruction:
        return anomalyCharts(evidence);
    case Task::Embedding:
        return {similarityChart(evidence), valueCharts(evidence, {}).back()};
    default:
        return detectionCharts(task, evidence);
    }
}

} // namespace binpoint
