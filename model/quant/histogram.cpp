#include "model/quant/histogram.h"

#include "model/program/rounding.h"
#include "model/quant/decibels.h"

#include <bit>
#include <numeric>

namespace binpoint {
namespace {

double binCentre(const Histogram& histogram, int bin)
{
    return histogram.binStart(bin) + histogram.binWidth() / 2;
}

/// A constant background makes a spike, which rounding moves but does not blur. Left in, its blur would outweigh real
/// clipping and favour the finest format.
double withoutSpike(const std::vector<std::uint64_t>& bins, int bin)
{
    const std::uint64_t beside =
        std::max(bin > 0 ? bins[bin - 1] : 0, bin + 1 < Histogram::binCount ? bins[bin + 1] : 0);
    return static_cast<double>(beside == 0 ? bins[bin] : std::min(bins[bin], 4 * beside));
}

/// P is the histogram with its clipped tails folded into the outermost bins that remain. Q gives each of the format's
/// levels the count of its own bins, spread evenly over those of them where P is not empty.
double divergence(const Histogram& histogram, QFormat format)
{
    constexpr double emptyCount = 1e-5;
    const auto binAt = [&](double value) {
        return static_cast<int>(
            std::clamp((value + histogram.limit) / histogram.binWidth(), 0.0, Histogram::binCount - 1.0));
    };
    const int first = binAt(format.lowestReal() - format.step() / 2);
    const int last = binAt(format.highestReal() + format.step() * 0.499);
    std::vector<double> own(Histogram::binCount);
    std::vector<double> p(Histogram::binCount);
    for (int bin = 0; bin < Histogram::binCount; ++bin) {
        if (bin >= first && bin <= last)
            p[bin] += own[bin] = withoutSpike(histogram.bins, bin);
        else
            p[std::clamp(bin, first, last)] += static_cast<double>(histogram.bins[bin]);
    }

    const Quantizer level(format);
    double sum = 0;
    for (int start = first, end = first; start <= last; start = end) {
        double count = 0;
        int filled = 0;
        for (; end <= last && level(binCentre(histogram, end)) == level(binCentre(histogram, start)); ++end) {
            count += own[end];
            filled += p[end] > 0 ? 1 : 0;
        }
        for (int bin = start; bin < end; ++bin)
            if (p[bin] > 0) {
                sum += p[bin] * std::log(p[bin] / std::max(count / filled, emptyCount));
            }
    }
    const double totalP = std::accumulate(p.begin(), p.end(), 0.0);
    if (totalP == 0)
        return 0;
    // Q is not scaled up to P's total: values that all clip into one bin would then diverge by nothing.
    return std::max(0.0, sum / totalP);
}

} // namespace

Histogram Histogram::covering(float min, float max)
{
    int exponent = 0;
    std::frexp(std::max(-min, max), &exponent);
    return {min,
            max,
            std::ldexp(1.0, std::max(exponent, -100)),
            0,
            std::vector<std::uint64_t>(binCount),
            std::vector<std::uint64_t>(octaveCount)};
}

Histogram Histogram::of(std::span<const float> values)
{
    const auto [min, max] = values.empty() ? std::ranges::minmax_result<float>{0, 0} : std::ranges::minmax(values);
    Histogram histogram = covering(min, max);
    histogram.add(values);
    return histogram;
}

void Histogram::add(std::span<const float> values)
{
    const double perUnit = 1 / binWidth();
    constexpr int middle = binCount / 2;
    std::uint64_t zeroCount = 0;
    for (const float value : values) {
        // Without a branch, since half of a rectified tensor is zero, at random.
        const std::uint64_t counts = value != 0 ? 1 : 0;
        const int exponent = static_cast<int>(std::bit_cast<std::uint32_t>(value) >> 23 & 0xFF) - 127;
        zeroCount += 1 - counts;
        bins[static_cast<int>(std::clamp(value * perUnit + middle, 0.0, binCount - 1.0))] += counts;
        octaves[std::clamp(exponent - lowestOctave, 0, octaveCount - 1)] += counts;
    }
    zeros += zeroCount;
}

void Histogram::merge(const Histogram& other)
{
    zeros += other.zeros;
    std::ranges::transform(bins, other.bins, bins.begin(), std::plus{});
    std::ranges::transform(octaves, other.octaves, octaves.begin(), std::plus{});
}

std::uint64_t Histogram::total() const
{
    return std::accumulate(bins.begin(), bins.end(), zeros);
}

RangeEffect effectOfRange(const Histogram& histogram, double lowest, double highest, double step)
{
    RangeEffect effect;
    for (int bin = 0; bin < std::ssize(histogram.bins); ++bin) {
        if (histogram.bins[bin] == 0)
            continue;
        const auto count = static_cast<double>(histogram.bins[bin]);
        const double value = std::clamp<double>(binCentre(histogram, bin), histogram.min, histogram.max);
        const double excess = std::abs(value - std::clamp(value, lowest, highest));
        const bool clips = excess > step / 2;
        effect.signal += count * value * value;
        effect.noise += count * (clips ? excess * excess : std::min(step * step / 12, value * value));
        effect.clipped += clips ? count : 0;
    }
    return effect;
}

Score score(const Histogram& histogram, QFormat format)
{
    if (histogram.total() == 0)
        return {format, 0, perfectSqnrDb, 0};
    const RangeEffect effect = effectOfRange(histogram, format.lowestReal(), format.highestReal(), format.step());
    return {format, divergence(histogram, format), sqnrDb(effect.signal, effect.noise),
            effect.clipped / static_cast<double>(histogram.total())};
}

} // namespace binpoint
