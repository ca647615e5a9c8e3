/* The DSP extension, which multiplies two pairs of 16-bit numbers in one instruction. */

//@ MODEL_DSP
/* Any other machine runs plain C that gives the same integers. */
#if defined(__GNUC__) && defined(__thumb2__) && defined(__ARM_FEATURE_DSP) && !defined(__ARM_BIG_ENDIAN) && \
    !defined(MODEL_NO_ASSEMBLY)
#define MODEL_DSP 1
#else
#define MODEL_DSP 0
#endif

//@ MODEL_APART
/* The weights of a word's second channel, from its odd bytes. */
#define MODEL_APART(word) "sxtb16 " #word ", " #word ", ror #8\n"

//@ MODEL_OVERLAID MODEL_PART_SUMS
/* Each half of a word of weights is one channel's plus 256 times the other's. Multiplied as it stands, it gives both
 * channels' sums in one, from which the first is taken off at the end. */
#define MODEL_OVERLAID(word)
#define MODEL_PART_SUMS(first, both) "sub " #both ", " #both ", " #first "\n asr " #both ", " #both ", #8\n"

//@ MODEL_PIXELS_PAIR MODEL_PIXELS_STEP
/* Two taps of four pixels by two channels. The sums are in r4 to r11. */
#define MODEL_PIXELS_PAIR(multiply, second) \
    "ldr lr, [r1], #4\n ldrd r2, r3, [r0], #8\n sxtb16 r12, lr\n" second(lr) \
    multiply(r4, r2, r12) multiply(r8, r2, lr) multiply(r5, r3, r12) multiply(r9, r3, lr) \
    "ldrd r2, r3, [r0], #8\n" \
    multiply(r6, r2, r12) multiply(r10, r2, lr) multiply(r7, r3, r12) multiply(r11, r3, lr)
#define MODEL_PIXELS_STEP(multiply, second) MODEL_PIXELS_PAIR(multiply, second) MODEL_PIXELS_PAIR(MODEL_ADD_TO, second)

//@ MODEL_DENSE_WORD MODEL_DENSE_STEP
/* Four taps of one pixel, in r2 and r3, by four channels. The sums are in r4 to r7. */
#define MODEL_DENSE_WORD(multiply, second, x, word, a, b) \
    "sxtb16 r12, " #word "\n" second(word) multiply(a, x, r12) multiply(b, x, word)
#define MODEL_DENSE_STEP(multiply, second) \
    "ldrd r2, r3, [r0], #8\n ldmia r1!, {r8-r11}\n" \
    MODEL_DENSE_WORD(multiply, second, r2, r8, r4, r5) MODEL_DENSE_WORD(multiply, second, r2, r9, r6, r7) \
    MODEL_DENSE_WORD(MODEL_ADD_TO, second, r3, r10, r4, r5) MODEL_DENSE_WORD(MODEL_ADD_TO, second, r3, r11, r6, r7)

//@ MODEL_START MODEL_ADD_TO
#define MODEL_START(sum, x, w) "smuad " #sum ", " #x ", " #w "\n"
#define MODEL_ADD_TO(sum, x, w) "smlad " #sum ", " #x ", " #w ", " #sum "\n"

//@ multiply-pixels
/* Four pixels by two channels at a time, over $depth taps. */
#if MODEL_DSP
MODEL_ASSEMBLY void $name(MODEL_IN_REGISTER const int16_t *columns, MODEL_IN_REGISTER const int8_t *weights,
    MODEL_IN_REGISTER model_i32_t *sums, MODEL_IN_REGISTER int tiles)
{
    /* Loops start on a word, since a run of 32-bit instructions across words is slower.
     * No register is left, so the stack holds the columns, the sums, their end and that of the columns. */
    __asm volatile("push {r4-r11, lr}\n add r3, r2, r3, lsl #5\n"
        "movw r4, #$depth\n add r4, r0, r4, lsl #3\n push {r0, r2-r4}\n"
        ".balign 4\n 1: " MODEL_PIXELS_STEP(MODEL_START, $odd)
//@if rest
        ".rept $rest\n" MODEL_PIXELS_STEP(MODEL_ADD_TO, $odd) ".endr\n"
//@end
//@if rounds
        "2: .rept $unroll\n" MODEL_PIXELS_STEP(MODEL_ADD_TO, $odd) ".endr\n"
        "ldr r2, [sp, #12]\n cmp r0, r2\n bne.w 2b\n"
//@end
//@if overlaid
        MODEL_PART_SUMS(r4, r8) MODEL_PART_SUMS(r5, r9) MODEL_PART_SUMS(r6, r10) MODEL_PART_SUMS(r7, r11)
//@end
        "ldr r2, [sp, #4]\n ldr r3, [sp, #8]\n ldr r0, [sp]\n stmia r2!, {r4-r11}\n"
        "str r2, [sp, #4]\n cmp r2, r3\n bne 1b\n"
        "add sp, #16\n pop {r4-r11, pc}\n");
}
#else
static void $name(const int16_t *columns, const int8_t *weights, model_i32_t *sums, int tiles)
{
    for (int channel = 0; channel < tiles * 2; ++channel) {
        for (int pixel = 0; pixel < 4; ++pixel) {
            const int8_t *w = weights + channel / 2 * 2 * $depth;
            int64_t sum = 0; /* a column that is not in use may hold anything */
            for (int i = 0; i < $depth; ++i)
                sum += columns[i / 2 * 8 + pixel * 2 + i % 2] * model_weight(w + i * 2, channel % 2, $overlaid);
            sums[channel * 4 + pixel] = (int32_t)sum;
        }
    }
}
#endif

//@ multiply-pixel
/* One pixel by four channels at a time, over $depth taps. */
#if MODEL_DSP
MODEL_ASSEMBLY void $name(MODEL_IN_REGISTER const int16_t *column, MODEL_IN_REGISTER const int8_t *weights,
    MODEL_IN_REGISTER model_i32_t *sums, MODEL_IN_REGISTER int tiles)
{
    /* The stack holds the column, the sums and their end. */
    __asm volatile("add r3, r2, r3, lsl #4\n push {r0, r2-r11, lr}\n"
        ".balign 4\n 1: " MODEL_DENSE_STEP(MODEL_START, $odd)
//@if rest
        ".rept $rest\n" MODEL_DENSE_STEP(MODEL_ADD_TO, $odd) ".endr\n"
//@end
//@if rounds
        "movw lr, #$rounds\n"
        "2: .rept $unroll\n" MODEL_DENSE_STEP(MODEL_ADD_TO, $odd) ".endr\n"
        "subs lr, lr, #1\n bne 2b\n"
//@end
//@if overlaid
        MODEL_PART_SUMS(r4, r5) MODEL_PART_SUMS(r6, r7)
//@end
        "ldr r2, [sp, #4]\n ldr r3, [sp, #8]\n ldr r0, [sp]\n stmia r2!, {r4-r7}\n"
        "str r2, [sp, #4]\n cmp r2, r3\n bne 1b\n"
        "pop {r0, r2-r11, pc}\n");
}
#else
static void $name(const int16_t *column, const int8_t *weights, model_i32_t *sums, int tiles)
{
    for (int channel = 0; channel < tiles * 4; ++channel) {
        const int8_t *w = weights + channel / 4 * 4 * $depth + channel % 4 / 2 * 4;
        int32_t sum = 0;
        for (int tap = 0; tap < $depth; ++tap)
            sum += column[tap] * model_weight(w + tap / 2 * 8 + tap % 2 * 2, channel % 2, $overlaid);
        sums[channel] = sum;
    }
}
#endif

//@ model_weight
/* One of two channels' weights. Where they are overlaid, a negative first one has borrowed from the second. */
MODEL_INLINE int32_t model_weight(const int8_t *pair, int channel, int overlaid)
{
    return channel == 0 ? pair[0] : pair[1] + (overlaid && pair[0] < 0);
}

//@ MODEL_WIDE_PIXELS_STEP
/* Four taps of four pixels by one channel of 16-bit weights. The sums are in r4 to r11. */
#define MODEL_WIDE_PIXELS_STEP \
    "ldrd r12, lr, [r1], #8\n" \
    "ldrd r2, r3, [r0], #8\n smlald r4, r5, r2, r12\n smlald r6, r7, r3, r12\n" \
    "ldrd r2, r3, [r0], #8\n smlald r8, r9, r2, r12\n smlald r10, r11, r3, r12\n" \
    "ldrd r2, r3, [r0], #8\n smlald r4, r5, r2, lr\n smlald r6, r7, r3, lr\n" \
    "ldrd r2, r3, [r0], #8\n smlald r8, r9, r2, lr\n smlald r10, r11, r3, lr\n"

//@ MODEL_WIDE_DENSE_STEP
/* Four taps of one pixel by four channels of 16-bit weights. The sums are in r4 to r11. */
#define MODEL_WIDE_DENSE_STEP \
    "ldrd r2, r3, [r0], #8\n" \
    "ldrd r12, lr, [r1], #8\n smlald r4, r5, r2, r12\n smlald r4, r5, r3, lr\n" \
    "ldrd r12, lr, [r1], #8\n smlald r6, r7, r2, r12\n smlald r6, r7, r3, lr\n" \
    "ldrd r12, lr, [r1], #8\n smlald r8, r9, r2, r12\n smlald r8, r9, r3, lr\n" \
    "ldrd r12, lr, [r1], #8\n smlald r10, r11, r2, r12\n smlald r10, r11, r3, lr\n"

//@ multiply-wide
/* Four sums of 64 bits at a time, over $depth taps. */
#if MODEL_DSP
MODEL_ASSEMBLY void $name(MODEL_IN_REGISTER const int16_t *columns, MODEL_IN_REGISTER const int16_t *weights,
    MODEL_IN_REGISTER model_i64_t *sums, MODEL_IN_REGISTER int tiles)
{
    /* Loops start on a word, since a run of 32-bit instructions across words is slower.
     * No register is left, so the stack holds the columns, their end, the sums and the count of tiles. */
    __asm volatile("push {r0-r11, lr}\n movw r2, #$depth\n"
//@if several
        "add r2, r0, r2, lsl #3\n str r2, [sp, #4]\n"
        ".balign 4\n 1: " MODEL_CLEAR_WIDE_SUMS ".rept 1 + $rest\n" MODEL_WIDE_PIXELS_STEP ".endr\n"
//@if rounds
        ".balign 4\n 2: .rept $unroll\n" MODEL_WIDE_PIXELS_STEP ".endr\n ldr r2, [sp, #4]\n cmp r0, r2\n bne 2b\n"
//@end
        "ldrd r2, r3, [sp, #8]\n"
        "strd r6, r7, [r2, #8 * $block]\n strd r8, r9, [r2, #16 * $block]\n strd r10, r11, [r2, #24 * $block]\n"
        "strd r4, r5, [r2], #8\n"
//@else
        "add r2, r0, r2, lsl #1\n str r2, [sp, #4]\n"
        ".balign 4\n 1: " MODEL_CLEAR_WIDE_SUMS ".rept 1 + $rest\n" MODEL_WIDE_DENSE_STEP ".endr\n"
//@if rounds
        ".balign 4\n 2: .rept $unroll\n" MODEL_WIDE_DENSE_STEP ".endr\n ldr r2, [sp, #4]\n cmp r0, r2\n bne 2b\n"
//@end
        "ldrd r2, r3, [sp, #8]\n stmia r2!, {r4-r11}\n"
//@end
        "subs r3, #1\n strd r2, r3, [sp, #8]\n ldr r0, [sp]\n bne 1b\n"
        "add sp, #16\n pop {r4-r11, pc}\n");
}
#else
static void $name(const int16_t *columns, const int16_t *weights, model_i64_t *sums, int tiles)
{
    for (int i = 0; i < tiles * 4; ++i) {
        int64_t sum = 0;
        for (int tap = 0; tap < $depth; ++tap)
//@if several
            sum += (int32_t)columns[tap / 2 * 8 + i % 4 * 2 + tap % 2] * weights[i / 4 * $depth + tap];
        sums[i % 4 * $block + i / 4] = sum;
//@else
            sum += (int32_t)columns[tap] * weights[i / 4 * 4 * $depth + tap / 4 * 16 + i % 4 * 4 + tap % 4];
        sums[i] = sum;
//@end
    }
}
#endif

//@ model_pairs_t model_pair_t model_unaligned_t
#if MODEL_DSP
/* Four elements as two pairs of 16 bits: elements 0 and 2, and 1 and 3. */
typedef struct {
    uint32_t even, odd;
} model_pairs_t;
typedef uint32_t __attribute__((may_alias)) model_pair_t;
typedef struct __attribute__((packed, may_alias)) {
    uint32_t bits;
} model_unaligned_t;
#endif

//@ model_pairs_$T
#if MODEL_DSP
MODEL_INLINE model_pairs_t model_pairs_$T(const $type *x)
{
    const model_unaligned_t *words = (const model_unaligned_t *)x;
    model_pairs_t pairs;
//@if u8
    __asm("uxtb16 %0, %1" : "=r"(pairs.even) : "r"(words->bits));
    __asm("uxtb16 %0, %1, ror #8" : "=r"(pairs.odd) : "r"(words->bits));
//@end
//@if i8
    __asm("sxtb16 %0, %1" : "=r"(pairs.even) : "r"(words->bits));
    __asm("sxtb16 %0, %1, ror #8" : "=r"(pairs.odd) : "r"(words->bits));
//@end
//@if !byte
    __asm("pkhbt %0, %1, %2, lsl #16" : "=r"(pairs.even) : "r"(words[0].bits), "r"(words[1].bits));
    __asm("pkhtb %0, %2, %1, asr #16" : "=r"(pairs.odd) : "r"(words[0].bits), "r"(words[1].bits));
//@end
//@if u16
    pairs.even ^= 0x80008000u;
    pairs.odd ^= 0x80008000u;
//@end
    return pairs;
}
#endif

//@ model_put_pairs
#if MODEL_DSP
MODEL_INLINE void model_put_pairs(model_pair_t *column, model_pairs_t first, model_pairs_t second)
{
    column[0] = first.even;
    column[4] = first.odd;
    column[8] = second.even;
    column[12] = second.odd;
}
#endif

//@ model_gather_pairs_$T
/* Of every four taps, 0 and 2 make a pair, and then 1 and 3. The pairs of four pixels alternate. */
MODEL_INLINE void model_gather_pairs_$T(int16_t *column, int tap, const $type *x, int count)
{
#if MODEL_DSP
    if ((tap & 3) == 0) {
        model_pair_t *pair = (model_pair_t *)(void *)(column + tap * 4);
        for (const $type *end = x + (count & ~15); x != end; x += 16, pair += 32) {
            /* All loads come first, since one that follows a store has to wait. */
            const model_pairs_t a = model_pairs_$T(x), b = model_pairs_$T(x + 4);
            const model_pairs_t c = model_pairs_$T(x + 8), d = model_pairs_$T(x + 12);
            model_put_pairs(pair, a, b);
            model_put_pairs(pair + 16, c, d);
        }
        if (count & 8) {
            model_put_pairs(pair, model_pairs_$T(x), model_pairs_$T(x + 4));
            x += 8;
            pair += 16;
        }
        if (count & 4) {
            const model_pairs_t pairs = model_pairs_$T(x);
            pair[0] = pairs.even;
            pair[4] = pairs.odd;
            x += 4;
        }
        tap += count & ~3;
        count &= 3;
    }
#endif
    for (const int end = tap + count; tap < end; ++tap)
//@if u16
        column[(tap & ~3) * 4 + (tap & 1) * 8 + (tap >> 1 & 1)] = (int16_t)((int32_t)*x++ - 32768);
//@else
        column[(tap & ~3) * 4 + (tap & 1) * 8 + (tap >> 1 & 1)] = *x++;
//@end
}

//@ model_gather_pairs_fill_$T
MODEL_INLINE void model_gather_pairs_fill_$T(int16_t *column, int taps, int16_t value)
{
    model_i32_t *pair = (model_i32_t *)(void *)column;
    for (int i = 0; i < taps * 2; i += 8)
        pair[i] = pair[i + 4] = (int32_t)((uint16_t)value * 0x10001u);
}

//@ model_high
#if MODEL_DSP
MODEL_INLINE int32_t model_high(int32_t value, int32_t multiplier)
{
    __asm("smulwb %0, %1, %2" : "=r"(value) : "r"(value), "r"(multiplier));
    return value;
}
#else
$portable
#endif

//@ model_add_high_word
#if MODEL_DSP
MODEL_INLINE int32_t model_add_high_word(int32_t sum, int32_t a, int32_t b)
{
    __asm("smmla %0, %1, %2, %3" : "=r"(sum) : "r"(a), "r"(b), "r"(sum));
    return sum;
}
#else
$portable
#endif

//@ model_lanes_tap_$T
//@if u16
$portable
//@else
#if MODEL_DSP
MODEL_INLINE model_lanes_t model_lanes_tap_$T(model_lanes_t sum, const $type *x, int at,
    const int16_t *weights, int tap)
{
    const model_pairs_t pairs = model_pairs_$T(x + at);
    const model_pair_t *w = (const model_pair_t *)(const void *)(weights + tap);
    const uint32_t first = w[0], second = w[1];
    /* Being volatile keeps the compiler from loading many taps ahead, and running out of registers. */
    __asm volatile("smlabb %0, %2, %4, %0\n smlabt %1, %3, %4, %1"
                   : "+&r"(sum.a), "+r"(sum.b) : "r"(pairs.even), "r"(pairs.odd), "r"(first));
    __asm volatile("smlatb %0, %2, %4, %0\n smlatt %1, %3, %4, %1"
                   : "+&r"(sum.c), "+r"(sum.d) : "r"(pairs.even), "r"(pairs.odd), "r"(second));
    return sum;
}
#else
$portable
#endif
//@end

//@ model_saturate_$T
//@if i32
$portable
//@else
#if MODEL_DSP
MODEL_INLINE $type model_saturate_$T(int32_t value)
{
#if defined(__clang__) || __GNUC__ >= 10
//@if signed
    return ($type)__builtin_arm_ssat(value, $bits);
//@else
    return ($type)__builtin_arm_usat(value, $bits);
//@end
#else
//@if signed
    __asm("ssat %0, #$bits, %1" : "=r"(value) : "r"(value));
//@else
    __asm("usat %0, #$bits, %1" : "=r"(value) : "r"(value));
//@end
    return ($type)value;
#endif
}
#else
$portable
#endif
//@end

//@ model_window_t model_column_t model_window model_column model_column_dot
#if MODEL_DSP
/* A channel's 3x3 weights, and three inputs that lie one above the other. The upper two of each column make a pair. */
typedef struct {
    uint32_t upper[3], lower;
    int32_t last;
} model_window_t;

typedef struct {
    uint32_t upper;
    int32_t bottom;
} model_column_t;

MODEL_INLINE model_window_t model_window(const int8_t *w)
{
    const model_pairs_t first = model_pairs_i8(w), second = model_pairs_i8(w + 4);
    const model_window_t window = {{first.even, first.odd, second.even}, second.odd, w[8]};
    return window;
}

MODEL_INLINE model_column_t model_column(int32_t top, int32_t middle, int32_t bottom)
{
    model_column_t column = {0, bottom};
    __asm("pkhbt %0, %1, %2, lsl #16" : "=r"(column.upper) : "r"(top), "r"(middle), "r"(bottom));
    return column;
}

/* The column's number is a constant. */
MODEL_INLINE int32_t model_column_dot(int32_t sum, model_column_t x, model_window_t window, int k)
{
    __asm("smlad %0, %1, %2, %3" : "=r"(sum) : "r"(x.upper), "r"(window.upper[k]), "r"(sum));
    if (k == 1)
        __asm volatile("smlabt %0, %1, %2, %0" : "+r"(sum) : "r"(x.bottom), "r"(window.lower));
    else
        __asm volatile("smlabb %0, %1, %2, %0" : "+r"(sum) : "r"(x.bottom), "r"(k == 0 ? (int32_t)window.lower : window.last));
    return sum;
}
#else
$portable
#endif

//@ model_less_eight
#if MODEL_DSP
MODEL_INLINE int32_t model_less_eight(uint32_t bytes)
{
    __asm("usub8 %0, %1, %2" : "=r"(bytes) : "r"(bytes), "r"(0x08080808u) : "cc");
    return (int32_t)bytes;
}
#else
$portable
#endif

//@ model_word model_store_word
/* Four bytes at any address. */
MODEL_INLINE uint32_t model_word(const void *x)
{
#if MODEL_DSP
    return ((const model_unaligned_t *)x)->bits;
#else
    uint32_t word = 0;
    for (int i = 0; i < 4; ++i)
        ((uint8_t *)&word)[i] = ((const uint8_t *)x)[i];
    return word;
#endif
}

MODEL_INLINE void model_store_word(void *y, uint32_t word)
{
#if MODEL_DSP
    ((model_unaligned_t *)y)->bits = word;
#else
    for (int i = 0; i < 4; ++i)
        ((uint8_t *)y)[i] = ((const uint8_t *)&word)[i];
#endif
}

//@ model_word_max_$T
/* The larger of each two elements. */
MODEL_INLINE uint32_t model_word_max_$T(uint32_t a, uint32_t b)
{
    uint32_t larger = 0;
#if MODEL_DSP
//@if signed
    __asm("ssub$bits %0, %1, %2\n sel %0, %1, %2" : "=&r"(larger) : "r"(a), "r"(b) : "cc");
//@else
    __asm("usub$bits %0, %1, %2\n sel %0, %1, %2" : "=&r"(larger) : "r"(a), "r"(b) : "cc");
//@end
#else
    for (int shift = 0; shift < 32; shift += $bits)
        larger |= (uint32_t)(uint${bits}_t)((($type)(a >> shift) > ($type)(b >> shift) ? a : b) >> shift) << shift;
#endif
    return larger;
}
