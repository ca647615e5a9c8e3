#include "model/passes/each_pass.h"
#include "model/passes/editor.h"

#include <algorithm>

namespace binpoint::passes {
namespace {

bool padsSpaceOnly(const op::Pad& pad)
{
    return pad.before.front() == 0 && pad.after.front() == 0 && pad.before.back() == 0 && pad.after.back() == 0;
}

void fusePadding(Editor& editor, NodeId id, Window& window)
{
    const NodeId before = editor[id].inputs[0];
    const auto* pad = editor[before].as<op::Pad>();
    if (!pad || pad->value != 0 || !padsSpaceOnly(*pad) || isTransposed(window))
        return;
    for (std::size_t i = 0; i < window.size(); ++i) {
        window[i].padBefore += pad->before[i + 1];
        window[i].padAfter += pad->after[i + 1];
    }
    editor.inheritSources(id, before);
    editor.setInputs(id, {editor[before].inputs[0]});
}

/// Causal convolutions are often written as padding on both sides and a crop of the result.
void fuseCropping(Editor& editor, NodeId id, Window& window)
{
    const std::optional<NodeId> after = editor.soleReader(id);
    const auto* slice = after ? editor[*after].as<op::Slice>() : nullptr;
    const Shape& shape = editor[id].shape;
    if (!slice || slice->shape.front() != shape.front() || slice->shape.back() != shape.back() ||
        std::ranges::count(slice->steps, 1) != std::ssize(shape))
        return;
    Window cropped = window;
    for (std::size_t i = 0; i < cropped.size(); ++i) {
        WindowAxis& axis = cropped[i];
        axis.padBefore -= slice->starts[i + 1] * axis.stride;
        axis.padAfter -= (shape[i + 1] - slice->starts[i + 1] - slice->shape[i + 1]) * axis.stride;
        if (axis.padBefore < 0 || axis.padAfter < 0)
            return;
    }
    window = cropped;
    editor[id].shape = slice->shape;
    editor.remove(*after, id);
}

/// A pool over its whole input is a reduction, which needs no window.
void simplifyGlobalPool(Node& node, const Shape& input)
{
    const op::Pool& pool = *node.as<op::Pool>();
    for (std::size_t i = 0; i < pool.window.size(); ++i)
        if (pool.window[i] != WindowAxis{input[i + 1], pool.window[i].stride})
            return;
    node.operation = op::Reduce{pool.kind == op::Pool::Kind::Max ? op::Reduce::Kind::Max : op::Reduce::Kind::Mean,
                                {1, node.rank() - 2}};
}

} // namespace

void fuseWindows(Graph& graph)
{
    Editor editor(graph);
    for (const NodeId id : graph.layers()) {
        if (auto* conv = std::get_if<op::Conv>(&graph[id].operation)) {
            fusePadding(editor, id, conv->window);
            fuseCropping(editor, id, conv->window);
        } else if (graph[id].is<op::Pool>()) {
            simplifyGlobalPool(graph[id], graph[graph[id].inputs[0]].shape);
        }
    }
}

} // namespace binpoint::passes
