#include "codegen/c/header/raw_input.h"

#include <algorithm>
#include <cmath>

namespace binpoint::c {
namespace {

/// With it, a 16-bit raw value or result times 2^shift stays within 62 bits.
constexpr int largestShift = 45;
/// Trying every raw value on more channels than this allows would slow the export down.
constexpr std::int64_t mostValuesToTry = 1 << 20;
constexpr double largestTerm = 0x1p61;

float offsetOf(const InputTransform& transform, std::size_t channel)
{
    return transform.offset[channel % transform.offset.size()];
}

/// The term nearest to `ideal` with which the factor gives every wanted result. `wanted` starts at the lowest raw
/// value.
std::optional<std::int64_t> fittingTerm(const std::vector<std::int32_t>& wanted, std::int64_t raw,
                                        const QFormat& format, std::int64_t factor, int shift, std::int64_t ideal)
{
    const std::int64_t unit = std::int64_t{1} << shift;
    auto least = static_cast<std::int64_t>(-largestTerm);
    auto greatest = static_cast<std::int64_t>(largestTerm);
    for (const std::int32_t result : wanted) {
        if (result > format.lowest())
            least = std::max(least, result * unit - raw * factor);
        if (result < format.highest())
            greatest = std::min(greatest, result * unit + unit - 1 - raw * factor);
        if (least > greatest)
            return std::nullopt;
        ++raw;
    }
    return std::clamp(ideal, least, greatest);
}

std::optional<AffineInput> fit(const std::vector<std::vector<std::int32_t>>& wanted, const InputTransform& transform,
                               const QFormat& format, const QFormat& raw, int shift)
{
    AffineInput form{{}, {}, shift};
    for (std::size_t channel = 0; channel < wanted.size(); ++channel) {
        const double slope = std::ldexp(transform.gain[channel] / format.step(), shift);
        if (std::abs(slope) > std::ldexp(1.0, largestShift))
            return std::nullopt;
        const double ideal =
            std::floor(std::ldexp(0.5 + format.zeroPoint, shift) - slope * offsetOf(transform, channel));
        const std::int64_t factor = std::llround(slope);
        const std::optional<std::int64_t> term =
            fittingTerm(wanted[channel], raw.lowest(), format, factor, shift,
                        static_cast<std::int64_t>(std::clamp(ideal, -largestTerm, largestTerm)));
        if (!term)
            return std::nullopt;
        form.factors.push_back(factor);
        form.terms.push_back(*term);
        if (shift > 31 || std::abs(factor) * (raw.highest() + 1) + std::abs(*term) > formatOf(Type::I32).highest())
            form.exact = Type::I64;
    }
    return form;
}

} // namespace

std::optional<AffineInput> affineInput(const InputTransform& transform, const QFormat& format, Type raw)
{
    const QFormat range = formatOf(raw);
    if (std::ssize(transform.gain) << range.bits > mostValuesToTry)
        return std::nullopt;
    std::vector<std::vector<std::int32_t>> wanted(transform.gain.size());
    for (std::size_t channel = 0; channel < wanted.size(); ++channel)
        for (std::int32_t value = range.lowest(); value <= range.highest(); ++value)
            wanted[channel].push_back(
                format.quantize((static_cast<float>(value) - offsetOf(transform, channel)) * transform.gain[channel]));

    for (int shift = 0; shift <= largestShift - (format.isLong() ? 16 : 0); ++shift)
        if (std::optional<AffineInput> form = fit(wanted, transform, format, range, shift))
            return form;
    return std::nullopt;
}

std::vector<std::int64_t> preprocessConstants(const InputTransform& transform, const QFormat& format)
{
    constexpr int significandBits = 24;
    std::vector<std::int64_t> constants;
    for (std::size_t channel = 0; channel < transform.gain.size(); ++channel) {
        double offset = std::clamp<double>(offsetOf(transform, channel), -largestTerm, largestTerm);
        int offsetShift = 0;
        for (; offset != std::floor(offset) && offsetShift < largestShift; offset *= 2)
            ++offsetShift;
        int exponent = 0;
        const double significand = std::ldexp(std::frexp(transform.gain[channel], &exponent), significandBits);
        constants.insert(constants.end(), {std::llround(offset), offsetShift, std::llround(significand),
                                           exponent - significandBits - offsetShift + format.fraction});
    }
    return constants;
}

} // namespace binpoint::c
