#include "codegen/c/kernel_sets/vectors.h"

#include "codegen/c/kernel_sets/lanes.h"
#include "codegen/c/kernels/result.h"

#include <algorithm>

namespace binpoint::c {

bool suitsVectors(const Layer& layer)
{
    const auto isPlain = [&](NodeId id) { return layer.program.format(id).isPlain(); };
    return layer.isFloat() ||
           (hasNarrowTensors(layer) && exactType(layer) == Type::I32 &&
            (layer.node().weights() || (!layer.arithmetic().rescales.shiftsLeft() && isPlain(layer.id) &&
                                        std::ranges::all_of(layer.node().inputs, isPlain))));
}

std::string Vectors::widened(Type from, const std::string& pointer) const
{
    return typeBytes(from) == 4 ? loaded(pointer) : fmt::format("model_ints_widen_{}({})", typeTag(from), pointer);
}

std::string Vectors::larger(const std::string& a, const std::string& b) const
{
    return fmt::format("{}_clamp({}, {}, {})", m_stem, b, a, all(m_layer.isFloat() ? "INFINITY" : "INT32_MAX"));
}

std::string Vectors::multiplyAdd(const std::string& sum, const std::string& x, const std::string& w) const
{
    return fmt::format("{1} = {0}_multiply_add({1}, {2}, {3});", m_stem, sum, x, w);
}

std::string Vectors::limited(const std::string& value, const std::string& ceilings) const
{
    const Clamp& clamp = m_layer.node().clamp;
    if (m_layer.isFloat() && !clamp.active())
        return value;
    const std::string low = m_layer.isFloat() ? floatLiteral(clamp.low) : integerLiteral(m_layer.arithmetic().low);
    const std::string high =
        m_layer.isFloat() ? floatLiteral(clamp.high[0]) : integerLiteral(m_layer.arithmetic().high[0]);
    return fmt::format("{}_clamp({}, {}, {})", m_stem, value, all(low), ceilings.empty() ? all(high) : ceilings);
}

std::string Vectors::finished(const std::string& value) const
{
    const int shift = m_layer.isFloat() ? 0 : m_layer.arithmetic().rescales.whole().shift;
    return limited(shifted(rounded(value, shift), Type::I32, shift));
}

std::string Vectors::stored(const std::string& pointer, const std::string& value, const std::string& room) const
{
    return call(m_layer.isFloat() ? "model_floats_store" : "model_ints_store_" + typeTag(m_layer.type()),
                {pointer, value, room}) +
           ";";
}

} // namespace binpoint::c
