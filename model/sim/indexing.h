#pragma once

#include "model/sim/kernels.h"

/// Which elements an operation reads. The float and the fixed-point kernels differ only in what they do with them.
namespace binpoint {

/// The input pixel under each tap of each output pixel of a Conv or Pool, or -1 for padding. A Dense has one tap.
struct Taps {
    int pixels = 0;
    int perPixel = 1;
    int channels = 0; ///< of the input
    int groups = 1;
    std::vector<int> sources; ///< [pixels][perPixel]

    Taps(const Graph& graph, NodeId id);

    /// The length of one output's dot product.
    int depth() const { return perPixel * channels / groups; }
    std::span<const int> of(int pixel) const
    {
        return {sources.data() + std::ptrdiff_t{pixel} * perPixel, static_cast<std::size_t>(perPixel)};
    }

    /// Writes one group's inputs under `count` output pixels, one row each, in the order of a kernel's weights.
    template <class From, class To>
    void unfold(const From* input, int group, int firstPixel, int count, To* rows, int rowStride, To padding = 0) const
    {
        const int width = channels / groups;
        for (int pixel = 0; pixel < count; ++pixel) {
            To* row = rows + std::ptrdiff_t{pixel} * rowStride;
            for (const int source : of(firstPixel + pixel))
                row = source < 0 ? std::fill_n(row, width, padding)
                                 : std::copy_n(input + std::ptrdiff_t{source} * channels + group * width, width, row);
        }
    }
};

/// Calls visit(first element, number) for each line along the middle axis. Its elements lie split.inner apart.
template <class Visit>
void forEachLine(AxisSplit split, Visit visit)
{
    for (int outer = 0; outer < split.outer; ++outer)
        for (int inner = 0; inner < split.inner; ++inner)
            visit(outer * split.length * split.inner + inner, outer * split.inner + inner);
}

/// The operand's element for each element of a Binary's result; none where the operand is not broadcast.
std::vector<int> broadcastElements(const Graph& graph, NodeId id, int operand);

/// Where each operand of a Concat starts within one outer slice of the result, and at the end, that slice's size.
std::vector<int> concatOffsets(const Graph& graph, NodeId id);

/// The copy that a Reshape, Transpose, Slice, Broadcast, Pad, Gather or TopK makes; null for other nodes.
template <class T>
typename Simulator<T>::Kernel movingKernel(const Graph& graph, NodeId id, T padding);

} // namespace binpoint
