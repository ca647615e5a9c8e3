/* Four neighbouring channels as 32-bit lanes, in plain C, and what else the tuned targets share. */

//@ MODEL_ASSEMBLY
/* For a function that is all assembly. It has no frame, so the compiler must not add code of its own. */
#if defined(__clang__)
#define MODEL_ASSEMBLY static __attribute__((naked, noinline, no_instrument_function, no_stack_protector))
#elif __GNUC__ >= 11
#define MODEL_ASSEMBLY \
    static __attribute__((naked, noinline, no_instrument_function, no_profile_instrument_function, no_stack_protector))
#else
#define MODEL_ASSEMBLY \
    static __attribute__((naked, noinline, no_instrument_function, no_profile_instrument_function, \
                          optimize("no-stack-protector")))
#endif
#define MODEL_IN_REGISTER __attribute__((unused))

//@ MODEL_NO_ASSEMBLY
/* The assembly borrows r9. If the firmware reserves that register (-ffixed-r9), define MODEL_NO_ASSEMBLY, since a
 * header cannot see that flag. Position-independent builds, which may keep their data's base in r9, get it here. */
#if !defined(MODEL_NO_ASSEMBLY) && (defined(__ARM_RWPI) || defined(__PIC__) && !defined(__linux__))
#define MODEL_NO_ASSEMBLY
#endif

//@ MODEL_CLEAR_WIDE_SUMS
#define MODEL_CLEAR_WIDE_SUMS "movs r4, #0\n movs r5, #0\n movs r6, #0\n movs r7, #0\n" \
                              "mov r8, r4\n mov r9, r4\n mov r10, r4\n mov r11, r4\n"

//@ model_lanes_t
typedef struct {
    int32_t a, b, c, d;
} model_lanes_t;

//@ model_lanes_all
MODEL_INLINE model_lanes_t model_lanes_all(int32_t value)
{
    const model_lanes_t lanes = {value, value, value, value};
    return lanes;
}

//@ model_lanes_$T
MODEL_INLINE model_lanes_t model_lanes_$T(const $type *x)
{
    const model_lanes_t lanes = {x[0], x[1], x[2], x[3]};
    return lanes;
}

//@ model_lanes_add
MODEL_INLINE model_lanes_t model_lanes_add(model_lanes_t x, model_lanes_t y)
{
    const model_lanes_t lanes = {x.a + y.a, x.b + y.b, x.c + y.c, x.d + y.d};
    return lanes;
}

//@ model_lanes_add_times
MODEL_INLINE model_lanes_t model_lanes_add_times(model_lanes_t x, model_lanes_t y, int32_t factor)
{
    const model_lanes_t lanes = {x.a + y.a * factor, x.b + y.b * factor, x.c + y.c * factor, x.d + y.d * factor};
    return lanes;
}

//@ model_lanes_tap_$T
/* The offsets are constants. */
MODEL_INLINE model_lanes_t model_lanes_tap_$T(model_lanes_t sum, const $type *x, int at,
    const int16_t *weights, int tap)
{
    x += at;
    weights += tap;
    sum.a += (int32_t)x[0] * weights[0];
    sum.b += (int32_t)x[1] * weights[1];
    sum.c += (int32_t)x[2] * weights[2];
    sum.d += (int32_t)x[3] * weights[3];
    return sum;
}

//@ model_lanes_max
MODEL_INLINE model_lanes_t model_lanes_max(model_lanes_t x, model_lanes_t y)
{
    const model_lanes_t lanes = {x.a > y.a ? x.a : y.a, x.b > y.b ? x.b : y.b,
                                 x.c > y.c ? x.c : y.c, x.d > y.d ? x.d : y.d};
    return lanes;
}

//@ model_lanes_min
MODEL_INLINE model_lanes_t model_lanes_min(model_lanes_t x, model_lanes_t y)
{
    const model_lanes_t lanes = {x.a < y.a ? x.a : y.a, x.b < y.b ? x.b : y.b,
                                 x.c < y.c ? x.c : y.c, x.d < y.d ? x.d : y.d};
    return lanes;
}

//@ model_lanes_high
MODEL_INLINE model_lanes_t model_lanes_high(model_lanes_t x, model_lanes_t y)
{
    const model_lanes_t lanes = {model_high(x.a, y.a), model_high(x.b, y.b),
                                 model_high(x.c, y.c), model_high(x.d, y.d)};
    return lanes;
}

//@ model_lanes_shift_right
MODEL_INLINE model_lanes_t model_lanes_shift_right(model_lanes_t x, model_lanes_t shift)
{
    const model_lanes_t lanes = {x.a >> shift.a, x.b >> shift.b, x.c >> shift.c, x.d >> shift.d};
    return lanes;
}

//@ model_lanes_shift
MODEL_INLINE model_lanes_t model_lanes_shift(model_lanes_t x, model_lanes_t shift)
{
    const model_lanes_t lanes = {model_shift(x.a, (int)shift.a), model_shift(x.b, (int)shift.b),
                                 model_shift(x.c, (int)shift.c), model_shift(x.d, (int)shift.d)};
    return lanes;
}

//@ model_lanes_store_$T
MODEL_INLINE void model_lanes_store_$T($type *y, model_lanes_t x)
{
    y[0] = model_saturate_$T(x.a);
    y[1] = model_saturate_$T(x.b);
    y[2] = model_saturate_$T(x.c);
    y[3] = model_saturate_$T(x.d);
}

//@ model_widen_$T
//@if u16
/* The bias makes up for the 32768. */
//@end
MODEL_INLINE void model_widen_$T(int16_t *column, int tap, const $type *x, int count)
{
    for (int i = 0; i < count; ++i)
//@if u16
        column[tap + i] = (int16_t)((int32_t)x[i] - 32768);
//@else
        column[tap + i] = x[i];
//@end
}

//@ model_widen_fill_$T
MODEL_INLINE void model_widen_fill_$T(int16_t *column, int taps, int16_t value)
{
    for (int i = 0; i < taps; ++i)
        column[i] = value;
}

//@ model_gather_words_$T
/* The taps of four pixels alternate, so that one pointer serves them all. */
MODEL_INLINE void model_gather_words_$T(model_i32_t *column, int tap, const $type *x, int count)
{
    for (int i = 0; i < count; ++i)
        column[(tap + i) * 4] = x[i];
}

//@ model_gather_words_fill_$T
MODEL_INLINE void model_gather_words_fill_$T(model_i32_t *column, int taps, int32_t value)
{
    for (int i = 0; i < taps; ++i)
        column[i * 4] = value;
}

//@ model_halves_$T
/* Two pixels share each word. A word of two taps is followed by that of the other two pixels. Bytes count from 0 here. */
MODEL_INLINE void model_halves_$T(int16_t *column, int tap, const $type *x, int count)
{
    if ((tap & 1) == 0) {
        int16_t *to = column + tap * 4;
        for (const $type *end = x + (count & ~7); x != end; x += 8, to += 32) {
            MODEL_UNROLL(8)
            for (int i = 0; i < 8; ++i)
                to[i / 2 * 8 + i % 2 * 2] = (int16_t)(x[i] - ($lowest));
        }
        tap += count & ~7;
        count &= 7;
    }
    for (const int end = tap + count; tap < end; ++tap)
        column[(tap & ~1) * 4 + (tap & 1) * 2] = (int16_t)(*x++ - ($lowest));
}

//@ model_halves_fill_$T
MODEL_INLINE void model_halves_fill_$T(int16_t *column, int taps, int value)
{
    MODEL_UNROLL(2)
    for (int i = 0; i < taps * 4; i += 8)
        column[i] = column[i + 2] = (int16_t)(value + 128);
}

//@ model_centre_halves
/* Each word becomes its low pixel plus 65536 times its high one, both from -128 to 127. */
MODEL_KERNEL void model_centre_halves(int16_t *columns, int elements)
{
#if MODEL_HALVES
    model_i32_t *word = (model_i32_t *)(void *)columns;
    for (const model_i32_t *end = word + elements / 2; word != end; word += 4) {
        MODEL_UNROLL(4)
        for (int i = 0; i < 4; ++i)
            word[i] = (int32_t)((uint32_t)word[i] - 0x00800080u);
    }
#else
    for (int i = 0; i < elements; ++i)
        columns[i] = (int16_t)((columns[i] & 255) - 128);
#endif
}

//@ model_multiply_halves
MODEL_INLINE void model_multiply_halves(const int16_t *columns, const int8_t *weights, model_i32_t *sums, int channels,
    int tile_channels, int step_taps, int depth)
{
    for (int i = 0; i < channels * 4; ++i) {
        const int8_t *w = weights + i / 4 / tile_channels * tile_channels * depth + i / 4 % tile_channels * step_taps;
        int32_t sum = 0;
        for (int tap = 0; tap < depth; ++tap)
            sum += columns[tap / 2 * 8 + i % 4 / 2 * 4 + tap % 2 * 2 + i % 2] *
                   w[tap / step_taps * step_taps * tile_channels + tap % step_taps];
        sums[i] = sum;
    }
}

//@ model_window_t model_column_t model_window model_column model_column_dot
/* A channel's 3x3 weights, by column and then by row, and three inputs that lie one above the other. */
typedef struct {
    int32_t weights[3][3];
} model_window_t;

typedef struct {
    int32_t top, middle, bottom;
} model_column_t;

MODEL_INLINE model_window_t model_window(const int8_t *w)
{
    const model_window_t window = {{{w[0], w[2], w[5]}, {w[1], w[3], w[7]}, {w[4], w[6], w[8]}}};
    return window;
}

MODEL_INLINE model_column_t model_column(int32_t top, int32_t middle, int32_t bottom)
{
    const model_column_t column = {top, middle, bottom};
    return column;
}

MODEL_INLINE int32_t model_column_dot(int32_t sum, model_column_t x, model_window_t window, int k)
{
    return sum + x.top * window.weights[k][0] + x.middle * window.weights[k][1] + x.bottom * window.weights[k][2];
}

//@ model_unpack_$T
/* Of 32 weights of 4 bits, the first 16 lie in the low halves of 16 bytes and the others in the high ones, each with 8 added. */
MODEL_KERNEL void model_unpack_$T($type *weights, const uint8_t *packed, int count)
{
    for (const $type *end = weights + count; weights != end; weights += 32, packed += 16) {
//@if byte
        model_unpack_words((model_i32_t *)(void *)weights, (const model_i32_t *)(const void *)packed);
//@else
        for (int i = 0; i < 16; ++i) {
            weights[i] = ($type)((packed[i] & 15) - 8);
            weights[i + 16] = ($type)((packed[i] >> 4) - 8);
        }
//@end
    }
}

//@ model_unpack_words
MODEL_INLINE void model_unpack_words(model_i32_t *weights, const model_i32_t *packed)
{
    const model_lanes_t words = model_lanes_i32(packed);
    weights[0] = model_less_eight((uint32_t)words.a & 0x0F0F0F0Fu);
    weights[1] = model_less_eight((uint32_t)words.b & 0x0F0F0F0Fu);
    weights[2] = model_less_eight((uint32_t)words.c & 0x0F0F0F0Fu);
    weights[3] = model_less_eight((uint32_t)words.d & 0x0F0F0F0Fu);
    weights[4] = model_less_eight((uint32_t)words.a >> 4 & 0x0F0F0F0Fu);
    weights[5] = model_less_eight((uint32_t)words.b >> 4 & 0x0F0F0F0Fu);
    weights[6] = model_less_eight((uint32_t)words.c >> 4 & 0x0F0F0F0Fu);
    weights[7] = model_less_eight((uint32_t)words.d >> 4 & 0x0F0F0F0Fu);
}

//@ model_less_eight
/* From each of four bytes that are at most 15. */
MODEL_INLINE int32_t model_less_eight(uint32_t bytes)
{
    return (int32_t)((bytes + 0x78787878u) ^ 0x80808080u);
}
