#include "codegen/c/kernels/weighted.h"

#include "codegen/c/kernels/result.h"

#include <algorithm>

namespace binpoint::c {
namespace {

template <class T>
bool allEqual(const std::vector<T>& values)
{
    return std::ranges::count(values, values.front()) == std::ssize(values);
}

bool fitsWords(const Weighted& weighted)
{
    const QFormat input = formatOf(weighted.layer.operandType());
    const QFormat word = formatOf(Type::I32);
    const std::int16_t* weight = weighted.integers().kernel.data();
    for (const std::int64_t bias : weighted.bias) {
        std::int64_t positive = 0;
        std::int64_t negative = 0;
        for (int k = 0; k < weighted.depth; ++k, ++weight) {
            positive += std::max<int>(*weight, 0);
            negative += std::min<int>(*weight, 0);
        }
        const std::int64_t greatest = positive * input.highest() + negative * input.lowest();
        const std::int64_t least = positive * input.lowest() + negative * input.highest();
        if (std::max(greatest, greatest + bias) > word.highest() || std::min(least, least + bias) < word.lowest())
            return false;
    }
    return true;
}

} // namespace

Weighted::Weighted(const Layer& convOrDense)
    : layer(convOrDense), outputs(layer.node().shape.back()), inputs(layer.operand().shape.back()),
      depth(static_cast<int>(layer.node().weights()->kernel.values.size()) / outputs), exact(exactType(layer))
{
    if (const auto* conv = layer.node().as<op::Conv>())
        groups = conv->groups;
    if (layer.isFloat())
        return;
    bias = integers().bias;
    for (int channel = 0; channel < outputs; ++channel)
        if (const int shift = layer.step().shifts[channel]; shift > 0)
            bias[channel] += std::int64_t{1} << (shift - 1);
    if (exact == Type::I32 && !fitsWords(*this))
        exact = Type::I64;
}

std::string Weighted::name() const
{
    if (layer.node().is<op::Dense>())
        return "dense";
    return isDepthwise() ? "depthwise" : "conv";
}

std::string Weighted::shifts(Kernel& kernel) const
{
    const std::vector<int>& all = layer.step().shifts;
    return allEqual(all) ? "" : kernel.constant("shifts", Numbers::of(Type::I8, all));
}

std::string Weighted::ceilings(Kernel& kernel) const
{
    if (layer.isFloat()) {
        const std::vector<float>& high = layer.node().clamp.high;
        return allEqual(high) ? "" : kernel.constant("ceilings", Numbers::of(high));
    }
    const std::vector<std::int32_t>& high = layer.step().high;
    return allEqual(high) ? "" : kernel.constant("ceilings", Numbers::of(layer.type(), high));
}

std::string Weighted::result(Kernel& kernel, const std::string& sum, const std::string& channel) const
{
    std::string value = sum;
    if (!layer.isFloat()) {
        const std::string table = shifts(kernel);
        if (table.empty())
            value = shifted(sum, exact, layer.step().shifts.front());
        else if (exact == Type::I64)
            value = fmt::format("model_shift_wide({}, {}[{}])", sum, table, channel);
        else if (std::ranges::min(layer.step().shifts) < 0)
            value = fmt::format("model_shift({}, {}[{}])", sum, table, channel);
        else
            value = fmt::format("{} >> {}[{}]", sum, table, channel);
    }
    const std::string table = ceilings(kernel);
    return limited(layer, value, table.empty() ? "" : fmt::format("{}[{}]", table, channel));
}

} // namespace binpoint::c
