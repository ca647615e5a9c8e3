#include "model/quant/profiles/nnom.h"

#include "model/program/rounding.h"

namespace binpoint::nnom {

bool runsAsConvolution(const Node& dense)
{
    const int units = dense.shape.back();
    return dense.loop < 0 && (dense.size() > units || (units > 4 && units % 4 != 0));
}

bool isAverage(const Node& node)
{
    const auto* pool = node.as<op::Pool>();
    const auto* reduce = node.as<op::Reduce>();
    return (pool && pool->kind == op::Pool::Kind::Average) || (reduce && reduce->kind == op::Reduce::Kind::Mean);
}

bool isSquashing(const Node& node)
{
    const auto* unary = node.as<op::Unary>();
    return unary && (unary->curve.kind == Curve::Kind::Sigmoid || unary->curve.kind == Curve::Kind::Tanh ||
                     unary->curve == Curve{Curve::Kind::HardSigmoid, 0.2F, 0.5F});
}

bool hasActivation(const Node& node, QFormat operand)
{
    if (isSquashing(node))
        return operand.bits == 8 && operand.fraction >= tableFraction && operand.fraction <= unitFormat.fraction;
    const auto* unary = node.as<op::Unary>();
    return unary && unary->curve.kind == Curve::Kind::LeakyRelu && std::abs(unary->curve.alpha) < 1;
}

int leakySlope(const Curve& curve)
{
    return unitFormat.quantize(curve.alpha);
}

std::optional<int> constantOperand(const Graph& graph, const Node& node)
{
    for (const int operand : {0, 1})
        if (graph[node.inputs[operand]].is<op::Constant>())
            return operand;
    return std::nullopt;
}

std::optional<int> exactFraction(const Graph& graph, const Node& node, int fractionA, int fractionB)
{
    using Kind = op::Binary::Kind;
    const auto* binary = node.as<op::Binary>();
    if (binary && binary->kind == Kind::Multiply)
        return fractionA + fractionB;
    if (!binary || (binary->kind != Kind::Add && binary->kind != Kind::Subtract))
        return std::nullopt;
    // A constant is the bias of a 1x1 convolution, whose weight can lift the other operand by 6 bits at most.
    if (const std::optional<int> constant = constantOperand(graph, node))
        return std::min(std::max(fractionA, fractionB), (*constant == 0 ? fractionB : fractionA) + 6);
    return std::min(fractionA, fractionB);
}

int biasShift(std::span<const std::int64_t> biases)
{
    int shift = 0;
    for (const std::int64_t bias : biases)
        while (rescale(bias, shift) > INT8_MAX || rescale(bias, shift) < INT8_MIN)
            ++shift;
    return shift;
}

} // namespace binpoint::nnom
