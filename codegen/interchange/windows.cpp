#include "codegen/interchange/windows.h"

#include "codegen/interchange/constants.h"

#include <algorithm>
#include <utility>

namespace binpoint::interchange {
namespace {

/// Whether it only crops its whole result, or adds less than a stride after it.
bool isPlainDeconvolution(const op::Conv& conv)
{
    const auto [window, extra] = deconvolution(conv);
    for (std::size_t i = 0; i < window.size(); ++i)
        if (conv.window[i].stride > 1 || window[i].padBefore < 0 || extra[i] >= window[i].stride)
            return false;
    return true;
}

/// The elements that cover a gap, if each covers so many places.
int elementsFor(int gap, int places)
{
    return (std::max(gap, 0) + places - 1) / places;
}

/// One of the equal parts of a kernel or a bias, along its output channels.
Tensor partOf(Tensor weights, int part, int parts)
{
    const auto keepPart = [&](auto& values) {
        const auto count = std::ssize(values) / parts;
        values = {values.begin() + part * count, values.begin() + (part + 1) * count};
    };
    weights.shape[0] /= parts;
    keepPart(weights.values);
    if (weights.grid && weights.grid->fractions.size() > 1)
        keepPart(weights.grid->fractions);
    return weights;
}

/// A dilated window's kernel with zeros in its gaps.
Tensor withGapsFilled(Tensor kernel, const Window& window)
{
    Shape shape = kernel.shape;
    for (std::size_t i = 0; i < window.size(); ++i)
        shape[i + 1] = (window[i].size - 1) * window[i].dilation + 1;
    StridedView taps{kernel.shape, stridesOf(shape)};
    for (std::size_t i = 0; i < window.size(); ++i)
        taps.strides[i + 1] *= window[i].dilation;
    std::vector<double> values(elementCount(shape));
    auto value = kernel.values.begin();
    for (const int element : taps.elements())
        values[element] = *value++;
    kernel.shape = shape;
    kernel.values = std::move(values);
    return kernel;
}

op::Slice wholeSlice(const Shape& shape)
{
    return {std::vector(shape.size(), 0), std::vector(shape.size(), 1), shape};
}

} // namespace

TensorId Windows::convolve(NodeId id, const std::string& name, TensorId x)
{
    m_id = id;
    m_name = name;
    const Node& node = (*m_program.graph)[id];
    op::Conv conv = *node.as<op::Conv>();
    const bool padsItself = m_runtime.hasPadding(conv.window, shapeOf(x), false);
    if (isTransposed(conv.window)) {
        const bool isDirect = m_runtime.hasGeneralDeconvolution && padsItself && isPlainDeconvolution(conv);
        return isDirect ? byParts(conv, 1, x, node.shape) : wholeThenCropped(conv, x);
    }
    if (!padsItself)
        x = paddedFor(conv.window, x, 0);
    const bool isDepthwise = conv.groups == shapeOf(x).back();
    return byParts(conv, m_runtime.hasGroups || isDepthwise ? 1 : conv.groups, x, node.shape);
}

/// An average keeps its padding, since no value stands for one that is left out of the count.
TensorId Windows::pool(NodeId id, const std::string& name, TensorId x)
{
    m_name = name;
    const Node& node = (*m_program.graph)[id];
    op::Pool pool = *node.as<op::Pool>();
    if (pool.kind == op::Pool::Kind::Max && !m_runtime.hasPadding(pool.window, shapeOf(x), true))
        x = paddedFor(pool.window, x, std::numeric_limits<float>::lowest());
    return m_network.compute(name, pool, {x}, stored(node.shape));
}

Shape Windows::shapeOf(TensorId x) const
{
    const Shape& shape = m_network.tensors[x].shape;
    return permuted(shape, inverseOrder(m_runtime.windowOrder(static_cast<int>(shape.size()))));
}

std::vector<int> Windows::stored(const std::vector<int>& byAxis) const
{
    return permuted(byAxis, m_runtime.windowOrder(static_cast<int>(byAxis.size())));
}

TensorId Windows::padded(TensorId x, const op::Pad& pad)
{
    Shape shape = shapeOf(x);
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        shape[axis] += pad.before[axis] + pad.after[axis];
    if (shape == shapeOf(x))
        return x;
    const TensorId result = m_network.compute(
        m_name + "_padded", op::Pad{stored(pad.before), stored(pad.after), pad.value}, {x}, stored(shape));
    m_network.tensors[result].grid = m_network.tensors[x].grid;
    return result;
}

TensorId Windows::sliced(TensorId x, const op::Slice& slice)
{
    if (slice.shape == shapeOf(x))
        return x;
    return m_network.compute(m_name, op::Slice{stored(slice.starts), stored(slice.steps), stored(slice.shape)}, {x},
                             stored(slice.shape));
}

TensorId Windows::paddedFor(Window& window, TensorId x, float value)
{
    op::Pad pad{std::vector(window.size() + 2, 0), std::vector(window.size() + 2, 0), value};
    for (std::size_t i = 0; i < window.size(); ++i) {
        pad.before[i + 1] = std::exchange(window[i].padBefore, 0);
        pad.after[i + 1] = std::exchange(window[i].padAfter, 0);
    }
    return padded(x, pad);
}

/// Zeros round the input make up for what the kernel does not reach. A runtime that cannot crop is asked for exactly
/// (length - 1) * stride + max(kernel, stride) elements, which is what CMSIS-NN writes whatever it is asked for.
TensorId Windows::wholeThenCropped(op::Conv conv, TensorId x)
{
    const Shape input = shapeOf(x);
    op::Slice crop = wholeSlice((*m_program.graph)[m_id].shape);
    op::Pad zeros{crop.starts, crop.starts};
    Shape whole = crop.shape;
    for (std::size_t i = 1; i <= conv.window.size(); ++i) {
        WindowAxis& axis = conv.window[i - 1];
        const int reach = (axis.size - 1) * axis.dilation;
        const int tail = m_runtime.hasGeneralDeconvolution ? reach + 1 : std::max(reach + 1, axis.spread);
        zeros.before[i] = elementsFor(axis.padBefore - reach, axis.spread);
        crop.starts[i] = reach - axis.padBefore + zeros.before[i] * axis.spread;
        crop.steps[i] = axis.stride;
        whole[i] = (zeros.before[i] + input[i] - 1) * axis.spread + tail;
        zeros.after[i] = elementsFor(crop.starts[i] + (crop.shape[i] - 1) * axis.stride + 1 - whole[i], axis.spread);
        whole[i] += zeros.after[i] * axis.spread;
        axis = {.size = reach + 1, .padBefore = reach, .padAfter = tail - 1, .spread = axis.spread};
    }
    return sliced(byParts(conv, m_runtime.hasGeneralDeconvolution ? 1 : conv.groups, padded(x, zeros), whole), crop);
}

/// Each part of the groups is a convolution of its own.
TensorId Windows::byParts(const op::Conv& conv, int parts, TensorId x, const Shape& result)
{
    const op::Conv each{{}, conv.window, conv.groups / parts};
    op::Slice channels = wholeSlice(shapeOf(x));
    channels.shape.back() /= parts;
    Shape shape = result;
    shape.back() /= parts;
    std::vector<TensorId> results;
    for (int part = 0; part < parts; ++part) {
        channels.starts.back() = part * channels.shape.back();
        std::vector<TensorId> operands = weights(each, part, parts);
        operands.insert(operands.begin(), sliced(x, channels));
        results.push_back(m_network.compute(m_name, each, operands, stored(shape)));
    }
    const int channelAxis = m_runtime.channelsLast ? static_cast<int>(result.size()) - 1 : 1;
    return parts == 1 ? results.front() : m_network.compute(m_name, op::Concat{channelAxis}, results, stored(result));
}

std::vector<TensorId> Windows::weights(const op::Conv& conv, int part, int parts)
{
    if (!m_weights.contains({m_id, 0})) {
        const Window& original = (*m_program.graph)[m_id].as<op::Conv>()->window;
        Tensor kernel = kernelOf(m_program, m_id);
        if (perAxis(original, &WindowAxis::size) != perAxis(conv.window, &WindowAxis::size))
            kernel = withGapsFilled(std::move(kernel), original);
        const Tensor bias = biasOf(m_program, m_id);
        for (int i = 0; i < parts; ++i) {
            Tensor own = partOf(kernel, i, parts);
            m_weights[{m_id, i}] = {
                m_network.add(m_runtime.channelsLast ? std::move(own) : withChannelsFirst(std::move(own), conv)),
                m_network.add(partOf(bias, i, parts))};
        }
    }
    return m_weights.at({m_id, part});
}

} // namespace binpoint::interchange
