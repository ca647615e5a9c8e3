/* Helium, which multiplies and sums sixteen pairs of 8-bit numbers in one instruction, or eight of 16 bits. */

//@ MODEL_HELIUM
/* Any other machine runs plain C that gives the same integers. */
#if defined(__GNUC__) && defined(__ARM_FEATURE_MVE) && !defined(__ARM_BIG_ENDIAN)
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
    __asm volatile("push {r4-r10, lr}\n mov r5, r0\n"
        "1: " MODEL_DENSE_STEP_$T(vmladav)
//@if rest
        ".rept $rest\n" MODEL_DENSE_STEP_$T(vmladava) ".endr\n"
//@end
//@if rounds
        "movw lr, #$rounds\n"
        "2: .rept $unroll\n" MODEL_DENSE_STEP_$T(vmladava) ".endr\n"
        "le lr, 2b\n"
//@end
        "stmia r2!, {r4, r6, r8, r10}\n mov r0, r5\n subs r3, #1\n bne 1b\n"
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

//@ model_centre_zero_$T
MODEL_INLINE void model_centre_zero_$T(int${bits}_t *column, int taps)
{
//@if signed
    const int${bits}_t zero = 0;
//@else
    const int${bits}_t zero = INT${bits}_MIN;
//@end
#if MODEL_HELIUM
    for (int i = 0; i < taps; i += 128 / $bits)
        vst1q_s$bits(column + i, vdupq_n_s$bits(zero));
#else
    for (int i = 0; i < taps; ++i)
        column[i] = zero;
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
#define model_lanes_tap_$T(sum, x, weights) vaddq_s32(sum, vmulq_s32(model_lanes_$T(x), vldrhq_s32(weights)))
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
    /* Each narrowing saturates into the low half of its lanes, which is the part that the store takes. */
//@if signed
    const int16x8_t halves = vqmovnbq_s32(vreinterpretq_s16_s32(x), x);
//@else
    const uint16x8_t halves = vqmovunbq_s32(vreinterpretq_u16_s32(x), x);
//@end
//@if i8
    vstrbq_s32(y, vreinterpretq_s32_s8(vqmovnbq_s16(vreinterpretq_s8_s16(halves), halves)));
//@end
//@if u8
    vstrbq_u32(y, vreinterpretq_u32_u8(vqmovnbq_u16(vreinterpretq_u8_u16(halves), halves)));
//@end
//@if i16
    vstrhq_s32(y, vreinterpretq_s32_s16(halves));
//@end
//@if u16
    vstrhq_u32(y, vreinterpretq_u32_u16(halves));
//@end
}
#else
$portable
#endif
