#include "model/import/array_functions.h"
#include "model/import/tensorflow_layers.h"
#include "model/import/tflite/operator_call.h"

#include <algorithm>

namespace binpoint::tflite {
namespace {

Results reshape(const OperatorCall& call)
{
    return reshapeInferring(call.builder, call.input(),
                            call.has(1) ? call.integers(1) : call.options<schema::Reshape>().shape);
}

/// Without axes it drops every axis of length 1, the batch axis too.
Results dropAxes(const OperatorCall& call)
{
    const NodeId x = call.input();
    if (const std::vector<int> axes = call.options<schema::Squeeze>().axes; !axes.empty())
        return squeeze(call.builder, x, axes);
    Shape shape = call.builder.shape(x);
    std::erase(shape, 1);
    return call.builder.reshape(x, shape);
}

Results concatenate(const OperatorCall& call)
{
    const auto options = call.options<schema::Concatenation>();
    const NodeId joined = call.builder.concat(call.inputs(), options.axis);
    return call.activated(joined, options.activation);
}

Results pad(const OperatorCall& call)
{
    const std::vector<float> value = call.has(2) ? call.array(2).values : std::vector<float>{};
    return padByPairs(call.builder, call.input(), call.integers(1), value.empty() ? 0 : value.front());
}

Results mirrorPad(const OperatorCall& call)
{
    const Border border = call.options<schema::MirrorPad>().symmetric ? Border::Symmetric : Border::Reflect;
    return padByPairs(call.builder, call.input(), call.integers(1), border);
}

Results slice(const OperatorCall& call)
{
    const std::vector<int> starts = call.integers(1);
    const std::vector<int> lengths = call.integers(2);
    if (starts.size() != lengths.size())
        refuse("its starts and lengths differ in number");
    std::vector<Subscript> ranges(starts.size());
    for (std::size_t i = 0; i < starts.size(); ++i) {
        ranges[i].start = starts[i];
        if (lengths[i] != -1)
            ranges[i].stop = starts[i] + lengths[i];
    }
    return subscripted(call.builder, call.input(), ranges);
}

Results stridedSlice(const OperatorCall& call)
{
    using enum Subscript::Kind;
    const auto options = call.options<schema::StridedSlice>();
    const std::vector<int> starts = call.integers(1);
    const std::vector<int> stops = call.integers(2);
    const std::vector<int> steps = call.integers(3);
    if (stops.size() != starts.size() || steps.size() != starts.size() || starts.size() > 31)
        refuse("its starts, stops and steps differ in number");
    std::vector<Subscript> subscripts;
    for (std::size_t i = 0; i < starts.size(); ++i) {
        const auto marked = [i](int bits) { return (bits >> i & 1) != 0; };
        Subscript subscript{.step = steps[i]};
        subscript.kind = marked(options.ellipses)   ? Ellipsis
                         : marked(options.new_axes) ? NewAxis
                         : marked(options.elements) ? Element
                                                    : Range;
        if (!marked(options.open_starts))
            subscript.start = starts[i];
        if (!marked(options.open_stops))
            subscript.stop = stops[i] + (options.stops_are_lengths ? starts[i] : 0);
        subscripts.push_back(subscript);
    }
    return subscripted(call.builder, call.input(), subscripts);
}

Results gather(const OperatorCall& call)
{
    const auto options = call.options<schema::Gather>();
    if (options.batch_axes != 0)
        refuse("batch_dims is not supported");
    const NodeId x = call.input(0);
    return call.builder.gather(x, call.input(1), options.axis);
}

Results embeddingLookup(const OperatorCall& call)
{
    const NodeId indices = call.input(0);
    return call.builder.gather(call.input(1), indices, 0);
}

/// A (before, after) pair for every axis, from the operand that has one for each spatial axis.
std::vector<int> spatialPairs(const OperatorCall& call, int rank, int sign)
{
    std::vector<int> pairs{0, 0};
    for (const int amount : call.integers(2))
        pairs.push_back(sign * amount);
    pairs.resize(2 * static_cast<std::size_t>(rank));
    return pairs;
}

std::vector<int> blockSizes(const OperatorCall& call)
{
    std::vector<int> blocks = call.integers(1);
    if (std::ssize(blocks) >= call.builder.rank(call.input()) ||
        std::ranges::any_of(blocks, [](int block) { return block < 1; }))
        refuse("its block sizes do not fit its input");
    return blocks;
}

/// With batchToSpace it brackets a dilated convolution. Each axis's phase moves in front of the batch, the last first.
Results spaceToBatch(const OperatorCall& call)
{
    Builder& builder = call.builder;
    const std::vector<int> blocks = blockSizes(call);
    NodeId x = padByPairs(builder, call.input(), spatialPairs(call, builder.rank(call.input()), 1), 0.0F);
    for (int axis = static_cast<int>(blocks.size()); axis > 0; --axis) {
        Shape shape = builder.shape(x);
        const AxisSplit split = splitAt(shape, {axis});
        const int block = blocks[axis - 1];
        const NodeId phases = reshapeInferring(builder, x, {-1, block, split.inner});
        shape[axis] /= block;
        shape[0] = -1;
        x = reshapeInferring(builder, swapAxes(builder, phases, 0, 1), shape);
    }
    return x;
}

Results batchToSpace(const OperatorCall& call)
{
    Builder& builder = call.builder;
    const std::vector<int> blocks = blockSizes(call);
    NodeId x = call.input();
    for (int axis = 1; axis <= std::ssize(blocks); ++axis) {
        Shape shape = builder.shape(x);
        const int block = blocks[axis - 1];
        const NodeId phases = reshapeInferring(builder, x, {block, -1, splitAt(shape, {axis}).inner});
        shape[0] /= block;
        shape[axis] = -1;
        x = reshapeInferring(builder, swapAxes(builder, phases, 0, 1), shape);
    }
    return padByPairs(builder, x, spatialPairs(call, builder.rank(x), -1), 0.0F);
}

template <auto Function>
Results withNumbers(const OperatorCall& call)
{
    return Function(call.builder, call.input(), call.integers(1));
}

} // namespace

OperatorTable movementOperators()
{
    using enum schema::Code;
    using Call = const OperatorCall&;
    return {
        {SHAPE, [](Call call) -> Results { return shapeOf(call.builder, call.input()); }},
        {RESHAPE, reshape},
        {SQUEEZE, dropAxes},
        {EXPAND_DIMS, [](Call call) -> Results { return expandDims(call.builder, call.input(), call.integer(1)); }},
        {TRANSPOSE, [](Call call) -> Results { return call.builder.transpose(call.input(), call.integers(1)); }},
        {BROADCAST_TO, [](Call call) -> Results { return call.builder.broadcast(call.input(), call.integers(1)); }},
        {FILL, [](Call call) -> Results { return call.builder.broadcast(call.input(1), call.integers(0)); }},
        {TILE, withNumbers<tile>},
        {REVERSE_V2, withNumbers<reverse>},
        {CONCATENATION, concatenate},
        {PACK,
         [](Call call) -> Results { return stack(call.builder, call.inputs(), call.options<schema::Stack>().axis); }},
        {UNPACK,
         [](Call call) -> Results {
             return unstack(call.builder, call.input(), call.options<schema::Unstack>().axis);
         }},
        {SPLIT,
         [](Call call) -> Results {
             return splitEvenly(call.builder, call.input(1), call.outputCount(), call.integer(0));
         }},
        {SPLIT_V,
         [](Call call) -> Results { return split(call.builder, call.input(), call.integers(1), call.integer(2)); }},
        {PAD, pad},
        {PADV2, pad},
        {MIRROR_PAD, mirrorPad},
        {SLICE, slice},
        {STRIDED_SLICE, stridedSlice},
        {GATHER, gather},
        {EMBEDDING_LOOKUP, embeddingLookup},
        {SPACE_TO_BATCH_ND, spaceToBatch},
        {BATCH_TO_SPACE_ND, batchToSpace},
        {SPACE_TO_DEPTH,
         [](Call call) -> Results {
             return spaceToDepth(call.builder, call.input(), call.options<schema::SpaceToDepth>().block);
         }},
        {DEPTH_TO_SPACE,
         [](Call call) -> Results {
             return depthToSpace(call.builder, call.input(), call.options<schema::DepthToSpace>().block);
         }},
    };
}

} // namespace binpoint::tflite
