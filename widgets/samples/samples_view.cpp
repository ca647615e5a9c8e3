#include "widgets/samples/samples_view.h"

#include "widgets/look/text.h"
#include "widgets/parts/table.h"
#include "widgets/samples/confusion_matrix.h"
#include "widgets/samples/layer_values.h"
#include "widgets/samples/sample_columns.h"
#include "widgets/samples/sample_page.h"

#include <QStackedLayout>

namespace binpoint::ui {
namespace {

enum Filter { All, Flipped, OneCell };

} // namespace

SamplesView::SamplesView(Workspace& workspace)
    : View(workspace, tr("Samples")),
      m_filter(comboBox(tr("Samples to list"), {tr("Worst error first"), tr("Class flipped")})),
      m_count(label({}, Tone::Muted)), m_list(new Table(tr("Sample list"))),
      m_page(new Segments({tr("Outputs"), tr("Selected layer"), tr("Confusion")})), m_pages(new QStackedLayout),
      m_sample(new SamplePage), m_confusion(new ConfusionMatrix)
{
    m_pages->addWidget(m_sample);
    m_pages->addWidget(new LayerValues(workspace));
    m_pages->addWidget(m_confusion);
    QWidget* left = panel(column({row({m_filter, Stretch{}, m_count}, {12, 6, 12, 2}), {m_list, 1}}, {}, 0));
    left->setFixedWidth(fontMetrics().horizontalAdvance('0') * 35 + 52);
    setContent(row({left,
                    rule(Qt::Vertical),
                    {column({row({m_page, Stretch{}, &m_sample->choosers()}, toolMargins), {m_pages, 1}}, {}, 0), 1}},
                   {}, 0));

    connect(m_page, &Segments::chosen, m_pages, &QStackedLayout::setCurrentIndex);
    connect(m_pages, &QStackedLayout::currentChanged, this,
            [this](int page) { m_sample->choosers().setVisible(page == 0); });
    connect(m_filter, &QComboBox::activated, this, &SamplesView::showList);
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
    const bool sameSamples = m_results && m_results->revision->inputs == revision->inputs;
    if (!final && !sameSamples) {
        showMessage(tr("Simulating the samples…"));
        return;
    }
    showContent();
    setDimmed(!final);
    if (final && (!m_results || comparison != m_results->figures->comparison)) {
        m_results = std::make_shared<const Results>(revision, m_workspace.figures());
        showClasses();
        showList();
        if (!sameSamples && !m_samples.empty() && m_workspace.selectedSample() == 0)
            m_workspace.selectSample(m_samples.front());
        showSample();
    } else if (changes & (Workspace::NewSample | Workspace::NewLook)) {
        showSample();
    }
}

const std::vector<int>& SamplesView::expectedClasses() const
{
    return m_results->revision->inputs->labels.empty() ? m_results->comparison().floatClasses
                                                       : m_results->revision->inputs->labels;
}

bool SamplesView::isListed(int sample) const
{
    const int found = m_results->comparison().fixedClasses[sample];
    if (m_filter->currentIndex() == Flipped)
        return found != m_results->comparison().floatClasses[sample];
    return m_filter->currentIndex() == All || std::pair(expectedClasses()[sample], found) == m_cell;
}

void SamplesView::showClasses()
{
    const bool hasClasses = m_results->assessment().isClassifier();
    m_filter->setVisible(hasClasses);
    m_page->setAvailable({true, true, hasClasses});
    m_pages->setCurrentIndex(m_page->current());
    if (hasClasses)
        m_confusion->setClasses(expectedClasses(), m_results->comparison().fixedClasses,
                                m_results->revision->inputs->labels.empty() ? tr("Float") : tr("Label"),
                                m_results->revision->inputs);
    else
        m_filter->setCurrentIndex(All);
}

void SamplesView::showList()
{
    m_samples.clear();
    for (int sample = 0; sample < m_results->comparison().samples; ++sample)
        if (isListed(sample))
            m_samples.push_back(sample);
    std::ranges::stable_sort(m_samples, {},
                             [this](int sample) { return m_results->assessment().fidelity.sampleSqnrDb[sample]; });
    m_count->setText(tr("%1 of %2").arg(m_samples.size()).arg(m_results->comparison().samples));
    m_list->setContent(static_cast<int>(m_samples.size()), sampleColumns(m_results, m_samples));
    m_list->showRow(rowOf(m_samples, m_workspace.selectedSample()));
}

void SamplesView::listCell(int expected, int found)
{
    m_cell = {expected, found};
    m_filter->removeItem(OneCell);
    m_filter->addItem(tr("%1 taken for %2")
                          .arg(className(*m_results->revision->inputs, expected).left(8),
                               className(*m_results->revision->inputs, found).left(8)));
    m_filter->setCurrentIndex(OneCell);
    showList();
    if (!m_samples.empty())
        m_workspace.selectSample(m_samples.front());
}

void SamplesView::showSample()
{
    m_list->showRow(rowOf(m_samples, m_workspace.selectedSample()));
    m_sample->setSample(m_results, m_workspace.selectedSample());
}

} // namespace binpoint::ui
