#include "widgets/layer/tensor_pane.h"

#include "widgets/layer/channel_plot.h"
#include "widgets/layer/histogram_plot.h"
#include "widgets/layer/link_table.h"
#include "widgets/layer/value_table.h"
#include "widgets/look/text.h"

#include <QCheckBox>
#include <QStackedLayout>

namespace binpoint::ui {
namespace {

std::vector<ChannelPlot::Channel> rowRanges(const StoredTensor& tensor)
{
    std::vector<ChannelPlot::Channel> channels;
    const std::size_t width = tensor.columns();
    for (int row = 0; row < tensor.rows(); ++row) {
        const auto [low, high] = std::ranges::minmax(std::span(tensor.reals->values).subspan(row * width, width));
        channels.push_back({low, high, tensor.bits > 0 ? std::optional(tensor.formats[row]) : std::nullopt});
    }
    return channels;
}

bool isFinite(const StoredTensor& tensor)
{
    return std::ranges::all_of(tensor.reals->values, [](float value) { return std::isfinite(value); });
}

} // namespace

TensorPane::TensorPane(Workspace& workspace)
    : m_workspace(workspace), m_tensor(new Segments({tr("Activations"), tr("Weights")})),
      m_page(new Segments({tr("Histogram"), tr("Channels"), tr("Table"), tr("Links")})),
      m_storedChoice(comboBox(tr("Stored tensor"), {})),
      m_logarithmic(named(new QCheckBox(tr("Log")), tr("Log counts"))),
      m_numberKind(new Segments({tr("Float"), tr("Integer")})),
      m_tools(
          panel(row({m_tensor, m_page, {m_storedChoice, 100}, m_logarithmic, m_numberKind, Stretch{}}, toolMargins))),
      m_pages(new QStackedLayout), m_histogram(new HistogramPlot), m_channels(new ChannelPlot),
      m_values(new ValueTable), m_links(new LinkTable(workspace)), m_nothing(paragraph({}, Tone::Muted))
{
    m_logarithmic->setToolTip(tr("A logarithmic axis shows the rare values."));
    m_storedChoice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_storedChoice->setMinimumContentsLength(4);
    m_storedChoice->setMaximumWidth(fontMetrics().horizontalAdvance('0') * 28);
    m_numberKind->hide();
    m_nothing->setAlignment(Qt::AlignCenter);
    m_nothing->setMargin(20);
    for (QWidget* page : std::initializer_list<QWidget*>{m_histogram, m_channels, m_values, m_links, m_nothing})
        m_pages->addWidget(page);
    setLayout(column({m_tools, {m_pages, 1}}, {}, 0));

    connect(m_tensor, &Segments::chosen, this, [this](int index) {
        m_wantedTensor = static_cast<Tensor>(index);
        if (m_wantedPage == Links || (m_wantedPage == Values && m_wantedTensor == Tensor::Output))
            m_wantedPage = Histogram;
        showPage();
    });
    connect(m_page, &Segments::chosen, this, [this](int index) {
        m_wantedPage = static_cast<Page>(index);
        showPage();
    });
    connect(m_storedChoice, &QComboBox::activated, this, &TensorPane::showPage);
    connect(m_numberKind, &Segments::chosen, this, &TensorPane::showPage);
    connect(m_logarithmic, &QCheckBox::toggled, this, &TensorPane::showPage);
    connect(m_histogram, &HistogramPlot::pointDragged, this, [this](int places) {
        m_workspace.editFormats({*m_workspace.selectedNode()}, static_cast<Tensor>(m_tensor->current()),
                                pointMove(places));
    });
}

void TensorPane::refresh(Workspace::Changes changes)
{
    const bool isNew = changes & (Workspace::NewRevision | Workspace::NewSelection | Workspace::NewLook);
    const bool newIntegers = m_program != m_workspace.figures()->program;
    m_program = m_workspace.figures()->program;
    if (isNew || newIntegers)
        gatherStored();
    if (isNew || m_workspace.selectedBlock() ||
        (newIntegers && m_tensor->current() != static_cast<int>(Tensor::Output)))
        showPage();
}

void TensorPane::gatherStored()
{
    const Revision& revision = *m_workspace.revision();
    std::vector<StoredTensor> stored;
    if (const std::optional<int> index = m_workspace.selectedSavedLayer())
        stored = storedTensors(revision.model->savedLayers[*index]);
    else
        stored = storedTensors(m_program ? *m_program : floatProgram(revision.graph()), *m_workspace.selectedNode());

    const int chosen = m_storedChoice->currentIndex();
    m_storedChoice->clear();
    for (const StoredTensor& tensor : stored)
        m_storedChoice->addItem(toQt(tensor.name).section('/', -1).right(24) + "  " +
                                toQt(describe(tensor.reals->shape)));
    m_storedChoice->setCurrentIndex(chosen > 0 && chosen < std::ssize(stored) ? chosen : 0);
    m_storedChoice->view()->setMinimumWidth(m_storedChoice->view()->sizeHintForColumn(0) + 12);
    m_stored = std::make_shared<const std::vector<StoredTensor>>(std::move(stored));
}

void TensorPane::showPage()
{
    const std::optional<NodeId> id = m_workspace.selectedNode();
    const bool isBlock = m_workspace.selectedBlock().has_value();
    const bool hasOutput = id && m_workspace.revision()->format(*id);
    const bool hasStored = !m_stored->empty();
    const Page page = isBlock ? Links : m_wantedPage == Values && !hasStored ? Histogram : m_wantedPage;
    m_previewing = false;
    m_tools->setVisible(!isBlock);
    m_page->setCurrent(page);
    m_page->setAvailable({true, true, hasStored, true});
    m_tensor->setCurrent(static_cast<int>(page == Values ? Tensor::Weights : m_wantedTensor));
    m_tensor->setAvailable({hasOutput, hasStored});
    const bool showsStored = hasStored && m_tensor->current() == static_cast<int>(Tensor::Weights);
    m_storedChoice->setVisible(showsStored && page != Links);
    m_logarithmic->setVisible(page == Histogram);
    m_numberKind->setVisible(page == Values && !m_stored->front().integers.empty());

    m_pages->setCurrentIndex(page);
    if (page == Links) {
        m_links->refresh();
    } else if (showsStored) {
        showStored(page);
    } else if (hasOutput && m_workspace.revision()->isMeasured()) {
        showOutput(*id, page);
    } else {
        m_nothing->setText(whyEmpty());
        m_pages->setCurrentWidget(m_nothing);
    }
}

void TensorPane::preview(std::optional<QFormat> format, const QString& note)
{
    if (!format)
        return m_previewing ? showPage() : void();
    if (!std::exchange(m_previewing, true)) {
        m_pages->setCurrentWidget(m_histogram);
        showOutput(*m_workspace.selectedNode(), Histogram);
    }
    m_histogram->preview(format, note);
}

void TensorPane::showOutput(NodeId id, Page page)
{
    const Revision& revision = *m_workspace.revision();
    const TensorStatistics& tensor = revision.project.calibration->tensors[id];
    if (page == Histogram)
        return m_histogram->setContent({tensor.histogram, revision.format(id)}, m_logarithmic->isChecked());
    std::vector<ChannelPlot::Channel> channels;
    for (std::size_t channel = 0; channel < tensor.channelMin.size(); ++channel)
        channels.push_back({tensor.channelMin[channel], tensor.channelMax[channel], revision.format(id)});
    m_channels->setChannels(std::move(channels));
}

void TensorPane::showStored(Page page)
{
    const StoredTensor& tensor = (*m_stored)[m_storedChoice->currentIndex()];
    if (page == Values)
        return m_values->setTensor({m_stored, &tensor}, m_numberKind->current() == 1);
    if (!isFinite(tensor)) {
        m_nothing->setText(tr("These values are not all finite. The table shows them."));
        return m_pages->setCurrentWidget(m_nothing);
    }
    if (page == Channels)
        return m_channels->setChannels(rowRanges(tensor));
    Spread spread{binpoint::Histogram::of(tensor.reals->values)};
    if (!tensor.integers.empty())
        spread.rounded = binpoint::Histogram::of(tensor.rounded().values);
    if (tensor.bits > 0 && &tensor == m_stored->data() &&
        (*m_program->graph)[*m_workspace.selectedNode()]
            .weights()) // the band moves a layer's weights, and nothing else
        spread.format = std::ranges::max(tensor.formats, {}, &QFormat::step);
    m_histogram->setContent(std::move(spread), m_logarithmic->isChecked());
}

QString TensorPane::whyEmpty() const
{
    const Revision& revision = *m_workspace.revision();
    QStringList reasons;
    if (const std::optional<int> index = m_workspace.selectedSavedLayer())
        for (const Problem& problem : revision.model->problems)
            if (problem.layer == revision.model->savedLayers[*index].name)
                reasons << sentence(toQt(problem.text));
    if (!reasons.isEmpty())
        return reasons.join('\n');
    return !revision.graph()             ? tr("Values are shown once the model can run.")
           : !m_workspace.selectedNode() ? tr("This layer was folded away, so it has no tensor of its own.")
           : revision.isMeasured()       ? tr("This tensor holds indices, which are never quantized.")
                                         : tr("Drop sample inputs on the window to see this layer's values.");
}

} // namespace binpoint::ui
