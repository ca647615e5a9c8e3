#pragma once

#include "model/graph/shape.h"
#include "model/graph/window.h"

#include <memory>

namespace binpoint::op {

/// x [rows, samples] gives [rows, frames, bins or bands], or for Complex [rows, frames, bins, 2]. The stages run in the
/// order of the members. They are one operation because the powers between them span more than any one format holds.
struct Spectrum {
    enum class Kind { Complex, Power, Magnitude };
    enum class Border { Zeros, Reflect, Symmetric };

    int hop = 1;
    int padBefore = 0; ///< either may be negative, to leave samples out
    int padAfter = 0;
    Border border = Border::Zeros;

    bool removesMean = false;         ///< of each frame
    float emphasis = 0;               ///< each sample loses this share of the one before it
    bool emphasisSpansFrames = false; ///< it acts before the padding; else a frame's first sample stands before itself

    std::vector<float> window; ///< as long as a frame
    int length = 0;            ///< of the real transform, to which zeros fill the frame
    Kind kind = Kind::Complex;

    /// Power: each bin gains this times P^2, as from the rounding of a short integer FFT. P is the window's largest
    /// value times the least power of two that makes it exceed every windowed sample.
    float roundingNoise = 0;
    std::shared_ptr<const Array> bands; ///< [bands, bins], none negative; may be null

    float offset = 0; ///< neither is negative: max(x + offset, floor)
    float floor = 0;
    bool takesRoot = false;
    float logGain = 0; ///< unless it is 0: logGain * ln(x) + logTerm, and no root
    float logTerm = 0;

    int sampleRate = 0; ///< in Hz, where the model says; it changes no result

    int bins() const { return length / 2 + 1; }
    bool takesLog() const { return logGain != 0; }
    /// Whether nothing follows the bins or the bands.
    bool isLinear() const { return offset == 0 && floor == 0 && !takesRoot && !takesLog(); }
    float windowPeak() const;
    /// The samples that each frame depends on.
    WindowAxis reach() const;
    /// The sample at a place that may lie in the padding; -1 for a zero.
    int sampleAt(int place, int samples) const;
};

} // namespace binpoint::op
