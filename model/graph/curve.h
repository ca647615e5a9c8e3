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
    };

    Kind kind = Kind::Identity;
    float alpha = 0;
    float beta = 0;

    double operator()(double x) const;
    bool operator==(const Curve&) const = default;
};

inline constexpr EnumNames<Curve::Kind, 22> curveNames{
    {"Identity", "Abs",      "Sigmoid",  "Tanh",  "HardSigmoid", "HardSwish", "LeakyReLU", "ELU",
     "SELU",     "Softplus", "Softsign", "Swish", "Mish",        "GELU",      "GELUTanh",  "Erf",
     "Exp",      "Log",      "Sqrt",     "Power", "Sin",         "Cos"}};

} // namespace binpoint
