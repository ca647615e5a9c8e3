#include "widgets/layer/layer_view.h"

#include "model/base/units.h"
#include "widgets/layer/channel_plot.h"
#include "widgets/layer/format_editor.h"
#include "widgets/layer/histogram_plot.h"
#include "widgets/layer/tensor_menu.h"
#include "widgets/look/text.h"
#include "widgets/parts/table.h"

#include <QCheckBox>
#include <QStackedLayout>
#include <fmt/ranges.h>

namespace binpoint::ui {
namespace {

enum PlotKind { Spread, Channels };

Attributes deployedAttributes(const Revision& revision, NodeId id)
{
    const Graph& graph = *revision.graph();
    const Node& node = graph[id];
    Attributes all = attributes(node);
    if (const std::int64_t count = parameterCount(graph, id))
        all.emplace_back("parameters", countText(count));
    if (const std::int64_t count = macs(graph, id))
        all.emplace_back("MACs", countText(count));
    if (node.sources != std::vector{node.name} && !node.sources.empty())
        all.emplace_back("made from", fmt::format("{}", fmt::join(node.sources, ", ")));
    if (revision.isCalibrated() && revision.project.calibration->tensors[id].rescaled)
        all.emplace_back("equalized", "its channels were rescaled");
    return all;
}

std::vector<Column> candidateColumns(const std::array<Score, 4>& scores, QFormat current)
{
    const double leastKld = std::ranges::min(scores, {}, &Score::kld).kld;
    const double bestSqnr = std::ranges::max(scores, {}, &Score::sqnrDb).sqnrDb;
    return {
        {QObject::tr("Candidate"), Column::Text, 0,
         [=](int row) {
             return Cell{.text = toQt(scores[row].format.text()),
                         .tone = scores[row].format == current ? Tone::Accent : Tone::Normal,
                         .toolTip = QObject::tr("Click to pin the output to this format.")};
         },
         QObject::tr("The 8-bit format that holds every value seen, and the three finer ones.")},
        {"KLD", Column::Number, 7,
         [=](int row) {
             const double kld = scores[row].kld;
             return Cell{QString::number(kld, 'f', kld < 10 ? 4 : 1), kld, kld == leastKld ? Tone::Good : Tone::Normal};
         },
         QObject::tr("Kullback-Leibler divergence between the float and the fixed-point histogram. Lower is better.")},
        {"SQNR", Column::Number, 7,
         [=](int row) {
             const double sqnr = scores[row].sqnrDb;
             return Cell{sqnrText(sqnr), sqnr, sqnr == bestSqnr ? Tone::Good : Tone::Normal};
         },
         terms::sqnr()},
        {QObject::tr("Clipped"), Column::Number, 8, [=](int row) { return clippedCell(scores[row].clippedShare); },
         terms::clipped()}};
}

} // namespace

LayerView::LayerView(Workspace& workspace)
    : View(workspace, tr("Layer")), m_name(named(new ShortLabel(Tone::Normal, Qt::ElideLeft), tr("Layer name"))),
      m_summary(label({}, Tone::Muted)), m_figures(label()), m_save(iconButton("save", tr("Save a tensor as .npy"))),
      m_outputEditor(new FormatEditor(workspace, Tensor::Output)),
      m_weightEditor(new FormatEditor(workspace, Tensor::Weights)),
      m_tensor(new Segments({tr("Activations"), tr("Weights")})),
      m_plotKind(new Segments({tr("Histogram"), tr("Channels")})),
      m_logarithmic(named(new QCheckBox(tr("Log counts")), tr("Log counts"))), m_plots(new QStackedLayout),
      m_histogram(new HistogramPlot), m_channels(new ChannelPlot), m_noPlot(paragraph({}, Tone::Muted)),
      m_candidates(new Table(tr("Candidates"))), m_attributes(new Table(tr("Attributes")))
{
    m_name->setFont(scaledFont(1.15, QFont::DemiBold));
    m_figures->setToolTip(plainToolTip(terms::sqnr() + '\n' + terms::clipped()));
    m_save->setMenu(new TensorMenu(workspace, this));
    m_save->setPopupMode(QToolButton::InstantPopup);
    m_noPlot->setAlignment(Qt::AlignCenter);
    m_noPlot->setMargin(20);
    for (QWidget* page : std::initializer_list<QWidget*>{m_histogram, m_channels, m_noPlot})
        m_plots->addWidget(page);
    m_candidates->setSortingEnabled(false);
    m_candidates->setFixedHeight(m_candidates->heightFor(4));

    QWidget* side = panel(column({m_candidates, {m_attributes, 1}}, {0, 2, 0, 0}, 4));
    side->setFixedWidth(sidePanelWidth());
    QLayout* plots =
        column({row({m_tensor, m_plotKind, Space{4}, m_logarithmic, Stretch{}}, toolMargins), {m_plots, 1}}, {}, 0);
    setContent(column({row({m_name, m_summary, Stretch{}, m_figures, m_save}, {12, 6, 8, 2}, 10),
                       row({m_outputEditor, m_weightEditor, Stretch{}}, {12, 0, 12, 6}, 18),
                       rule(Qt::Horizontal),
                       {row({{plots, 1}, rule(Qt::Vertical), side}, {}, 0), 1}},
                      {}, 0));

    connect(m_tensor, &Segments::chosen, this, [this](int index) {
        m_wantedTensor = static_cast<Tensor>(index);
        showPlot();
    });
    connect(m_plotKind, &Segments::chosen, this, &LayerView::showPlot);
    connect(m_logarithmic, &QCheckBox::toggled, this, &LayerView::showPlot);
    connect(m_histogram, &HistogramPlot::formatDragged, this, [this](QFormat format) { pin(shownTensor(), format); });
    connect(m_candidates, &Table::rowActivated, this, [this](int row) {
        const Calibration& calibration = *m_workspace.revision()->project.calibration;
        pin(Tensor::Output, calibration.tensors[*m_workspace.selectedNode()].candidates[row].format);
    });
}

Tensor LayerView::shownTensor() const
{
    return static_cast<Tensor>(m_tensor->current());
}

void LayerView::pin(Tensor tensor, QFormat format)
{
    m_workspace.editFormats({*m_workspace.selectedNode()}, tensor, format);
}

void LayerView::refresh(Workspace::Changes changes)
{
    if (!m_workspace.selectedNode() && !m_workspace.selectedSavedLayer()) {
        showMessage(tr("Click a layer in the graph to see its attributes."));
        return;
    }
    showContent();
    showFigures();
    if (!(changes & (Workspace::NewRevision | Workspace::NewSelection | Workspace::NewLook)))
        return;
    showTitle();
    m_outputEditor->refresh();
    m_weightEditor->refresh();
    showAttributes();
    showCandidates();
    showPlot();
}

void LayerView::showTitle()
{
    const Revision& revision = *m_workspace.revision();
    const auto show = [this](const std::string& name, const std::string& operation,
                             const std::optional<binpoint::Shape>& shape) {
        m_name->setText(toQt(name));
        m_summary->setText(toQt(operation).left(60) +
                           (shape ? toQt("  ·  " + describe(withoutBatch(*shape))) : QString()));
    };
    if (const std::optional<int> index = m_workspace.selectedSavedLayer()) {
        const SavedLayer& layer = revision.model->savedLayers[*index];
        show(layer.name, layer.op, layer.shape);
    } else {
        const Node& node = (*revision.graph())[*m_workspace.selectedNode()];
        show(node.name, summary(node), node.shape);
    }
    m_save->setEnabled(m_workspace.selectedNode().has_value());
}

void LayerView::showFigures()
{
    const std::optional<NodeId> id = m_workspace.selectedNode();
    const auto& comparison = m_workspace.figures()->comparison;
    m_figures->clear();
    if (id && comparison && !comparison->layers.empty()) {
        const LayerComparison& layer = comparison->layers[*id];
        m_figures->setText(tr("SQNR %1  ·  clips %2").arg(sqnrText(layer.sqnrDb), toQt(shareText(layer.clippedShare))));
    }
    setTone(m_figures, m_workspace.figuresAreFinal() ? Tone::Normal : Tone::Faint);
}

void LayerView::showAttributes()
{
    const Revision& revision = *m_workspace.revision();
    const std::optional<NodeId> id = m_workspace.selectedNode();
    if (const std::optional<int> index = m_workspace.selectedSavedLayer()) {
        Attributes all = revision.model->savedLayers[*index].attributes;
        if (id)
            all.emplace(all.begin(), "runs in", summary((*revision.graph())[*id]));
        m_attributes->setAttributes(all);
    } else {
        m_attributes->setAttributes(deployedAttributes(revision, *id));
    }
}

void LayerView::showCandidates()
{
    const Revision& revision = *m_workspace.revision();
    const std::optional<NodeId> id = m_workspace.selectedNode();
    const std::optional<QFormat> format = id ? revision.format(*id) : std::nullopt;
    m_candidates->setVisible(format.has_value());
    if (!format)
        return;
    const std::array<Score, 4>& scores = revision.project.calibration->tensors[*id].candidates;
    m_candidates->setContent(static_cast<int>(scores.size()), candidateColumns(scores, *format));
    m_candidates->showRow(static_cast<int>(std::ranges::find(scores, *format, &Score::format) - scores.begin()));
}

void LayerView::showPlot()
{
    const Revision& revision = *m_workspace.revision();
    const std::optional<NodeId> id = m_workspace.selectedNode();
    const bool hasOutput = id && revision.format(*id);
    const bool hasWeights = id && (*revision.graph())[*id].weights();
    m_tensor->setCurrent(static_cast<int>(m_wantedTensor));
    m_tensor->setAvailable({hasOutput, hasWeights});
    m_plotKind->setEnabled(hasOutput || hasWeights);
    m_logarithmic->setEnabled(m_plotKind->isEnabled() && m_plotKind->current() == Spread);

    if (hasOutput || hasWeights) {
        m_plots->setCurrentIndex(m_plotKind->current());
        shownTensor() == Tensor::Output ? showOutputPlot(*id) : showWeightPlot(*id);
        return;
    }
    QStringList reasons;
    if (const std::optional<int> index = m_workspace.selectedSavedLayer())
        for (const Problem& problem : revision.model->problems)
            if (problem.layer == revision.model->savedLayers[*index].name)
                reasons << sentence(toQt(problem.text));
    const QString usual = !revision.graph() ? tr("Values are shown once the model can run.")
                          : !id             ? tr("This layer was folded away, so it has no tensor of its own.")
                          : revision.isCalibrated()
                              ? tr("This tensor holds indices, which are never quantized.")
                              : tr("Drop sample inputs on the window to see this layer's values.");
    m_noPlot->setText(reasons.isEmpty() ? usual : reasons.join('\n'));
    m_plots->setCurrentWidget(m_noPlot);
}

void LayerView::showOutputPlot(NodeId id)
{
    const Revision& revision = *m_workspace.revision();
    const TensorStatistics& tensor = revision.project.calibration->tensors[id];
    if (m_plotKind->current() == Spread) {
        m_histogram->setContent({tensor.histogram, revision.format(id)}, m_logarithmic->isChecked());
        return;
    }
    std::vector<ChannelPlot::Channel> channels;
    for (std::size_t channel = 0; channel < tensor.channelMin.size(); ++channel)
        channels.push_back({tensor.channelMin[channel], tensor.channelMax[channel], revision.format(id)});
    m_channels->setChannels(std::move(channels));
}

void LayerView::showWeightPlot(NodeId id)
{
    const Revision& revision = *m_workspace.revision();
    const Array& kernel = (*revision.graph())[id].weights()->kernel;
    const WeightFormat* formats = revision.isCalibrated() ? &revision.project.plan.nodes[id].weights : nullptr;
    const std::size_t taps = kernel.values.size() / kernel.shape.front();

    std::vector<ChannelPlot::Channel> channels;
    std::vector<float> rounded;
    for (int channel = 0; channel < kernel.shape.front(); ++channel) {
        const std::span values = std::span(kernel.values).subspan(channel * taps, taps);
        const auto [low, high] = std::ranges::minmax(values);
        channels.push_back({low, high});
        if (!formats)
            continue;
        const QFormat format =
            channels.back().format.emplace(QFormat{formats->bits, formats->fractions[channel], true});
        const double step = format.step();
        for (const float value : values)
            rounded.push_back(static_cast<float>(format.quantize(value) * step));
    }
    if (m_plotKind->current() == Channels)
        m_channels->setChannels(std::move(channels));
    else if (formats)
        m_histogram->setContent({Histogram::of(kernel.values), widestFormat(*formats), Histogram::of(rounded)},
                                m_logarithmic->isChecked());
    else
        m_histogram->setContent({Histogram::of(kernel.values)}, m_logarithmic->isChecked());
}

} // namespace binpoint::ui
