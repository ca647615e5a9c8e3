#include "codegen/interchange/network.h"

#include "model/base/limits.h"

namespace binpoint::interchange {
namespace {

bool isPlainDeconvolution(const op::Conv& conv)
{
    const auto [window, extra] = deconvolution(conv);
    for (std::size_t i = 0; i < window.size(); ++i)
        if (conv.window[i].stride > 1 || window[i].padBefore < 0 || extra[i] >= window[i].stride)
            return false;
    return true;
}

} // namespace

Problems translationProblems(const Program& program, std::string_view format)
{
    using Severity = Problem::Severity;
    const Graph& graph = *program.graph;
    Problems problems;
    const auto report = [&](Severity severity, const std::string& layer, const char* text) {
        problems.push_back({severity, layer, fmt::format(fmt::runtime(text), format)});
    };
    std::int64_t unrolled = 0;
    for (const NodeId id : graph.layers()) {
        const Node& node = graph[id];
        unrolled += graph.repeats(id);
        if (node.is<op::CallState>())
            report(Severity::Error, node.name,
                   "it keeps a state between calls, which the {} export cannot; give the model its states as inputs "
                   "and outputs, or export C");
        if (const auto* conv = node.as<op::Conv>(); conv && isTransposed(conv->window) && !isPlainDeconvolution(*conv))
            report(Severity::Error, node.name, "{} has no transposed convolution with such padding; export C");
        if (node.loop >= 0 && graph.loopEnd(id) == id + 1)
            report(Severity::Notice, node.sources.front(), "its steps are unrolled in {}, around shared weights");
    }
    if (unrolled > limits::nodes)
        report(Severity::Error, {},
               "unrolled for {}, the model has too many nodes; use shorter sequences, or export C");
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
