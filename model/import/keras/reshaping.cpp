#include "model/graph/shape_rules.h"
#include "model/import/array_functions.h"
#include "model/import/keras/layer_table.h"
#include "model/import/tensorflow_layers.h"

namespace binpoint::keras {
namespace {

int batchSize(const Call& call)
{
    const Shape shape = call.builder.shape(call.x());
    return shape.empty() ? 1 : shape.front();
}

Outputs flatten(Call& call)
{
    const NodeId x = call.channelsFirst() ? toChannelsLast(call.builder, call.x()) : call.x();
    return reshapeInferring(call.builder, x, {batchSize(call), -1});
}

Outputs reshape(Call& call)
{
    Shape shape = call.integers(call.option("target_shape"));
    shape.insert(shape.begin(), batchSize(call));
    return reshapeInferring(call.builder, call.x(), shape);
}

Outputs permute(Call& call)
{
    std::vector<int> order = call.integers(call.option("dims"));
    order.insert(order.begin(), 0);
    return call.builder.transpose(call.x(), order);
}

Outputs repeatVector(Call& call)
{
    return tile(call.builder, expandDims(call.builder, call.x(), 1), {1, call.integer("n"), 1});
}

/// A negative sign crops.
template <int Sign>
Outputs changeBorders(Call& call)
{
    const NodeId x = call.channelsLastInput();
    std::vector<int> pairs{0, 0};
    for (const int amount : call.integers(call.option({"padding", "cropping"})))
        pairs.push_back(Sign * amount);
    pairs.insert(pairs.end(), 2, 0);
    return call.inOwnLayout(padByPairs(call.builder, x, pairs, 0.0F));
}

Outputs resized(const Call& call, NodeId x, const std::vector<int>& lengths)
{
    return call.inOwnLayout(resize(call.builder, x, lengths, {.nearest = call.text("interpolation") != "bilinear"}));
}

Outputs upSampling(Call& call)
{
    const NodeId x = call.channelsLastInput();
    const Shape shape = call.builder.shape(x);
    std::vector<int> lengths = call.sizes("size", call.builder.rank(x) - 2);
    for (std::size_t i = 0; i < lengths.size(); ++i)
        lengths[i] = checkedLength(std::int64_t{lengths[i]} * shape[i + 1]);
    return resized(call, x, lengths);
}

Outputs resizing(Call& call)
{
    return resized(call, call.channelsLastInput(), {call.integer("height"), call.integer("width")});
}

Outputs centreCrop(Call& call)
{
    NodeId x = call.channelsLastInput();
    for (const auto& [axis, option] : {std::pair{1, "height"}, std::pair{2, "width"}}) {
        const int length = call.integer(option);
        const int excess = call.builder.shape(x)[axis] - length;
        if (excess < 0)
            refuse("cropping to a {} above the input's is not supported. Use a Resizing layer", option);
        x = call.builder.slice(x, axis, excess / 2, length);
    }
    return call.inOwnLayout(x);
}

} // namespace

LayerRules reshapingLayers()
{
    return {
        {{"Flatten"}, flatten},
        {{"Reshape"}, reshape},
        {{"Permute"}, permute},
        {{"RepeatVector"}, repeatVector},
        {{"ZeroPadding1D", "ZeroPadding2D", "ZeroPadding3D"}, changeBorders<1>},
        {{"Cropping1D", "Cropping2D", "Cropping3D"}, changeBorders<-1>},
        {{"UpSampling1D", "UpSampling2D", "UpSampling3D"}, upSampling},
        {{"Resizing"}, resizing},
        {{"CenterCrop"}, centreCrop},
    };
}

} // namespace binpoint::keras
