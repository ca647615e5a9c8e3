#include "codegen/c/kernels/work.h"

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
constexpr std::array prices{
    Price{Effort::Call, "call", 80, 160},
    Price{Effort::StatedCycle, "stated cycle", 1, 1},
    Price{Effort::Tile, "tile", 18, 36},
    Price{Effort::Pixel, "pixel", 60, 120},
    Price{Effort::Run, "run", 15, 30},
    Price{Effort::Gathered, "gathered", 1.6, 3.2},
    Price{Effort::GatheredAlone, "gathered alone", 6, 12},
    Price{Effort::Result, "result", 8, 16},
    Price{Effort::WideResult, "wide result", 25, 50},
    Price{Effort::Multiplier, "multiplier", 4, 8},
    Price{Effort::Limit, "limit", 3, 6},
    Price{Effort::SlideRow, "slide row", 25, 50},
    Price{Effort::SlideColumn, "slide column", 5, 10},
    Price{Effort::SlideOutput, "slide output", 14, 28},
    Price{Effort::LaneTap, "lane tap", 3.4, 6.8},
    Price{Effort::LoopedLaneTap, "looped lane tap", 5, 10},
    Price{Effort::LaneElement, "lane element", 4, 8},
    Price{Effort::WordElement, "word element", 1, 2},
    Price{Effort::Product, "product", 3.5, 7.0},
    Price{Effort::LoneProduct, "lone product", 8, 16},
    Price{Effort::WideProduct, "wide product", 3, 6},
    Price{Effort::Element, "element", 12, 24},
    Price{Effort::WideElement, "wide element", 35, 70},
    Price{Effort::Copy, "copy", 4, 8},
    Price{Effort::LookUp, "look up", 9, 18},
    Price{Effort::Interpolation, "interpolation", 12, 24},
    Price{Effort::OctaveLookUp, "octave look up", 40, 80},
    Price{Effort::Quotient, "quotient", 120, 240},
    Price{Effort::Share, "share", 24, 48},
    Price{Effort::Deviation, "deviation", 20, 40},
    Price{Effort::Root, "root", 400, 800},
    Price{Effort::Butterfly, "butterfly", 9, 18},
    Price{Effort::Unpacked, "unpacked", 1, 2},
    Price{Effort::FloatProduct, "float product", 5, 10},
    Price{Effort::FloatElement, "float element", 10, 20},
    Price{Effort::FloatCurve, "float curve", 90, 180},
};

/// What each wait state adds to a cycle of code. The M0+'s chips have next to no cache, so its branches wait.
constexpr double stallOnM4 = 0.002;
constexpr double stallOnM0 = 0.05;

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
    const double reads =
        static_cast<double>(constantBytes) * (staysCached ? 1 : work.constantPasses) / timing->readBytes;
    return cycles + timing->waitStates * (reads + cycles * (isM0 ? stallOnM0 : stallOnM4));
}

} // namespace binpoint::c
