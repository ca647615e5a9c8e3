#include "codegen/c/kernels/result.h"

#include <cmath>

namespace binpoint::c {
namespace {

std::string limitedFloat(const Clamp& clamp, std::string value, std::string ceiling)
{
    if (ceiling.empty() && std::isfinite(clamp.high.front()))
        ceiling = floatLiteral(clamp.high.front());
    if (std::isfinite(clamp.low))
        value = fmt::format("model_at_least({}, {})", value, floatLiteral(clamp.low));
    return ceiling.empty() ? value : fmt::format("model_at_most({}, {})", value, ceiling);
}

int shiftIndexOf(const Layer& layer, int operand)
{
    return layer.node().is<op::Concat, op::LoopState>() ? operand : 0;
}

} // namespace

Type exactType(const Layer& layer)
{
    if (layer.isFloat())
        return Type::Float;
    return layer.step().accumulatorBits == 32 ? Type::I32 : Type::I64;
}

std::string rounded(const std::string& value, int shift)
{
    return shift > 0 ? fmt::format("{} + {}", value, std::int64_t{1} << (shift - 1)) : value;
}

std::string shifted(const std::string& value, Type exact, int shift)
{
    std::string text = value;
    if (shift > 0)
        text = fmt::format("{} >> {}", value.find(' ') == std::string::npos ? value : "(" + value + ")", shift);
    if (exact == Type::I64)
        text = fmt::format("model_narrow({})", text);
    return shift < 0 ? fmt::format("model_shift_left({}, {})", text, -shift) : text;
}

bool limitsAreTheTypes(const Layer& layer)
{
    const Step& step = layer.step();
    return step.low == step.format.lowest() && step.high == std::vector(step.high.size(), step.format.highest());
}

std::string limited(const Layer& layer, const std::string& value, std::string ceiling)
{
    if (layer.isFloat())
        return limitedFloat(layer.node().clamp, value, ceiling);
    if (limitsAreTheTypes(layer))
        return layer.type() == Type::I32 ? value : fmt::format("model_saturate_{}({})", typeTag(layer.type()), value);
    if (ceiling.empty())
        ceiling = integerLiteral(layer.step().high.front());
    return fmt::format("({})model_clamp({}, {}, {})", typeName(layer.type()), value, integerLiteral(layer.step().low),
                       ceiling);
}

std::string result(const Layer& layer, const std::string& value, Type exact, int shiftIndex)
{
    if (layer.isFloat())
        return limited(layer, value);
    const int shift = layer.step().shifts[shiftIndex];
    return limited(layer, shifted(rounded(value, shift), exact, shift));
}

bool movesUnchanged(const Layer& layer, int operand)
{
    if (layer.isFloat())
        return !layer.node().clamp.active();
    return layer.operandType(operand) == layer.type() && layer.step().shifts[shiftIndexOf(layer, operand)] == 0 &&
           limitsAreTheTypes(layer);
}

std::string moved(const Layer& layer, const std::string& element, int operand)
{
    if (movesUnchanged(layer, operand))
        return element;
    const Type exact = exactType(layer);
    const std::string value = layer.isFloat() ? element : fmt::format("({}){}", typeName(exact), element);
    return result(layer, value, exact, shiftIndexOf(layer, operand));
}

} // namespace binpoint::c
