/* The parts of a spectrum. A complex number is two neighbouring elements. */

//@ model_leading_zeros
/* The value is not 0. */
MODEL_INLINE int model_leading_zeros(uint32_t value)
{
#ifdef __GNUC__
    return __builtin_clzl(value) - (int)(8 * sizeof(long) - 32);
#else
    int zeros = 0;
    for (; value >> 31 == 0; value <<= 1)
        ++zeros;
    return zeros;
#endif
}

//@ model_long_zeros
MODEL_INLINE int model_long_zeros(uint64_t value)
{
    const uint32_t upper = (uint32_t)(value >> 32);
    return upper != 0 ? model_leading_zeros(upper) : 32 + model_leading_zeros((uint32_t)value);
}

//@ model_size_bits
/* Its highest bit is that of the value's size. */
MODEL_INLINE uint32_t model_size_bits(int32_t value)
{
    return (uint32_t)(value ^ (value >> 31));
}

//@ model_turn
/* Multiplies by a point on the unit circle, and by 2^-(1 + shift). */
MODEL_INLINE void model_turn(int32_t *out, int32_t re, int32_t im, const int16_t *turn, int shift)
{
    const int32_t cosine = turn[0], sine = turn[1];
    out[0] = (model_high(re, cosine) - model_high(im, sine)) >> shift;
    out[1] = (model_high(re, sine) + model_high(im, cosine)) >> shift;
}

//@ model_radix_2
/* The last stage of a transform of `count` numbers, where that is no power of 4. */
static void model_radix_2(int32_t *z, int count)
{
    for (const int32_t *end = z + 2 * count; z != end; z += 4) {
        const int32_t re = z[0], im = z[1];
        z[0] = (re + z[2]) >> 1;
        z[1] = (im + z[3]) >> 1;
        z[2] = (re - z[2]) >> 1;
        z[3] = (im - z[3]) >> 1;
    }
}

//@ model_butterfly
/* On four numbers that lie `gap` elements apart. Turn 0 would change nothing. */
MODEL_INLINE void model_butterfly(int32_t *a, int gap, const int16_t *turns, int turn)
{
    int32_t *const b = a + gap, *const c = b + gap, *const d = c + gap;
    const int32_t even_re = a[0] + c[0], even_im = a[1] + c[1], odd_re = b[0] + d[0], odd_im = b[1] + d[1];
    const int32_t near_re = a[0] - c[0], near_im = a[1] - c[1], far_re = b[1] - d[1], far_im = d[0] - b[0];
    a[0] = (even_re + odd_re) >> 2;
    a[1] = (even_im + odd_im) >> 2;
    if (turn == 0) {
        b[0] = (near_re + far_re) >> 2;
        b[1] = (near_im + far_im) >> 2;
        c[0] = (even_re - odd_re) >> 2;
        c[1] = (even_im - odd_im) >> 2;
        d[0] = (near_re - far_re) >> 2;
        d[1] = (near_im - far_im) >> 2;
    } else {
        model_turn(c, even_re - odd_re, even_im - odd_im, turns + 2 * turn, 1);
        model_turn(b, near_re + far_re, near_im + far_im, turns + turn, 1);
        model_turn(d, near_re - far_re, near_im - far_im, turns + 3 * turn, 1);
    }
}

//@ model_radix_4
/* Splits each block of 4 * span numbers into four, and divides by 4. */
MODEL_KERNEL void model_radix_4(int32_t *z, int count, int span, const int16_t *turns)
{
    const int step = count / (2 * span);
    for (const int32_t *end = z + 2 * count; z != end; z += 8 * span) {
        model_butterfly(z, 2 * span, turns, 0);
        for (int j = 1; j < span; ++j)
            model_butterfly(z + 2 * j, 2 * span, turns, j * step);
    }
}

//@ model_radix_odd
/* Splits each block of radix * span numbers, and divides by 2^(1 + shift). */
MODEL_KERNEL void model_radix_odd(int32_t *z, int count, int radix, int span, int shift, const int16_t *turns,
                                  int32_t *spare)
{
    const int step = count / (radix * span);
    for (int first = 0; first < count / radix; ++first) {
        const int j = first % span;
        int32_t *x = z + 2 * ((first - j) * radix + j);
        for (int r = 0; r < radix; ++r) {
            spare[2 * r] = x[2 * r * span];
            spare[2 * r + 1] = x[2 * r * span + 1];
        }
        for (int q = 0; q < radix; ++q, x += 2 * span) {
            int32_t re = 0, im = 0;
            for (int r = 0, turn = q * j * step; r < radix; ++r) {
                int32_t term[2];
                model_turn(term, spare[2 * r], spare[2 * r + 1], turns + 2 * turn, shift);
                re += term[0];
                im += term[1];
                turn += q * span * step;
                turn -= turn >= count ? count : 0;
            }
            x[0] = re;
            x[1] = im;
        }
    }
}

//@ model_unpack
/* From the transform of `count` pairs of samples to that of the samples. Frequency k lies at places[k]. */
MODEL_KERNEL void model_unpack(int32_t *z, int count, const uint16_t *places, const int16_t *turns)
{
    z[2 * count] = z[0] - z[1];
    z[0] += z[1];
    z[1] = z[2 * count + 1] = 0;
    for (int k = 1; k <= count / 2; ++k) {
        int32_t *a = z + 2 * places[k], *b = z + 2 * places[count - k];
        const int32_t re = (a[0] + b[0]) >> 1, im = (a[1] - b[1]) >> 1;
        int32_t odd[2];
        model_turn(odd, a[1] + b[1], b[0] - a[0], turns + 2 * k, 0);
        b[0] = re - odd[0];
        b[1] = odd[1] - im;
        a[0] = re + odd[0];
        a[1] = im + odd[1];
    }
}

//@ model_float_radix
/* Splits each block of radix * span numbers. */
MODEL_KERNEL void model_float_radix(float *z, int count, int radix, int span, const float *turns, float *spare)
{
    const int step = count / (radix * span);
    for (int first = 0; first < count / radix; ++first) {
        const int j = first % span;
        float *x = z + 2 * ((first - j) * radix + j);
        if (radix == 2) {
            const float re = x[0] - x[2 * span], im = x[1] - x[2 * span + 1];
            const float *turn = turns + 2 * j * step;
            x[0] += x[2 * span];
            x[1] += x[2 * span + 1];
            x[2 * span] = re * turn[0] - im * turn[1];
            x[2 * span + 1] = re * turn[1] + im * turn[0];
            continue;
        }
        for (int r = 0; r < radix; ++r) {
            spare[2 * r] = x[2 * r * span];
            spare[2 * r + 1] = x[2 * r * span + 1];
        }
        for (int q = 0; q < radix; ++q, x += 2 * span) {
            float re = 0.0f, im = 0.0f;
            for (int r = 0, turn = q * j * step; r < radix; ++r) {
                re += spare[2 * r] * turns[2 * turn] - spare[2 * r + 1] * turns[2 * turn + 1];
                im += spare[2 * r] * turns[2 * turn + 1] + spare[2 * r + 1] * turns[2 * turn];
                turn += q * span * step;
                turn -= turn >= count ? count : 0;
            }
            x[0] = re;
            x[1] = im;
        }
    }
}

//@ model_float_unpack
/* From the transform of `count` pairs of samples to that of the samples. Frequency k lies at places[k]. */
MODEL_KERNEL void model_float_unpack(float *z, int count, const uint16_t *places, const float *turns)
{
    z[2 * count] = z[0] - z[1];
    z[0] += z[1];
    z[1] = z[2 * count + 1] = 0.0f;
    for (int k = 1; k <= count / 2; ++k) {
        float *a = z + 2 * places[k], *b = z + 2 * places[count - k];
        const float re = a[0] + b[0], im = a[1] - b[1], u = a[1] + b[1], v = b[0] - a[0];
        const float odd_re = u * turns[2 * k] - v * turns[2 * k + 1], odd_im = u * turns[2 * k + 1] + v * turns[2 * k];
        b[0] = 0.5f * (re - odd_re);
        b[1] = 0.5f * (odd_im - im);
        a[0] = 0.5f * (re + odd_re);
        a[1] = 0.5f * (im + odd_im);
    }
}

//@ model_between
/* So many 65536ths of the way from one entry to the next. */
MODEL_INLINE int32_t model_between(const int32_t *entry, uint32_t fraction)
{
    return entry[0] + (int32_t)(((uint32_t)(entry[1] - entry[0]) * (fraction & 0xFFFFu)) >> 16);
}

//@ model_root
/* The square root, to 15 bits. */
MODEL_INLINE uint32_t model_root(uint64_t value, const int32_t *roots)
{
    if (value == 0)
        return 0;
    const int zeros = model_long_zeros(value) & ~1;
    const uint32_t top = (uint32_t)(value << zeros >> 32);
    return (uint32_t)model_between(roots + ((top >> 25) - 32), top >> 9) << 10 >> (zeros / 2);
}

//@ model_level_t
/* mantissa * 2^exponent, with a mantissa of 31 bits, so that quiet sound is as precise as loud. */
typedef struct {
    uint32_t mantissa;
    int exponent;
} model_level_t;

//@ model_level
MODEL_INLINE model_level_t model_level(uint64_t value, int exponent)
{
    model_level_t level = {0, -1024};
    if (value != 0) {
        const int zeros = model_long_zeros(value);
        level.mantissa = (uint32_t)(value << zeros >> 33);
        level.exponent = exponent + 33 - zeros;
    }
    return level;
}

//@ model_level_plus
MODEL_INLINE model_level_t model_level_plus(model_level_t level, uint32_t mantissa, int exponent)
{
    const int gap = level.exponent - exponent;
    if (gap < 0) {
        level.mantissa = mantissa + (level.mantissa >> (gap < -31 ? 31 : -gap));
        level.exponent = exponent;
    } else {
        level.mantissa += mantissa >> (gap > 31 ? 31 : gap);
    }
    if (level.mantissa >> 31 != 0) {
        level.mantissa >>= 1;
        ++level.exponent;
    }
    return level;
}

//@ model_level_at_least
MODEL_INLINE model_level_t model_level_at_least(model_level_t level, uint32_t mantissa, int exponent)
{
    if (level.exponent < exponent || (level.exponent == exponent && level.mantissa < mantissa)) {
        level.mantissa = mantissa;
        level.exponent = exponent;
    }
    return level;
}

//@ model_level_root
MODEL_INLINE model_level_t model_level_root(model_level_t level, const int32_t *roots)
{
    const int lift = level.exponent % 2 == 0 ? 28 : 29;
    level.mantissa = model_root((uint64_t)level.mantissa << lift, roots);
    level.exponent = (level.exponent - lift) / 2;
    return level;
}

//@ model_level_log
/* The logarithm to base 2, with 16 fraction bits. */
MODEL_INLINE int32_t model_level_log(model_level_t level, const int32_t *logs)
{
    return ((int32_t)level.exponent + 30) * 65536 + model_between(logs + ((level.mantissa >> 24) & 63), level.mantissa >> 8);
}

//@ model_fixed
/* value * 2^-shift, rounded. Where the shift is negative, the value saturates any format without it. */
MODEL_INLINE int64_t model_fixed(int64_t value, int shift)
{
    return shift <= 0 ? value : ((value >> (shift > 62 ? 61 : shift - 1)) + 1) >> 1;
}
