#include "model/import/keras/activation.h"

#include "model/compose/layers.h"
#include "model/import/array_functions.h"
#include "model/import/keras/layer_table.h"
#include "model/import/supported.h"

#include <algorithm>
#include <map>

namespace binpoint::keras {
namespace {

using enum Curve::Kind;

NodeId zeroUpTo(Builder& builder, NodeId x, NodeId measure, float threshold)
{
    return builder.product(x, compare(builder, Relation::Greater, measure, builder.scalar(threshold)));
}

NodeId gatedLinearUnit(Builder& builder, NodeId x)
{
    const std::vector<NodeId> halves = splitEvenly(builder, x, 2, -1);
    return builder.product(halves[0], builder.unary(halves[1], {Sigmoid}));
}

NodeId squarePlus(Builder& builder, NodeId x)
{
    const NodeId square = builder.product(x, x);
    const NodeId total = builder.sum(x, builder.unary(builder.sum(square, builder.scalar(4)), {Sqrt}));
    return builder.product(total, builder.scalar(0.5F));
}

using Activation = std::variant<Curve, NodeId (*)(Builder&, NodeId)>;

const std::map<std::string, Activation>& activations()
{
    static const std::map<std::string, Activation> table{
        {"celu", Curve{Elu, 1}},
        {"elu", Curve{Elu, 1}},
        {"exponential", Curve{Exp}},
        {"gelu", Curve{Gelu}},
        {"glu", gatedLinearUnit},
        {"hard_shrink", +[](Builder& b, NodeId x) { return zeroUpTo(b, x, b.unary(x, {Abs}), 0.5F); }},
        {"hard_sigmoid", Curve{HardSigmoid, 1.0F / 6, 0.5F}},
        {"hard_silu", Curve{HardSwish}},
        {"hard_swish", Curve{HardSwish}},
        {"hard_tanh", +[](Builder& b, NodeId x) { return b.clamp(x, -1, 1); }},
        {"leaky_relu", Curve{LeakyRelu, 0.2F}},
        {"linear", Curve{Identity}},
        {"log_sigmoid", +[](Builder& b, NodeId x) { return negated(b, b.unary(negated(b, x), {Softplus})); }},
        {"log_softmax", +[](Builder& b, NodeId x) { return logSoftmax(b, x, -1); }},
        {"mish", Curve{Mish}},
        {"relu", Curve{LeakyRelu, 0}},
        {"relu6", +[](Builder& b, NodeId x) { return b.clamp(x, 0, 6); }},
        {"selu", Curve{Selu, 1.67326324F, 1.05070098F}},
        {"sigmoid", Curve{Sigmoid}},
        {"silu", Curve{Swish}},
        {"soft_shrink", +[](Builder& b, NodeId x) { return b.difference(x, b.clamp(x, -0.5F, 0.5F)); }},
        {"softmax", +[](Builder& b, NodeId x) { return b.softmax(x, -1); }},
        {"softplus", Curve{Softplus}},
        {"softsign", Curve{Softsign}},
        {"sparse_sigmoid", Curve{HardSigmoid, 0.5F, 0.5F}},
        {"squareplus", squarePlus},
        {"swish", Curve{Swish}},
        {"tanh", Curve{Tanh}},
        {"tanh_shrink", +[](Builder& b, NodeId x) { return b.difference(x, b.unary(x, {Tanh})); }},
    };
    return table;
}

bool isLayer(const QJsonValue& activation)
{
    return activation["config"].isObject();
}

Activation namedActivation(const QJsonValue& activation, bool keras3)
{
    const std::string name = activationName(activation);
    if (name == "hard_sigmoid" && !keras3)
        return Curve{HardSigmoid, 0.2F, 0.5F};
    if (!activations().contains(name))
        refuse("the activation '{}' is not supported here", name);
    return activations().at(name);
}

Outputs relu(Call& call)
{
    Builder& builder = call.builder;
    const NodeId x = call.x();
    const float slope = call.number("negative_slope", 0);
    const float threshold = call.number("threshold", 0);
    const float ceiling = call.number("max_value", unbounded);
    if (threshold == 0)
        return slope == 0 ? builder.clamp(x, 0, ceiling)
                          : builder.clamp(builder.unary(x, {LeakyRelu, slope}), -unbounded, ceiling);
    const NodeId above =
        builder.clamp(zeroUpTo(builder, x, x, threshold), ceiling == unbounded ? -unbounded : 0, ceiling);
    if (slope == 0)
        return above;
    const NodeId below = builder.clamp(builder.sum(x, builder.scalar(-threshold)), -unbounded, 0);
    return builder.sum(above, builder.product(below, builder.scalar(slope)));
}

Outputs leakyRelu(Call& call)
{
    return call.builder.unary(call.x(), {LeakyRelu, call.number("negative_slope", call.number("alpha", 0.3F))});
}

Outputs parametricRelu(Call& call)
{
    const NodeId slopes = call.builder.constant(call.weight(Shape(std::max(0, call.builder.rank(call.x()) - 1), -1)));
    return call.builder.binary(op::Binary::Kind::PRelu, call.x(), slopes);
}

Outputs softmax(Call& call)
{
    // Unlike other layers, it hides what a mask of reals puts at 0.5 or below.
    const std::vector<Tensor> named = call.tensors(call.option("mask"));
    const std::optional<NodeId> mask =
        named.empty() || named.front().elements == Elements::Truths
            ? call.mask()
            : compare(call.builder, Relation::Greater, named.front().node, call.builder.scalar(0.5F));
    const NodeId result = maskedSoftmax(call.builder, call.x(), softmaxAxes(call), mask);
    return mask && call.layer.keras3 ? call.builder.product(result, *mask) : result;
}

} // namespace

std::string activationName(const QJsonValue& activation)
{
    const QJsonValue name =
        !activation.isObject() ? activation : activation[isLayer(activation) ? "class_name" : "config"];
    return name.toString("linear").replace("softmax_v2", "softmax").toStdString();
}

bool isSupportedActivation(const QJsonValue& activation)
{
    const std::string name = activationName(activation);
    if (!isLayer(activation))
        return activations().contains(name);
    return std::ranges::any_of(activationLayers(),
                               [&](const LayerRule& rule) { return rule.names.front() == name && !rule.weights; });
}

NodeId activate(const Call& call, NodeId x, const QJsonValue& activation)
{
    if (isLayer(activation)) {
        const Layer layer = parseLayer(activation.toObject(), call.layer.keras3);
        const Arguments arguments = Arguments::of({});
        Call inner(call.builder, layer, arguments, {{x}});
        return convertLayer(inner).front().node;
    }
    const Activation named = namedActivation(activation, call.layer.keras3);
    const auto* curve = std::get_if<Curve>(&named);
    return curve ? call.builder.unary(x, *curve) : std::get<1>(named)(call.builder, x);
}

NodeId activate(const Call& call, NodeId x)
{
    return activate(call, x, call.option("activation"));
}

Curve activationCurve(const QJsonValue& activation, bool keras3)
{
    const Activation named = namedActivation(activation, keras3);
    if (!std::holds_alternative<Curve>(named))
        refuse("the activation '{}' is not supported in a recurrent cell", activationName(activation));
    return std::get<Curve>(named);
}

std::vector<int> softmaxAxes(const Call& call)
{
    return call.layer.keras3 ? call.axesOrAll() : call.axes();
}

AxisRange neighbouringAxes(const std::vector<int>& axes)
{
    if (axes.empty() || axes.back() - axes.front() + 1 != std::ssize(axes))
        refuse("a softmax needs neighbouring axes");
    return {axes.front(), static_cast<int>(axes.size())};
}

NodeId maskedSoftmax(Builder& builder, NodeId x, const std::vector<int>& axes, std::optional<NodeId> mask)
{
    if (mask)
        x = select(builder, *mask, x, builder.scalar(-1e9F));
    return builder.add(op::Softmax{neighbouringAxes(axes)}, {x});
}

LayerRules activationLayers()
{
    return {
        {{"Activation"}, [](Call& call) -> Outputs { return activate(call, call.x()); }, Mask::Kept},
        {{"ELU"},
         [](Call& call) -> Outputs {
             return call.builder.unary(call.x(), {Elu, call.number("alpha", 1)});
         },
         Mask::Kept},
        {{"LeakyReLU"}, leakyRelu, Mask::Kept},
        {{"PReLU"}, parametricRelu, Mask::Kept, oneArray},
        {{"ReLU"}, relu, Mask::Kept},
        {{"Softmax"}, softmax, Mask::Kept},
        {{"ThresholdedReLU"},
         [](Call& call) -> Outputs { return zeroUpTo(call.builder, call.x(), call.x(), call.number("theta", 1)); },
         Mask::Kept},
    };
}

} // namespace binpoint::keras

std::vector<std::string> binpoint::supportedKerasActivations()
{
    std::vector<std::string> names;
    for (const auto& [name, activation] : keras::activations())
        names.push_back(name);
    return names;
}
