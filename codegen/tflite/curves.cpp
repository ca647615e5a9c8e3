#include "codegen/tflite/translation.h"

#include <cmath>
#include <numbers>

namespace binpoint::tflite {
namespace {

using enum schema::Code;

/// A float tensor, so that curves read like their formulas.
class Real {
public:
    Real(Writer& writer, Value value) : m_writer(&writer), m_value(std::move(value)) {}

    const Value& value() const { return m_value; }
    Real apply(schema::Code code) const { return {*m_writer, m_writer->map(code, {m_value})}; }
    Real with(schema::Code code, const Real& other) const
    {
        return {*m_writer, arithmetic(*m_writer, code, m_value, other.m_value, {})};
    }
    Real with(schema::Code code, float number) const { return with(code, constant(number)); }
    Real constant(float number) const { return {*m_writer, m_writer->constant({{1}, {number}}, {})}; }
    Real between(float low, float high) const { return with(MAXIMUM, low).with(MINIMUM, high); }

    Real operator+(const auto& other) const { return with(ADD, other); }
    Real operator*(const auto& other) const { return with(MUL, other); }
    Real operator/(const auto& other) const { return with(DIV, other); }

private:
    Writer* m_writer;
    Value m_value;
};

Real elu(const Real& x, float alpha)
{
    if (alpha == 1)
        return x.apply(ELU);
    const Real below = x.with(MINIMUM, 0).apply(ELU) * alpha;
    return x.apply(RELU) + below;
}

Real softplus(const Real& x)
{
    const Real rest = ((x.apply(ABS) * -1).apply(EXP) + 1).apply(LOG);
    return x.apply(RELU) + rest;
}

/// tanh of an odd polynomial, fitted up to 3.5, is within 3e-6 of erf.
Real erf(const Real& x)
{
    const Real near = x.between(-3.5F, 3.5F);
    const Real square = near * near;
    Real sum = square * 3.22474915e-5F;
    for (const float coefficient : {-4.15165085e-4F, -4.96761449e-4F, 0.102932885F})
        sum = (sum + coefficient) * square;
    return ((sum + 1.12835818F) * near).apply(TANH);
}

Real power(const Real& x, float exponent)
{
    if (exponent == 0.5F || exponent == -0.5F)
        return x.apply(exponent > 0 ? SQRT : RSQRT);
    if (exponent != std::round(exponent) || exponent == 0)
        return (x.with(MAXIMUM, std::numeric_limits<float>::min()).apply(LOG) * exponent).apply(EXP);
    if (exponent < 0)
        return x.constant(1) / power(x, -exponent);
    if (exponent == 1)
        return x;
    const Real even = power(x * x, std::floor(exponent / 2));
    return std::fmod(exponent, 2.0F) == 0 ? even : even * x;
}

/// The curves that TFLite Micro lacks, composed of those that it has.
Real floatCurve(const Real& x, Curve curve)
{
    using enum Curve::Kind;
    switch (curve.kind) {
    case Abs:
        return x.apply(ABS);
    case HardSigmoid:
        return (x * curve.alpha + curve.beta).between(0, 1);
    case Elu:
        return elu(x, curve.alpha);
    case Selu:
        return elu(x, curve.alpha) * curve.beta;
    case Softplus:
        return softplus(x);
    case Softsign:
        return x / (x.apply(ABS) + 1);
    case Swish:
        return x * x.apply(LOGISTIC);
    case Mish:
        return x * softplus(x).apply(TANH);
    case Gelu:
        return x * (erf(x * (1 / std::numbers::sqrt2_v<float>)) * 0.5F + 0.5F);
    case GeluTanh:
        return x * (x * (x * x * 0.0713548163F + 1.59576912F)).apply(LOGISTIC);
    case Erf:
        return erf(x);
    case Exp:
        return x.apply(EXP);
    case Log:
        return x.apply(LOG);
    case Sqrt:
        return x.apply(SQRT);
    case Power:
        return power(x, curve.alpha);
    case Sin:
        return x.apply(SIN);
    case Cos:
        return x.apply(COS);
    default:
        throw std::logic_error("the curve has an operator of its own");
    }
}

/// Any curve in int8: each of the input's 256 integers picks its entry from a table.
Value lookUp(const Site& site, const Value& x, Curve curve)
{
    Writer& writer = site.writer;
    Array entries{{256}};
    for (std::int32_t input = x.format->lowest(); input <= x.format->highest(); ++input)
        entries.values.push_back(
            static_cast<float>(site.format->quantize(curve(input * x.format->step())) * site.format->step()));
    const Value stored = writer.add(CAST, {x}, x.shape, QFormat::index());
    const Value places = arithmetic(writer, ADD, stored, writer.integers({128}), QFormat::index());
    return writer.add(GATHER, {writer.constant(entries, site.format), places}, places.shape, site.format,
                      schema::GatherT{});
}

Value rectified(const Site& site, const Value& x)
{
    const schema::Activation activation = site.fusedActivation();
    if (x.format || activation == schema::Activation::NONE || activation == schema::Activation::RELU_N1_TO_1)
        return site.clamped(site.writer.rescaled(x, site.format), schema::Activation::NONE);
    return site.clamped(site.writer.map(activation == schema::Activation::RELU ? RELU : RELU6, {x}), activation);
}

} // namespace

Value translate(const Site& site, const op::Unary& unary)
{
    using enum Curve::Kind;
    const Value& x = site.operands[0];
    const auto own = [&](schema::Code code, Options options = {}) {
        return site.writer.add(code, {x}, x.shape, site.format, std::move(options));
    };
    switch (unary.curve.kind) {
    case Identity:
        return rectified(site, x);
    case Sigmoid:
        return own(LOGISTIC);
    case Tanh:
        return own(TANH);
    case HardSwish:
        return own(HARD_SWISH);
    case LeakyRelu:
        return own(LEAKY_RELU, schema::LeakyReluT{.alpha = unary.curve.alpha});
    default:
        return x.format ? lookUp(site, x, unary.curve) : floatCurve({site.writer, x}, unary.curve).value();
    }
}

} // namespace binpoint::tflite
