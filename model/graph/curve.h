#pragma once

#include "model/base/names.h"

namespace binpoint {

/// A function of one value. ReLU and its capped forms are a node's Clamp instead.
struct Curve {
    enum class Kind {
        Identity,
        Abs,
        Sigmoid,
        Tanh,
        HardSigmoid, ///< clamp(alpha * x + beta, 0, 1)
        HardSwish,   ///< x * clamp(x / 6 + 0.5, 0, 1)
        LeakyRelu,   ///< x < 0 ? alpha * x : x
        Elu,         ///< x < 0 ? alpha * (exp(x) - 1) : x
        Selu,        ///< beta * Elu
        Softplus,
        Softsign,
        Swish, ///< x * sigmoid(x)
        Mish,
        Gelu,
        GeluTanh,
        Erf,
        Exp,
        Log,
        Sqrt,
        Power, ///< x to the power alpha
        Sin,
        Cos,
        Floor,
    };

    Kind kind = Kind::Identity;
    float alpha = 0;
    float beta = 0;
    /// Only equalization and front ends set these: the curve is then resultScale * (f(operandScale * x) + lift).
    float operandScale = 1;
    float resultScale = 1;
    float lift = 0; ///< 0, or the curve's dip(), which makes it never negative

    Curve unscaled() const { return {kind, alpha, beta}; }
    bool isScaled() const { return *this != unscaled(); }
    /// How far a rectifier such as swish dips below 0 at most; 0 for any other curve.
    float dip() const;
    double operator()(double x) const;
    bool operator==(const Curve&) const = default;
};

inline constexpr EnumNames<Curve::Kind, 23> curveNames{
    {"Identity", "Abs",      "Sigmoid",  "Tanh",  "HardSigmoid", "HardSwish", "LeakyReLU", "ELU",
     "SELU",     "Softplus", "Softsign", "Swish", "Mish",        "GELU",      "GELUTanh",  "Erf",
     "Exp",      "Log",      "Sqrt",     "Power", "Sin",         "Cos",       "Floor"}};

} // namespace binpoint
