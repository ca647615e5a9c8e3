#include "model/passes/each_pass.h"
#include "model/passes/editor.h"

#include <algorithm>

namespace binpoint::passes {
namespace {

bool isClamp(const Node& node)
{
    return node.is<op::Unary>() && node.clamp.active();
}

/// Clamping before such a node gives what clamping after it does.
bool commutesWithClamp(const Node& node)
{
    return keepsValues(node) && node.is<op::Reshape, op::Transpose, op::Slice, op::Pool, op::Reduce>();
}

} // namespace

void fuseClamps(Graph& graph)
{
    Editor editor(graph);
    for (const NodeId id : graph.layers()) {
        if (!isClamp(graph[id]))
            continue;
        NodeId producer = graph[id].inputs[0];
        while (commutesWithClamp(graph[producer]) && editor.soleReader(producer))
            producer = graph[producer].inputs[0];
        Node& node = graph[producer];
        if (!editor.soleReader(producer) || !(node.is<op::Conv, op::Dense, op::Binary>() || isClamp(node)))
            continue;
        const Clamp& later = graph[id].clamp;
        node.clamp = {std::clamp(node.clamp.low, later.low, later.high[0]),
                      {std::clamp(node.clamp.high[0], later.low, later.high[0])}};
        if (!graph[id].part.empty())
            node.part = graph[id].part;
        editor.remove(id, producer);
    }
}

} // namespace binpoint::passes
