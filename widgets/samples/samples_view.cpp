#include "widgets/samples/samples_view.h"

#include "widgets/look/text.h"
#include "widgets/parts/table.h"
#include "widgets/samples/confusion_matrix.h"
#include "widgets/samples/layer_values.h"
#include "widgets/samples/output_plot.h"
#include "widgets/samples/tensor_picture.h"

#include <QStackedLayout>

namespace binpoint::ui {
namespace {

enum Filter { All, Flipped, OneCell };

std::span<const float> sampleOf(const Array& array, int sample, int count)
{
    const std::size_t size = array.values.size() / count;
    return std::span(array.values).subspan(sample * size, size);
}

double largestError(const Comparison& comparison, int sample)
{
    double largest = 0;
    for (std::size_t output = 0; output < comparison.floatOutputs.size(); ++output) {
        const auto wanted = sampleOf(comparison.floatOutputs[output], sample, comparison.samples);
        const auto found = sampleOf(comparison.fixedOutputs[output], sample, comparison.samples);
        for (std::size_t i = 0; i < wanted.size(); ++i)
            largest = std::max<double>(largest, std::abs(found[i] - wanted[i]));
    }
    return largest;
}

void listPorts(QComboBox& chooser, const std::vector<Port>& ports)
{
    const int chosen = chooser.currentIndex();
    chooser.clear();
    for (const Port& port : ports)
        chooser.addItem(toQt(port.name).right(20));
    chooser.setCurrentIndex(std::clamp(chosen, 0, chooser.count() - 1));
    chooser.setVisible(ports.size() > 1);
}

} // namespace

SamplesView::SamplesView(Workspace& workspace)
    : View(workspace, tr("Samples")),
      m_filter(comboBox(tr("Samples to list"), {tr("Worst error first"), tr("Class flipped")})),
      m_count(label({}, Tone::Muted)), m_list(new Table(tr("Sample list"))),
      m_page(new Segments({tr("Outputs"), tr("Selected layer"), tr("Confusion")})), m_input(comboBox(tr("Input"), {})),
      m_output(comboBox(tr("Output"), {})), m_pages(new QStackedLayout),
      m_picture(new TensorPicture(tr("Input picture"))), m_outputs(new OutputPlot), m_confusion(new ConfusionMatrix)
{
    m_pages->addWidget(panel(row({{row({m_picture}, {12, 0, 0, 12}), 2}, {m_outputs, 5}}, {}, 4)));
    m_pages->addWidget(new LayerValues(workspace));
    m_pages->addWidget(m_confusion);
    QWidget* left = panel(column({row({m_filter, Stretch{}, m_count}, {12, 6, 12, 2}), {m_list, 1}}, {}, 0));
    left->setFixedWidth(fontMetrics().horizontalAdvance('0') * 29 + 52);
    setContent(row({left,
                    rule(Qt::Vertical),
                    {column({row({m_page, Stretch{}, m_input, m_output}, toolMargins), {m_pages, 1}}, {}, 0), 1}},
                   {}, 0));

    connect(m_page, &Segments::chosen, m_pages, &QStackedLayout::setCurrentIndex);
    connect(m_filter, &QComboBox::activated, this, &SamplesView::showList);
    connect(m_input, &QComboBox::activated, this, &SamplesView::showSample);
    connect(m_output, &QComboBox::activated, this, &SamplesView::showSample);
    connect(m_list, &Table::rowChosen, this, [this](int row) { m_workspace.selectSample(m_samples[row]); });
    connect(m_confusion, &ConfusionMatrix::cellChosen, this, &SamplesView::listCell);
}

void SamplesView::refresh(Workspace::Changes changes)
{
    if (!requireSamples(tr("compare float and fixed point sample by sample")))
        return;
    const auto& revision = m_workspace.revision();
    const auto& comparison = m_workspace.figures()->comparison;
    const bool final = comparison && m_workspace.figuresAreFinal();
    const bool sameSamples = m_revision && m_revision->inputs == revision->inputs;
    if (!final && !sameSamples) {
        showMessage(tr("Simulating the samples…"));
        return;
    }
    showContent();
    setDimmed(!final);
    if (final && comparison != m_comparison) {
        m_comparison = comparison;
        m_assessment = m_workspace.figures()->assessment;
        m_revision = revision;
        showPorts();
        showClasses();
        showList();
        if (!sameSamples && !m_samples.empty())
            m_workspace.selectSample(m_samples.front());
        showSample();
    } else if (changes & (Workspace::NewSample | Workspace::NewLook)) {
        showSample();
    }
}

const std::vector<int>& SamplesView::expectedClasses() const
{
    return m_revision->inputs->labels.empty() ? m_comparison->floatClasses : m_revision->inputs->labels;
}

bool SamplesView::isListed(int sample) const
{
    const int found = m_comparison->fixedClasses[sample];
    if (m_filter->currentIndex() == Flipped)
        return found != m_comparison->floatClasses[sample];
    return m_filter->currentIndex() == All || std::pair(expectedClasses()[sample], found) == m_cell;
}

void SamplesView::showClasses()
{
    const bool hasClasses = m_assessment->isClassifier();
    m_filter->setEnabled(hasClasses);
    m_page->setAvailable({true, true, hasClasses});
    m_pages->setCurrentIndex(m_page->current());
    if (hasClasses)
        m_confusion->setClasses(expectedClasses(), m_comparison->fixedClasses,
                                m_revision->inputs->labels.empty() ? tr("Float") : tr("Label"), m_revision->inputs);
    else
        m_filter->setCurrentIndex(All);
}

void SamplesView::showList()
{
    m_samples.clear();
    for (int sample = 0; sample < m_comparison->samples; ++sample)
        if (isListed(sample))
            m_samples.push_back(sample);
    std::ranges::stable_sort(m_samples, {}, [this](int sample) { return m_comparison->sampleSqnrDb[sample]; });
    m_count->setText(tr("%1 of %2").arg(m_samples.size()).arg(m_comparison->samples));

    const auto bySample = [samples = std::make_shared<const std::vector<int>>(m_samples)](auto read) {
        return [=](int row) { return read((*samples)[row]); };
    };
    const auto inputs = m_revision->inputs;
    const auto comparison = m_comparison;
    std::vector<Column> columns{
        {"#", Column::Number, 4, bySample([](int sample) {
             return Cell{QString::number(sample), sample, Tone::Muted};
         }),
         tr("The sample's place in the data, from 0.")},
        {tr("Float"), Column::Text, 0,
         bySample([=](int sample) { return Cell{className(*inputs, comparison->floatClasses[sample])}; }),
         tr("The class that float picks.")},
        {tr("Fixed"), Column::Text, 0, bySample([=](int sample) {
             const int found = comparison->fixedClasses[sample];
             return Cell{.text = className(*inputs, found),
                         .tone = found == comparison->floatClasses[sample] ? Tone::Normal : Tone::Bad};
         }),
         tr("The class that fixed point picks.")},
        {"SQNR", Column::Number, 7, bySample([=](int sample) { return sqnrCell(comparison->sampleSqnrDb[sample]); }),
         terms::sqnr()}};
    if (!m_assessment->isClassifier())
        columns = {columns.front(),
                   {tr("Max error"), Column::Number, 0, bySample([=](int sample) {
                        const double error = largestError(*comparison, sample);
                        return Cell{QString::number(error, 'g', 3), error};
                    }),
                    terms::maxError()},
                   columns.back()};
    else if (!inputs->labels.empty())
        columns.insert(columns.begin() + 1, {tr("Label"), Column::Text, 0, bySample([=](int sample) {
                                                 return Cell{className(*inputs, inputs->labels[sample])};
                                             })});
    m_list->setContent(static_cast<int>(m_samples.size()), std::move(columns));
    m_list->showRow(rowOf(m_samples, m_workspace.selectedSample()));
}

void SamplesView::listCell(int expected, int found)
{
    m_cell = {expected, found};
    m_filter->removeItem(OneCell);
    m_filter->addItem(
        tr("%1 taken for %2")
            .arg(className(*m_revision->inputs, expected).left(8), className(*m_revision->inputs, found).left(8)));
    m_filter->setCurrentIndex(OneCell);
    showList();
    if (!m_samples.empty())
        m_workspace.selectSample(m_samples.front());
}

void SamplesView::showPorts()
{
    listPorts(*m_input, m_revision->graph()->inputs);
    listPorts(*m_output, m_revision->graph()->outputs);
}

void SamplesView::showSample()
{
    const int sample = m_workspace.selectedSample();
    const int input = m_input->currentIndex();
    const int output = m_output->currentIndex();
    m_list->showRow(rowOf(m_samples, sample));
    m_picture->setInput(*m_revision->graph(), input, m_revision->rawInputs()->sample(input, sample),
                        tr("Sample %1").arg(sample));
    m_outputs->setValues(sampleOf(m_comparison->floatOutputs[output], sample, m_comparison->samples),
                         sampleOf(m_comparison->fixedOutputs[output], sample, m_comparison->samples));
}

} // namespace binpoint::ui
