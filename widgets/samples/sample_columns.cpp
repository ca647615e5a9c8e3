#include "widgets/samples/sample_columns.h"

#include "model/analysis/decisions.h"
#include "model/base/units.h"
#include "widgets/look/text.h"
#include "widgets/parts/table.h"

namespace binpoint::ui {
namespace {

/// Their cells go by sample.
using Columns = std::vector<Column>;

Column realColumn(const QString& title, const QString& toolTip, std::function<double(int)> valueOf)
{
    return {title, Column::Number, 0,
            [valueOf = std::move(valueOf)](int sample) {
                const double value = valueOf(sample);
                return Cell{QString::number(value, 'g', 4), value};
            },
            toolTip};
}

Columns classColumns(const Evidence& evidence)
{
    const auto nameOf = [evidence](const std::vector<int>& classes, int sample) {
        return className(evidence.samples, classes[sample]);
    };
    const Comparison& comparison = evidence.comparison;
    Columns columns{{QObject::tr("Float"), Column::Text, 0,
                     [=, &comparison](int sample) { return Cell{nameOf(comparison.floatClasses, sample)}; },
                     QObject::tr("The class that float picks.")},
                    {QObject::tr("Fixed"), Column::Text, 0,
                     [=, &comparison](int sample) {
                         const bool same = comparison.fixedClasses[sample] == comparison.floatClasses[sample];
                         return Cell{.text = nameOf(comparison.fixedClasses, sample),
                                     .tone = same ? Tone::Normal : Tone::Bad};
                     },
                     QObject::tr("The class that fixed point picks.")}};
    if (!evidence.samples.labels.empty())
        columns.insert(columns.begin(), {QObject::tr("Label"), Column::Text, 0,
                                         [=](int sample) { return Cell{nameOf(evidence.samples.labels, sample)}; }});
    return columns;
}

Columns singleValueColumns(const Evidence& evidence)
{
    const auto valueOf = [evidence](Reals SampleResult::*values) {
        return [=](int sample) { return (SampleResult(evidence, sample).*values)[0]; };
    };
    Columns columns{
        realColumn(QObject::tr("Float"), QObject::tr("The output in float."), valueOf(&SampleResult::inFloat)),
        realColumn(QObject::tr("Fixed"), QObject::tr("The output in fixed point."), valueOf(&SampleResult::inFixed))};
    if (evidence.hasValueTargets())
        columns.insert(columns.begin(), realColumn(QObject::tr("True"), QObject::tr("The sample's target."),
                                                   valueOf(&SampleResult::targets)));
    return columns;
}

Columns anomalyColumns(const Evidence& evidence)
{
    const auto scoreOf = [evidence](Reals SampleResult::*values) {
        return
            [=](int sample) { return reconstructionError(evidence, sample, SampleResult(evidence, sample).*values); };
    };
    return {realColumn(QObject::tr("Float"), QObject::tr("The mean squared error of float's reconstruction."),
                       scoreOf(&SampleResult::inFloat)),
            realColumn(QObject::tr("Fixed"), QObject::tr("The mean squared error of fixed point's reconstruction."),
                       scoreOf(&SampleResult::inFixed))};
}

double largestError(const Evidence& evidence, int sample)
{
    double largest = 0;
    for (int output = 0; output < std::ssize(evidence.graph.outputs); ++output) {
        const SampleResult result(evidence, sample, output);
        for (std::size_t i = 0; i < result.inFloat.size(); ++i)
            largest = std::max<double>(largest, std::abs(result.inFixed[i] - result.inFloat[i]));
    }
    return largest;
}

Columns taskColumns(Task task, const Evidence& evidence)
{
    if (task == Task::Classification)
        return classColumns(evidence);
    if (task == Task::Reconstruction)
        return anomalyColumns(evidence);
    if (evidence.graph.outputs.size() == 1 && evidence.output().size() == 1)
        return singleValueColumns(evidence);
    Columns columns{realColumn(QObject::tr("Max error"), terms::maxError(),
                               [evidence](int sample) { return largestError(evidence, sample); })};
    if (task == Task::Segmentation)
        columns.insert(columns.begin(), {QObject::tr("Differing"), Column::Number, 0,
                                         [evidence](int sample) {
                                             const double share = masksOf(evidence, sample).differingShare();
                                             return Cell{toQt(shareText(share)), share};
                                         },
                                         QObject::tr("The share of the pixels whose class is not float's.")});
    return columns;
}

} // namespace

std::vector<Column> sampleColumns(const std::shared_ptr<const Results>& results, std::vector<int> samples)
{
    Columns columns = taskColumns(results->assessment().task, results->evidence());
    columns.insert(columns.begin(), {"#", Column::Number, 4,
                                     [](int sample) {
                                         return Cell{QString::number(sample), sample, Tone::Muted};
                                     },
                                     QObject::tr("The sample's place in the data, from 0.")});
    columns.push_back({"SQNR", Column::Number, 7,
                       [results](int sample) { return sqnrCell(results->assessment().fidelity.sampleSqnrDb[sample]); },
                       terms::sqnr() + ' ' + QObject::tr("This is of the sample's worst output.")});
    const auto listed = std::make_shared<const std::vector<int>>(std::move(samples));
    for (Column& column : columns) // each holds on to the results, which the evidence refers to
        column.cell = [results, listed, ofSample = column.cell](int row) { return ofSample((*listed)[row]); };
    return columns;
}

} // namespace binpoint::ui
