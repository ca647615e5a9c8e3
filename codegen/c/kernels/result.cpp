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

const Rescale& picked(const Layer& layer, int pick)
{
    const Rescales& rescales = layer.arithmetic().rescales;
    return rescales.by == Rescales::By::Sign ? rescales.ofSign(pick == 1) : rescales.ofOperand(pick);
}

} // namespace

Type exactType(const Layer& layer)
{
    if (layer.isFloat())
        return Type::Float;
    return layer.arithmetic().accumulatorBits == 32 ? Type::I32 : Type::I64;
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

std::string shifted(const Layer& layer, const std::string& value, Type exact, int shift)
{
    if (shift < 0 && layer.arithmetic().format.isLong())
        return fmt::format("model_shift_long({}, {})", value, shift);
    return shifted(value, exact, shift);
}

bool limitsAreTheTypes(const Layer& layer)
{
    const Arithmetic& arithmetic = layer.arithmetic();
    return arithmetic.low == arithmetic.format.lowest() &&
           arithmetic.high == std::vector(arithmetic.high.size(), arithmetic.format.highest());
}

std::string limited(const Layer& layer, const std::string& value, std::string ceiling)
{
    if (layer.isFloat())
        return limitedFloat(layer.node().clamp, value, ceiling);
    if (limitsAreTheTypes(layer))
        return layer.type() == Type::I32 ? value : fmt::format("model_saturate_{}({})", typeTag(layer.type()), value);
    if (ceiling.empty())
        ceiling = integerLiteral(layer.arithmetic().high.front());
    return fmt::format("({})model_clamp({}, {}, {})", typeName(layer.type()), value,
                       integerLiteral(layer.arithmetic().low), ceiling);
}

std::string result(const Layer& layer, const std::string& value, Type exact, int pick)
{
    if (layer.isFloat())
        return limited(layer, value);
    const Rescale& how = picked(layer, pick);
    if (how.isPlain())
        return limited(layer, shifted(layer, rounded(value, how.shift), exact, how.shift));
    return limited(layer, shifted(linear({{value, how.multiplier}}, how.addend()), exact, how.shift));
}

int resultStatements(const Layer& layer)
{
    return exactType(layer) == Type::I64 ? 5 : 2;
}

bool movesUnchanged(const Layer& layer, int operand)
{
    if (layer.isFloat())
        return !layer.node().clamp.active();
    return layer.operandType(operand) == layer.type() && picked(layer, operand).changesNothing() &&
           layer.operandZero(operand) == layer.arithmetic().format.zeroPoint && limitsAreTheTypes(layer);
}

std::string moved(const Layer& layer, const std::string& element, int operand)
{
    if (movesUnchanged(layer, operand))
        return element;
    const Type exact = exactType(layer);
    const std::string value =
        layer.isFloat() ? element : fmt::format("({}){}", typeName(exact), layer.centred(element, operand));
    return result(layer, value, exact, operand);
}

} // namespace binpoint::c
