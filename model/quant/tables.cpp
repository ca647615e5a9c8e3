#include "model/quant/tables.h"

#include "model/program/rounding.h"

#include <functional>

namespace binpoint {
namespace {

constexpr int maxSegments = 512;
constexpr int maxSpacing = 12;
constexpr std::size_t mostOctaveEntries = 1024;

using Function = std::function<std::int32_t(std::int64_t)>;

Table sampled(const Function& function, std::int32_t first, std::int32_t last, int spacing)
{
    // Knots fall on multiples of the spacing, and so on 0, where most curves have their kink.
    Table table{first >> spacing << spacing, last, spacing, {}};
    const int count = ((last - table.first) >> spacing) + (spacing == 0 ? 1 : 2);
    for (int i = 0; i < count; ++i)
        table.entries.push_back(function(table.first + (i << spacing)));
    return table;
}

/// Whether interpolation stays within one step of the function, judged at the quarters of each segment.
bool followsClosely(const Table& table, const Function& function)
{
    for (int i = 0; i + 1 < std::ssize(table.entries); ++i)
        for (const int quarter : {1, 2, 3}) {
            const std::int64_t rest = (quarter << table.spacing) / 4;
            const std::int64_t between =
                table.entries[i] + rescale((table.entries[i + 1] - table.entries[i]) * rest, table.spacing);
            if (std::abs(between - function(table.first + (i << table.spacing) + static_cast<int>(rest))) > 1)
                return false;
        }
    return true;
}

Table evenTable(const Function& function, std::int32_t first, std::int32_t last)
{
    // Where the curve has levelled out, the clamp stands in for entries.
    const bool isNarrow = last - first < 256;
    const int stride = isNarrow ? 1 : 32;
    const std::int32_t atFirst = function(first);
    const std::int32_t atLast = function(last);
    while (first + stride <= last && function(first + stride) == atFirst)
        first += stride;
    while (last - stride >= first && function(last - stride) == atLast)
        last -= stride;
    if (isNarrow)
        return sampled(function, first, last, 0);

    int finest = 0;
    while ((last - first) >> finest > maxSegments)
        ++finest;
    for (int spacing = maxSpacing; spacing > finest; --spacing)
        if (Table table = sampled(function, first, last, spacing); followsClosely(table, function))
            return table;
    return sampled(function, first, last, finest);
}

/// The entries from 0 outwards on one side, up to where the curve levels out or the range ends, and one beyond. The
/// reach shrinks to match.
std::vector<std::int32_t> octaveSide(const Function& function, int direction, std::int64_t& reach, int octaveBits)
{
    std::vector<std::int32_t> entries;
    for (int knot = 0; knot <= knotBelow(reach, octaveBits) + 1; ++knot)
        entries.push_back(function(direction * knotPlace(knot, octaveBits)));
    while (entries.size() > 2 && std::count(entries.end() - 3, entries.end(), entries.back()) == 3) {
        entries.pop_back();
        reach = knotPlace(static_cast<int>(entries.size()) - 2, octaveBits);
    }
    return entries;
}

Table octaveSampled(const Function& function, std::int32_t first, std::int32_t last, int octaveBits)
{
    std::int64_t below = -std::int64_t{first};
    std::int64_t above = last;
    const std::vector<std::int32_t> negative =
        below > 0 ? octaveSide(function, -1, below, octaveBits) : std::vector<std::int32_t>();
    const std::vector<std::int32_t> positive = octaveSide(function, 1, above, octaveBits);
    Table table{
        .first = static_cast<std::int32_t>(-below), .last = static_cast<std::int32_t>(above), .octaveBits = octaveBits};
    if (below > 0)
        table.entries.assign(negative.rbegin(), negative.rend() - 1);
    table.origin = static_cast<int>(table.entries.size());
    table.entries.insert(table.entries.end(), positive.begin(), positive.end());
    return table;
}

/// The function at places that crowd near 0, to judge tables by.
class Probes {
public:
    Probes(const Function& function, std::int32_t first, std::int32_t last)
    {
        constexpr int octaveBits = 5;
        for (int knot = 0; knotPlace(knot, octaveBits) <= last; ++knot) {
            // Off the knots of every table.
            const std::int64_t size = (2 * knotPlace(knot, octaveBits) + knotPlace(knot + 1, octaveBits)) / 3;
            for (const std::int64_t x : {size, -size})
                if (x >= first && x <= last)
                    m_values.emplace_back(x, function(x));
        }
    }

    /// In steps of the result, which for a large 32-bit result count as 2^-15 of it.
    double worstError(const Table& table) const
    {
        double worst = 0;
        for (const auto& [x, exact] : m_values)
            worst = std::max(worst, std::abs(table(x) - exact) / std::max(1.0, std::abs(exact) * 0x1p-15));
        return worst;
    }

private:
    std::vector<std::pair<std::int64_t, double>> m_values;
};

Table octaveTable(const Function& function, std::int32_t first, std::int32_t last, const Probes& probes)
{
    Table table = octaveSampled(function, first, last, 2);
    while (probes.worstError(table) > 1 && 2 * table.entries.size() <= mostOctaveEntries)
        table = octaveSampled(function, first, last, table.octaveBits + 1);
    return table;
}

/// `sound` is the function with a value for every operand, which the even table of the first lowering did without.
Table tabulated(const Function& function, const Function& sound, std::int32_t first, std::int32_t last, bool isLong,
                Spacings spacings)
{
    // Even spacing is quicker to look up, so it stays unless it is clearly worse.
    constexpr double clearly = 4;
    const std::int64_t span = std::int64_t{last} - first;
    if (span < 256 || (!isLong && spacings == Spacings::EvenOnly))
        return evenTable(function, first, last);
    const Probes probes(sound, first, last);
    if (isLong)
        return octaveTable(sound, first, last, probes);
    Table even = evenTable(sound, first, last);
    const double error = probes.worstError(even);
    if (error <= clearly)
        return even;
    Table octaves = octaveTable(sound, first, last, probes);
    return clearly * probes.worstError(octaves) < error ? octaves : even;
}

} // namespace

Table curveTable(const Curve& curve, QFormat input, QFormat output, Spacings spacings)
{
    const Quantizer quantize(output);
    const auto function = [&](std::int64_t x) { return quantize(curve(input.real(x))); };
    // Only rounding can have made the operand of a root or a logarithm negative.
    const auto sound = [&](std::int64_t x) {
        const double value = curve(input.real(x));
        return quantize(std::isnan(value) ? curve(0) : value);
    };
    return tabulated(function, sound, input.lowest(), input.highest(), input.bits == 32 || output.isLong(), spacings);
}

Table exponentialTable(QFormat logits, Spacings spacings)
{
    const auto function = [step = logits.step()](std::int64_t distance) {
        return static_cast<std::int32_t>(std::lround(std::exp(-static_cast<double>(distance) * step) * UINT16_MAX));
    };
    const std::int32_t farthest = logits.bits == 32 ? INT32_MAX : logits.highest() - logits.lowest();
    return tabulated(function, function, 0, farthest, logits.bits == 32, spacings);
}

} // namespace binpoint
