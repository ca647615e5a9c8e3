#include "model/import/array_functions.h"
#include "model/import/keras/layer_table.h"
#include "model/import/tensorflow_layers.h"

#include <algorithm>
#include <numeric>

namespace binpoint::keras {
namespace {

std::vector<int> listed(const Call& call, std::initializer_list<const char*> names)
{
    return call.integers(call.argument(1, names));
}

Outputs several(const std::vector<NodeId>& nodes)
{
    Outputs outputs;
    for (const NodeId node : nodes)
        outputs.push_back({node});
    return outputs;
}

std::vector<NodeId> parts(const Call& call)
{
    std::vector<NodeId> nodes;
    for (const QJsonValue part : call.argument(0, {}).toArray())
        nodes.push_back(call.operand(part));
    return nodes;
}

Outputs transpose(Call& call)
{
    std::vector<int> order = listed(call, {"axes", "perm"});
    if (order.empty()) {
        order = identityOrder(call.builder.rank(call.x()));
        std::ranges::reverse(order);
    }
    return call.builder.transpose(call.x(), order);
}

Subscript subscriptOf(const Call& call, const QJsonValue& saved)
{
    const auto number = [&](const QJsonValue& value) -> std::optional<int> {
        const std::vector<int> numbers = call.integers(value);
        if (value.isArray() || numbers.size() > 1)
            refuse("only numbers and slices are supported as subscripts");
        return numbers.empty() ? std::nullopt : std::optional(numbers.front());
    };
    if (saved.isNull())
        return {Subscript::Kind::NewAxis};
    if (saved["class_name"] == "__ellipsis__")
        return {Subscript::Kind::Ellipsis};
    if (saved.toObject().contains("step"))
        return {Subscript::Kind::Range, number(saved["start"]), number(saved["stop"]),
                number(saved["step"]).value_or(1)};
    return {Subscript::Kind::Element, number(saved)};
}

Outputs getItem(Call& call)
{
    const QJsonValue key = call.argument(1, {"key", "slice_spec"});
    std::vector<Subscript> subscripts;
    for (const QJsonValue one : key.isArray() ? key.toArray() : QJsonArray{key})
        subscripts.push_back(subscriptOf(call, one));
    return subscripted(call.builder, call.x(), subscripts);
}

/// NumPy lists the places to cut at, and TensorFlow the parts' lengths.
Outputs splitInParts(Call& call)
{
    const QJsonValue how = call.option({"indices_or_sections", "num_or_size_splits"});
    const int axis = call.integer("axis", 0);
    std::vector<int> numbers = call.integers(how);
    if (how.isDouble())
        return several(splitEvenly(call.builder, call.x(), numbers.front(), axis));
    if (call.layer.keras3) {
        std::adjacent_difference(numbers.begin(), numbers.end(), numbers.begin());
        numbers.push_back(-1);
    }
    return several(split(call.builder, call.x(), numbers, axis));
}

Outputs pad(Call& call)
{
    static constexpr EnumNames<Border, 2> borderNames{{"reflect", "symmetric"}};
    const std::string mode = call.option("mode").toString("constant").toLower().toStdString();
    std::variant<float, Border> filling = call.number("constant_values", 0);
    if (const std::optional<Border> border = borderNames.find(mode))
        filling = *border;
    else if (mode != "constant")
        refuse("the padding mode '{}' is not supported", mode);
    return padByPairs(call.builder, call.x(), call.integers(call.option({"pad_width", "paddings"})), filling);
}

Outputs flip(Call& call)
{
    return reverse(call.builder, call.x(), call.axesOrAll());
}

template <NodeId (*Function)(Builder&, NodeId, int)>
Outputs moveBlocks(Call& call)
{
    Builder& builder = call.builder;
    const std::string format = call.option("data_format").toString("NHWC").toStdString();
    const int block = call.integer("block_size");
    if (format == "NHWC" || format == "channels_last")
        return Function(builder, call.x(), block);
    if (format != "NCHW" && format != "channels_first")
        refuse("the data format '{}' is not supported", format);
    return toChannelsFirst(builder, Function(builder, toChannelsLast(builder, call.x()), block));
}

template <int Value>
Outputs filledLike(Call& call)
{
    return call.builder.broadcast(call.builder.scalar(Value), call.builder.shape(call.x()));
}

/// NumPy lines the repeats up with the last axes.
NodeId tileLastAxes(Builder& builder, NodeId x, std::vector<int> repeats)
{
    if (const auto missing = builder.rank(x) - std::ssize(repeats); missing > 0)
        repeats.insert(repeats.begin(), missing, 1);
    return tile(builder, x, repeats);
}

/// An operation that takes a list of numbers, under Keras's name for it or TensorFlow's.
template <auto Function>
Outputs withNumbers(Call& call)
{
    return Function(call.builder, call.x(),
                    listed(call, {"newshape", "shape", "axis", "squeeze_dims", "repeats", "multiples"}));
}

/// Without an axis, NumPy's take reads the tensor as one row, and TensorFlow's gather goes along the first axis.
Outputs gatherAlongAxis(Call& call)
{
    Builder& builder = call.builder;
    if (call.integer("batch_dims", 0) != 0)
        refuse("batch_dims is not supported");
    call.ignore({"validate_indices"});
    const bool flattens = call.layer.keras3 && call.option("axis").isNull();
    const NodeId table = call.operand(call.argument(0, {"params", "x"}));
    const NodeId x = flattens ? builder.reshape(table, {builder[table].size()}) : table;
    const NodeId indices = call.operand(call.argument(1, {"indices"}));
    const int axis = resolveAxis(call.integer("axis", 0), builder.rank(x));
    const int length = builder.shape(x)[axis];
    for (const int index : builder.isConstant(indices) ? wholeNumbers(builder.array(indices)) : std::vector<int>())
        if (index >= length || index < (call.layer.keras3 ? -length : 0))
            refuse("the index {} lies outside an axis of {} elements", index, length);
    return builder.gather(x, indices, axis);
}

template <bool Smallest>
Outputs extremeIndex(Call& call)
{
    call.ignore({"output_type"});
    if (call.layer.keras3 && call.option("axis").isNull())
        refuse("it needs an axis, as it would otherwise mix the samples of a batch");
    const op::TopK how{.axis = call.integer("axis", call.integer("dimension", 0)), .smallest = Smallest};
    return argMax(call.builder, call.x(), how, call.flag("keepdims"));
}

Outputs largestFew(Call& call)
{
    call.ignore({"sorted", "index_type"});
    return several(topK(call.builder, call.x(), {.axis = -1, .count = call.integer("k", 1)}));
}

} // namespace

LayerRules shapeOperations()
{
    return {
        {{"identity", "copy", "stop_gradient"}, [](Call& call) -> Outputs { return call.x(); }},
        {{"shape"}, [](Call& call) -> Outputs { return shapeOf(call.builder, call.x()); }},
        {{"reshape"}, withNumbers<reshapeInferring>},
        {{"squeeze"}, withNumbers<squeeze>},
        {{"tile"}, withNumbers<tileLastAxes>},
        {{"broadcast_to"},
         [](Call& call) -> Outputs { return call.builder.broadcast(call.x(), listed(call, {"shape"})); }},
        {{"expand_dims"},
         [](Call& call) -> Outputs { return expandDims(call.builder, call.x(), call.integer("axis")); }},
        {{"transpose"}, transpose},
        {{"swapaxes"},
         [](Call& call) -> Outputs {
             return swapAxes(call.builder, call.x(), call.integer("axis1"), call.integer("axis2"));
         }},
        {{"concat", "concatenate"},
         [](Call& call) -> Outputs { return call.builder.concat(parts(call), call.integer("axis", 0)); }},
        {{"stack"}, [](Call& call) -> Outputs { return stack(call.builder, parts(call), call.integer("axis", 0)); }},
        {{"unstack"}, [](Call& call) { return several(unstack(call.builder, call.x(), call.integer("axis", 0))); }},
        {{"split"}, splitInParts},
        {{"get_item", "getitem"}, getItem},
        {{"gather", "take"}, gatherAlongAxis},
        {{"argmax"}, extremeIndex<false>},
        {{"argmin"}, extremeIndex<true>},
        {{"top_k"}, largestFew},
        {{"pad"}, pad},
        {{"flip", "reverse"}, flip},
        {{"depth_to_space"}, moveBlocks<depthToSpace>},
        {{"space_to_depth"}, moveBlocks<spaceToDepth>},
        {{"zeros_like"}, filledLike<0>},
        {{"ones_like"}, filledLike<1>},
    };
}

} // namespace binpoint::keras
