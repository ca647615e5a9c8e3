#include "codegen/c/kernels/weighted.h"

#include "codegen/c/kernels/result.h"
#include "codegen/c/text/code.h"
#include "model/graph/channels.h"

#include <algorithm>
#include <numeric>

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

/// model_high() drops 16 bits, and one more is kept to round with.
constexpr int bitsBeyondWordShift = 17;

std::int64_t weightSum(const Weighted& weighted, int channel)
{
    const auto first = weighted.integers().kernel.begin() + std::ptrdiff_t{channel} * weighted.depth;
    return std::accumulate(first, first + weighted.depth, std::int64_t{0});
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
    const std::int32_t zero = layer.operandZero();
    const bool halves = !hasMultipliers();
    for (int channel = 0; channel < outputs; ++channel)
        bias[channel] += (halves ? layer.arithmetic().rescales.ofChannel(channel).half() : 0) -
                         (zero == 0 ? 0 : zero * weightSum(*this, channel));
    paddingValue = zero != 0 && readsPadding(layer.node()) ? zero : 0;
    if (exact == Type::I32 && !fitsWords(*this))
        exact = Type::I64;
}

std::vector<std::int64_t> Weighted::biasWithoutPadding() const
{
    std::vector<std::int64_t> result = bias;
    for (int channel = 0; channel < outputs && paddingValue != 0; ++channel)
        result[channel] += paddingValue * weightSum(*this, channel);
    return result;
}

std::int64_t Weighted::largestWeightSum() const
{
    std::int64_t largest = 0;
    const std::vector<std::int16_t>& kernel = integers().kernel;
    for (auto row = kernel.begin(); row != kernel.end(); row += depth)
        largest = std::max(largest, std::accumulate(row, row + depth, std::int64_t{0},
                                                    [](std::int64_t sum, int w) { return sum + std::abs(w); }));
    return largest;
}

bool Weighted::finishesInWords() const
{
    const auto suits = [](const Rescale& how) {
        return how.shift >= bitsBeyondWordShift && how.multiplier <= INT16_MAX;
    };
    return exact == Type::I32 && (!hasMultipliers() || std::ranges::all_of(layer.arithmetic().rescales.each, suits));
}

std::vector<int> Weighted::wordShifts() const
{
    std::vector<int> shifts = layer.arithmetic().rescales.shifts();
    if (hasMultipliers() && finishesInWords())
        std::ranges::for_each(shifts, [](int& shift) { shift -= bitsBeyondWordShift; });
    return shifts;
}

std::vector<std::int32_t> Weighted::multipliers() const
{
    std::vector<std::int32_t> result(outputs);
    std::ranges::transform(layer.arithmetic().rescales.each, result.begin(), &Rescale::multiplier);
    return result;
}

std::string Weighted::name() const
{
    if (layer.node().is<op::Dense>())
        return "dense";
    return isDepthwise() ? "depthwise" : "conv";
}

bool Weighted::hasShifts() const
{
    return !layer.isFloat() && !layer.arithmetic().rescales.common();
}

bool Weighted::hasCeilings() const
{
    return layer.isFloat() ? !allEqual(layer.node().clamp.high) : !allEqual(layer.arithmetic().high);
}

void Weighted::addResultConstants(Kernel& kernel) const
{
    if (hasShifts() && hasMultipliers())
        kernel.addConstant("multipliers", Numbers::of(finishesInWords() ? Type::I16 : Type::I32, multipliers()));
    if (hasShifts())
        kernel.addConstant("shifts", Numbers::of(Type::I8, wordShifts()));
    if (hasCeilings())
        kernel.addConstant("ceilings", layer.isFloat() ? Numbers::of(layer.node().clamp.high)
                                                       : Numbers::of(layer.type(), layer.arithmetic().high));
}

std::string Weighted::result(const std::string& sum, const std::string& channel) const
{
    const auto own = [&](const char* name) {
        return channel.empty() ? std::string(name) : fmt::format("{}s[{}]", name, channel);
    };
    std::string value = sum;
    if (hasMultipliers()) {
        const std::string by = hasShifts() ? own("multiplier") + ", " + own("shift")
                                           : fmt::format("{}, {}", multipliers().front(), wordShifts().front());
        value = fmt::format("model_scale{}({}, {}, {})", finishesInWords() ? "" : "_wide", sum, by,
                            layer.arithmetic().format.zeroPoint);
    } else if (!layer.isFloat()) {
        const Rescales& rescales = layer.arithmetic().rescales;
        if (const Rescale* common = rescales.common())
            value = shifted(layer, sum, exact, common->shift);
        else if (layer.arithmetic().format.isLong())
            value = fmt::format("model_shift_long({}, {})", sum, own("shift"));
        else if (exact == Type::I64)
            value = fmt::format("model_shift_wide({}, {})", sum, own("shift"));
        else if (rescales.shiftsLeft())
            value = fmt::format("model_shift({}, {})", sum, own("shift"));
        else
            value = fmt::format("{} >> {}", sum.find(' ') == std::string::npos ? sum : "(" + sum + ")", own("shift"));
    }
    return limited(layer, value, hasCeilings() ? own("ceiling") : "");
}

void Weighted::declareChannel(Code& code, const std::string& channel, const std::string& biasIndex) const
{
    code.line("const int32_t start = bias[{}];", biasIndex);
    if (hasShifts() && hasMultipliers())
        code.line("const int32_t multiplier = multipliers[{}];", channel);
    if (hasShifts())
        code.line("const int shift = shifts[{}];", channel);
    if (hasCeilings())
        code.line("const int32_t ceiling = ceilings[{}];", channel);
}

void Weighted::addResultWork(Work& work, double count) const
{
    if (layer.isFloat())
        return work.add(Effort::FloatElement, count);
    work.add(finishesInWords() ? Effort::Result : Effort::WideResult, count);
    if (hasMultipliers())
        work.add(Effort::Multiplier, count);
    if (!limitsAreTheTypes(layer) || layer.arithmetic().rescales.shiftsLeft())
        work.add(Effort::Limit, count);
}

} // namespace binpoint::c
