#include "model/import/onnx/masks.h"

#include "model/graph/layers.h"

#include <algorithm>

namespace binpoint::onnx_import {
namespace {

/// BERT's -10000 is the mildest in use.
bool hides(float value)
{
    return value <= -1e4F;
}

bool hidesAll(const Builder& builder, NodeId id)
{
    return builder.isConstant(id) && std::ranges::all_of(builder.array(id).values, hides);
}

} // namespace

std::optional<MaskedScores> maskOfSum(Builder& builder, NodeId scores, NodeId addend)
{
    if (builder.isConstant(scores) || !builder.isConstant(addend))
        return std::nullopt;
    Array keep = builder.array(addend);
    if (std::ranges::none_of(keep.values, hides) || std::ranges::all_of(keep.values, hides))
        return std::nullopt;
    Array bias = keep;
    std::ranges::replace_if(bias.values, hides, 0.0F);
    std::ranges::transform(keep.values, keep.values.begin(), [](float value) { return hides(value) ? 0.0F : 1.0F; });
    if (std::ranges::any_of(bias.values, [](float value) { return value != 0; }))
        scores = builder.sum(scores, builder.constant(std::move(bias)));
    return MaskedScores{scores, builder.constant(std::move(keep))};
}

std::optional<MaskedScores> maskOfChoice(Builder& builder, NodeId condition, NodeId chosen, NodeId other)
{
    if (hidesAll(builder, other))
        return MaskedScores{chosen, condition};
    if (hidesAll(builder, chosen))
        return MaskedScores{other, builder.difference(builder.scalar(1), condition)};
    return std::nullopt;
}

NodeId loweredScores(Builder& builder, const MaskedScores& masked, int axis)
{
    constexpr float margin = 16; // exp(-16) is 1e-7, below what float32 adds to 1
    const Shape shape = broadcastShapes(builder.shape(masked.scores), builder.shape(masked.keep));
    const NodeId scores = builder.broadcast(masked.scores, shape);
    const NodeId lowest = builder.reduce(op::Reduce::Kind::Min, scores, {axis}, true);
    return select(builder, masked.keep, scores, builder.difference(lowest, builder.scalar(margin)));
}

} // namespace binpoint::onnx_import
