#include "model/import/onnx/operators.h"

#include <algorithm>
#include <utility>

/// Operators that pick elements.
namespace binpoint::onnx_import {
namespace {

int resolveIndex(int index, int length)
{
    if (index < -length || index >= length)
        refuse("the index {} lies outside an axis of {} elements", index, length);
    return index < 0 ? index + length : index;
}

Value slice(Call& call)
{
    const std::vector<int> starts = call.list("starts", 1);
    const std::vector<int> ends = call.list("ends", 2);
    std::vector<int> axes = call.list("axes", 3);
    axes = axes.empty() ? countFrom(0, static_cast<int>(starts.size())) : axes;
    const std::vector<int> steps = call.has(4) ? call.integers(4) : std::vector<int>(starts.size(), 1);
    if (ends.size() != starts.size() || axes.size() != starts.size() || steps.size() != starts.size() ||
        std::ranges::count(steps, 0) > 0)
        refuse("its starts, ends, axes and steps do not go together");

    const Shape whole = call.shape(0);
    op::Slice slice{std::vector<int>(whole.size()), std::vector<int>(whole.size(), 1), whole};
    for (std::size_t i = 0; i < starts.size(); ++i) {
        const int axis = resolveAxis(axes[i], call.rank(0));
        const int length = whole[axis];
        const int backwards = steps[i] < 0;
        const auto place = [&](int index, int lowest) {
            return std::max(std::min(index < 0 ? index + length : index, length - backwards), lowest);
        };
        const int start = place(starts[i], 0);
        const int distance = (place(ends[i], -backwards) - start) * (backwards ? -1 : 1);
        slice.shape[axis] = distance > 0 && length > 0 ? (distance - 1) / std::abs(steps[i]) + 1 : 0;
        slice.starts[axis] = start;
        slice.steps[axis] = slice.shape[axis] > 1 ? steps[i] : 1;
    }
    if (elementCount(slice.shape) == 0)
        return Value::of(Array{slice.shape, {}});
    return slice.shape == whole && std::ranges::count(slice.steps, 1) == call.rank(0)
               ? Value::of(call.operand(0))
               : Value::of(call.builder.add(slice, {call.operand(0)}));
}

/// Repeats the element-wise arithmetic that made a node, on other values of the one tensor that it starts from.
class Replay {
public:
    Replay(Builder& builder, NodeId values) : m_builder(builder), m_values(values) {}

    std::optional<NodeId> source;

    /// Nothing if the arithmetic is long, or starts from several tensors.
    std::optional<NodeId> operator()(NodeId id)
    {
        const Node node = m_builder[id];
        if (node.is<op::Constant>())
            return node.size() == 1 ? std::optional(m_builder.reshape(id, {})) : std::nullopt;
        if (!node.is<op::Binary>())
            return std::exchange(source, id).value_or(id) == id ? std::optional(m_values) : std::nullopt;
        if (--m_stepsLeft < 0)
            return std::nullopt;
        const std::optional<NodeId> a = (*this)(node.inputs[0]);
        const std::optional<NodeId> b = (*this)(node.inputs[1]);
        return a && b ? std::optional(m_builder.binary(node.as<op::Binary>()->kind, *a, *b)) : std::nullopt;
    }

private:
    Builder& m_builder;
    NodeId m_values;
    int m_stepsLeft = 32;
};

/// Keras 3 adds the axis's length to negative indices, in any of several spellings. A Gather does that by itself.
NodeId withoutWrapping(Call& call, NodeId indices, int length)
{
    Builder& builder = call.builder;
    if (!builder[indices].is<op::Binary>())
        return indices;
    const std::vector<int> valid = countFrom(-length, 2 * length);
    Replay replay(builder, call.conversion.node(Value::of(valid)));
    const std::optional<NodeId> results = replay(indices);
    const auto wraps = [&](int index, float result) {
        return result == static_cast<float>(resolveIndex(index, length));
    };
    if (results && std::ranges::equal(valid, builder.array(*results).values, wraps))
        return builder.reshape(*replay.source, builder.shape(indices));
    return indices;
}

NodeId gather(Call& call)
{
    const int axis = call.axis(0);
    const NodeId x = call.operand(0);
    if (!call.isConstant(1))
        return call.builder.gather(x, withoutWrapping(call, call.operand(1), call.shape(0)[axis]), axis);

    Shape shape = call.shape(0);
    std::vector<int> indices = call.integers(1);
    for (int& index : indices)
        index = resolveIndex(index, shape[axis]);
    const Shape picked = call.shape(1);
    shape.insert(shape.erase(shape.begin() + axis), picked.begin(), picked.end());
    const NodeId result =
        indices.size() == 1 ? call.builder.slice(x, axis, indices[0], 1) : call.builder.gather(x, indices, axis);
    return call.builder.reshape(result, shape);
}

NodeId flattened(Builder& builder, NodeId x)
{
    return builder.reshape(x, {builder[x].size()});
}

/// A result whose every element is the one of x with that row-major number.
NodeId pickElements(Builder& builder, NodeId x, const std::vector<int>& elements, const Shape& shape)
{
    return builder.reshape(builder.gather(flattened(builder, x), elements, 0), shape);
}

NodeId gatherElements(Call& call)
{
    const NodeId x = call.operand(0);
    const int axis = call.axis(0);
    const Shape from = call.shape(0);
    const std::vector<int> indices = call.integers(1);
    StridedView view{call.shape(1), stridesOf(from)};
    if (view.shape.size() != from.size() || indices.empty())
        refuse("indices of {} do not fit data of {}", describe(view.shape), describe(from));
    for (int other = 0; other < call.rank(0); ++other)
        if (other != axis)
            resolveIndex(view.shape[other] - 1, from[other]);
    const int stride = std::exchange(view.strides[axis], 0);
    std::vector<int> elements = view.elements();
    for (std::size_t i = 0; i < elements.size(); ++i)
        elements[i] += resolveIndex(indices[i], from[axis]) * stride;
    return pickElements(call.builder, x, elements, view.shape);
}

/// The blocks of the data that the index tuples of GatherND and ScatterND name.
struct Blocks {
    Shape shape; ///< of all of them together
    std::vector<int> elements;
};

Blocks namedBlocks(const Call& call, int batchAxes)
{
    const Shape from = call.shape(0);
    const std::vector<int> indices = call.integers(1);
    Shape shape = call.shape(1);
    if (indices.empty() || batchAxes < 0 || batchAxes >= std::ssize(shape) || batchAxes + shape.back() > call.rank(0) ||
        !std::equal(shape.begin(), shape.begin() + batchAxes, from.begin()))
        refuse("indices of {} do not fit data of {}", describe(shape), describe(from));
    const int depth = shape.back();
    shape.pop_back();
    shape.insert(shape.end(), from.begin() + batchAxes + depth, from.end());

    Blocks blocks{checkedShape(shape)};
    const AxisSplit split = splitAt(from, {batchAxes, depth});
    const int count = static_cast<int>(indices.size()) / depth;
    for (int block = 0; block < count; ++block) {
        int start = block / (count / split.outer);
        for (int i = 0; i < depth; ++i)
            start = start * from[batchAxes + i] + resolveIndex(indices[block * depth + i], from[batchAxes + i]);
        for (int i = 0; i < split.inner; ++i)
            blocks.elements.push_back(start * split.inner + i);
    }
    return blocks;
}

NodeId gatherNd(Call& call)
{
    const NodeId x = call.operand(0);
    const Blocks blocks = namedBlocks(call, call.node.integer("batch_dims", 0));
    return pickElements(call.builder, x, blocks.elements, blocks.shape);
}

void checkScatter(const FileNode& node)
{
    if (node.text("reduction", "none") != "none")
        refuse("ScatterND with a reduction is not supported; write it as arithmetic on slices");
}

/// PyTorch's assignment to a slice.
NodeId scatterNd(Call& call)
{
    Builder& builder = call.builder;
    const NodeId data = flattened(builder, call.operand(0));
    const Blocks blocks = namedBlocks(call, 0);
    if (blocks.shape != call.shape(2))
        refuse("its updates are {}, but its indices name {}", describe(call.shape(2)), describe(blocks.shape));
    const int size = builder[data].size();
    std::vector<int> elements = countFrom(0, size);
    for (int i = 0; i < std::ssize(blocks.elements); ++i)
        elements[blocks.elements[i]] = size + i;
    return pickElements(builder, builder.concat({data, flattened(builder, call.operand(2))}, 0), elements,
                        call.shape(0));
}

NodeId reverseSequence(Call& call)
{
    const NodeId x = call.operand(0);
    const int timeAxis = resolveAxis(call.node.integer("time_axis", 0), call.rank(0));
    const int batchAxis = resolveAxis(call.node.integer("batch_axis", 1), call.rank(0));
    const int steps = call.shape(0)[timeAxis];
    const std::vector<int> lengths = call.integers(1);
    if (std::ssize(lengths) != call.shape(0)[batchAxis])
        refuse("it has {} lengths for {} sequences", lengths.size(), call.shape(0)[batchAxis]);
    std::vector<NodeId> sequences;
    for (int i = 0; i < std::ssize(lengths); ++i) {
        std::vector<int> order = countFrom(0, steps);
        std::reverse(order.begin(), order.begin() + std::clamp(lengths[i], 0, steps));
        sequences.push_back(call.builder.gather(call.builder.slice(x, batchAxis, i, 1), order, timeAxis));
    }
    return call.builder.concat(sequences, batchAxis);
}

/// Constants are not multiplied by the mask, since causal masks are full of infinities.
Value triangle(Call& call)
{
    const Shape shape = call.shape(0);
    const int rows = shape[resolveAxis(-2, call.rank(0))];
    const int columns = shape.back();
    const int diagonal = call.has(1) ? toInt(call.scalar(1)) : 0;
    const bool isUpper = call.node.integer("upper", 1) != 0;
    Array kept = call.isConstant(0) ? call.constant(0) : Array{{rows, columns}, std::vector<float>(rows * columns, 1)};
    for (int i = 0; i < std::ssize(kept.values); ++i)
        if (const int above = i % columns - i / columns % rows; isUpper ? above < diagonal : above > diagonal)
            kept.values[i] = 0;
    if (call.isConstant(0))
        return Value::of(std::move(kept));
    return Value::of(call.builder.product(call.operand(0), call.builder.constant(std::move(kept))));
}

} // namespace

Operators indexingOperators()
{
    return {
        {"Gather", "axis", gather},
        {"GatherElements", "axis", gatherElements},
        {"GatherND", "batch_dims", gatherNd},
        {"ReverseSequence", "batch_axis time_axis", reverseSequence},
        {"ScatterND", "reduction", scatterNd, checkScatter},
        {"Slice", "axes ends starts", slice},
        {"Trilu", "upper", triangle},
    };
}

} // namespace binpoint::onnx_import
