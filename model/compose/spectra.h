#pragma once

#include "model/compose/builder.h"

namespace binpoint {

/// The parts that spectrograms are made of, in every library's way.

/// By SciPy's name, or "povey". A periodic window is the start of a symmetric one that is a sample longer.
std::vector<float> namedWindow(const std::string& name, int length, bool periodic);
/// TensorFlow's periodic window is symmetric where the length is odd.
std::vector<float> tensorFlowWindow(const std::string& name, int length);
/// In the middle of so many zeros.
std::vector<float> centredIn(std::vector<float> window, int length);
int nextPowerOfTwo(int length);

struct MelBands {
    enum class Triangles {
        InMel,
        InHertz,
        OnBins, ///< with their corners rounded down to a bin
    };

    int count = 0;
    double low = 0; ///< Hz, as is the next
    double high = 0;
    double binWidth = 0;
    Triangles triangles = Triangles::InMel;
    bool slaneyScale = false; ///< linear up to 1 kHz; else HTK's
    bool equalArea = false;   ///< else of height 1
    int firstBin = 0;
    int lastBin = std::numeric_limits<int>::max();
};

std::shared_ptr<const Array> melWeights(const MelBands& mel, int bins);

/// Makes the spectrum give 10 log10(max(x, floor) / reference).
void takeDecibels(op::Spectrum& spectrum, double floor, double reference = 1);
/// Of x [rows, frames, bands]: each row's largest value.
NodeId peakOf(Builder& builder, NodeId x);
/// Raises whatever lies more than the range below the peak.
NodeId withinRangeOfPeak(Builder& builder, NodeId x, float range);

/// [count, length]: the DCT of type II, orthonormal.
Array cosineTransform(int count, int length);

/// Of real rows [..., samples], cut or filled to the length: [..., length / 2 + 1, 2].
NodeId realTransform(Builder& builder, NodeId x, int length);
/// From those bins to all of them.
NodeId withMirroredBins(Builder& builder, NodeId bins, int length);

/// Marks the nodes made since `first`.
void markFrontEnd(Builder& builder, NodeId first);

} // namespace binpoint
