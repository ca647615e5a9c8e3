/* Armv6-M. Only the eight low registers can multiply, so the sums live in the high ones. */

//@ MODEL_THUMB
/* Any other machine runs plain C that gives the same integers. */
#if defined(__GNUC__) && defined(__thumb__) && !defined(MODEL_NO_ASSEMBLY)
#define MODEL_THUMB 1
#else
#define MODEL_THUMB 0
#endif

//@ MODEL_SAVE_REGISTERS MODEL_CLEAR_SUMS MODEL_RETURN MODEL_SET
#define MODEL_SAVE_REGISTERS \
    ".syntax unified\n" \
    "push {r4-r7, lr}\n" \
    "mov r4, r8\n mov r5, r9\n mov r6, r10\n mov r7, r11\n" \
    "push {r4-r7}\n"
#define MODEL_CLEAR_SUMS "movs r4, #0\n mov r8, r4\n mov r9, r4\n mov r10, r4\n mov r11, r4\n"
#define MODEL_RETURN \
    "pop {r4-r7}\n" \
    "mov r8, r4\n mov r9, r5\n mov r10, r6\n mov r11, r7\n" \
    "pop {r4-r7, pc}\n"
/* A number below 65536, without the literal pool that execute-only flash (-mpure-code) forbids. */
#define MODEL_SET(reg, value) \
    ".if (" value ") < 256\n movs " #reg ", #" value "\n" \
    ".else\n movs " #reg ", #(" value ") / 256\n lsls " #reg ", #8\n adds " #reg ", #(" value ") % 256\n .endif\n"

//@ multiply-pixels
/* Four pixels by one channel at a time, over $depth taps. */
#if MODEL_THUMB
MODEL_ASSEMBLY void $name(MODEL_IN_REGISTER const model_i32_t *columns, MODEL_IN_REGISTER const int8_t *weights,
    MODEL_IN_REGISTER model_i32_t *sums, MODEL_IN_REGISTER int tiles)
{
    __asm volatile(MODEL_SAVE_REGISTERS
        "lsls r3, #2\n adds r3, r2\n mov lr, r3\n" /* the end of the sums */
        "mov r12, r2\n" MODEL_SET(r2, "$depth") "rsbs r2, r2, #0\n push {r0, r2}\n"
        "1: " MODEL_CLEAR_SUMS
        "ldr r0, [sp]\n ldr r2, [sp, #4]\n subs r1, r2\n" /* r2 counts up to the end of the weights */
        "2: ldmia r0!, {r4-r7}\n ldrsb r3, [r1, r2]\n"
        "muls r4, r3, r4\n muls r5, r3, r5\n muls r6, r3, r6\n muls r7, r3, r7\n"
        "add r8, r4\n add r9, r5\n add r10, r6\n add r11, r7\n"
        "adds r2, #1\n bne 2b\n"
        "mov r2, r12\n mov r4, r8\n stmia r2!, {r4}\n mov r12, r2\n"
        "mov r4, r9\n str r4, [r2, #4 * $block - 4]\n"
        "adds r2, #8 * $block - 4\n mov r4, r10\n str r4, [r2]\n"
        "adds r2, #4 * $block\n mov r4, r11\n str r4, [r2]\n"
        "cmp r12, lr\n bne 1b\n"
        "add sp, #8\n" MODEL_RETURN);
}
#else
static void $name(const model_i32_t *columns, const int8_t *weights, model_i32_t *sums, int tiles)
{
    for (int channel = 0; channel < tiles; ++channel, weights += $depth) {
        for (int pixel = 0; pixel < 4; ++pixel) {
            int64_t sum = 0; /* a column that is not in use may hold anything */
            for (int tap = 0; tap < $depth; ++tap)
                sum += (int64_t)columns[tap * 4 + pixel] * weights[tap];
            sums[pixel * $block + channel] = (int32_t)sum;
        }
    }
}
#endif

//@ MODEL_DENSE_STEP
/* The first step moves its products into the sums, and the others add them. */
#define MODEL_DENSE_STEP(put) \
    "ldrsh r2, [r0, r4]\n" \
    "ldrsb r3, [r1, r4]\n muls r3, r2, r3\n " #put " r8, r3\n" \
    "ldrsb r3, [r1, r5]\n muls r3, r2, r3\n " #put " r9, r3\n" \
    "ldrsb r3, [r1, r6]\n muls r3, r2, r3\n " #put " r10, r3\n" \
    "ldrsb r3, [r1, r7]\n muls r3, r2, r3\n " #put " r11, r3\n" \
    "adds r0, #2\n adds r1, #4\n"

//@ multiply-pixel
/* One pixel by four channels at a time, over $depth taps. */
#if MODEL_THUMB
MODEL_ASSEMBLY void $name(MODEL_IN_REGISTER const int16_t *column, MODEL_IN_REGISTER const int8_t *weights,
    MODEL_IN_REGISTER model_i32_t *sums, MODEL_IN_REGISTER int tiles)
{
    __asm volatile(MODEL_SAVE_REGISTERS
        "lsls r3, #4\n adds r3, r2\n mov lr, r3\n" /* the end of the sums */
        MODEL_SET(r3, "2 * $depth") "adds r3, r0\n mov r12, r3\n" /* and of the column */
        "push {r0, r2}\n"
        "1: movs r4, #0\n movs r5, #1\n movs r6, #2\n movs r7, #3\n ldr r0, [sp]\n"
        MODEL_DENSE_STEP(mov) ".rept $rest\n" MODEL_DENSE_STEP(add) ".endr\n"
//@if rounds
        "2: .rept $unroll\n" MODEL_DENSE_STEP(add) ".endr\n"
        "cmp r0, r12\n bne 2b\n"
//@end
        "mov r4, r8\n mov r5, r9\n mov r6, r10\n mov r7, r11\n"
        "ldr r2, [sp, #4]\n stmia r2!, {r4-r7}\n str r2, [sp, #4]\n"
        "cmp r2, lr\n beq 3f\n b 1b\n"
        "3: add sp, #8\n" MODEL_RETURN);
}
#else
static void $name(const int16_t *column, const int8_t *weights, model_i32_t *sums, int tiles)
{
    for (int channel = 0; channel < tiles * 4; ++channel) {
        int32_t sum = 0;
        for (int tap = 0; tap < $depth; ++tap)
            sum += (int32_t)column[tap] * weights[(channel / 4 * $depth + tap) * 4 + channel % 4];
        sums[channel] = sum;
    }
}
#endif

//@ MODEL_HALVES
#if MODEL_THUMB && !defined(__ARM_BIG_ENDIAN)
#define MODEL_HALVES 1
#else
#define MODEL_HALVES 0
#endif

//@ MODEL_HALVES_WORD MODEL_HALVES_PAIR MODEL_HALVES_STEP
/* Two taps of two pixels, by the weights in r6 and r7. Both pixels' two products fit the halves of one word. `whole` adds
 * up those words, and `high` their high halves, where the carry makes up for what a negative low half has borrowed. */
#define MODEL_HALVES_WORD(whole, high) \
    "ldmia r0!, {r4, r5}\n muls r4, r7, r4\n muls r5, r6, r5\n adds r4, r4, r5\n" \
    "add " #whole ", r4\n asrs r4, r4, #16\n adcs " #high ", r4\n"
#define MODEL_HALVES_PAIR MODEL_HALVES_WORD(r8, r2) MODEL_HALVES_WORD(r9, r3)
#define MODEL_HALVES_STEP \
    "ldmia r1!, {r6}\n mov r10, r6\n sxtb r7, r6\n lsls r6, r6, #16\n asrs r6, r6, #24\n" MODEL_HALVES_PAIR \
    "mov r6, r10\n lsls r7, r6, #8\n asrs r7, r7, #24\n asrs r6, r6, #24\n" MODEL_HALVES_PAIR

//@ multiply-halves
/* Four pixels by one channel at a time, over $depth taps, with two products in each multiplication. */
#if MODEL_HALVES
MODEL_ASSEMBLY void $name(MODEL_IN_REGISTER const int16_t *columns, MODEL_IN_REGISTER const int8_t *weights,
    MODEL_IN_REGISTER model_i32_t *sums, MODEL_IN_REGISTER int tiles)
{
    __asm volatile(MODEL_SAVE_REGISTERS
        "lsls r3, #4\n adds r3, r2\n mov lr, r3\n mov r12, r2\n" /* the sums, and their end */
        MODEL_SET(r3, "$depth") "lsls r3, #3\n adds r3, r0\n mov r11, r3\n push {r0, r1}\n" /* the columns' end */
        "1: ldr r0, [sp]\n movs r2, #0\n movs r3, #0\n mov r8, r2\n mov r9, r2\n"
        ".rept 1 + $rest\n" MODEL_HALVES_STEP ".endr\n"
//@if rounds
        "2: .rept $unroll\n" MODEL_HALVES_STEP ".endr\n cmp r0, r11\n beq 3f\n b 2b\n"
//@end
        "3: lsls r4, r2, #16\n mov r5, r8\n subs r4, r5, r4\n mov r5, r2\n"
        "lsls r6, r3, #16\n mov r7, r9\n subs r6, r7, r6\n mov r7, r3\n"
        "mov r2, r12\n stmia r2!, {r4-r7}\n mov r12, r2\n cmp r2, lr\n beq 4f\n b 1b\n"
        "4: add sp, #8\n" MODEL_RETURN);
}
#else
static void $name(const int16_t *columns, const int8_t *weights, model_i32_t *sums, int tiles)
{
    model_multiply_halves(columns, weights, sums, tiles * $channels, $channels, $stepTaps, $depth);
}
#endif
