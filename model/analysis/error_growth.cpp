#include "model/analysis/error_growth.h"

#include "model/analysis/fidelity.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace binpoint {

std::optional<Growth> errorGrowth(const Graph& graph, const Comparison& comparison)
{
    constexpr int quarters = 4;
    constexpr int fewestCalls = 64;
    // Rounding that adds up without end gains 3 dB from the second quarter to the last, and a bias twice that.
    constexpr double leastRiseDb = 0.7;
    constexpr double leastGrowthDb = 7;
    constexpr double harmlessDb = goodSqnrDb + 25;
    if (!graph.isStateful() || comparison.samples < fewestCalls || !comparison.undefinedSamples.empty())
        return std::nullopt;
    for (int output = 0; output < std::ssize(graph.outputs); ++output) {
        const std::vector<float>& exact = comparison.floatOutputs[output].values;
        const std::vector<float>& found = comparison.fixedOutputs[output].values;
        const std::size_t each = exact.size() / comparison.samples;
        std::array<double, quarters> signal{};
        std::array<std::vector<double>, quarters> noises;
        for (int call = 0; call < comparison.samples; ++call) {
            const auto quarter = std::int64_t{call} * quarters / comparison.samples;
            double& noise = noises[quarter].emplace_back();
            for (std::size_t i = call * each; i < (call + 1) * each; ++i) {
                signal[quarter] += double{exact[i]} * exact[i];
                noise += std::pow(double{found[i]} - exact[i], 2);
            }
        }
        // Medians, since a loud passage or a detection has a larger error that does not last.
        std::array<double, quarters> levels{};
        for (int quarter = 0; quarter < quarters; ++quarter) {
            std::ranges::sort(noises[quarter]);
            levels[quarter] = -sqnrDb(1, noises[quarter][noises[quarter].size() / 2]);
        }
        const double growth = levels.back() - levels.front();
        const bool keepsRising =
            std::ranges::adjacent_find(levels, [](double a, double b) { return b < a + leastRiseDb; }) == levels.end();
        const double loudest = std::ranges::max(signal) / static_cast<double>(noises.back().size());
        if (keepsRising && growth >= leastGrowthDb && sqnrDb(loudest, 1) - levels.back() < harmlessDb)
            return Growth{output, growth};
    }
    return std::nullopt;
}

} // namespace binpoint
