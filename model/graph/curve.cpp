#include "model/graph/curve.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace binpoint {
namespace {

double sigmoid(double x)
{
    return 1 / (1 + std::exp(-x));
}

double softplus(double x)
{
    return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
}

} // namespace

float Curve::dip() const
{
    switch (kind) {
    case Kind::HardSwish:
        return 0.375F;
    case Kind::Swish:
        return 0.2785F;
    case Kind::Mish:
        return 0.3089F;
    case Kind::Gelu:
    case Kind::GeluTanh:
        return 0.1701F;
    case Kind::Elu:
        return std::max(alpha, 0.0F);
    case Kind::Selu:
        return alpha > 0 && beta > 0 ? alpha * beta : 0;
    default:
        return 0;
    }
}

double Curve::operator()(double x) const
{
    if (isScaled())
        return resultScale * (unscaled()(operandScale * x) + lift);
    switch (kind) {
    case Kind::Identity:
        return x;
    case Kind::Abs:
        return std::abs(x);
    case Kind::Sigmoid:
        return sigmoid(x);
    case Kind::Tanh:
        return std::tanh(x);
    case Kind::HardSigmoid:
        return std::clamp(alpha * x + beta, 0.0, 1.0);
    case Kind::HardSwish:
        return x * std::clamp(x / 6 + 0.5, 0.0, 1.0);
    case Kind::LeakyRelu:
        return x < 0 ? alpha * x : x;
    case Kind::Elu:
        return x < 0 ? alpha * std::expm1(x) : x;
    case Kind::Selu:
        return beta * (x < 0 ? alpha * std::expm1(x) : x);
    case Kind::Softplus:
        return softplus(x);
    case Kind::Softsign:
        return x / (1 + std::abs(x));
    case Kind::Swish:
        return x * sigmoid(x);
    case Kind::Mish:
        return x * std::tanh(softplus(x));
    case Kind::Gelu:
        return x / 2 * (1 + std::erf(x / std::numbers::sqrt2));
    case Kind::GeluTanh:
        return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
    case Kind::Erf:
        return std::erf(x);
    case Kind::Exp:
        return std::exp(x);
    case Kind::Log:
        return std::log(x);
    case Kind::Sqrt:
        return std::sqrt(x);
    case Kind::Power:
        return std::pow(x, static_cast<double>(alpha));
    case Kind::Sin:
        return std::sin(x);
    case Kind::Cos:
        return std::cos(x);
    case Kind::Floor:
        return std::floor(x);
    }
    return x;
}

} // namespace binpoint
