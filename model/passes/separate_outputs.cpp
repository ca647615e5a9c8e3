#include "model/passes/each_pass.h"

#include <set>

namespace binpoint::passes {

void separateOutputs(Graph& graph)
{
    std::set<NodeId> taken;
    for (const Node& node : graph.nodes)
        if (node.is<op::CallState>()) // an output's format is not the state's
            taken.insert(node.inputs[0]);
    for (Port& port : graph.outputs) {
        const Node& node = graph[port.node];
        const bool inLoop = node.loop >= 0 && !node.is<op::StepOutput>();
        if (taken.insert(port.node).second && !inLoop && !node.is<op::Input, op::Constant, op::CallState>())
            continue;
        Node copy{.operation = op::Unary{},
                  .inputs = {port.node},
                  .shape = node.shape,
                  .isIndex = node.isIndex,
                  .sources = {port.name},
                  .part = "output"};
        graph.nodes.push_back(std::move(copy));
        port.node = graph.size() - 1;
    }
}

} // namespace binpoint::passes
