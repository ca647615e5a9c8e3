#include "model/sim/vector_products.h"

#ifdef BINPOINT_HAS_AVX2

#include <immintrin.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#define AVX2 __attribute__((target("avx2")))

namespace binpoint::avx2 {
namespace {

constexpr int lanes = 8;

AVX2 __m256i load(const void* from)
{
    return _mm256_loadu_si256(static_cast<const __m256i*>(from));
}

/// Finishes up to eight channels from `first` on.
AVX2 inline void finish(__m256i sums, const Rescaling& rescaling, int first, std::int32_t* results)
{
    const int count = static_cast<int>(rescaling.shifts.size()) - first;
    if (count >= lanes) {
        sums =
            _mm256_srav_epi32(_mm256_add_epi32(sums, load(&rescaling.starts[first])), load(&rescaling.shifts[first]));
        sums = _mm256_min_epi32(_mm256_max_epi32(sums, _mm256_set1_epi32(rescaling.low)), load(&rescaling.high[first]));
        std::memcpy(results + first, &sums, sizeof sums);
        return;
    }
    std::uint32_t rest[lanes];
    std::memcpy(rest, &sums, sizeof sums);
    for (int lane = 0, channel = first; lane < count; ++lane, ++channel)
        results[channel] =
            std::clamp(static_cast<std::int32_t>(rest[lane] + rescaling.starts[channel]) >> rescaling.shifts[channel],
                       rescaling.low, rescaling.high[channel]);
}

template <int Rows>
AVX2 void multiplyRows(const std::int16_t* rows, const PackedWeights& weights, const Rescaling& rescaling,
                       std::int32_t* results)
{
    const std::ptrdiff_t depth = weights.depth;
    const std::int16_t* next = weights.values.data();
    for (int first = 0; first < weights.channels; first += PackedWeights::tile) {
        __m256i sums[Rows][2] = {};
        for (int k = 0; k < depth; k += 2, next += 2 * PackedWeights::tile) {
            const __m256i low = load(next);
            const __m256i high = load(next + PackedWeights::tile);
#pragma GCC unroll 4
            for (int row = 0; row < Rows; ++row) {
                std::int32_t pair = 0;
                std::memcpy(&pair, rows + row * depth + k, sizeof pair);
                sums[row][0] = _mm256_add_epi32(sums[row][0], _mm256_madd_epi16(_mm256_set1_epi32(pair), low));
                sums[row][1] = _mm256_add_epi32(sums[row][1], _mm256_madd_epi16(_mm256_set1_epi32(pair), high));
            }
        }
#pragma GCC unroll 4
        for (int row = 0; row < Rows; ++row) {
            finish(sums[row][0], rescaling, first, results + std::ptrdiff_t{row} * weights.channels);
            finish(sums[row][1], rescaling, first + lanes, results + std::ptrdiff_t{row} * weights.channels);
        }
    }
}

} // namespace

bool available()
{
    return __builtin_cpu_supports("avx2") && !std::getenv("BINPOINT_NO_AVX2");
}

PackedWeights::PackedWeights(const std::vector<std::int16_t>& kernel, int channelCount) : channels(channelCount)
{
    const int length = static_cast<int>(kernel.size()) / channels;
    depth = length + length % 2;
    values.resize(static_cast<std::size_t>((channels + tile - 1) / tile) * tile * depth);
    for (int channel = 0; channel < channels; ++channel)
        for (int k = 0; k < length; ++k)
            values[(channel / tile * depth + k / 2 * 2) * tile + channel % tile * 2 + k % 2] =
                kernel[channel * length + k];
}

void multiply(const std::int16_t* rows, int count, const PackedWeights& weights, const Rescaling& rescaling,
              std::int32_t* results)
{
    std::ptrdiff_t row = 0;
    for (; row + 4 <= count; row += 4)
        multiplyRows<4>(rows + row * weights.depth, weights, rescaling, results + row * weights.channels);
    for (; row < count; ++row)
        multiplyRows<1>(rows + row * weights.depth, weights, rescaling, results + row * weights.channels);
}

AVX2 void depthwise(const std::int32_t* input, std::span<const int> sources, const std::int32_t* weights,
                    const Rescaling& rescaling, std::int32_t* results)
{
    const std::ptrdiff_t channels = std::ssize(rescaling.shifts);
    for (int first = 0; first < channels; first += lanes) {
        const __m256i present = _mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(channels) - first),
                                                   _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
        __m256i sums = _mm256_setzero_si256();
        const std::int32_t* tap = weights + first;
        for (const int source : sources) {
            if (source >= 0)
                sums = _mm256_add_epi32(
                    sums, _mm256_mullo_epi32(_mm256_maskload_epi32(input + source * channels + first, present),
                                             _mm256_maskload_epi32(tap, present)));
            tap += channels;
        }
        finish(sums, rescaling, first, results);
    }
}

} // namespace binpoint::avx2

#endif
