#pragma once

#include "codegen/c/text/c_type.h"
#include "model/data/preprocessing.h"

#include <optional>

// Integer arithmetic that gives exactly what preprocessing in float and quantizing give for a raw integer.

namespace binpoint::c {

/// saturate((raw * factors[c] + terms[c]) >> shift)
struct AffineInput {
    std::vector<std::int64_t> factors;
    std::vector<std::int64_t> terms;
    int shift = 0;
    Type exact = Type::I32; ///< holds the value before the shift
};

/// The form with the least shift that is right for every raw value of the type, if there is one.
std::optional<AffineInput> affineInput(const InputTransform& transform, const QFormat& format, Type raw);

/// Four constants for each channel, with which the helper model_preprocess is always right, though slower.
std::vector<std::int64_t> preprocessConstants(const InputTransform& transform, const QFormat& format);

} // namespace binpoint::c
