#include "codegen/tflite/translation.h"

#include <algorithm>

namespace binpoint::tflite {

Value Site::operandAround(AxisRange axes) const
{
    const AxisSplit split = splitAt(operandShape(), axes);
    return writer.reshaped(operands[0], {split.outer, split.length, split.inner});
}

void Site::requireFloat(const std::string& what) const
{
    if (!program.isFloat())
        refuse("TFLite has no int8 operator that computes {} faithfully. Export the model in float, or as C", what);
}

schema::Activation Site::fusedActivation() const
{
    const Clamp& clamp = node().clamp;
    if (clamp == Clamp{-1, {1}})
        return schema::Activation::RELU_N1_TO_1;
    if (clamp == Clamp{0, {6}})
        return schema::Activation::RELU6;
    return clamp.low == 0 ? schema::Activation::RELU : schema::Activation::NONE;
}

Value Site::clamped(const Value& value, schema::Activation fused) const
{
    using enum schema::Activation;
    if (fused == RELU6 || fused == RELU_N1_TO_1)
        return value;
    const Clamp& clamp = node().clamp;
    const auto limited = [&](schema::Code code, const Value& x, const std::vector<float>& bounds) {
        return arithmetic(writer, code, x, writer.constant({{static_cast<int>(bounds.size())}, bounds}, x.format),
                          x.format);
    };
    Value result = value;
    if (fused != RELU && clamp.low > (value.format ? value.format->lowestReal() : -unbounded))
        result = limited(schema::Code::MAXIMUM, result, {clamp.low});
    if (std::ranges::min(clamp.high) < (value.format ? value.format->highestReal() : unbounded))
        result = limited(schema::Code::MINIMUM, result, clamp.high);
    return result;
}

} // namespace binpoint::tflite
