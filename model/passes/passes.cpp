#include "model/passes/passes.h"

#include "model/base/error.h"
#include "model/passes/each_pass.h"

#include <algorithm>
#include <cmath>

namespace binpoint {
namespace {

bool allFinite(const std::vector<float>& values)
{
    return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

/// Minus infinity is how attention masks and the padding of a max pool are written, so only NaN is wrong in a constant.
bool hasSoundValues(const Node& node)
{
    if (const auto* constant = node.as<op::Constant>())
        return std::ranges::none_of(*constant->values,
                                    [](float value) { return std::isnan(value) || value == unbounded; });
    return !node.weights() || (allFinite(node.weights()->kernel.values) && allFinite(node.weights()->bias));
}

void refuseUnsoundValues(const Graph& graph)
{
    Problems problems;
    for (const NodeId id : graph.layers()) {
        const Node& node = graph[id];
        const auto soundOperand = [&](NodeId input) {
            return !graph[input].is<op::Constant>() || hasSoundValues(graph[input]);
        };
        if (hasSoundValues(node) && std::ranges::all_of(node.inputs, soundOperand))
            continue;
        const Problem problem{Problem::Severity::Error, node.sources.front(),
                              "its weights hold NaN or infinity; train or save the model again"};
        if (problems.empty() || problems.back() != problem)
            problems.push_back(problem);
    }
    refuseIfErrors("the model cannot be computed", problems);
}

} // namespace

Graph deploy(Graph graph, const PassObserver& observe)
{
    using namespace passes;
    if (graph.inputs.empty() || graph.outputs.empty())
        refuse("the model has no {}", graph.inputs.empty() ? "input" : "output");
    const auto apply = [&](std::string_view stage, void (*pass)(Graph&)) {
        pass(graph);
        dropDeadNodes(graph);
        if (observe)
            observe(stage, graph);
    };
    apply("import", [](Graph&) {});
    apply("simplify arithmetic", simplifyArithmetic);
    refuseUnsoundValues(graph);
    const Graph imported = graph;
    apply("fuse spectra", fuseSpectra);
    apply("split states", splitStates);

    // Before folding takes the spelled-out forms apart.
    apply("recognise curves", recogniseCurves);
    apply("recognise normalizations", recogniseNormalizations);
    // Everything after this finds the channels on the last axis, and neighbours next to each other.
    apply("cancel transposes", cancelTransposes);
    apply("split turned states", splitStates);
    apply("fuse windows", fuseWindows);
    apply("fold scales", foldScales);
    apply("fuse clamps", fuseClamps);
    apply("rank before curves", rankBeforeCurves);
    apply("separate outputs", separateOutputs);
    refuseUnsoundValues(graph);
    nameNodes(graph, imported);
    // After naming, which passes over inner nodes.
    apply("mark squares", markSquares);
    apply("mark unrolled cells", markUnrolledCells);
    return graph;
}

} // namespace binpoint
