/* Small functions that any kernel may name. A header gets those that it uses. */

//@ INFINITY NAN cosf erfcf erff expf expm1f fabsf floorf ilogbf ldexpf log1pf logf powf sinf sqrtf tanhf
#include <math.h>

//@ INT_MAX
#include <limits.h>

//@ MODEL_INLINE MODEL_KERNEL
#ifdef __GNUC__
#define MODEL_INLINE static inline __attribute__((always_inline, unused))
#define MODEL_KERNEL static __attribute__((noinline)) /* so that the layers' stack frames never add up */
#else
#define MODEL_INLINE static inline
#define MODEL_KERNEL static
#endif

//@ MODEL_ALIGNED
#ifdef __GNUC__
#define MODEL_ALIGNED(bytes) __attribute__((aligned(bytes)))
#else
#define MODEL_ALIGNED(bytes)
#endif

//@ MODEL_UNROLL
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 8 && !defined(__AVR__)
#define MODEL_PRAGMA(text) _Pragma(#text)
#define MODEL_UNROLL(times) MODEL_PRAGMA(GCC unroll times)
#else
#define MODEL_UNROLL(times)
#endif

//@ model_clamp
MODEL_INLINE int32_t model_clamp(int32_t value, int32_t low, int32_t high)
{
    value = value < low ? low : value;
    return value > high ? high : value;
}

//@ model_saturate_$T
MODEL_INLINE $type model_saturate_$T(int32_t value)
{
    return ($type)model_clamp(value, $lowest, $highest);
}

//@ model_narrow
MODEL_INLINE int32_t model_narrow(int64_t value)
{
    return value < INT32_MIN ? INT32_MIN : value > INT32_MAX ? INT32_MAX : (int32_t)value;
}

//@ model_shift_left
/* Stops at 2^17, which is past the end of every format of up to 16 bits. */
MODEL_INLINE int32_t model_shift_left(int32_t value, int shift)
{
    const int32_t limit = (int32_t)1 << (17 - shift);
    return model_clamp(value, -limit, limit) * ((int32_t)1 << shift);
}

//@ model_shift
/* To the right, or to the left if the shift is negative. */
MODEL_INLINE int32_t model_shift(int32_t value, int shift)
{
    return shift >= 0 ? value >> shift : model_shift_left(value, -shift);
}

//@ model_shift_wide
/* To the right, or to the left if the shift is negative. */
static int32_t model_shift_wide(int64_t value, int shift)
{
    return shift >= 0 ? model_narrow(value >> shift) : model_shift_left(model_narrow(value), -shift);
}

//@ model_shift_long
/* For a result of 32 bits: to the right, or to the left if the shift is negative. */
static int32_t model_shift_long(int64_t value, int shift)
{
    return model_narrow(shift >= 0 ? value >> shift : model_narrow(value) * ((int64_t)1 << -shift));
}

//@ model_high
/* The product without its lowest 16 bits. The multiplier is from -32767 to 32767. */
MODEL_INLINE int32_t model_high(int32_t value, int32_t multiplier)
{
    return (value >> 16) * multiplier + (((value & 0xFFFF) * multiplier) >> 16);
}

//@ model_add_high_word
MODEL_INLINE int32_t model_add_high_word(int32_t sum, int32_t a, int32_t b)
{
    return sum + (int32_t)((int64_t)a * b >> 32);
}

//@ model_scale
/* value * multiplier / 2^(17 + shift), rounded with ties going up, plus the zero point. */
MODEL_INLINE int32_t model_scale(int32_t value, int32_t multiplier, int shift, int32_t zero_point)
{
    return ((model_high(value, multiplier) >> shift) + 1 + 2 * zero_point) >> 1;
}

//@ model_scale_wide
/* value * multiplier / 2^shift, rounded with ties going up, plus the zero point. */
static int32_t model_scale_wide(int64_t value, int32_t multiplier, int shift, int32_t zero_point)
{
    return model_narrow(((value * multiplier + (((int64_t)1 << shift) >> 1)) >> shift) + zero_point);
}

//@ model_quotient
/* Rounds down. Dividing by zero gives a value that saturates any format. */
static int64_t model_quotient(int64_t a, int64_t b)
{
    if (b == 0)
        return ((a > 0) - (a < 0)) * ((int64_t)1 << 62);
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

//@ model_long_root
/* Rounds down. The value is at least 2^60 and below 2^62. */
static uint32_t model_long_root(int64_t value)
{
    const uint32_t top = (uint32_t)(value >> 30);
    uint32_t root = (top >> 17) + 32768; /* Newton's steps come down to the top's root from here */
    for (uint32_t next = (root + top / root) / 2; next < root; next = (root + top / root) / 2)
        root = next;
    root = (root << 15) + (((top - root * root) << 14) + (((uint32_t)value & 0x3FFFFFFFu) >> 16)) / root;
    while ((uint64_t)root * root > (uint64_t)value)
        --root;
    return root;
}

//@ model_nibble
/* Weights of 4 bits lie two in a byte, each with 8 added. */
MODEL_INLINE int32_t model_nibble(uint8_t pair, int32_t index)
{
    return (int32_t)((index & 1) != 0 ? pair >> 4 : pair & 15) - 8;
}

//@ model_drop_row
/* Moves the rows of a line buffer up by one. */
MODEL_KERNEL void model_drop_row(void *rows, int row_bytes, int kept_bytes)
{
    if (row_bytes % 4 == 0) {
        model_i32_t *to = (model_i32_t *)rows;
        const model_i32_t *from = to + row_bytes / 4;
        const int words = kept_bytes / 4;
        MODEL_UNROLL(8)
        for (int i = 0; i < words; ++i)
            to[i] = from[i];
    } else {
        for (int i = 0; i < kept_bytes; ++i)
            ((uint8_t *)rows)[i] = ((uint8_t *)rows)[i + row_bytes];
    }
}

//@ model_look_up_$T
/* Interpolates between entries that lie 2^spacing positions apart. */
MODEL_INLINE int32_t model_look_up_$T(const $type *table, int32_t position, int spacing)
{
    const $type *entry = table + (position >> spacing);
    const int32_t gap = (int32_t)1 << spacing;
    return entry[0] + ((((int32_t)entry[1] - entry[0]) * (position & (gap - 1)) + gap / 2) >> spacing);
}

//@ model_look_up_octaves_$T
/* Interpolates in a table with 2^bits entries for each doubling of the value, on both sides of its entry for 0. */
static int32_t model_look_up_octaves_$T(const $type *zero, int32_t value, int bits)
{
    const uint32_t size = value < 0 ? 0u - (uint32_t)value : (uint32_t)value;
    const int direction = value < 0 ? -1 : 1;
    int spacing = 0;
    for (int step = 16; step > 0; step /= 2) {
        if (size >> bits >> spacing >> step != 0)
            spacing += step;
    }
    const $type *entry = zero + direction * ((spacing << bits) + (int)(size >> spacing));
    const int64_t gap = (int64_t)1 << spacing;
    const int64_t rise = (int64_t)entry[direction] - entry[0];
    return (int32_t)(entry[0] + ((rise * (size & (gap - 1)) + gap / 2) >> spacing));
}

//@ model_nearest
/* Rounds with ties going up, and saturates. NaN gives 0. Never inline, or clang 14 converts it wrongly for Helium. */
MODEL_KERNEL int32_t model_nearest(float value, int32_t low, int32_t high)
{
    if (value >= (float)high)
        return high;
    if (value > (float)low) {
        const int32_t whole = (int32_t)value;
        const float rest = value - (float)whole;
        return whole + (rest >= 0.5f) - (rest < -0.5f);
    }
    return value <= (float)low ? low : 0;
}

//@ model_at_least
MODEL_INLINE float model_at_least(float value, float low)
{
    return value < low ? low : value;
}

//@ model_at_most
MODEL_INLINE float model_at_most(float value, float high)
{
    return value > high ? high : value;
}

//@ model_softplus
MODEL_INLINE float model_softplus(float x)
{
    return x > 20.0f ? x : log1pf(expf(x));
}

//@ model_significand
/* Rounds value * 2^*exponent to 24 significant bits, with ties going to even, as float arithmetic does. */
static int64_t model_significand(int64_t value, int *exponent)
{
    int64_t size = value < 0 ? -value : value;
    int shift = 0;
    while (size >> shift >= 0x1000000)
        ++shift;
    if (shift > 0)
        size = (size + ((int64_t)1 << (shift - 1)) - 1 + ((size >> shift) & 1)) >> shift;
    *exponent += shift;
    return value < 0 ? -size : size;
}

//@ model_preprocess
/* What set_input makes of a raw value, to the bit and without floats. The channel's constants are the offset times
 * 2^a, then a, the gain's significand, and the product's exponent. */
static int32_t model_preprocess(int32_t raw, const int64_t *constants)
{
    int exponent = (int)constants[3];
    const int64_t difference = model_significand(raw * ((int64_t)1 << constants[1]) - constants[0], &exponent);
    const int64_t product = model_significand(difference * constants[2], &exponent);
    if (exponent >= 0)
        return model_narrow(product * ((int64_t)1 << (exponent < 32 ? exponent : 32)));
    return exponent < -32 ? 0 : (int32_t)((product + ((int64_t)1 << (-exponent - 1))) >> -exponent);
}

//@ model_colour_565
/* Red, green or blue. Its top bits fill the byte, so that white is 255. */
MODEL_INLINE uint8_t model_colour_565(const uint8_t *pixel, int high_byte_first, int colour)
{
    const unsigned word = (unsigned)pixel[!high_byte_first] << 8 | pixel[!!high_byte_first];
    const unsigned top = colour == 0 ? word >> 8 & 0xF8u : colour == 1 ? word >> 3 & 0xFCu : word << 3 & 0xF8u;
    return (uint8_t)(top | top >> (colour == 1 ? 6 : 5));
}

//@ model_grey_565
/* By ITU-R 601. */
static uint8_t model_grey_565(const uint8_t *pixel, int high_byte_first)
{
    const uint32_t red = model_colour_565(pixel, high_byte_first, 0), green = model_colour_565(pixel, high_byte_first, 1);
    return (uint8_t)((299 * red + 587 * green + 114 * (uint32_t)model_colour_565(pixel, high_byte_first, 2) + 500) / 1000);
}

//@ model_byte_sum
static uint32_t model_byte_sum(const void *data, size_t bytes)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < bytes; ++i)
        sum += ((const uint8_t *)data)[i];
    return sum;
}
