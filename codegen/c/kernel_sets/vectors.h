#pragma once

#include "codegen/c/kernels/kernel.h"

namespace binpoint::c {

/// The most channels that a vector of resources/c/simd.c holds. Every narrower one divides it.
inline constexpr int widestVector = 16;

/// Whether the layer is float, or has 32-bit sums, 8-bit or 16-bit tensors, and neither a left shift nor a scale unless
/// it has weights.
bool suitsVectors(const Layer& layer);

/// C expressions for a layer's vectors: of floats, or of 32-bit integers.
class Vectors {
public:
    explicit Vectors(const Layer& layer) : m_layer(layer), m_stem(layer.isFloat() ? "model_floats" : "model_ints") {}

    std::string type() const { return m_stem + "_t"; }
    std::string all(const std::string& value) const { return fmt::format("{}_all({})", m_stem, value); }
    std::string loaded(const std::string& pointer) const { return fmt::format("{}_load({})", m_stem, pointer); }
    std::string widened(Type from, const std::string& pointer) const;
    std::string larger(const std::string& a, const std::string& b) const;
    std::string multiplyAdd(const std::string& sum, const std::string& x, const std::string& w) const;

    /// Within the layer's limits. The ceilings may be a vector.
    std::string limited(const std::string& value, const std::string& ceilings = {}) const;
    /// An exact value, rounded by the layer's one shift and limited.
    std::string finished(const std::string& value) const;
    /// A statement that stores no more than `room` lanes.
    std::string stored(const std::string& pointer, const std::string& value,
                       const std::string& room = "MODEL_LANES") const;

private:
    const Layer& m_layer;
    std::string m_stem;
};

} // namespace binpoint::c
