#include "codegen/interchange/curves.h"

#include <numbers>

namespace binpoint::interchange {
namespace {

using Kind = Curve::Kind;
using Binary = op::Binary::Kind;

class Composer {
public:
    Composer(Network& network, const std::string& name, KnowsCurve knows)
        : m_network(network), m_name(name), m_knows(knows)
    {
    }

    TensorId curve(TensorId x, const Curve& wanted)
    {
        if (m_knows(wanted))
            return m_network.compute(m_name, op::Unary{wanted}, {x}, m_network.tensors[x].shape);
        switch (wanted.kind) {
        case Kind::HardSigmoid:
            return clamp(line(x, wanted.alpha, wanted.beta), 0, 1);
        case Kind::HardSwish:
            return times(x, curve(x, {Kind::HardSigmoid, 1.0F / 6, 0.5F}));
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

    TensorId geluTanh(TensorId x)
    {
        constexpr double scale = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
        const TensorId cubic = times(x, line(times(x, x), 0.044715 * scale, scale));
        return times(x, line(curve(cubic, {Kind::Tanh}), 0.5, 0.5));
    }

    /// Abramowitz and Stegun's formula 7.1.26, which is within 1.5e-7.
    TensorId errorFunction(TensorId x)
    {
        const TensorId t = curve(line(curve(x, {Kind::Abs}), 0.3275911, 1), {Kind::Power, -1});
        TensorId polynomial = line(t, 1.061405429, 0);
        for (const double coefficient : {-1.453152027, 1.421413741, -0.284496736, 0.254829592})
            polynomial = times(line(polynomial, 1, coefficient), t);
        const TensorId size = line(times(polynomial, curve(line(times(x, x), -1, 0), {Kind::Exp})), -1, 1);
        return times(size, line(binary(Binary::Greater, x, m_network.scalar(0)), 2, -1));
    }

    Network& m_network;
    const std::string& m_name;
    KnowsCurve m_knows;
};

} // namespace

TensorId addCurve(Network& network, const std::string& name, TensorId x, const Curve& curve, KnowsCurve knows)
{
    return Composer(network, name, knows).curve(x, curve);
}

} // namespace binpoint::interchange
