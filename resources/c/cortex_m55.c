/* Helium, which multiplies and sums sixteen pairs of 8-bit numbers in one instruction, or eight of 16 bits. */

//@ MODEL_HELIUM
/* Any other machine runs plain C that gives the same integers. */
#if defined(__GNUC__) && defined(__ARM_FEATURE_MVE) && !defined(__ARM_BIG_ENDIAN) && !defined(MODEL_NO_ASSEMBLY)
#define MODEL_HELIUM 1
#include <arm_mve.h>
#else
#define MODEL_HELIUM 0
#endif

//@ MODEL_WEIGHTS_$T MODEL_TAPS_$T MODEL_DOT_$T
//@if byte
#define MODEL_WEIGHTS_$T(q) "vldrb.8 " #q ", [r1], #16\n"
//@else
#define MODEL_WEIGHTS_$T(q) "vldrb.s16 " #q ", [r1], #8\n"
//@end
#define MODEL_TAPS_$T(q, column) "vldrw.32 " #q ", [" #column "], #16\n"
#define MODEL_DOT_$T(dot, sum, x, w) #dot ".s$bits " #sum ", " #x ", " #w "\n"

//@ MODEL_PIXELS_STEP_$T
/* One vector of taps of three pixels by two channels. Loads and products alternate, so that they overlap. */
#define MODEL_PIXELS_STEP_$T(dot) \
    MODEL_WEIGHTS_$T(q0) MODEL_TAPS_$T(q2, r0) MODEL_DOT_$T(dot, r2, q2, q0) \
    MODEL_WEIGHTS_$T(q1) MODEL_DOT_$T(dot, r4, q2, q1) \
    MODEL_TAPS_$T(q3, r5) MODEL_DOT_$T(dot, r6, q3, q0) MODEL_DOT_$T(dot, r8, q3, q1) \
    MODEL_TAPS_$T(q2, r7) MODEL_DOT_$T(dot, r10, q2, q0) MODEL_DOT_$T(dot, r12, q2, q1)

//@ MODEL_DENSE_STEP_$T
/* One vector of taps of one pixel by four channels. */
#define MODEL_DENSE_STEP_$T(dot) \
    MODEL_TAPS_$T(q2, r0) \
    MODEL_WEIGHTS_$T(q0) MODEL_DOT_$T(dot, r4, q2, q0) MODEL_WEIGHTS_$T(q1) MODEL_DOT_$T(dot, r6, q2, q1) \
    MODEL_WEIGHTS_$T(q0) MODEL_DOT_$T(dot, r8, q2, q0) MODEL_WEIGHTS_$T(q1) MODEL_DOT_$T(dot, r10, q2, q1)

//@ multiply-pixels
/* Three pixels by two channels at a time, over $depth taps. */
#if MODEL_HELIUM
MODEL_ASSEMBLY void $name(MODEL_IN_REGISTER const $column *columns, MODEL_IN_REGISTER const int8_t *weights,
    MODEL_IN_REGISTER model_i32_t *sums, MODEL_IN_REGISTER int tiles)
{
    __asm volatile("push {r4-r11, lr}\n mov r9, r2\n"
        "movw r11, #$depth * $bytes\n add r5, r0, r11\n add r7, r5, r11\n"
        "1: " MODEL_PIXELS_STEP_$T(vmladav)
//@if rest
        ".rept $rest\n" MODEL_PIXELS_STEP_$T(vmladava) ".endr\n"
//@end
//@if rounds
        "movw lr, #$rounds\n"
        "2: .rept $unroll\n" MODEL_PIXELS_STEP_$T(vmladava) ".endr\n"
        "le lr, 2b\n"
//@end
        "strd r6, r8, [r9, #4 * $block]\n strd r10, r12, [r9, #8 * $block]\n strd r2, r4, [r9], #8\n"
        "sub r0, r0, r11\n sub r5, r5, r11\n sub r7, r7, r11\n subs r3, #1\n bne 1b\n"
        "pop {r4-r11, pc}\n");
}
#else
static void $name(const $column *columns, const int8_t *weights, model_i32_t *sums, int tiles)
{
    for (int channel = 0; channel < tiles * 2; ++channel) {
        for (int pixel = 0; pixel < 3; ++pixel) {
            const int8_t *w = weights + channel / 2 * 2 * $depth + channel % 2 * $stepTaps;
            int32_t sum = 0;
            for (int tap = 0; tap < $depth; ++tap)
                sum += (int32_t)columns[pixel * $depth + tap] * w[tap / $stepTaps * 2 * $stepTaps + tap % $stepTaps];
            sums[pixel * $block + channel] = sum;
        }
    }
}
#endif

//@ multiply-pixel
/* One pixel by four channels at a time, over $depth taps. */
#if MODEL_HELIUM
MODEL_ASSEMBLY void $name(MODEL_IN_REGISTER const $column *column, MODEL_IN_REGISTER const int8_t *weights,
    MODEL_IN_REGISTER model_i32_t *sums, MODEL_IN_REGISTER int tiles)
{
    __asm volatile("push {r4-r10, lr}\n mov r5, r0\n mov lr, r3\n"
        "1: " MODEL_DENSE_STEP_$T(vmladav)
//@if rest
        ".rept $rest\n" MODEL_DENSE_STEP_$T(vmladava) ".endr\n"
//@end
//@if rounds
        "movw lr, #$rounds\n"
        "2: .rept $unroll\n" MODEL_DENSE_STEP_$T(vmladava) ".endr\n"
        "le lr, 2b\n mov lr, r3\n subs r3, #1\n"
//@end
        "stmia r2!, {r4, r6, r8, r10}\n mov r0, r5\n le lr, 1b\n"
        "pop {r4-r10, pc}\n");
}
#else
static void $name(const $column *column, const int8_t *weights, model_i32_t *sums, int tiles)
{
    for (int channel = 0; channel < tiles * 4; ++channel) {
        const int8_t *w = weights + channel / 4 * 4 * $depth + channel % 4 * $stepTaps;
        int32_t sum = 0;
        for (int tap = 0; tap < $depth; ++tap)
            sum += (int32_t)column[tap] * w[tap / $stepTaps * 4 * $stepTaps + tap % $stepTaps];
        sums[channel] = sum;
    }
}
#endif

//@ MODEL_WIDE_PIXELS_STEP
/* Eight taps of two pixels by two channels of 16-bit weights. The sums are in r4 to r11. */
#define MODEL_WIDE_PIXELS_STEP \
    "vldrh.16 q0, [r1], #16\n vldrh.16 q2, [r0], #16\n vmlaldava.s16 r4, r5, q2, q0\n" \
    "vldrh.16 q1, [r1], #16\n vmlaldava.s16 r6, r7, q2, q1\n" \
    "vldrh.16 q3, [r12], #16\n vmlaldava.s16 r8, r9, q3, q0\n vmlaldava.s16 r10, r11, q3, q1\n"

//@ MODEL_WIDE_DENSE_STEP
/* Eight taps of one pixel by four channels of 16-bit weights. The sums are in r4 to r11. */
#define MODEL_WIDE_DENSE_STEP \
    "vldrh.16 q2, [r0], #16\n" \
    "vldrh.16 q0, [r1], #16\n vmlaldava.s16 r4, r5, q2, q0\n vldrh.16 q1, [r1], #16\n vmlaldava.s16 r6, r7, q2, q1\n" \
    "vldrh.16 q0, [r1], #16\n vmlaldava.s16 r8, r9, q2, q0\n vldrh.16 q1, [r1], #16\n vmlaldava.s16 r10, r11, q2, q1\n"

//@ multiply-wide
/* Four sums of 64 bits at a time, over $depth taps. */
#if MODEL_HELIUM
MODEL_ASSEMBLY void $name(MODEL_IN_REGISTER const int16_t *columns, MODEL_IN_REGISTER const int16_t *weights,
    MODEL_IN_REGISTER model_i64_t *sums, MODEL_IN_REGISTER int tiles)
{
    __asm volatile("push {r0, r4-r11, lr}\n"
        "1: " MODEL_CLEAR_WIDE_SUMS
//@if several
        "movw r12, #2 * $depth\n add r12, r0\n"
        ".rept 1 + $rest\n" MODEL_WIDE_PIXELS_STEP ".endr\n"
//@if rounds
        "movw lr, #$rounds\n 2: .rept $unroll\n" MODEL_WIDE_PIXELS_STEP ".endr\n le lr, 2b\n"
//@end
        "strd r8, r9, [r2, #8 * $block]\n strd r10, r11, [r2, #8 * $block + 8]\n stmia r2!, {r4-r7}\n"
//@else
        ".rept 1 + $rest\n" MODEL_WIDE_DENSE_STEP ".endr\n"
//@if rounds
        "movw lr, #$rounds\n 2: .rept $unroll\n" MODEL_WIDE_DENSE_STEP ".endr\n le lr, 2b\n"
//@end
        "stmia r2!, {r4-r11}\n"
//@end
        "ldr r0, [sp]\n subs r3, #1\n bne 1b\n"
        "pop {r0, r4-r11, pc}\n");
}
#else
static void $name(const int16_t *columns, const int16_t *weights, model_i64_t *sums, int tiles)
{
    for (int i = 0; i < tiles * 4; ++i) {
        int64_t sum = 0;
        for (int tap = 0; tap < $depth; ++tap)
//@if several
            sum += (int32_t)columns[i % 2 * $depth + tap] *
                   weights[i / 4 * 2 * $depth + tap / 8 * 16 + i / 2 % 2 * 8 + tap % 8];
        sums[i % 2 * $block + i / 2] = sum;
//@else
            sum += (int32_t)columns[tap] * weights[i / 4 * 4 * $depth + tap / 8 * 32 + i % 4 * 8 + tap % 8];
        sums[i] = sum;
//@end
    }
}
#endif

//@ model_centre_$T
//@if !signed
/* The products are signed, so this moves the taps down by half their range. The bias makes up for it. */
//@end
MODEL_INLINE void model_centre_$T(int${bits}_t *column, int tap, const $type *x, int count)
{
    column += tap;
#if MODEL_HELIUM
    __asm volatile("wlstp.$bits lr, %[count], 2f\n"
//@if byte
                   "1: vldrb.8 q0, [%[x]], #16\n"
//@else
                   "1: vldrh.16 q0, [%[x]], #16\n"
//@end
//@if !signed
                   "veor q0, q0, %q[sign]\n"
//@end
//@if byte
                   "vstrb.8 q0, [%[column]], #16\n"
//@else
                   "vstrh.16 q0, [%[column]], #16\n"
//@end
                   "letp lr, 1b\n2:"
                   : [x] "+r"(x), [column] "+r"(column)
//@if signed
                   : [count] "r"(count)
//@else
                   : [count] "r"(count), [sign] "w"(vdupq_n_s$bits(INT${bits}_MIN))
//@end
                   : "lr", "d0", "d1", "memory");
#else
    for (int i = 0; i < count; ++i)
//@if signed
        column[i] = x[i];
//@else
        column[i] = (int${bits}_t)((int32_t)x[i] + INT${bits}_MIN);
//@end
#endif
}

//@ model_centre_fill_$T
MODEL_INLINE void model_centre_fill_$T(int${bits}_t *column, int taps, int${bits}_t value)
{
#if MODEL_HELIUM
    for (int i = 0; i < taps; i += 128 / $bits)
        vst1q_s$bits(column + i, vdupq_n_s$bits(value));
#else
    for (int i = 0; i < taps; ++i)
        column[i] = value;
#endif
}

//@ model_lanes_t
#if MODEL_HELIUM
typedef int32x4_t model_lanes_t;
#else
$portable
#endif

//@ model_lanes_all
#if MODEL_HELIUM
#define model_lanes_all(value) vdupq_n_s32(value)
#else
$portable
#endif

//@ model_lanes_$T
#if MODEL_HELIUM
//@if i8
#define model_lanes_$T(x) vldrbq_s32(x)
//@end
//@if u8
#define model_lanes_$T(x) vreinterpretq_s32_u32(vldrbq_u32(x))
//@end
//@if i16
#define model_lanes_$T(x) vldrhq_s32(x)
//@end
//@if u16
#define model_lanes_$T(x) vreinterpretq_s32_u32(vldrhq_u32(x))
//@end
//@if i32
#define model_lanes_$T(x) vldrwq_s32(x)
//@end
#else
$portable
#endif

//@ model_lanes_add
#if MODEL_HELIUM
#define model_lanes_add(x, y) vaddq_s32(x, y)
#else
$portable
#endif

//@ model_lanes_add_times
#if MODEL_HELIUM
#define model_lanes_add_times(x, y, factor) vmlaq_n_s32(x, y, factor)
#else
$portable
#endif

//@ model_lanes_tap_$T
#if MODEL_HELIUM
/* Assembly, because the compiler would load all taps first, and fold no offset into a load. */
#define model_lanes_tap_$T(sum, x, at, weights, tap) __extension__({ \
    int32x4_t total = sum, value, weight; \
//@if u8
    __asm volatile("vldrb.u32 %q1, [%3, %4]\n" \
//@end
//@if i8
    __asm volatile("vldrb.s32 %q1, [%3, %4]\n" \
//@end
//@if u16
    __asm volatile("vldrh.u32 %q1, [%3, %4]\n" \
//@end
//@if i16
    __asm volatile("vldrh.s32 %q1, [%3, %4]\n" \
//@end
                   "vldrh.s32 %q2, [%5, %6]\n vmul.i32 %q1, %q1, %q2\n vadd.i32 %q0, %q0, %q1" \
                   : "+w"(total), "=&w"(value), "=&w"(weight) \
                   : "l"(x + at / 128 * 128), "i"(at % 128 * $bits / 8), "l"(weights), "i"(2 * tap) \
                   : "memory"); \
    total; })
#else
$portable
#endif

//@ model_lanes_max
#if MODEL_HELIUM
#define model_lanes_max(x, y) vmaxq_s32(x, y)
#else
$portable
#endif

//@ model_lanes_min
#if MODEL_HELIUM
#define model_lanes_min(x, y) vminq_s32(x, y)
#else
$portable
#endif

//@ model_lanes_high
#if MODEL_HELIUM
#define model_lanes_high(x, y) vmulhq_s32(x, vshlq_n_s32(y, 16))
#else
$portable
#endif

//@ model_lanes_shift_right
#if MODEL_HELIUM
#define model_lanes_shift_right(x, shift) vshlq_s32(x, vnegq_s32(shift))
#else
$portable
#endif

//@ model_lanes_shift
#if MODEL_HELIUM
#define model_lanes_shift(x, shift) vqshlq_s32(x, vnegq_s32(shift))
#else
$portable
#endif

//@ model_lanes_store_$T
#if MODEL_HELIUM
MODEL_INLINE void model_lanes_store_$T($type *y, model_lanes_t x)
{
//@if !i32
    /* Each narrowing saturates into the low half of its lanes, which is the part that the store takes. */
//@end
//@if i8
    __asm("vqmovnb.s32 %q0, %q0\n vqmovnb.s16 %q0, %q0" : "+w"(x));
//@end
//@if u8
    __asm("vqmovunb.s32 %q0, %q0\n vqmovnb.u16 %q0, %q0" : "+w"(x));
//@end
//@if i16
    __asm("vqmovnb.s32 %q0, %q0" : "+w"(x));
//@end
//@if u16
    __asm("vqmovunb.s32 %q0, %q0" : "+w"(x));
//@end
//@if i32
    vstrwq_s32(y, x);
//@else
//@if byte
    vstrbq_s32((int8_t *)y, x);
//@else
    vstrhq_s32((int16_t *)y, x);
//@end
//@end
}
#else
$portable
#endif

//@ model_unpack_words
#if MODEL_HELIUM
MODEL_INLINE void model_unpack_words(model_i32_t *weights, const model_i32_t *packed)
{
    const uint8x16_t pairs = vreinterpretq_u8_s32(vldrwq_s32(packed));
    vstrwq_s32(weights, vreinterpretq_s32_u8(vsubq_n_u8(vandq_u8(pairs, vdupq_n_u8(15)), 8)));
    vstrwq_s32(weights + 4, vreinterpretq_s32_u8(vsubq_n_u8(vshrq_n_u8(pairs, 4), 8)));
}
#else
$portable
#endif
