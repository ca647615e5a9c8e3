#include "codegen/tflite/translation.h"

namespace binpoint::tflite {

Value Site::operandAround(AxisRange axes, int position) const
{
    const AxisSplit split = splitAt(operandShape(position), axes);
    return writer.reshaped(operands[position], {split.outer, split.length, split.inner});
}

schema::Activation Site::fusedActivation() const
{
    const Clamp& clamp = instruction.clamp;
    // The kernels turn the limits into 32-bit integers.
    const bool holdsLimits = !format || format->fraction < 28;
    if (clamp == Clamp{-1, {1}} && holdsLimits)
        return schema::Activation::RELU_N1_TO_1;
    if (clamp == Clamp{0, {6}} && holdsLimits)
        return schema::Activation::RELU6;
    return clamp.low == 0 ? schema::Activation::RELU : schema::Activation::NONE;
}

Value Site::clamped(const Value& value, schema::Activation fused) const
{
    using enum schema::Activation;
    if (fused == RELU6 || fused == RELU_N1_TO_1)
        return value;
    const Clamp& clamp = instruction.clamp;
    const auto limited = [&](schema::Code code, const Value& x, float bound) {
        return arithmetic(writer, code, writer.withFewAxes(x), writer.constant({{1}, {bound}}, x.format), x.format);
    };
    Value result = value;
    if (fused != RELU && clamp.low > (value.format ? value.format->lowestReal() : -unbounded))
        result = limited(schema::Code::MAXIMUM, result, clamp.low);
    if (clamp.high[0] < (value.format ? value.format->highestReal() : unbounded))
        result = limited(schema::Code::MINIMUM, result, clamp.high[0]);
    return result;
}

} // namespace binpoint::tflite
