#include "model/program/spectrum_rule.h"

#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

namespace binpoint {

int complexCount(int length)
{
    return length % 2 == 0 ? length / 2 : length;
}

std::vector<int> radicesOf(int count, bool withFours)
{
    std::vector<int> radices;
    const auto takeAll = [&](int radix) {
        for (; count % radix == 0; count /= radix)
            radices.push_back(radix);
    };
    for (int odd = 3; odd <= count; odd += 2)
        takeAll(odd);
    if (withFours)
        takeAll(4);
    takeAll(2);
    return radices;
}

std::vector<std::int32_t> frequencyPlaces(const std::vector<int>& radices)
{
    const int count = std::reduce(radices.begin(), radices.end(), 1, std::multiplies{});
    std::vector<std::int32_t> places(count + 1, count);
    for (int frequency = 0; frequency < count; ++frequency) {
        places[frequency] = 0;
        for (int rest = frequency, span = count; const int radix : radices) {
            span /= radix;
            places[frequency] += rest % radix * span;
            rest /= radix;
        }
    }
    return places;
}

std::vector<double> turnsOf(int count, int period)
{
    std::vector<double> turns;
    for (int k = 0; k < count; ++k) {
        const double angle = 2 * std::numbers::pi * k / period;
        turns.insert(turns.end(), {std::cos(angle), -std::sin(angle)});
    }
    return turns;
}

std::vector<std::int32_t> bandRunsOf(const std::vector<float>& weights, int columns)
{
    std::vector<std::int32_t> runs;
    for (auto row = weights.begin(); row != weights.end(); row += columns) {
        int first = 0;
        int end = columns;
        while (end > 1 && row[end - 1] == 0)
            --end;
        while (first + 1 < end && row[first] == 0)
            ++first;
        runs.insert(runs.end(), {first, end - first});
    }
    return runs;
}

} // namespace binpoint
