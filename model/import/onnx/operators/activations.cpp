#include "model/compose/layers.h"
#include "model/import/onnx/operators.h"

#include <cmath>

namespace binpoint::onnx_import {
namespace {

using CurveKind = Curve::Kind;
using BinaryKind = op::Binary::Kind;

Operator curve(std::string_view name, CurveKind kind, float alpha = 0)
{
    return {name, "", [=](Call& call) { return call.builder.unary(call.operand(0), {kind, alpha}); }};
}

Operator curveWithAlpha(std::string_view name, CurveKind kind, float defaultAlpha)
{
    return {name, "alpha", [=](Call& call) {
                return call.builder.unary(call.operand(0), {kind, call.node.real("alpha", defaultAlpha)});
            }};
}

NodeId hardSigmoid(Call& call)
{
    return call.builder.unary(call.operand(0),
                              {CurveKind::HardSigmoid, call.node.real("alpha", 0.2F), call.node.real("beta", 0.5F)});
}

NodeId selu(Call& call)
{
    return call.builder.unary(
        call.operand(0), {CurveKind::Selu, call.node.real("alpha", 1.67326319F), call.node.real("gamma", 1.05070102F)});
}

NodeId gelu(Call& call)
{
    return call.builder.unary(
        call.operand(0),
        {call.node.choice("approximate", {"none", "tanh"}) == "tanh" ? CurveKind::GeluTanh : CurveKind::Gelu});
}

/// alpha * f(x / alpha)
NodeId stretched(Call& call, Curve function, float alpha)
{
    Builder& builder = call.builder;
    if (alpha == 1)
        return builder.unary(call.operand(0), function);
    const NodeId inner = builder.unary(builder.product(call.operand(0), builder.scalar(1 / alpha)), function);
    return builder.product(inner, builder.scalar(alpha));
}

/// Between a QuantizeLinear and its DequantizeLinear, a Clip narrows the integers to fewer bits.
Value clipQuantized(Call& call)
{
    Value value = call.value(0);
    const auto real = [&](int index, float none) {
        return call.has(index) ? (call.scalar(index) - value.grid->second.values[0]) * value.grid->first.values[0]
                               : none;
    };
    value.node = call.builder.clamp(value.node, real(1, -unbounded), real(2, unbounded));
    return value;
}

Results clip(Call& call)
{
    Builder& builder = call.builder;
    if (call.value(0).grid)
        return clipQuantized(call);
    NodeId x = call.operand(0);
    if ((call.has(1) && !call.isConstant(1)) || (call.has(2) && !call.isConstant(2))) {
        x = call.has(1) ? builder.binary(BinaryKind::Maximum, x, call.operand(1)) : x;
        return call.has(2) ? builder.binary(BinaryKind::Minimum, x, call.operand(2)) : x;
    }
    const auto bound = [&](int index, const std::string& attribute, float none) {
        const float value = call.has(index) ? call.scalar(index) : call.node.real(attribute, none);
        // Exporters write the largest float for "no bound".
        return value == std::nextafter(none, 0.0F) ? none : value;
    };
    const float high = bound(2, "max", unbounded);
    return builder.clamp(x, std::min(bound(1, "min", -unbounded), high), high);
}

NodeId prelu(Call& call)
{
    NodeId slope = call.operand(1);
    if (call.opset() < 7 && call.rank(1) == 1 && call.rank(0) > 1)
        slope = call.builder.reshape(slope, alongAxis(call.shape(1)[0], 1, call.rank(0)));
    return call.builder.binary(BinaryKind::PRelu, call.operand(0), slope);
}

NodeId thresholdedRelu(Call& call)
{
    const NodeId x = call.operand(0);
    const NodeId threshold = call.builder.scalar(call.node.real("alpha", 1.0F));
    return call.builder.product(x, call.builder.binary(BinaryKind::Greater, x, threshold));
}

NodeId shrink(Call& call)
{
    Builder& builder = call.builder;
    const NodeId x = call.operand(0);
    const float threshold = call.node.real("lambd", 0.5F);
    const NodeId bias = builder.scalar(call.node.real("bias", 0.0F));
    if (threshold < 0)
        refuse("Shrink with a negative lambd is not supported");
    const NodeId isAbove = builder.binary(BinaryKind::Greater, x, builder.scalar(threshold));
    const NodeId isBelow = builder.binary(BinaryKind::Greater, builder.scalar(-threshold), x);
    const NodeId above = builder.product(isAbove, builder.difference(x, bias));
    return builder.sum(above, builder.product(isBelow, builder.sum(x, bias)));
}

NodeId tangent(Call& call)
{
    const NodeId sine = call.builder.unary(call.operand(0), {CurveKind::Sin});
    return call.builder.binary(BinaryKind::Divide, sine, call.builder.unary(call.operand(0), {CurveKind::Cos}));
}

/// Before opset 13 a softmax spans its axis and all after it.
NodeId softmax(Call& call)
{
    const bool isPlain = call.node.op == "Softmax";
    const auto function = [&](NodeId x, int axis) {
        return isPlain ? call.builder.softmax(x, axis) : logSoftmax(call.builder, x, axis);
    };
    const bool spansRest = call.opset() < 13;
    const int axis = call.axis(spansRest ? 1 : -1);
    const Shape shape = call.shape(0);
    const AxisSplit split = splitAt(shape, {axis, 1});
    if (spansRest && split.inner > 1) {
        const NodeId rows = call.builder.reshape(call.operand(0), {split.outer, split.length * split.inner});
        return call.builder.reshape(function(rows, 1), shape);
    }
    return function(call.operand(0), axis);
}

} // namespace

Operators activationOperators()
{
    return {
        curve("Abs", CurveKind::Abs),
        curve("Cos", CurveKind::Cos),
        curve("Erf", CurveKind::Erf),
        curve("Exp", CurveKind::Exp),
        curve("HardSwish", CurveKind::HardSwish),
        curve("Log", CurveKind::Log),
        curve("Mish", CurveKind::Mish),
        curve("Reciprocal", CurveKind::Power, -1),
        curve("Sigmoid", CurveKind::Sigmoid),
        curve("Sin", CurveKind::Sin),
        curve("Softplus", CurveKind::Softplus),
        curve("Softsign", CurveKind::Softsign),
        curve("Sqrt", CurveKind::Sqrt),
        curve("Tanh", CurveKind::Tanh),
        curveWithAlpha("Elu", CurveKind::Elu, 1),
        curveWithAlpha("LeakyRelu", CurveKind::LeakyRelu, 0.01F),
        {"Celu", "alpha",
         [](Call& call) {
             return stretched(call, {CurveKind::Elu, 1}, call.node.real("alpha", 1.0F));
         }},
        {"Clip", "min max", clip},
        {"Gelu", "approximate", gelu},
        {"HardSigmoid", "alpha beta", hardSigmoid},
        {"LogSoftmax", "axis", softmax},
        {"PRelu", "", prelu},
        {"Relu", "", [](Call& call) { return call.builder.clamp(call.operand(0), 0); }},
        {"Selu", "alpha gamma", selu},
        {"Shrink", "bias lambd", shrink},
        {"Softmax", "axis", softmax},
        {"Swish", "alpha",
         [](Call& call) { return stretched(call, {CurveKind::Swish}, 1 / call.node.real("alpha", 1.0F)); }},
        {"Tan", "", tangent},
        {"ThresholdedRelu", "alpha", thresholdedRelu},
    };
}

} // namespace binpoint::onnx_import
