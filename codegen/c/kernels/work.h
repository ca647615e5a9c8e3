#pragma once

#include "codegen/target/board.h"

#include <vector>

namespace binpoint::c {

/// What kernels spend their time on. Each has a price in cycles on each core that has a model of time.
enum class Effort {
    Call,
    StatedCycle, ///< of assembly, counted from the core's manual
    Tile,
    Pixel,         ///< the loops round one
    Run,           ///< of neighbouring taps
    Gathered,      ///< an element, with its neighbours
    GatheredAlone, ///< an element that needs an index of its own
    Result,        ///< from a sum of 32 bits
    WideResult,    ///< from one of 64
    Multiplier,    ///< what a file's scale adds to a result
    Limit,         ///< what limits other than the type's add
    SlideRow,
    SlideColumn,
    SlideOutput,
    LaneTap,
    LoopedLaneTap,
    LaneElement,
    WordElement,
    Product, ///< of several channels at once
    LoneProduct,
    WideProduct, ///< what a sum of 64 bits adds to a product
    Element,
    WideElement,
    Copy,
    PooledTap,
    LookUp,
    Interpolation,
    OctaveLookUp,
    Quotient,
    Share,     ///< an element of a softmax
    Deviation, ///< an element of a normalisation
    Root,
    Butterfly, ///< for each sample and each halving of the length
    Unpacked,
    FloatProduct,
    FloatElement,
    FloatButterfly,
    FloatCurve,
};

std::string_view effortName(Effort effort);

/// What one call of a kernel does.
struct Work {
    std::vector<std::pair<Effort, double>> counts{{Effort::Call, 1}};
    double constantPasses = 1; ///< how often it reads through its constants

    void add(Effort effort, double count) { counts.emplace_back(effort, count); }
};

/// The cycles of one call that reads so many bytes of constants. Without a timing, the memory is taken to have no
/// waits. A core without a model counts as a Cortex-M4, which still ranks kernels well.
double cyclesOf(const Work& work, std::int64_t constantBytes, Target target, const std::optional<FlashTiming>& timing);

} // namespace binpoint::c
