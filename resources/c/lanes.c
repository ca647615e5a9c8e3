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
