#include "codegen/interchange/network.h"

#include "model/base/audience.h"
#include "model/base/limits.h"
#include "model/graph/describe.h"

namespace binpoint::interchange {

Problems translationErrors(const Program& program, std::string_view format)
{
    const Graph& graph = *program.graph;
    Problems problems;
    std::int64_t unrolled = 0;
    for (const NodeId id : graph.layers()) {
        unrolled += graph.repeats(id);
        if (graph[id].is<op::TopK>())
            problems.push_back(
                {.layer = graph[id].name,
                 .text = fmt::format("the {} export has no {}; cut the model before it {}, or export C", format,
                                     operationName(graph[id]),
                                     advice(fmt::format("with --output {}", graph[graph[id].inputs[0]].sources.back()),
                                            "in the graph"))});
        if (graph[id].is<op::CallState>())
            problems.push_back({.layer = graph[id].name,
                                .text = fmt::format("it keeps a state between calls, which the {} export cannot; leave "
                                                    "the model its states as inputs and outputs, or export C",
                                                    format)});
    }
    const auto isScaled = [](const Arithmetic& arithmetic) {
        return !arithmetic.format.isPlain() || !arithmetic.rescales.arePlain();
    };
    if (std::ranges::any_of(program.arithmetic, isScaled))
        problems.push_back(
            {.text = fmt::format("the plan keeps a quantized file's scales, and the {} export takes Q formats only; "
                                 "export C or float, or calibrate on samples {}",
                                 format, advice("with --method auto", "with the method auto"))});
    if (unrolled > limits::nodes)
        problems.push_back(
            {.text = fmt::format("unrolled for {}, the model has too many nodes; use shorter sequences, or export C",
                                 format)});
    return problems;
}

Problems translationProblems(const Program& program, std::string_view format)
{
    using Severity = Problem::Severity;
    const Graph& graph = *program.graph;
    Problems problems = translationErrors(program, format);
    const auto report = [&](Severity severity, const std::string& layer, const char* text) {
        problems.push_back({severity, layer, fmt::format(fmt::runtime(text), format)});
    };
    for (const NodeId id : graph.layers())
        if (graph[id].loop >= 0 && graph.loopEnd(id) == id + 1)
            report(Severity::Notice, graph[id].sources.front(), "its steps are unrolled in {}, around shared weights");
    if (program.preprocessing != Preprocessing{})
        report(Severity::Notice, {}, "the {} model takes raw values: it begins with the project's preprocessing");
    if (!program.isFloat())
        report(Severity::Notice, {},
               "{} gets the project's formats and weights, but a runtime rounds and computes curves in its own way, so "
               "its results are close to the simulator's rather than equal");
    if (!program.isFloat() && program.profile == Profile::Nnom)
        report(Severity::Warning, {},
               "the project's figures are those of NNoM's arithmetic, which no {} runtime has; the native profile fits "
               "better");
    return problems;
}

} // namespace binpoint::interchange
