#include "widgets/layer/link_table.h"

#include "widgets/look/text.h"

#include <QHeaderView>

#include <set>

namespace binpoint::ui {
namespace {

/// What calibration did to a node, after the passes.
QStringList calibrationChanges(const Revision& revision, NodeId id)
{
    QStringList changes;
    if (!revision.isCalibrated())
        return changes;
    const Node& node = (*revision.graph())[id];
    if (revision.project.calibration->tensors[id].rescaled)
        changes << QObject::tr("equalization rescaled its channels");
    const Graph* imported = revision.model ? revision.model->graph.get() : nullptr;
    if (const std::optional<NodeId> before = imported ? imported->find(node.name) : std::nullopt;
        before && node.weights() && (*imported)[*before].shape.back() > node.shape.back())
        changes << QObject::tr("%1 channel(s) that change nothing were removed")
                       .arg((*imported)[*before].shape.back() - node.shape.back());
    return changes;
}

} // namespace

LinkTable::LinkTable(Workspace& workspace) : Table(tr("Links")), m_workspace(workspace)
{
    horizontalHeader()->hide();
    setSortingEnabled(false);
    setMouseTracking(true);
    connect(this, &Table::rowActivated, this, [this](int row) {
        if (const Link link = m_links[row]; link.node)
            m_workspace.selectNode(*link.node);
        else if (link.savedLayer)
            m_workspace.selectSavedLayer(*link.savedLayer);
    });
}

void LinkTable::addNode(const QString& relation, NodeId id, const QString& more)
{
    const Node& node = (*m_workspace.revision()->graph())[id];
    m_links.push_back({relation, node.name, toQt(summary(node)) + more, id});
}

void LinkTable::addSavedLayer(const QString& relation, int index, bool withPasses)
{
    const SavedLayer& layer = m_workspace.revision()->model->savedLayers[index];
    m_links.push_back({relation, layer.name, toQt(layer.op), {}, index});
    for (const auto& [pass, change] : withPasses ? layer.passes : Attributes())
        m_links.push_back({.text = toQt(pass + ": " + change)});
}

void LinkTable::listDeployed(NodeId id)
{
    const Graph& graph = *m_workspace.revision()->graph();
    for (const std::string& source : graph[id].sources)
        if (const std::optional<int> index = m_workspace.findSavedLayer(source))
            addSavedLayer(tr("Saved as"), *index, true);
    for (const QString& change : calibrationChanges(*m_workspace.revision(), id))
        m_links.push_back({.relation = tr("Calibration"), .text = change});
    for (const NodeId source : std::set(graph[id].inputs.begin(), graph[id].inputs.end()))
        if (!graph[source].is<op::Constant>())
            addNode(tr("Source"), source);
    for (const NodeId user : graph.layers())
        if (std::ranges::count(graph[user].inputs, id) > 0)
            addNode(tr("User"), user);
}

void LinkTable::listSaved(int index)
{
    const Revision& revision = *m_workspace.revision();
    const std::vector<SavedLayer>& layers = revision.model->savedLayers;
    addSavedLayer(tr("Saved as"), index, true);
    if (const auto graph = revision.graph())
        for (const NodeId id : graph->layers())
            if (std::ranges::count((*graph)[id].sources, layers[index].name) > 0)
                addNode(tr("Runs in"), id);
    for (const int source : std::set(layers[index].inputs.begin(), layers[index].inputs.end()))
        addSavedLayer(tr("Source"), source, false);
    for (int user = 0; user < std::ssize(layers); ++user)
        if (std::ranges::count(layers[user].inputs, index) > 0)
            addSavedLayer(tr("User"), user, false);
}

void LinkTable::listBlock(const SelectedBlock& block)
{
    const auto& comparison = m_workspace.figures()->comparison;
    for (const NodeId id : block.nodes) {
        const std::optional<QFormat> format = m_workspace.revision()->format(id);
        addNode(format ? toQt(format->label()) : QString(), id,
                comparison ? "  ·  " + sqnrText(comparison->layers[id].sqnrDb) : QString());
    }
}

void LinkTable::refresh()
{
    m_links.clear();
    if (const auto& block = m_workspace.selectedBlock())
        listBlock(*block);
    else if (const std::optional<int> index = m_workspace.selectedSavedLayer())
        listSaved(*index);
    else
        listDeployed(*m_workspace.selectedNode());

    const auto links = std::make_shared<const std::vector<Link>>(m_links);
    setContent(static_cast<int>(links->size()),
               {{tr("Relation"), Column::Text, 9,
                 [links](int row) { return Cell{.text = (*links)[row].relation, .tone = Tone::Muted}; }},
                {tr("Layer"), Column::Name, 26,
                 [links](int row) { return Cell{.text = toQt((*links)[row].name), .tone = Tone::Accent}; }},
                {tr("What"), Column::Text, 0, [links](int row) {
                     return Cell{.text = (*links)[row].text,
                                 .tone = (*links)[row].name.empty() ? Tone::Muted : Tone::Normal};
                 }}});
    showRow(std::nullopt);
}

} // namespace binpoint::ui
