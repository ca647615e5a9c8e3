#include "model/quant/tables.h"

#include "model/program/rounding.h"

#include <functional>

namespace binpoint {
namespace {

constexpr int maxSegments = 512;
constexpr int maxSpacing = 12;

using Function = std::function<std::int32_t(std::int32_t)>;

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

Table tabulated(const Function& function, std::int32_t first, std::int32_t last)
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

} // namespace

Table curveTable(const Curve& curve, QFormat input, QFormat output)
{
    const auto function = [&, step = input.step(), quantize = Quantizer(output)](std::int32_t x) {
        return quantize(curve(x * step));
    };
    return tabulated(function, input.lowest(), input.highest());
}

Table exponentialTable(QFormat logits)
{
    const auto function = [step = logits.step()](std::int32_t distance) {
        return static_cast<std::int32_t>(std::lround(std::exp(-distance * step) * UINT16_MAX));
    };
    return tabulated(function, 0, logits.highest() - logits.lowest());
}

} // namespace binpoint
