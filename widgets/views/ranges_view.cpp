#include "widgets/views/ranges_view.h"

#include "widgets/look/text.h"
#include "widgets/parts/controls.h"
#include "widgets/parts/legend.h"
#include "widgets/views/range_chart.h"

#include <QCheckBox>

namespace binpoint::ui {

RangesView::RangesView(Workspace& workspace)
    : View(workspace, tr("Ranges")), m_chart(new RangeChart),
      m_withWeights(named(new QCheckBox(tr("Show weights")), tr("Show weights"))), m_legend(new Legend),
      m_counting(workspace.jobs())
{
    auto* hint = new ShortLabel(Tone::Muted);
    hint->setText(tr("Drag a band, or press ← →, to move the binary point."));
    setContent(column(
        {{m_chart, 1}, rule(Qt::Horizontal), row({m_withWeights, {hint, 1}, m_legend}, {12, 7, 12, 7}, 16)}, {}, 0));
    showOutcomeOf(m_counting);

    connect(m_withWeights, &QCheckBox::toggled, this, [this] { refresh(Workspace::Everything); });
    connect(m_chart, &RangeChart::nodeChosen, &workspace, &Workspace::selectNode);
    connect(m_chart, &RangeChart::formatMoved, this, [this](NodeId node, Tensor tensor, int places) {
        m_workspace.editFormats({node}, tensor, pointMove(places));
    });
}

void RangesView::refresh(Workspace::Changes changes)
{
    if (!requireCalibration(tr("see each tensor's range")))
        return;
    showContent();
    if (changes & (Workspace::NewRevision | Workspace::NewLook))
        fill();
    if (changes & (Workspace::NewRevision | Workspace::NewSelection))
        m_chart->showNode(m_workspace.selectedNode());
}

void RangesView::fill()
{
    const Revision& revision = *m_workspace.revision();
    const Graph& graph = *revision.graph();
    const bool counted = m_countedGraph == revision.graph();
    if (m_withWeights->isChecked() && !counted)
        countWeights();

    std::vector<RangeChart::Row> rows;
    for (const NodeId id : graph.layers()) {
        const NodePlan& plan = revision.project.plan.nodes[id];
        if (!graph[id].isIndex)
            rows.push_back({id, Tensor::Output, toQt(graph[id].name),
                            revision.project.calibration->tensors[id].histogram.octaves, plan.format,
                            plan.format.fraction, toQt(plan.format.label()), plan.pinned});
        if (m_withWeights->isChecked() && counted && graph[id].weights())
            rows.push_back({id, Tensor::Weights, tr("weights"), m_weightOctaves[id], widestFormat(plan.weights),
                            std::ranges::max(plan.weights.fractions), toQt(describe(plan.weights)),
                            plan.weightsPinned});
    }
    m_chart->setRows(std::move(rows));

    const Colors colors = Colors::current();
    m_legend->setEntries({{tr("Underflows"), colors.warning},
                          {tr("Fits"), colors.real},
                          {tr("Overflows"), colors.bad},
                          {tr("Format's range"), translucent(colors.accent, 0.35)}});
}

void RangesView::countWeights()
{
    const auto graph = m_workspace.revision()->graph();
    m_counting.start(
        tr("Measuring the weights"),
        [graph](const Progress&) {
            std::vector<std::vector<std::uint64_t>> octaves(graph->size());
            for (NodeId id = 0; id < graph->size(); ++id)
                if (const Weights* weights = (*graph)[id].weights())
                    octaves[id] = Histogram::of(weights->kernel.values).octaves;
            return octaves;
        },
        [this, graph](std::vector<std::vector<std::uint64_t>> octaves) {
            m_countedGraph = graph;
            m_weightOctaves = std::move(octaves);
            refresh(Workspace::NewRevision);
        });
}

} // namespace binpoint::ui
