#include "model/passes/each_pass.h"

namespace binpoint::passes {

void rankBeforeCurves(Graph& graph)
{
    for (Node& node : graph.nodes) {
        const auto* top = node.as<op::TopK>();
        if (!top || !top->givesIndices)
            continue;
        const Node& scores = graph[node.inputs[0]];
        const auto* softmax = scores.as<op::Softmax>();
        const auto* unary = scores.as<op::Unary>();
        if ((softmax && softmax->axes == AxisRange{top->axis}) ||
            (unary && unary->curve == Curve{Curve::Kind::Sigmoid}))
            node.inputs = scores.inputs;
    }
}

} // namespace binpoint::passes
