#include "model/quant/profiles/profile.h"

#include "model/base/disjoint_sets.h"
#include "model/quant/formats.h"
#include "model/quant/profiles/nnom.h"

#include <algorithm>

namespace binpoint {

std::unique_ptr<ProfileRules> rulesOf(Profile profile)
{
    if (profile == Profile::Tflite)
        return tfliteRules();
    if (profile == Profile::Nnom)
        return nnom::makeRules();
    return std::make_unique<ProfileRules>();
}

bool isExpressible(QFormat format, Profile profile)
{
    const auto rules = rulesOf(profile);
    return (format.bits == 8 || rules->allowsWide()) && (format.isSigned || rules->allowsUnsigned()) &&
           (format.isPlain() || profile == Profile::Native);
}

std::optional<NodeId> pinnedNode(const Graph& graph, const std::string& layer, QFormat format, Profile profile,
                                 Problems& problems)
{
    const std::optional<NodeId> id = graph.find(layer);
    if (!id)
        problems.push_back(warningAt(
            layer, fmt::format("the override {} matches no layer of this model; it is kept, but has no effect",
                               format.text())));
    else if (graph[*id].isIndex)
        problems.push_back({.layer = layer, .text = "it holds indices, which take no format"});
    else if (!isExpressible(format, profile))
        problems.push_back({.layer = layer,
                            .text = fmt::format(
                                "the override {} breaks a rule: the {} profile has {}8-bit formats only", format.text(),
                                profileNames[profile], rulesOf(profile)->allowsUnsigned() ? "" : "signed ")});
    else
        return id;
    return std::nullopt;
}

void requireFormat(const Graph& graph, Plan& plan, NodeId id, QFormat format, const std::string& rule)
{
    NodePlan& node = plan.nodes[id];
    if (node.pinned && node.format != format)
        plan.problems.push_back({Problem::Severity::Error, graph[id].name,
                                 fmt::format("the override {} breaks a rule: {}, so it must be {}", node.format.text(),
                                             rule, format.text())});
    node.format = format;
}

void tieFormats(const Graph& graph, Plan& plan, const std::vector<std::vector<NodeId>>& groups,
                const std::map<NodeId, QFormat>& required, const std::string& rule)
{
    DisjointSets sets(graph.size());
    for (const std::vector<NodeId>& group : groups)
        for (const NodeId id : group)
            sets.join(group[0], id);
    for (const std::vector<NodeId>& members : sets.all()) {
        if (members.size() < 2)
            continue;
        QFormat format = plan.nodes[members[0]].format;
        for (const NodeId id : members)
            format = covering(format, plan.nodes[id].format);
        if (const auto pinned = std::ranges::find_if(members, [&](NodeId id) { return plan.nodes[id].pinned; });
            pinned != members.end())
            format = plan.nodes[*pinned].format;
        if (const auto fixed = std::ranges::find_if(members, [&](NodeId id) { return required.contains(id); });
            fixed != members.end())
            format = required.at(*fixed);
        for (const NodeId id : members)
            requireFormat(graph, plan, id, format, rule);
    }
}

} // namespace binpoint
