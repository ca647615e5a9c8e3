#include "codegen/c/kernels/work.h"

#include <algorithm>
#include <array>

namespace binpoint::c {
namespace {

struct Price {
    Effort effort;
    std::string_view name;
    double onM4;
    double onM0;
};

/// Fitted to the cycles that `verify`'s model of the cores gives for the layers of the model corpus.
/// A price of 0 is one that the fit could not tell from another effort that always comes with it.
constexpr std::array prices{
    Price{Effort::Call, "call", 19, 15},
    Price{Effort::StatedCycle, "stated cycle", 1, 0.94},
    Price{Effort::Tile, "tile", 16, 0},
    Price{Effort::Pixel, "pixel", 51, 86},
    Price{Effort::Run, "run", 7, 9.7},
    Price{Effort::Gathered, "gathered", 2.4, 3.9},
    Price{Effort::GatheredAlone, "gathered alone", 6.8, 10},
    Price{Effort::Result, "result", 8.5, 19},
    Price{Effort::WideResult, "wide result", 45, 47},
    Price{Effort::Multiplier, "multiplier", 3.3, 4.7},
    Price{Effort::Limit, "limit", 4, 1.1},
    Price{Effort::SlideRow, "slide row", 0, 69},
    Price{Effort::SlideColumn, "slide column", 4.5, 8.6},
    Price{Effort::SlideOutput, "slide output", 11, 30},
    Price{Effort::LaneTap, "lane tap", 3.7, 13},
    Price{Effort::LoopedLaneTap, "looped lane tap", 5.1, 11},
    Price{Effort::LaneElement, "lane element", 2.8, 5.7},
    Price{Effort::WordElement, "word element", 3.8, 2},
    Price{Effort::Product, "product", 1.7, 7},
    Price{Effort::LoneProduct, "lone product", 7.1, 11},
    Price{Effort::WideProduct, "wide product", 2.7, 16},
    Price{Effort::Element, "element", 9.4, 15},
    Price{Effort::WideElement, "wide element", 20, 63},
    Price{Effort::Copy, "copy", 6.9, 9.1},
    Price{Effort::PooledTap, "pooled tap", 9.2, 16},
    Price{Effort::LookUp, "look up", 11, 13},
    Price{Effort::Interpolation, "interpolation", 11, 22},
    Price{Effort::OctaveLookUp, "octave look up", 87, 227},
    Price{Effort::Quotient, "quotient", 120, 240},
    Price{Effort::Share, "share", 38, 112},
    Price{Effort::Deviation, "deviation", 15, 81},
    Price{Effort::Root, "root", 241, 1240},
    Price{Effort::Butterfly, "butterfly", 15, 41},
    Price{Effort::Unpacked, "unpacked", 1.4, 1.6},
    Price{Effort::FloatProduct, "float product", 5.3, 239},
    Price{Effort::FloatElement, "float element", 7.4, 176},
    Price{Effort::FloatButterfly, "float butterfly", 22, 555},
    Price{Effort::FloatCurve, "float curve", 169, 3880},
};

/// What each wait state adds to a cycle of code. The M0+'s chips have next to no cache, so its branches wait.
constexpr double stallOnM4 = 0.0005;
constexpr double stallOnM0 = 0.09;

} // namespace

std::string_view effortName(Effort effort)
{
    return prices[static_cast<std::size_t>(effort)].name;
}

double cyclesOf(const Work& work, std::int64_t constantBytes, Target target, const std::optional<FlashTiming>& timing)
{
    static_assert([] {
        for (std::size_t row = 0; row < prices.size(); ++row)
            if (prices[row].effort != static_cast<Effort>(row))
                return false;
        return prices.back().effort == Effort::FloatCurve;
    }());
    const bool isM0 = target == Target::CortexM0;
    double cycles = 0;
    for (const auto& [effort, count] : work.counts) {
        const Price& price = prices[static_cast<std::size_t>(effort)];
        cycles += count * (isM0 ? price.onM0 : price.onM4);
    }
    if (!timing)
        return cycles;
    const bool staysCached = constantBytes <= std::int64_t{timing->constantLines} * timing->lineBytes;
    const double reads = static_cast<double>(constantBytes) *
                         (staysCached ? std::min(work.constantPasses, 1.0) : work.constantPasses) / timing->readBytes;
    return cycles + timing->waitStates * (reads + cycles * (isM0 ? stallOnM0 : stallOnM4));
}

} // namespace binpoint::c
