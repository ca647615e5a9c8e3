#pragma once

#include "codegen/c/kernels/kernel.h"

namespace binpoint::c {

/// The loops of a Conv or Pool over its output pixels and its window's taps. A pixel is all channels at one position.
/// A Dense is a row of pixels with one tap each.
class WindowLoops {
public:
    /// C expressions.
    struct Tap {
        std::string pixel; ///< the input's
        std::string index; ///< within the window
        std::string count; ///< of the neighbouring taps that start here
    };

    /// In phases, a transposed window's outputs are taken by their remainders, each with only the taps that meet the
    /// input.
    explicit WindowLoops(const Layer& layer, bool inPhases = false);

    int outputPixels() const;
    int taps() const;
    bool hasPadding() const;
    bool isTransposed() const;
    /// Whether a transposed window can be taken in phases.
    bool hasPhases() const;
    /// In phases: for each, and each of its taps, that tap of the whole window, or -1. Otherwise there is one phase.
    std::vector<std::vector<int>> phaseTaps() const;
    /// The share of the output pixels that have a tap on padding.
    double borderShare() const;
    /// How many runs openRuns() takes for a pixel.
    int runs() const;

    /// Opens the loops over the phases, and returns the phase's index.
    std::string openPhases(Code& code) const;
    /// Inside the output loops: a condition that holds at a phase's last pixel.
    std::string lastCondition() const;

    /// Opens the loops over the output pixels, and returns the pixel's index.
    std::string openOutputs(Code& code) const;
    /// Inside those, opens the loops over the taps that are not padding.
    Tap openTaps(Code& code) const { return open(code, false); }
    /// Likewise, but takes taps that lie side by side in the input together.
    Tap openRuns(Code& code) const { return open(code, true); }

    /// Inside the output loops: a condition that holds where no tap is padding. Empty if there is no such pixel.
    std::string insideCondition() const;
    /// Where that holds: the first tap's pixel.
    std::string firstPixel() const;
    /// Pixels from the first tap to each tap.
    std::vector<int> tapDistances() const;

    /// Of a kernel that copies what `gathered` output pixels need before it writes any of them. With 0, it may still
    /// read a pixel's taps after it has written part of that pixel.
    Access access(int gathered = 0) const;
    /// What the loops are worth in a kernel's CodeSize.
    int statements() const;

private:
    struct Axis {
        WindowAxis window;
        std::string letter;
        int inputs = 1;
        int outputs = 1;
        std::vector<int> firstInput; ///< by output: the first element that it reads, or `inputs` if it reads none
        int firstInside = 0;         ///< the outputs that have no padding, up to endInside
        int endInside = 0;
        int phases = 1;
        bool isRow = false; ///< a call has one of its outputs, and `in` starts where that one's window does

        Axis(const WindowAxis& axis, std::string name, int length);
        bool isPadded() const { return firstInside > 0 || endInside < outputs; }
        /// Whether every output's taps on the input are one range that is never empty.
        bool hasRanges() const;
        std::string output() const { return outputs == 1 ? "0" : isRow ? "row" : "o" + letter; }
        int taps() const { return (window.size + phases - 1) / phases; }
        int outputsInACall() const { return isRow ? 1 : outputs; }
        std::string origin() const;
        std::string firstTap() const;
        std::string endTap() const;
    };

    Tap open(Code& code, bool runs) const;
    static std::string openPhasedOutputs(Code& code, const Axis& axis);
    static std::string openTestedTaps(Code& code, const Axis& axis);

    std::vector<Axis> m_axes;
    int m_batch = 1;
    std::int64_t m_inputPixelBytes = 0;
    std::int64_t m_outputPixelBytes = 0;
};

} // namespace binpoint::c
