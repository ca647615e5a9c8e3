/* Neighbouring channels as one vector of the widest kind that the compiler is allowed to use. */

//@ memcpy memset
#include <string.h>

//@ MODEL_LANES
/* Channels in one vector. Weights are stored in groups of 16 channels, so every width gives the same results. */
#if !defined(__GNUC__)
#define MODEL_LANES 1
#define MODEL_VECTOR
#else
#if defined(__AVX512BW__)
#define MODEL_LANES 16
#elif defined(__AVX2__)
#define MODEL_LANES 8
#else
#define MODEL_LANES 4
#endif
#define MODEL_VECTOR __attribute__((vector_size(4 * MODEL_LANES)))
#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__ARM_NEON)
#include <arm_neon.h>
#endif
#endif

//@ model_floats_t
typedef float model_floats_t MODEL_VECTOR; /* MODEL_LANES of them */

//@ model_floats_all
MODEL_INLINE model_floats_t model_floats_all(float value)
{
    const model_floats_t zero = {0};
    return value - zero;
}

//@ model_floats_load
MODEL_INLINE model_floats_t model_floats_load(const void *from)
{
    model_floats_t values;
    memcpy(&values, from, 4 * MODEL_LANES);
    return values;
}

//@ model_floats_multiply_add
MODEL_INLINE model_floats_t model_floats_multiply_add(model_floats_t sum, model_floats_t x, model_floats_t w)
{
#if MODEL_LANES == 16
    return _mm512_fmadd_ps(x, w, sum);
#elif MODEL_LANES == 8 && defined(__FMA__)
    return _mm256_fmadd_ps(x, w, sum);
#elif MODEL_LANES == 4 && defined(__ARM_NEON) && defined(__ARM_FEATURE_FMA)
    return (model_floats_t)vfmaq_f32((float32x4_t)sum, (float32x4_t)x, (float32x4_t)w);
#else
    return sum + x * w;
#endif
}

//@ model_floats_clamp
MODEL_INLINE model_floats_t model_floats_clamp(model_floats_t x, model_floats_t low, model_floats_t high)
{
#if MODEL_LANES == 16
    return _mm512_maskz_min_ps(0xFFFF, high, _mm512_maskz_max_ps(0xFFFF, low, x));
#elif MODEL_LANES == 8
    return _mm256_min_ps(high, _mm256_max_ps(low, x));
#elif MODEL_LANES == 4 && defined(__SSE2__)
    return _mm_min_ps(high, _mm_max_ps(low, x));
#elif MODEL_LANES == 4 && defined(__ARM_NEON)
    return (model_floats_t)vminq_f32(vmaxq_f32((float32x4_t)x, (float32x4_t)low), (float32x4_t)high);
#elif MODEL_LANES == 4
    for (int i = 0; i < 4; ++i)
        x[i] = x[i] < low[i] ? low[i] : x[i] > high[i] ? high[i] : x[i];
    return x;
#else
    return x < low ? low : x > high ? high : x;
#endif
}

//@ model_floats_store
/* Stores no more than the first `room` lanes. */
MODEL_INLINE void model_floats_store(void *to, model_floats_t values, int room)
{
    if (room >= MODEL_LANES)
        memcpy(to, &values, sizeof values);
    else if (room > 0)
#if MODEL_LANES == 16
        _mm512_mask_storeu_ps(to, (__mmask16)((1 << room) - 1), values);
#else
        memcpy(to, &values, (size_t)room * 4);
#endif
}

//@ model_ints_t
typedef int32_t model_ints_t MODEL_VECTOR; /* MODEL_LANES of them */

//@ model_ints_all
MODEL_INLINE model_ints_t model_ints_all(int32_t value)
{
    const model_ints_t zero = {0};
    return value + zero;
}

//@ model_ints_load
MODEL_INLINE model_ints_t model_ints_load(const void *from)
{
    model_ints_t values;
    memcpy(&values, from, 4 * MODEL_LANES);
    return values;
}

//@ model_ints_widen_$T
MODEL_INLINE model_ints_t model_ints_widen_$T(const void *from)
{
#if MODEL_LANES == 16
//@if byte
//@if signed
    return (model_ints_t)_mm512_maskz_cvtepi8_epi32(0xFFFF, _mm_loadu_si128((const __m128i *)from));
//@else
    return (model_ints_t)_mm512_maskz_cvtepu8_epi32(0xFFFF, _mm_loadu_si128((const __m128i *)from));
//@end
//@else
//@if signed
    return (model_ints_t)_mm512_maskz_cvtepi16_epi32(0xFFFF, _mm256_loadu_si256((const __m256i *)from));
//@else
    return (model_ints_t)_mm512_maskz_cvtepu16_epi32(0xFFFF, _mm256_loadu_si256((const __m256i *)from));
//@end
//@end
#else
    $type narrow[MODEL_LANES];
    int32_t wide[MODEL_LANES];
    memcpy(narrow, from, sizeof narrow);
    for (int i = 0; i < MODEL_LANES; ++i)
        wide[i] = narrow[i];
    return model_ints_load(wide);
#endif
}

//@ model_ints_pair
/* Two neighbouring 16-bit values, in every lane. */
MODEL_INLINE model_ints_t model_ints_pair(const void *from)
{
    int32_t pair;
    memcpy(&pair, from, sizeof pair);
    return model_ints_all(pair);
}

//@ model_ints_multiply_add
/* Each lane of x and w is a pair of 16-bit values, and both products are added. */
MODEL_INLINE model_ints_t model_ints_multiply_add(model_ints_t sum, model_ints_t x, model_ints_t w)
{
#if MODEL_LANES == 16 && defined(__AVX512VNNI__)
    /* GCC 12 copies the sum to another register and back around this instruction's intrinsic. */
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(x), "v"(w));
    return sum;
#elif MODEL_LANES == 16
    return sum + (model_ints_t)_mm512_madd_epi16((__m512i)x, (__m512i)w);
#elif MODEL_LANES == 8
    return sum + (model_ints_t)_mm256_madd_epi16((__m256i)x, (__m256i)w);
#elif MODEL_LANES == 4 && defined(__SSE2__)
    return sum + (model_ints_t)_mm_madd_epi16((__m128i)x, (__m128i)w);
#elif MODEL_LANES == 4 && defined(__ARM_NEON) && defined(__aarch64__)
    const int16x8_t a = (int16x8_t)x, b = (int16x8_t)w;
    return sum + (model_ints_t)vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b));
#else
    int16_t a[2 * MODEL_LANES], b[2 * MODEL_LANES];
    int32_t products[MODEL_LANES];
    memcpy(a, &x, sizeof a);
    memcpy(b, &w, sizeof b);
    for (int i = 0; i < MODEL_LANES; ++i)
        products[i] = (int32_t)a[2 * i] * b[2 * i] + (int32_t)a[2 * i + 1] * b[2 * i + 1];
    return sum + model_ints_load(products);
#endif
}

//@ model_ints_clamp
MODEL_INLINE model_ints_t model_ints_clamp(model_ints_t x, model_ints_t low, model_ints_t high)
{
#if MODEL_LANES == 16
    return (model_ints_t)_mm512_maskz_min_epi32(0xFFFF, _mm512_maskz_max_epi32(0xFFFF, (__m512i)x, (__m512i)low),
                                                (__m512i)high);
#elif MODEL_LANES == 8
    return (model_ints_t)_mm256_min_epi32(_mm256_max_epi32((__m256i)x, (__m256i)low), (__m256i)high);
#elif MODEL_LANES == 4
    x ^= (x ^ low) & (x < low);
    return x ^ ((x ^ high) & (x > high));
#else
    return model_clamp(x, low, high);
#endif
}

//@ model_ints_store_$T
/* Stores no more than the first `room` lanes, whose values fit the type. */
MODEL_INLINE void model_ints_store_$T(void *to, model_ints_t values, int room)
{
    const int count = room < 0 ? 0 : room < MODEL_LANES ? room : MODEL_LANES;
#if MODEL_LANES == 16
    _mm512_mask_cvtepi32_storeu_epi$bits(to, (__mmask16)((1 << count) - 1), (__m512i)values);
#else
    int32_t wide[MODEL_LANES];
    $type narrow[MODEL_LANES];
    memcpy(wide, &values, sizeof wide);
    for (int i = 0; i < MODEL_LANES; ++i)
        narrow[i] = ($type)wide[i];
    memcpy(to, narrow, (size_t)count * sizeof narrow[0]);
#endif
}

//@ model_ints_scale
/* sum * multiplier / 2^(17 + shift), rounded with ties going up, plus the zero point. */
MODEL_INLINE model_ints_t model_ints_scale(model_ints_t sum, const int32_t *multipliers, const int32_t *shifts,
    int32_t zero_point)
{
    const model_ints_t by = model_ints_load(multipliers);
    const model_ints_t high = (sum >> 16) * by + (((sum & 0xFFFF) * by) >> 16);
    return ((high >> model_ints_load(shifts)) + (1 + 2 * zero_point)) >> 1;
}
