#include "codegen/interchange/curves.h"

#include <cmath>
#include <numbers>

namespace binpoint::interchange {
namespace {

using Kind = Curve::Kind;
using Binary = op::Binary::Kind;

class Composer {
public:
    Composer(Network& network, const std::string& name, const Capabilities& runtime)
        : m_network(network), m_name(name), m_runtime(runtime)
    {
    }

    TensorId curve(TensorId x, const Curve& wanted)
    {
        if (wanted.isScaled() && !m_runtime.integersOnly)
            return line(curve(line(x, wanted.operandScale, 0), wanted.unscaled()), wanted.resultScale,
                        wanted.resultScale * wanted.lift);
        if (m_runtime.hasCurve(wanted))
            return m_network.compute(m_name, op::Unary{wanted}, {x}, m_network.tensors[x].shape);
        switch (wanted.kind) {
        case Kind::HardSigmoid:
            return clamp(line(x, wanted.alpha, wanted.beta), 0, 1);
        case Kind::HardSwish:
            return times(x, curve(x, {Kind::HardSigmoid, 1.0F / 6, 0.5F}));
        case Kind::Elu:
            return elu(x, wanted.alpha);
        case Kind::Power:
            return power(x, wanted.alpha);
        case Kind::Selu:
            return line(curve(x, {Kind::Elu, wanted.alpha}), wanted.beta, 0);
        case Kind::Softplus:
            return softplus(x);
        case Kind::Softsign:
            return binary(Binary::Divide, x, line(curve(x, {Kind::Abs}), 1, 1));
        case Kind::Swish:
            return times(x, curve(x, {Kind::Sigmoid}));
        case Kind::Mish:
            return times(x, curve(curve(x, {Kind::Softplus}), {Kind::Tanh}));
        case Kind::Gelu:
            return times(x, line(curve(line(x, 1 / std::numbers::sqrt2, 0), {Kind::Erf}), 0.5, 0.5));
        case Kind::GeluTanh:
            return geluTanh(x);
        case Kind::Erf:
            return errorFunction(x);
        default:
            throw std::logic_error("a format lacks a curve that cannot be composed");
        }
    }

private:
    TensorId binary(Binary kind, TensorId a, TensorId b) { return m_network.binary(m_name, kind, a, b); }
    TensorId times(TensorId a, TensorId b) { return binary(Binary::Multiply, a, b); }

    TensorId line(TensorId x, double slope, double offset)
    {
        x = slope == 1 ? x : times(x, m_network.scalar(slope));
        return offset == 0 ? x : binary(Binary::Add, x, m_network.scalar(offset));
    }

    TensorId clamp(TensorId x, float low, float high)
    {
        return m_network.compute(m_name, op::Unary{}, {x}, m_network.tensors[x].shape, {low, {high}});
    }

    /// In the form that does not overflow.
    TensorId softplus(TensorId x)
    {
        const TensorId tail = curve(line(curve(line(curve(x, {Kind::Abs}), -1, 0), {Kind::Exp}), 1, 1), {Kind::Log});
        return binary(Binary::Add, clamp(x, 0, unbounded), tail);
    }

    TensorId elu(TensorId x, float alpha)
    {
        const TensorId below = line(curve(clamp(x, -unbounded, 0), {Kind::Elu, 1}), alpha, 0);
        return binary(Binary::Add, clamp(x, 0, unbounded), below);
    }

    TensorId power(TensorId x, float exponent)
    {
        if (exponent == 0.5F)
            return curve(x, {Kind::Sqrt});
        if (exponent != std::round(exponent) || exponent == 0) {
            const TensorId positive = clamp(x, std::numeric_limits<float>::min(), unbounded);
            return curve(line(curve(positive, {Kind::Log}), exponent, 0), {Kind::Exp});
        }
        if (exponent < 0) {
            const TensorId divisor = power(x, -exponent);
            return binary(Binary::Divide, m_network.scalar(1), divisor);
        }
        if (exponent == 1)
            return x;
        const TensorId even = power(times(x, x), std::floor(exponent / 2));
        return std::fmod(exponent, 2.0F) == 0 ? even : times(even, x);
    }

    /// (1 + tanh(y)) / 2 is the sigmoid of 2y.
    TensorId geluTanh(TensorId x)
    {
        constexpr double scale = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
        return times(x, curve(times(x, line(times(x, x), 0.044715 * scale, scale)), {Kind::Sigmoid}));
    }

    /// tanh of an odd polynomial, fitted up to 3.5, is within 3e-6 of erf.
    TensorId errorFunction(TensorId x)
    {
        const TensorId bounded = clamp(x, -3.5F, 3.5F);
        const TensorId square = times(bounded, bounded);
        TensorId sum = line(square, 3.22474915e-5, 0);
        for (const double coefficient : {-4.15165085e-4, -4.96761449e-4, 0.102932885})
            sum = times(line(sum, 1, coefficient), square);
        return curve(times(line(sum, 1, 1.12835818), bounded), {Kind::Tanh});
    }

    Network& m_network;
    const std::string& m_name;
    const Capabilities& m_runtime;
};

} // namespace

TensorId addCurve(Network& network, const std::string& name, TensorId x, const Curve& curve,
                  const Capabilities& runtime)
{
    return Composer(network, name, runtime).curve(x, curve);
}

} // namespace binpoint::interchange
