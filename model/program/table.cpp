#include "model/program/table.h"

#include "model/program/rounding.h"

#include <bit>

namespace binpoint {
namespace {

int spacingAt(std::int64_t size, int octaveBits)
{
    return std::max(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(size))) - 1 - octaveBits, 0);
}

std::int32_t interpolated(const std::int32_t* entry, int direction, std::int64_t position, Rescale gap)
{
    const std::int64_t rest = position & ((std::int64_t{1} << gap.shift) - 1);
    if (rest == 0)
        return entry[0];
    return static_cast<std::int32_t>(entry[0] + rescale((std::int64_t{entry[direction]} - entry[0]) * rest, gap));
}

} // namespace

std::int32_t Table::operator()(std::int64_t x) const
{
    x = std::clamp<std::int64_t>(x, first, last);
    if (octaveBits == 0)
        return interpolated(&entries[(x - first) >> spacing], 1, x - first, {spacing, rounding});
    const int direction = x < 0 ? -1 : 1;
    const std::int64_t size = std::abs(x);
    return interpolated(&entries[origin + direction * knotBelow(size, octaveBits)], direction, size,
                        {spacingAt(size, octaveBits), rounding});
}

int knotBelow(std::int64_t size, int octaveBits)
{
    const int spacing = spacingAt(size, octaveBits);
    return (spacing << octaveBits) + static_cast<int>(size >> spacing);
}

std::int64_t knotPlace(int knot, int octaveBits)
{
    const int spacing = std::max((knot >> octaveBits) - 1, 0);
    return std::int64_t{knot - (spacing << octaveBits)} << spacing;
}

} // namespace binpoint
