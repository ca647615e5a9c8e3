#include "widgets/graph/outline.h"

#include "widgets/look/text.h"

#include <set>

namespace binpoint::ui {

std::vector<NodeId> Outline::nodesOf(const std::vector<int>& boxes) const
{
    std::set<NodeId> nodes;
    for (const int box : boxes)
        nodes.insert(whole.boxes[box].parts.begin(), whole.boxes[box].parts.end());
    if (const std::optional<NodeId> host = whole.boxes[boxes.back()].node; host && nodes.empty())
        return {*host};
    return {nodes.begin(), nodes.end()};
}

std::optional<QFormat> Outline::formatOf(int box, const Revision& revision) const
{
    const Diagram::Box& shown = whole.boxes[box];
    if (!shown.node || !revision.isCalibrated())
        return std::nullopt;
    const Node& node = (*revision.graph())[*shown.node];
    const bool hasTensor =
        node.sources.empty() || node.sources.back() == shown.name || shown.operation == summary(node);
    return hasTensor ? revision.format(*shown.node) : std::nullopt;
}

std::vector<int> Outline::search(const QString& text, const Revision& revision) const
{
    const QStringList words = QString(text).replace(u'×', 'x').simplified().split(' ', Qt::SkipEmptyParts);
    std::vector<int> hits;
    for (int box = 0; box < std::ssize(whole.boxes) && !words.empty(); ++box) {
        const Diagram::Box& shown = whole.boxes[box];
        std::string facts = fmt::format("{} {} {}", shown.name, shown.operation, shown.shape);
        if (const std::optional<QFormat> format = formatOf(box, revision)) {
            const NodePlan& plan = revision.project.plan.nodes[*shown.node];
            facts += fmt::format(" {} {}-bit {}", format->text(), format->bits,
                                 plan.pinned || plan.weightsPinned ? "pinned" : "");
        }
        // A deployed layer also goes by the saved ones that were fused into it.
        if (const Node* node = shown.node ? &(*revision.graph())[*shown.node] : nullptr;
            node && shown.operation == summary(*node))
            for (const std::string& source : node->sources)
                facts += " " + source;
        const QString all = toQt(facts);
        if (std::ranges::all_of(words, [&](const QString& word) { return all.contains(word, Qt::CaseInsensitive); }))
            hits.push_back(box);
    }
    return hits;
}

} // namespace binpoint::ui
