#pragma once

#if defined(__x86_64__) && defined(__GNUC__)
#define BINPOINT_HAS_AVX2

#include <cstdint>
#include <span>
#include <vector>

/// Sums of products in 32 bits. Only these functions use AVX2, so the program starts on any x86-64.
namespace binpoint::avx2 {

/// False on a processor without AVX2, and where the environment variable BINPOINT_NO_AVX2 is set.
bool available();

/// By channel: result = clamp((start + sum) >> shift, low, high).
struct Rescaling {
    std::vector<std::uint32_t> starts;
    std::vector<int> shifts;
    std::int32_t low = 0;
    std::vector<std::int32_t> high;
};

struct PackedWeights {
    static constexpr int tile = 16;

    PackedWeights(const std::vector<std::int16_t>& kernel, int channelCount);

    int channels;
    int depth;                        ///< made even
    std::vector<std::int16_t> values; ///< [channels / tile][depth / 2][tile][2], filled up with zeros
};

/// rows is [count][weights.depth], and results [count][weights.channels].
void multiply(const std::int16_t* rows, int count, const PackedWeights& weights, const Rescaling& rescaling,
              std::int32_t* results);

/// One output pixel, from the input pixel under each tap (-1 for padding) and weights as [taps][channels].
void depthwise(const std::int32_t* input, std::span<const int> sources, const std::int32_t* weights,
               const Rescaling& rescaling, std::int32_t* results);

} // namespace binpoint::avx2

#endif
