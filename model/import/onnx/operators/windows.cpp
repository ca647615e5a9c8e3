#include "model/compose/layers.h"
#include "model/import/onnx/operators.h"

#include <algorithm>

/// Convolutions and pools. ONNX has the channels first, and the graph has them last.
namespace binpoint::onnx_import {
namespace {

using PoolKind = op::Pool::Kind;

/// An attribute with one or two entries for each spatial axis.
std::vector<int> perAxis(const Call& call, const std::string& name, int fallback, int entriesPerAxis = 1)
{
    const int axes = call.rank(0) - 2;
    if (axes < 1 || axes > 3)
        refuse("{} over {} spatial axes is not supported, only over 1 to 3", call.node.op, std::max(axes, 0));
    std::vector<int> list = call.node.integers(name, std::vector<int>(axes * entriesPerAxis, fallback));
    const auto isValid = [&](int entry) { return checkedExtent(entry) >= fallback; };
    if (std::ssize(list) != axes * entriesPerAxis || !std::ranges::all_of(list, isValid))
        refuse("its {} ({}) do not fit an input of {}", name, describe(list), describe(call.shape(0)));
    return list;
}

int span(const WindowAxis& axis)
{
    return checkedExtent(std::int64_t{axis.size - 1} * axis.dilation + 1);
}

std::string autoPad(const Call& call)
{
    if (call.node.text("auto_pad", "").empty())
        return "NOTSET";
    return call.node.choice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"});
}

Window explicitWindow(const Call& call, const std::vector<int>& sizes)
{
    const std::vector<int> strides = perAxis(call, "strides", 1);
    const std::vector<int> dilations = perAxis(call, "dilations", 1);
    std::vector<int> pads = perAxis(call, "pads", 0, 2);
    if (autoPad(call) == "VALID")
        std::ranges::fill(pads, 0);
    if (sizes.size() != strides.size())
        refuse("a kernel of {} does not fit an input of {}", describe(sizes), describe(call.shape(0)));
    Window window;
    for (std::size_t i = 0; i < sizes.size(); ++i)
        span(window.emplace_back(WindowAxis{sizes[i], strides[i], dilations[i], pads[i], pads[i + sizes.size()]}));
    return window;
}

Window slidingWindow(const Call& call, const std::vector<int>& sizes)
{
    Window window = explicitWindow(call, sizes);
    const std::string mode = autoPad(call);
    for (std::size_t i = 0; i < window.size() && mode.starts_with("SAME"); ++i) {
        padSame(window[i], call.shape(0)[i + 2]);
        if (mode == "SAME_LOWER")
            std::swap(window[i].padBefore, window[i].padAfter);
    }
    return window;
}

Array kernelOf(const Call& call)
{
    Array kernel = call.constant(1);
    if (std::ssize(kernel.shape) != call.rank(0) || kernel.shape.size() < 3 || kernel.values.empty())
        refuse("weights of {} do not fit an input of {}", describe(kernel.shape), describe(call.shape(0)));
    const Shape window(kernel.shape.begin() + 2, kernel.shape.end());
    if (const Shape declared = call.node.integers("kernel_shape"); !declared.empty() && declared != window)
        refuse("its kernel_shape is {}, but its weights are {}", describe(declared), describe(kernel.shape));
    return kernel;
}

std::vector<float> biasOf(const Call& call)
{
    return call.has(2) ? call.constant(2).values : std::vector<float>{};
}

NodeId conv(Call& call)
{
    const Array kernel = kernelOf(call);
    const Window window = slidingWindow(call, {kernel.shape.begin() + 2, kernel.shape.end()});
    const std::vector<int> order = channelsLastOrder(call.rank(0));
    const NodeId x = toChannelsLast(call.builder, call.operand(0));
    return toChannelsFirst(call.builder, call.builder.conv(x, {transposed(kernel, order), biasOf(call)}, window,
                                                           call.node.integer("group", 1)));
}

/// From [C, O / groups, window...] to [O, window..., C / groups].
Array transposedKernel(Array kernel, int groups)
{
    Shape shape = kernel.shape;
    if (groups < 1 || shape[0] % groups != 0)
        refuse("{} channels cannot form {} groups", shape[0], groups);
    const int inputs = shape[0] / groups;
    kernel.shape = {groups, inputs, static_cast<int>(kernel.values.size()) / shape[0]};
    kernel = transposed(kernel, {0, 2, 1});
    shape[1] *= groups;
    kernel.shape.assign(shape.begin() + 1, shape.end());
    kernel.shape.push_back(inputs);
    return kernel;
}

NodeId convTranspose(Call& call)
{
    const Array kernel = kernelOf(call);
    Window window = explicitWindow(call, {kernel.shape.begin() + 2, kernel.shape.end()});
    const std::vector<int> extra = perAxis(call, "output_padding", 0);
    const std::vector<int> wanted = checkedShape(call.node.integers("output_shape"));
    if (!wanted.empty() && wanted.size() < window.size())
        refuse("its output_shape ({}) does not fit an input of {}", describe(wanted), describe(call.shape(0)));
    const std::string mode = autoPad(call);
    for (std::size_t i = 0; i < window.size(); ++i) {
        WindowAxis& axis = window[i];
        const int stretched = checkedExtent(std::int64_t{call.shape(0)[i + 2]} * axis.stride);
        if (wanted.size() >= window.size() || mode.starts_with("SAME")) {
            const int length = wanted.size() >= window.size() ? wanted[wanted.size() - window.size() + i] : stretched;
            const int total = stretched - axis.stride + span(axis) + extra[i] - length;
            axis.padBefore = std::max(mode == "SAME_UPPER" ? total / 2 : total - total / 2, 0);
            axis.padAfter = total - axis.padBefore;
        }
        axis.padAfter -= extra[i];
    }
    const int groups = call.node.integer("group", 1);
    const NodeId x = toChannelsLast(call.builder, call.operand(0));
    return toChannelsFirst(
        call.builder,
        transposedConv(call.builder, x, {transposedKernel(kernel, groups), biasOf(call)}, window, groups));
}

/// The padding that ceil_mode adds after an axis. A window that would start in the padding is left out.
int ceilPadding(const WindowAxis& axis, int length)
{
    const int slack = length + axis.padBefore + axis.padAfter - span(axis);
    const int extra = (axis.stride - slack % axis.stride) % axis.stride;
    return slack + extra < length + axis.padBefore ? extra : 0;
}

NodeId pooled(Call& call, PoolKind kind, bool countsPadding)
{
    Window window = slidingWindow(call, perAxis(call, "kernel_shape", 1));
    std::vector<int> before(call.rank(0));
    std::vector<int> after(call.rank(0));
    for (std::size_t i = 0; i < window.size(); ++i) {
        const int extra = call.node.integer("ceil_mode", 0) != 0 ? ceilPadding(window[i], call.shape(0)[i + 2]) : 0;
        if (countsPadding) {
            std::swap(before[i + 1], window[i].padBefore);
            std::swap(after[i + 1], window[i].padAfter);
        }
        window[i].padAfter += extra;
    }
    const NodeId x = call.builder.pad(toChannelsLast(call.builder, call.operand(0)), before, after);
    return toChannelsFirst(call.builder, call.builder.add(op::Pool{kind, window}, {x}));
}

void checkMaxPool(const FileNode& node)
{
    if (node.outputs.size() > 1 && !node.outputs[1].empty())
        refuse("MaxPool's indices are not supported; export the model without return_indices");
}

NodeId averagePool(Call& call)
{
    return pooled(call, PoolKind::Average, call.node.integer("count_include_pad", 0) != 0);
}

NodeId globalPool(Call& call, op::Reduce::Kind kind)
{
    if (call.rank(0) < 3)
        refuse("an input of {} has no spatial axes", describe(call.shape(0)));
    const NodeId x = toChannelsLast(call.builder, call.operand(0));
    return toChannelsFirst(call.builder, call.builder.reduce(kind, x, countFrom(1, call.rank(0) - 2), true));
}

NodeId localResponseNorm(Call& call)
{
    Builder& builder = call.builder;
    const int size = checkedExtent(call.node.integer("size"));
    return alongLastAxis(builder, call.operand(0), resolveAxis(1, call.rank(0)), [&](NodeId x) {
        const NodeId first = builder.nextId();
        const Shape shape = builder.shape(x);
        NodeId squares = builder.reshape(builder.product(x, x), {builder[x].size() / shape.back(), shape.back(), 1});
        squares = builder.pad(squares, {0, (size - 1) / 2, 0}, {0, size / 2, 0});
        NodeId energy = builder.reshape(builder.add(op::Pool{PoolKind::Average, {{size}}}, {squares}), shape);
        energy = builder.product(energy, builder.scalar(call.node.real("alpha", 1e-4F)));
        energy = builder.sum(energy, builder.scalar(call.node.real("bias", 1.0F)));
        const NodeId result =
            builder.product(x, builder.unary(energy, {Curve::Kind::Power, -call.node.real("beta", 0.75F)}));
        builder.markInner(first);
        return result;
    });
}

} // namespace

Operators windowOperators()
{
    return {
        {"AveragePool", "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides", averagePool},
        {"Conv", "auto_pad dilations group kernel_shape pads strides", conv},
        {"ConvTranspose", "auto_pad dilations group kernel_shape output_padding output_shape pads strides",
         convTranspose},
        {"GlobalAveragePool", "", [](Call& call) { return globalPool(call, op::Reduce::Kind::Mean); }},
        {"GlobalMaxPool", "", [](Call& call) { return globalPool(call, op::Reduce::Kind::Max); }},
        {"LRN", "alpha beta bias size", localResponseNorm},
        {"MaxPool", "auto_pad ceil_mode dilations kernel_shape pads [storage_order] strides",
         [](Call& call) { return pooled(call, PoolKind::Max, false); }, checkMaxPool},
    };
}

} // namespace binpoint::onnx_import
