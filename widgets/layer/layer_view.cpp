#include "widgets/layer/layer_view.h"

#include "model/base/units.h"
#include "widgets/layer/candidate_table.h"
#include "widgets/layer/format_editor.h"
#include "widgets/layer/tensor_menu.h"
#include "widgets/layer/tensor_pane.h"
#include "widgets/look/text.h"

namespace binpoint::ui {
namespace {

void addCosts(Attributes& attributes, const Graph& graph, const std::vector<NodeId>& nodes)
{
    std::int64_t parameters = 0;
    std::int64_t operations = 0;
    for (const NodeId id : nodes) {
        parameters += parameterCount(graph, id);
        operations += macs(graph, id);
    }
    if (parameters > 0)
        attributes.emplace_back("parameters", countText(parameters));
    if (operations > 0)
        attributes.emplace_back("MACs", countText(operations));
}

} // namespace

LayerView::LayerView(Workspace& workspace)
    : View(workspace, tr("Layer")), m_name(named(new ShortLabel(Tone::Normal, Qt::ElideLeft), tr("Layer name"))),
      m_summary(label({}, Tone::Muted)), m_figures(named(label(), tr("Layer figures"))),
      m_save(iconButton("save", tr("Save a tensor as .npy"))),
      m_outputEditor(new FormatEditor(workspace, Tensor::Output)),
      m_weightEditor(new FormatEditor(workspace, Tensor::Weights)), m_pane(new TensorPane(workspace)),
      m_candidates(new CandidateTable(workspace)), m_attributes(new Table(tr("Attributes")))
{
    m_name->setFont(scaledFont(1.15, QFont::DemiBold));
    m_figures->setToolTip(plainToolTip(terms::sqnr() + '\n' + terms::clipped()));
    m_save->setMenu(new TensorMenu(workspace, this));
    m_save->setPopupMode(QToolButton::InstantPopup);

    QWidget* side = panel(column({m_candidates, {m_attributes, 1}}, {0, 2, 0, 0}, 4));
    side->setFixedWidth(sidePanelWidth());
    setContent(column({row({m_name, m_summary, Stretch{}, m_figures, m_save}, {12, 6, 8, 2}, 10),
                       row({m_outputEditor, m_weightEditor, Stretch{}}, {12, 0, 12, 6}, 18),
                       rule(Qt::Horizontal),
                       {row({{m_pane, 1}, rule(Qt::Vertical), side}, {}, 0), 1}},
                      {}, 0));
    connect(m_candidates, &CandidateTable::previewed, m_pane, &TensorPane::preview);
}

void LayerView::refresh(Workspace::Changes changes)
{
    if (!m_workspace.selectedNode() && !m_workspace.selectedSavedLayer()) {
        showMessage(tr("Click a layer in the graph to see its attributes."));
        return;
    }
    showContent();
    showFigures();
    m_pane->refresh(changes);
    if (!(changes & (Workspace::NewRevision | Workspace::NewSelection | Workspace::NewLook)))
        return;
    showTitle();
    m_outputEditor->refresh();
    m_weightEditor->refresh();
    showAttributes();
    m_candidates->refresh();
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
        show(layer.name, layer.op + ", as saved", layer.shape);
    } else if (const auto& block = m_workspace.selectedBlock()) {
        show(block->name, fmt::format("{}, {} layers", block->kind, block->nodes.size()), {});
    } else {
        const Node& node = (*revision.graph())[*m_workspace.selectedNode()];
        show(node.name, summary(node), node.shape);
    }
    m_save->setEnabled(m_workspace.selectedNode() && !m_workspace.selectedBlock());
}

void LayerView::showFigures()
{
    const auto& comparison = m_workspace.figures()->comparison;
    m_figures->clear();
    if (m_workspace.selectedNode() && comparison) {
        const LayerComparison worst = worstOf(*comparison, m_workspace.selectedNodes());
        m_figures->setText((m_workspace.selectedBlock() ? tr("Worst SQNR %1  ·  clips %2") : tr("SQNR %1  ·  clips %2"))
                               .arg(sqnrText(worst.sqnrDb), toQt(shareText(worst.clippedShare))));
    }
    setTone(m_figures, m_workspace.figuresAreFinal() ? Tone::Normal : Tone::Faint);
}

void LayerView::showAttributes()
{
    const Revision& revision = *m_workspace.revision();
    if (const std::optional<int> index = m_workspace.selectedSavedLayer())
        return m_attributes->setAttributes(revision.model->savedLayers[*index].attributes);
    const Graph& graph = *revision.graph();
    const Node& last = graph[*m_workspace.selectedNode()];
    Attributes all =
        m_workspace.selectedBlock() ? Attributes{{"ends in", describe(withoutBatch(last.shape))}} : attributes(last);
    addCosts(all, graph, m_workspace.selectedNodes());
    m_attributes->setAttributes(all);
}

} // namespace binpoint::ui
