#include "model/import/array_functions.h"

#include "model/base/error.h"
#include "model/base/limits.h"
#include "model/compose/layers.h"
#include "model/graph/shape_rules.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace binpoint {
namespace {

NodeId sliceRange(Builder& builder, NodeId x, int axis, const Subscript& range)
{
    if (range.step == 0)
        refuse("a slice has a step of 0");
    const int length = builder.shape(x)[axis];
    const bool forwards = range.step > 0;
    const int first = forwards ? 0 : -1;
    const int last = forwards ? length : length - 1;
    const auto position = [&](std::optional<int> index, int fallback) {
        return index ? std::clamp(*index < 0 ? *index + length : *index, first, last) : fallback;
    };
    const int start = position(range.start, forwards ? first : last);
    const int stop = position(range.stop, forwards ? last : first);
    return builder.slice(x, axis, start, (stop - start + range.step + (forwards ? -1 : 1)) / range.step, range.step);
}

NodeId differs(Builder& builder, NodeId a, NodeId b)
{
    // An index tensor takes part in no arithmetic, but a table tells 0 from the rest.
    if (builder[a].isIndex && builder.isConstant(b) && builder.array(b).values == std::vector<float>{0})
        return builder.gather(builder.constant({{2}, {0, 1}}), a, 0);
    const NodeId above = compare(builder, Relation::Greater, a, b);
    return builder.sum(above, compare(builder, Relation::Less, a, b));
}

} // namespace

int wholeNumber(double value)
{
    if (value != std::floor(value))
        refuse("{} stands where a whole number is needed", value);
    return static_cast<int>(std::clamp<double>(value, -2 * limits::tensorElements, 2 * limits::tensorElements));
}

std::vector<int> wholeNumbers(const Array& array)
{
    std::vector<int> numbers;
    for (const float value : array.values)
        numbers.push_back(wholeNumber(value));
    return numbers;
}

NodeId shapeOf(Builder& builder, NodeId x)
{
    const Shape shape = builder.shape(x);
    return builder.constant({{builder.rank(x)}, {shape.begin(), shape.end()}});
}

NodeId reshapeInferring(Builder& builder, NodeId x, Shape shape)
{
    if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
        *open = 1;
        *open = static_cast<int>(builder[x].size() / std::max<std::int64_t>(1, elementCount(shape)));
    }
    return builder.reshape(x, std::move(shape));
}

NodeId expandDims(Builder& builder, NodeId x, int axis)
{
    Shape shape = builder.shape(x);
    shape.insert(shape.begin() + resolveAxis(axis, builder.rank(x) + 1), 1);
    return builder.reshape(x, shape);
}

NodeId squeeze(Builder& builder, NodeId x, std::vector<int> axes)
{
    const Shape before = builder.shape(x);
    for (int& axis : axes)
        axis = resolveAxis(axis, builder.rank(x));
    Shape after;
    for (int axis = 0; axis < std::ssize(before); ++axis)
        if (axes.empty() ? axis == 0 || before[axis] != 1 : std::ranges::count(axes, axis) == 0)
            after.push_back(before[axis]);
    return builder.reshape(x, after);
}

NodeId swapAxes(Builder& builder, NodeId x, int first, int second)
{
    const int rank = builder.rank(x);
    std::vector<int> order = identityOrder(rank);
    std::swap(order[resolveAxis(first, rank)], order[resolveAxis(second, rank)]);
    return builder.transpose(x, order);
}

NodeId reverse(Builder& builder, NodeId x, const std::vector<int>& axes)
{
    for (const int axis : axes)
        x = sliceRange(builder, x, resolveAxis(axis, builder.rank(x)), {.step = -1});
    return x;
}

NodeId tile(Builder& builder, NodeId x, const std::vector<int>& repeats)
{
    if (std::ssize(repeats) != builder.rank(x))
        refuse("the repeats do not name each axis of {}", describe(builder.shape(x)));
    for (int axis = 0; axis < std::ssize(repeats); ++axis) {
        if (repeats[axis] == 1)
            continue;
        Shape result = builder.shape(x);
        Shape copies = result;
        copies.insert(copies.begin() + axis, repeats[axis]);
        result[axis] = checkedLength(std::int64_t{result[axis]} * repeats[axis]);
        x = builder.reshape(builder.broadcast(expandDims(builder, x, axis), copies), result);
    }
    return x;
}

NodeId stack(Builder& builder, std::vector<NodeId> parts, int axis)
{
    for (NodeId& part : parts)
        part = expandDims(builder, part, axis);
    return builder.concat(std::move(parts), axis);
}

std::vector<NodeId> unstack(Builder& builder, NodeId x, int axis)
{
    std::vector<NodeId> parts = splitEvenly(builder, x, builder.shape(x)[resolveAxis(axis, builder.rank(x))], axis);
    for (NodeId& part : parts)
        part = squeeze(builder, part, {axis});
    return parts;
}

std::vector<NodeId> split(Builder& builder, NodeId x, std::vector<int> lengths, int axis)
{
    const int whole = builder.shape(x)[resolveAxis(axis, builder.rank(x))];
    const std::int64_t left = whole - std::accumulate(lengths.begin(), lengths.end(), std::int64_t{0});
    if (const auto open = std::ranges::find(lengths, -1); open != lengths.end())
        *open = checkedLength(left - 1);
    else if (left != 0)
        refuse("the parts do not add up to the axis's length of {}", whole);
    std::vector<NodeId> parts;
    int start = 0;
    for (const int length : lengths) {
        parts.push_back(builder.slice(x, axis, start, length));
        start += length;
    }
    return parts;
}

std::vector<NodeId> splitEvenly(Builder& builder, NodeId x, int count, int axis)
{
    const int whole = builder.shape(x)[resolveAxis(axis, builder.rank(x))];
    if (count < 1 || whole % count != 0)
        refuse("an axis of length {} does not split into {} equal parts", whole, count);
    return split(builder, x, std::vector(count, whole / count), axis);
}

NodeId subscripted(Builder& builder, NodeId x, const std::vector<Subscript>& subscripts)
{
    using enum Subscript::Kind;
    const Shape before = builder.shape(x);
    auto unnamed = std::ssize(before) - std::ranges::count(subscripts, Range, &Subscript::kind) -
                   std::ranges::count(subscripts, Element, &Subscript::kind);
    if (unnamed < 0)
        refuse("there are more subscripts than {} has axes", describe(before));

    Shape result;
    int axis = 0;
    for (const Subscript& subscript : subscripts) {
        if (subscript.kind == NewAxis) {
            result.push_back(1);
        } else if (subscript.kind == Ellipsis) {
            for (; unnamed > 0; --unnamed)
                result.push_back(before[axis++]);
        } else if (subscript.kind == Element) {
            const int index = subscript.start.value_or(0);
            x = builder.slice(x, axis, index < 0 ? index + before[axis] : index, 1);
            ++axis;
        } else {
            x = sliceRange(builder, x, axis, subscript);
            result.push_back(builder.shape(x)[axis++]);
        }
    }
    result.insert(result.end(), before.begin() + axis, before.end());
    return builder.reshape(x, result);
}

NodeId argMax(Builder& builder, NodeId x, op::TopK how, bool keepAxis)
{
    how.axis = resolveAxis(how.axis, builder.rank(x));
    const NodeId index = builder.add(how, {x});
    return keepAxis ? index : squeeze(builder, index, {how.axis});
}

std::vector<NodeId> topK(Builder& builder, NodeId x, op::TopK how)
{
    how.axis = resolveAxis(how.axis, builder.rank(x));
    const NodeId indices = builder.setPart(builder.add(how, {x}), "indices");
    how.givesIndices = false;
    return {builder.add(how, {x}), indices};
}

NodeId negated(Builder& builder, NodeId x)
{
    return builder.product(x, builder.scalar(-1));
}

NodeId raised(Builder& builder, NodeId base, NodeId exponent)
{
    const std::vector<float> values = builder.array(exponent).values;
    if (std::ranges::count(values, values.front()) != std::ssize(values))
        refuse("the exponent must be one number");
    return builder.unary(base, {Curve::Kind::Power, values.front()});
}

NodeId truncated(Builder& builder, NodeId x)
{
    if (!builder.isConstant(x)) {
        builder.markIndex(x);
        return x;
    }
    Array array = builder.array(x);
    for (float& value : array.values)
        value = std::trunc(value);
    return builder.constant(std::move(array));
}

NodeId compare(Builder& builder, Relation relation, NodeId a, NodeId b)
{
    switch (relation) {
    case Relation::Equal:
        return opposite(builder, compare(builder, Relation::NotEqual, a, b));
    case Relation::NotEqual:
        return differs(builder, a, b);
    case Relation::GreaterEqual:
        return opposite(builder, compare(builder, Relation::Less, a, b));
    case Relation::LessEqual:
        return opposite(builder, compare(builder, Relation::Greater, a, b));
    case Relation::Less:
        std::swap(a, b);
        break;
    case Relation::Greater:
        break;
    }
    return builder.binary(op::Binary::Kind::Greater, a, b);
}

} // namespace binpoint
