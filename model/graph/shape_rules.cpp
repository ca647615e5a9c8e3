#include "model/graph/shape_rules.h"

#include "model/base/error.h"
#include "model/base/limits.h"
#include "model/graph/operation_facts.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace binpoint {
namespace {

int boundedExtent(std::int64_t extent)
{
    return static_cast<int>(std::clamp<std::int64_t>(extent, 0, limits::tensorElements + 1));
}

void require(bool condition, const char* otherwise)
{
    if (!condition)
        throw Error(otherwise);
}

class ShapeRules {
public:
    ShapeRules(const Graph& graph, const Node& node) : m_graph(graph), m_node(node) {}

    Shape operator()(const op::Input&) const { return m_node.shape; }

    Shape operator()(const op::Constant& constant) const
    {
        require(elementCount(m_node.shape) == std::ssize(*constant.values),
                "a constant's values do not fill its shape");
        return m_node.shape;
    }

    Shape operator()(const op::Conv& conv) const
    {
        Shape shape = windowed(conv.window);
        const Shape& kernel = checkedKernel(*conv.weights, shape.size());
        if (conv.groups < 1 || kernel[0] % conv.groups != 0 ||
            std::int64_t{kernel.back()} * conv.groups != shape.back())
            refuse("a kernel of {} in {} groups does not fit {} input channels", describe(kernel), conv.groups,
                   shape.back());
        for (std::size_t axis = 0; axis < conv.window.size(); ++axis)
            require(conv.window[axis].size == kernel[axis + 1], "the window is not the kernel's size");
        shape.back() = kernel[0];
        return shape;
    }

    Shape operator()(const op::Dense& dense) const
    {
        const Shape& kernel = checkedKernel(*dense.weights, 2);
        Shape shape = operand();
        if (shape.empty() || shape.back() != kernel[1])
            refuse("weights for {} inputs do not fit a tensor of {}", kernel[1], describe(shape));
        shape.back() = kernel[0];
        return shape;
    }

    Shape operator()(const op::MatMul&) const
    {
        Shape a = operand(0);
        const Shape& b = operand(1);
        if (a.size() < 2 || a.size() != b.size() || !std::equal(a.begin(), a.end() - 2, b.begin()) ||
            a.back() != b[b.size() - 2])
            refuse("matrices of {} and {} cannot be multiplied", describe(a), describe(b));
        a.back() = b.back();
        return a;
    }

    Shape operator()(const op::Pool& pool) const
    {
        Shape shape = windowed(pool.window);
        for (std::size_t i = 0; i < pool.window.size(); ++i) {
            const WindowAxis& axis = pool.window[i];
            require(axis.spread == 1, "a pool cannot be transposed");
            for (int output = 0; output < shape[i + 1]; ++output) {
                const int start = output * axis.stride - axis.padBefore;
                const int firstTap = start < 0 ? (axis.dilation - 1 - start) / axis.dilation : 0;
                require(firstTap < axis.size && start + firstTap * axis.dilation < operand()[i + 1],
                        "a pooling window lies wholly in the padding");
            }
        }
        return shape;
    }

    Shape operator()(const op::Reduce& reduce) const
    {
        Shape shape = withAxes(reduce.axes);
        std::fill_n(shape.begin() + reduce.axes.first, reduce.axes.count, 1);
        return shape;
    }

    Shape operator()(const op::Binary&) const
    {
        require(operand(0).size() == operand(1).size(), "the operands differ in rank");
        return broadcastShapes(operand(0), operand(1));
    }

    Shape operator()(const op::Unary&) const { return operand(); }
    Shape operator()(const op::Softmax& softmax) const { return withAxes(softmax.axes); }
    Shape operator()(const op::Normalize& normalize) const
    {
        require(normalize.epsilon >= 0 && normalize.epsilon < unbounded,
                "epsilon must be a number that is not negative");
        return withAxes(normalize.axes);
    }

    Shape operator()(const op::Reshape& reshape) const
    {
        if (elementCount(reshape.shape) != elementCount(operand()))
            refuse("a tensor of {} cannot be reshaped to {}", describe(operand()), describe(reshape.shape));
        return reshape.shape;
    }

    Shape operator()(const op::Transpose& transpose) const
    {
        require(std::ranges::is_permutation(transpose.order, identityOrder(rank())),
                "the order does not name each axis once");
        return permuted(operand(), transpose.order);
    }

    Shape operator()(const op::Slice& slice) const
    {
        requireOnePerAxis({&slice.starts, &slice.steps, &slice.shape});
        checkShape(slice.shape);
        for (int axis = 0; axis < rank(); ++axis) {
            const std::int64_t first = slice.starts[axis];
            const std::int64_t last = first + std::int64_t{slice.shape[axis] - 1} * slice.steps[axis];
            if (std::min(first, last) < 0 || std::max(first, last) >= operand()[axis])
                refuse("a slice reaches outside axis {} of {}", axis, describe(operand()));
        }
        return slice.shape;
    }

    Shape operator()(const op::Broadcast& broadcast) const
    {
        requireOnePerAxis({&broadcast.shape});
        if (broadcastShapes(operand(), broadcast.shape) != broadcast.shape)
            refuse("a tensor of {} cannot be broadcast to {}", describe(operand()), describe(broadcast.shape));
        return broadcast.shape;
    }

    Shape operator()(const op::Pad& pad) const
    {
        requireOnePerAxis({&pad.before, &pad.after});
        Shape shape = operand();
        for (int axis = 0; axis < rank(); ++axis) {
            require(pad.before[axis] >= 0 && pad.after[axis] >= 0, "padding cannot be negative");
            shape[axis] = boundedExtent(std::int64_t{shape[axis]} + pad.before[axis] + pad.after[axis]);
        }
        return shape;
    }

    Shape operator()(const op::Concat& concat) const
    {
        Shape shape = withAxes({concat.axis});
        for (std::size_t i = 1; i < m_node.inputs.size(); ++i) {
            Shape other = operand(i);
            const int length = other.size() == shape.size() ? std::exchange(other[concat.axis], shape[concat.axis]) : 0;
            if (other != shape)
                refuse("{} and {} cannot be joined along axis {}", describe(operand()), describe(operand(i)),
                       concat.axis);
            shape[concat.axis] = boundedExtent(std::int64_t{shape[concat.axis]} + length);
        }
        return shape;
    }

    Shape operator()(const op::Gather& gather) const
    {
        Shape shape = withAxes({gather.axis});
        const Shape& indices = operand(1);
        shape.insert(shape.erase(shape.begin() + gather.axis), indices.begin(), indices.end());
        return shape;
    }

    Shape operator()(const op::Interpolate& interpolate) const
    {
        Shape shape = withAxes({interpolate.axis});
        const auto last = static_cast<float>(shape[interpolate.axis] - 1);
        require(std::ranges::all_of(interpolate.positions, [&](float at) { return at >= 0 && at <= last; }),
                "an interpolation reaches outside its input");
        shape[interpolate.axis] = boundedExtent(std::ssize(interpolate.positions));
        return shape;
    }

    Shape operator()(const op::TopK& top) const
    {
        Shape shape = withAxes({top.axis});
        if (top.count < 1 || top.count > shape[top.axis])
            refuse("{} elements cannot be picked from {}", top.count, shape[top.axis]);
        shape[top.axis] = top.count;
        return shape;
    }

    Shape operator()(const op::Spectrum& spectrum) const
    {
        using Kind = op::Spectrum::Kind;
        require(rank() == 2, "a spectrum is taken of rows of samples");
        if (spectrum.length < 2 || spectrum.length > limits::transformLength)
            refuse("a Fourier transform takes 2 to {} samples, not {}", limits::transformLength, spectrum.length);
        const std::int64_t size = std::ssize(spectrum.window);
        require(size >= 1 && size <= spectrum.length && spectrum.hop >= 1 && spectrum.hop <= limits::tensorElements,
                "a frame needs a hop, and a window that is no longer than the transform");
        const std::int64_t samples = operand()[1];
        const std::int64_t padded = samples + checkedLength(spectrum.padBefore) + checkedLength(spectrum.padAfter);
        if (padded < size || (spectrum.border != op::Spectrum::Border::Zeros &&
                              std::max(spectrum.padBefore, spectrum.padAfter) >= samples))
            refuse("{} samples are too few for frames of {}", samples, size);
        const auto isSize = [](float value) { return value >= 0 && value < unbounded; };
        require(std::ranges::all_of(spectrum.window, [&](float value) { return isSize(std::abs(value)); }) &&
                    std::abs(spectrum.emphasis) <= 1 && isSize(spectrum.roundingNoise) && isSize(spectrum.offset) &&
                    isSize(spectrum.floor) && std::isfinite(spectrum.logGain + spectrum.logTerm) &&
                    spectrum.sampleRate >= 0,
                "a setting of the spectrum is out of range");
        const int frames = boundedExtent((padded - size) / spectrum.hop + 1);
        require(spectrum.kind != Kind::Complex || (spectrum.isLinear() && !spectrum.bands),
                "a complex spectrum has no later stages");
        require(!(spectrum.takesRoot && spectrum.takesLog()) &&
                    (!spectrum.emphasisSpansFrames ||
                     (spectrum.emphasis != 0 && spectrum.border == op::Spectrum::Border::Zeros)),
                "the stages of the spectrum do not go together");
        if (spectrum.kind == Kind::Complex)
            return {operand()[0], frames, spectrum.bins(), 2};
        const Array* bands = spectrum.bands.get();
        require(!bands || (bands->shape.size() == 2 && bands->shape[1] == spectrum.bins() &&
                           elementCount(bands->shape) == std::ssize(bands->values) &&
                           std::ranges::all_of(bands->values, isSize)),
                "the bands do not fit the spectrum");
        return {operand()[0], frames, bands ? bands->shape[0] : spectrum.bins()};
    }

    Shape operator()(const op::StepInput&) const
    {
        Shape shape = withAxes({1});
        require(shape[1] == steps(), "the sequences of a recurrent layer differ in length");
        shape.erase(shape.begin() + 1);
        return shape;
    }

    Shape operator()(const op::StepOutput&) const
    {
        Shape shape = withAxes({0});
        shape.insert(shape.begin() + 1, steps());
        return shape;
    }

    Shape operator()(const op::LoopState&) const { return operand(); }
    Shape operator()(const op::CallState& state) const { return state.shape; }

private:
    const Shape& operand(std::size_t index = 0) const
    {
        require(index < m_node.inputs.size(), "an operand is missing");
        return m_graph[m_node.inputs[index]].shape;
    }

    int rank() const { return static_cast<int>(operand().size()); }
    int steps() const { return m_graph.loops.at(m_node.loop).steps; }

    void requireOnePerAxis(std::initializer_list<const std::vector<int>*> lists) const
    {
        for (const std::vector<int>* list : lists)
            if (std::ssize(*list) != rank())
                refuse("{} values are given for the {} axes of {}", list->size(), rank(), describe(operand()));
    }

    Shape withAxes(AxisRange axes) const
    {
        if (axes.first < 0 || axes.count < 1 || axes.count > rank() - axes.first)
            refuse("axis {} does not exist in a tensor of {}", axes.first, describe(operand()));
        return operand();
    }

    static const Shape& checkedKernel(const Weights& weights, std::size_t rank)
    {
        const Shape& shape = weights.kernel.shape;
        checkShape(shape);
        if (shape.size() != rank || elementCount(shape) != std::ssize(weights.kernel.values))
            refuse("expected weights of rank {}, but their shape is {}", rank, describe(shape));
        if (std::ssize(weights.bias) != shape[0])
            refuse("{} biases are given for {} output channels", weights.bias.size(), shape[0]);
        return shape;
    }

    Shape windowed(const Window& window) const
    {
        Shape shape = operand();
        if (window.empty() || window.size() > 3 || shape.size() != window.size() + 2)
            refuse("a window of {} axes does not fit a tensor of {}; 1 to 3 spatial axes are supported", window.size(),
                   describe(shape));
        std::int64_t taps = shape[0];
        for (std::size_t i = 0; i < window.size(); ++i) {
            const WindowAxis& axis = window[i];
            require(std::min({axis.size, axis.stride, axis.dilation, axis.spread}) >= 1,
                    "sizes, strides and dilations must be positive");
            require(axis.spread > 1 || std::min(axis.padBefore, axis.padAfter) >= 0, "padding cannot be negative");
            require(std::max({std::int64_t{axis.size} * axis.dilation, std::int64_t{shape[i + 1]} * axis.spread,
                              std::int64_t{axis.stride}, std::abs(std::int64_t{axis.padBefore}),
                              std::abs(std::int64_t{axis.padAfter})}) <= limits::tensorElements,
                    "the window is too large");
            shape[i + 1] = axis.outputLength(shape[i + 1]);
            if (shape[i + 1] < 1)
                refuse("a window of {} does not fit into axis {} of {}", axis.size, i + 1, describe(operand()));
            taps = std::int64_t{boundedExtent(taps * shape[i + 1])} * axis.size;
            require(taps <= limits::tensorElements, "the window is too large");
        }
        return shape;
    }

    const Graph& m_graph;
    const Node& m_node;
};

} // namespace

void checkShape(const Shape& shape)
{
    if (std::ssize(shape) > limits::rank)
        refuse("a tensor has {} axes, and the limit is {}", shape.size(), limits::rank);
    if (std::ranges::any_of(shape, [](int extent) { return extent < 1; }))
        refuse("a tensor of {} has no elements", describe(shape));
    if (elementCount(shape) > limits::tensorElements)
        refuse("a tensor of {} is past the limit of {} elements", describe(shape), limits::tensorElements);
}

Shape resultShape(const Graph& graph, const Node& node)
{
    Shape shape = dispatch(node, ShapeRules(graph, node));
    checkShape(shape);
    return shape;
}

int checkedLength(std::int64_t length)
{
    if (std::abs(length) > limits::tensorElements)
        refuse("a length of {} is past the limit of {} elements", length, limits::tensorElements);
    return static_cast<int>(length);
}

} // namespace binpoint
