#include "model/graph/describe.h"
#include "model/passes/each_pass.h"

#include <algorithm>
#include <map>
#include <set>

namespace binpoint::passes {
namespace {

/// For each saved layer, the node that best stands for its result.
std::map<std::string, NodeId> layerResults(const Graph& graph)
{
    const auto standing = [&](NodeId id) {
        return std::tuple(graph[id].is<op::Input>(), graph[id].part.empty() && !graph[id].inner,
                          !isLayoutChange(graph[id]), id);
    };
    std::map<std::string, NodeId> results;
    for (const NodeId id : graph.layers())
        for (const std::string& source : graph[id].sources)
            if (NodeId& best = results.try_emplace(source, id).first->second; standing(id) > standing(best))
                best = id;
    return results;
}

void adoptVanishedLayers(Graph& graph, const Graph& imported, std::map<std::string, NodeId>& results)
{
    for (const NodeId id : imported.layers()) {
        const Node& node = imported[id];
        if (node.inputs.empty() || imported[node.inputs[0]].sources.empty())
            continue;
        const auto before = results.find(imported[node.inputs[0]].sources.front());
        for (const std::string& source : node.sources)
            if (before != results.end() && results.try_emplace(source, before->second).second)
                graph[before->second].sources.push_back(source);
    }
}

std::string partName(const Node& node)
{
    std::string name = operationName(node);
    std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return node.part.empty() ? name : node.part;
}

} // namespace

void nameNodes(Graph& graph, const Graph& imported)
{
    std::map<std::string, NodeId> results = layerResults(graph);
    adoptVanishedLayers(graph, imported, results);
    std::set<std::string> taken;
    std::map<std::string, int> uses;
    for (NodeId id = 0; id < graph.size(); ++id) {
        Node& node = graph[id];
        const bool isConstant = node.is<op::Constant>();
        const auto own = std::ranges::find_if(
            node.sources, [&](const std::string& source) { return !isConstant && results.at(source) == id; });
        if (own != node.sources.end()) {
            node.name = *own;
            continue;
        }
        const std::string stem = isConstant ? "constant" : node.sources.front() + ":" + partName(node);
        do {
            const int use = ++uses[stem];
            node.name = use == 1 ? stem : stem + "_" + std::to_string(use);
        } while (results.contains(node.name) || !taken.insert(node.name).second);
    }
}

} // namespace binpoint::passes
