#include "widgets/views/task_view.h"

#include "model/analysis/decisions.h"
#include "model/charts/task_charts.h"
#include "widgets/look/text.h"
#include "widgets/parts/chart_plot.h"

#include <QSpinBox>

namespace binpoint::ui {
namespace {

enum ChartKind { ByTask, OverTime };

QString measureLine(const Assessment& assessment)
{
    const Measure& measure = assessment.measure;
    std::string text = assessment.taskText();
    if (const std::string measured = assessment.measureText(); !measured.empty())
        text += fmt::format("  ·  {} {}{}{}", measure.title(), measured, measure.detail.empty() ? "" : "; ",
                            measure.detail);
    return toQt(text).front().toUpper() + toQt(text).mid(1);
}

} // namespace

TaskView::TaskView(Workspace& workspace)
    : View(workspace, tr("Task")), m_measure(named(new ShortLabel(Tone::Muted), tr("Task and measure"))),
      m_kind(new Segments({tr("By task"), tr("Over time")})), m_output(comboBox(tr("Charted output"), {})),
      m_element(named(new QSpinBox, tr("Charted element"))), m_titles{heading(), heading()}, m_plots{new ChartPlot,
                                                                                                     new ChartPlot},
      m_job(workspace.jobs())
{
    m_kind->setToolTip(plainToolTip(tr("Over time takes the samples as successive calls.")));
    m_element->setButtonSymbols(QAbstractSpinBox::NoButtons);
    m_element->setMinimum(-1);
    m_element->setSpecialValueText(tr("All elements"));
    m_element->setToolTip(plainToolTip(tr("Type an element's number, or step with the arrow keys.")));
    m_element->setKeyboardTracking(false);
    const auto chart = [this](int index) {
        return column({row({m_titles[index]}, {12, 0, 12, 0}), {m_plots[index], 1}}, {}, 0);
    };
    setContent(column(
        {row({{m_measure, 1}, m_output, m_element, m_kind}, {12, 6, 12, 2}), {row({{chart(0), 1}, {chart(1), 1}}), 1}},
        {}, 0));
    showOutcomeOf(m_job);

    connect(m_kind, &Segments::chosen, this, &TaskView::drawCharts);
    connect(m_output, &QComboBox::activated, this, &TaskView::drawCharts);
    connect(m_element, &QSpinBox::valueChanged, this, &TaskView::drawCharts);
    for (ChartPlot* plot : m_plots)
        connect(plot, &ChartPlot::sampleChosen, &workspace, &Workspace::selectSample);
}

void TaskView::refresh(Workspace::Changes changes)
{
    if (!requireSamples(tr("see how the model does at its task"))) {
        m_job.drop();
        m_results.reset();
        return;
    }
    for (ChartPlot* plot : m_plots)
        plot->setMarkedSample(m_workspace.selectedSample());
    const auto& revision = m_workspace.revision();
    const auto& figures = m_workspace.figures();
    const bool sameSamples = m_results && m_results->revision->inputs == revision->inputs;
    if (!figures->comparison || !m_workspace.figuresAreFinal())
        return sameSamples ? setDimmed(true) : showMessage(tr("Simulating the samples…"));
    if (sameSamples && figures->comparison == m_results->figures->comparison && !(changes & Workspace::NewLook))
        return setDimmed(m_job.running());
    m_results = std::make_shared<const Results>(revision, figures);
    showChoices(!sameSamples);
    drawCharts();
}

void TaskView::showChoices(bool isNewModel)
{
    const Evidence evidence = m_results->evidence();
    m_measure->setText(measureLine(m_results->assessment()));
    setChoices(*m_output, portNames(evidence.graph.outputs));
    if (!isNewModel)
        return;
    const QSignalBlocker quiet(m_element);
    m_element->setValue(-1);
    m_output->setCurrentIndex(measuredOutput(m_results->assessment().task, evidence));
    m_kind->setCurrent(evidence.graph.isStateful() || evidence.samples.isSequence ? OverTime : ByTask);
}

void TaskView::drawCharts()
{
    const Evidence evidence = m_results->evidence();
    const int output = m_output->currentIndex();
    const int size = evidence.graph[evidence.graph.outputs[output].node].size();
    const bool overTime = m_kind->current() == OverTime;
    const QSignalBlocker quiet(m_element);
    m_element->setMaximum(size - 1);
    m_element->setVisible(size > 1 && (overTime || chartsElements(m_results->assessment().task, evidence, output)));
    const ChartSubject subject{output, m_element->value() < 0 ? std::nullopt : std::optional(m_element->value())};
    m_job.start(
        tr("Drawing the charts"),
        [results = m_results, subject, overTime](const Progress&) {
            return overTime ? timeCharts(results->evidence(), subject)
                            : taskCharts(results->assessment().task, results->evidence(), subject);
        },
        [this](std::vector<Chart> charts) {
            for (std::size_t index = 0; index < m_plots.size(); ++index) {
                m_titles[index]->setText(charts[index].name);
                m_titles[index]->setToolTip(plainToolTip(charts[index].explanation));
                m_plots[index]->setContent(std::move(charts[index]));
            }
            showContent();
            setDimmed(!m_workspace.figuresAreFinal());
        });
}

} // namespace binpoint::ui
