#include "model/quant/lower_spectrum.h"

#include <bit>
#include <cmath>
#include <numbers>

namespace binpoint {
namespace {

constexpr int spectrumMultiplierBits = 24;

Floating floatingOf(double value)
{
    int exponent = 0;
    const double mantissa = std::ldexp(std::frexp(value, &exponent), 31);
    return value > 0 ? Floating{static_cast<std::uint32_t>(mantissa), exponent - 31} : Floating{};
}

std::int32_t inFifteenBits(double value)
{
    return static_cast<std::int32_t>(std::clamp(std::round(value * 32768), -32767.0, 32767.0));
}

std::vector<std::int32_t> integerTurns(int count, int period)
{
    std::vector<std::int32_t> turns;
    std::ranges::transform(turnsOf(count, period), std::back_inserter(turns), inFifteenBits);
    return turns;
}

std::vector<std::int32_t> entriesFor(int first, int last, double (*function)(double))
{
    std::vector<std::int32_t> entries;
    for (int i = first; i <= last; ++i)
        entries.push_back(static_cast<std::int32_t>(std::lround(function(i))));
    return entries;
}

/// Gives the real that a weight of 1 stands for.
double addBands(SpectrumRule& rule, const Array& bands)
{
    const int bins = bands.shape[1];
    const double largest = std::ranges::max(bands.values);
    const double unit = (largest > 0 ? largest : 1) / UINT16_MAX;
    rule.bandRuns = bandRunsOf(bands.values, bins);
    for (std::size_t band = 0; 2 * band < rule.bandRuns.size(); ++band)
        for (const float weight :
             std::span(bands.values).subspan(band * bins + rule.bandRuns[2 * band], rule.bandRuns[2 * band + 1]))
            rule.bandWeights.push_back(static_cast<std::int32_t>(std::lround(weight / unit)));
    return unit;
}

void addLogarithm(SpectrumRule& rule, const op::Spectrum& spectrum, double unit, double step)
{
    constexpr int mostShift = 40;
    const double gain = spectrum.logGain * std::numbers::ln2 / 65536 / step;
    const double term = (spectrum.logGain * std::log(unit) + spectrum.logTerm) / step;
    rule.logs = entriesFor(64, 128, [](double i) { return std::log2(i / 64) * 65536; });
    rule.shift = std::clamp(spectrumMultiplierBits - std::ilogb(gain), 0, mostShift);
    rule.multiplier = static_cast<std::int32_t>(std::clamp(std::round(std::ldexp(gain, rule.shift)), -0x1p30, 0x1p30));
    rule.addend = std::llround(std::clamp(std::ldexp(term, rule.shift), -0x1p61, 0x1p61));
}

} // namespace

SpectrumRule spectrumRule(const op::Spectrum& spectrum, QFormat input, QFormat output)
{
    using Kind = op::Spectrum::Kind;
    const int count = complexCount(spectrum.length);
    // Taking off the mean and the emphasis can each double a sample, and radix 4 needs two bits above the window's 28.
    SpectrumRule rule{.frameBits = 29 - (spectrum.removesMean ? 1 : 0) - (spectrum.emphasis != 0 ? 1 : 0),
                      .emphasis = inFifteenBits(spectrum.emphasis),
                      .radices = radicesOf(count, true),
                      .turns = integerTurns(count, count),
                      .splitTurns = integerTurns(count / 2 + 1, 2 * count)};
    const double windowUnit = double{spectrum.windowPeak()} / INT16_MAX;
    for (const float value : spectrum.window)
        rule.window.push_back(static_cast<std::int32_t>(std::lround(value / windowUnit)));
    int droppedBits = 0;
    for (const int radix : rule.radices)
        droppedBits += static_cast<int>(std::bit_width(static_cast<unsigned>(radix - 1)));

    double unit = std::ldexp(input.step() * windowUnit, 16 + droppedBits);
    if (spectrum.kind == Kind::Power) {
        unit = std::ldexp(unit * unit, SpectrumRule::powerShift);
        rule.noise = floatingOf(std::ldexp(spectrum.roundingNoise, -2 * droppedBits - SpectrumRule::powerShift));
    }
    if (spectrum.bands)
        unit *= addBands(rule, *spectrum.bands);
    rule.offset = floatingOf(spectrum.offset / unit);
    rule.floor = floatingOf(spectrum.floor / unit);
    if (spectrum.kind == Kind::Magnitude || spectrum.takesRoot)
        rule.roots = entriesFor(32, 128, [](double i) { return std::sqrt(i * 0x1p25) * 64; });
    if (spectrum.takesLog()) {
        addLogarithm(rule, spectrum, unit, output.step());
        return rule;
    }
    const double gain = (spectrum.takesRoot ? std::sqrt(unit) : unit) / output.step();
    rule.shift = spectrumMultiplierBits - std::ilogb(gain);
    rule.multiplier = static_cast<std::int32_t>(std::lround(std::ldexp(gain, rule.shift)));
    return rule;
}

} // namespace binpoint
