#include "codegen/tflite/translation.h"

#include <cmath>

namespace binpoint::tflite {
namespace {

using enum schema::Code;

std::optional<schema::Code> operatorOf(const Curve& curve)
{
    using enum Curve::Kind;
    static const std::map<Curve::Kind, schema::Code> codes{{Abs, ABS},
                                                           {Sigmoid, LOGISTIC},
                                                           {Tanh, TANH},
                                                           {HardSwish, HARD_SWISH},
                                                           {LeakyRelu, LEAKY_RELU},
                                                           {Exp, EXP},
                                                           {Log, LOG},
                                                           {Sqrt, SQRT},
                                                           {Sin, SIN},
                                                           {Cos, COS}};
    if (curve.kind == Elu && curve.alpha == 1)
        return ELU;
    if (curve.kind == Power && curve.alpha == -0.5F)
        return RSQRT;
    return codes.contains(curve.kind) ? std::optional(codes.at(curve.kind)) : std::nullopt;
}

/// Whether the curve's operator is right in int8, between these formats.
bool hasInt8Operator(const Curve& curve, QFormat input, QFormat result)
{
    if (curve.isScaled())
        return false;
    // With steps above 1, the kernels take inputs near 0 for saturated, or overflow.
    const bool isOrdinary = input.fraction >= 0 && input.fraction <= 12;
    const int gap = std::abs(result.fraction - input.fraction);
    switch (curve.kind) {
    case Curve::Kind::Sigmoid:
        return isOrdinary && result == QFormat{8, 8, false};
    case Curve::Kind::Tanh:
        return isOrdinary && result == QFormat{8, 7, true};
    case Curve::Kind::HardSwish: // it works in 16 bits, at 1/128 of the input's step
        return isOrdinary && gap <= 4;
    case Curve::Kind::LeakyRelu:
        return gap <= 7 && std::abs(curve.alpha) <= 1;
    default:
        return false;
    }
}

/// Any curve in int8: each of the input's 256 integers picks its entry from a table.
Value lookUp(Writer& writer, const Value& x, QFormat input, QFormat result, Curve curve)
{
    Array entries{{256}};
    for (std::int32_t integer = input.lowest(); integer <= input.highest(); ++integer)
        entries.values.push_back(static_cast<float>(result.quantize(curve(integer * input.step())) * result.step()));
    // The Arduino library has no ADD of 32 bits. With options, TensorFlow would pick a kernel that cannot broadcast.
    constexpr QFormat wide{16, 0};
    const Value stored = writer.add(CAST, {x}, x.shape, wide);
    const Value shifted = writer.map(ADD, {stored, writer.constant({Shape(x.rank(), 1), {128}}, wide)});
    const Value places = writer.add(CAST, {shifted}, x.shape, QFormat::index());
    return writer.add(GATHER, {writer.constant(entries, result), places}, x.shape, result, schema::GatherT{});
}

Value rectified(const Site& site, const Value& x)
{
    const schema::Activation activation = site.fusedActivation();
    if (x.format || activation == schema::Activation::NONE || activation == schema::Activation::RELU_N1_TO_1)
        return site.clamped(site.writer.rescaled(x, site.format), schema::Activation::NONE);
    return site.clamped(site.writer.map(activation == schema::Activation::RELU ? RELU : RELU6, {x}), activation);
}

} // namespace

bool hasFloatOperator(const Curve& curve)
{
    return operatorOf(curve).has_value();
}

Value translate(const Site& site, const op::Unary& unary)
{
    const Curve& curve = unary.curve;
    const Value x = site.writer.withFewAxes(site.operands[0]);
    if (curve.kind == Curve::Kind::Identity)
        return rectified(site, x);
    if (x.format && site.format && !hasInt8Operator(curve, *x.format, *site.format))
        return lookUp(site.writer, x, *x.format, *site.format, curve);
    const std::optional<schema::Code> code = operatorOf(curve);
    if (!code)
        throw std::logic_error("a curve was not composed for TFLite");
    return site.writer.add(*code, {x}, x.shape, site.format,
                           code == LEAKY_RELU ? Options(schema::LeakyReluT{.alpha = curve.alpha}) : Options());
}

} // namespace binpoint::tflite
