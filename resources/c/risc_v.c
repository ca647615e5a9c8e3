/* RV32IM. It has no packed arithmetic, but registers enough for sixteen sums. */

//@ model_mac
/* As one piece of assembly, or gcc makes all the products first and runs out of registers. */
MODEL_INLINE int32_t model_mac(int32_t sum, int32_t x, int32_t weight)
{
#if defined(__GNUC__) && defined(__riscv_mul) && __riscv_xlen == 32
    int32_t product;
    __asm volatile("mul %1, %2, %3\n add %0, %0, %1" : "+r"(sum), "=&r"(product) : "r"(x), "r"(weight) : "memory");
    return sum;
#else
    return (int32_t)((uint32_t)sum + (uint32_t)x * (uint32_t)weight); /* a column that is not in use may hold anything */
#endif
}

//@ model_lanes_mac
MODEL_INLINE model_lanes_t model_lanes_mac(model_lanes_t sum, int32_t x, model_lanes_t weights)
{
    sum.a = model_mac(sum.a, x, weights.a);
    sum.b = model_mac(sum.b, x, weights.b);
    sum.c = model_mac(sum.c, x, weights.c);
    sum.d = model_mac(sum.d, x, weights.d);
    return sum;
}

//@ model_lanes_put
MODEL_INLINE void model_lanes_put(model_i32_t *sums, model_lanes_t x)
{
    sums[0] = x.a;
    sums[1] = x.b;
    sums[2] = x.c;
    sums[3] = x.d;
}

//@ model_pixels_tap
MODEL_INLINE void model_pixels_tap(model_lanes_t *sum, const model_i32_t *x, const int8_t *weights)
{
    const model_lanes_t w = model_lanes_i8(weights);
    sum[0] = model_lanes_mac(sum[0], x[0], w);
    sum[1] = model_lanes_mac(sum[1], x[1], w);
    sum[2] = model_lanes_mac(sum[2], x[2], w);
    sum[3] = model_lanes_mac(sum[3], x[3], w);
}

//@ multiply-pixels
/* Four pixels by four channels at a time, over $depth taps. */
MODEL_KERNEL void $name(const model_i32_t *columns, const int8_t *weights, model_i32_t *sums, int tiles)
{
    const model_lanes_t zero = model_lanes_all(0);
    for (const model_i32_t *end = sums + 4 * tiles; sums != end; sums += 4) {
        model_lanes_t sum[4] = {zero, zero, zero, zero};
        for (const model_i32_t *x = columns; x != columns + 4 * $depth; x += 16, weights += 16) {
            model_pixels_tap(sum, x, weights);
            model_pixels_tap(sum, x + 4, weights + 4);
            model_pixels_tap(sum, x + 8, weights + 8);
            model_pixels_tap(sum, x + 12, weights + 12);
        }
        model_lanes_put(sums, sum[0]);
        model_lanes_put(sums + $block, sum[1]);
        model_lanes_put(sums + 2 * $block, sum[2]);
        model_lanes_put(sums + 3 * $block, sum[3]);
    }
}

//@ MODEL_RISC_V MODEL_HALVES
/* Any other machine runs plain C that gives the same integers. */
#if defined(__GNUC__) && defined(__riscv_mul) && __riscv_xlen == 32 && !defined(__riscv_32e) && \
    __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && !defined(MODEL_NO_ASSEMBLY)
#define MODEL_RISC_V 1
#else
#define MODEL_RISC_V 0
#endif
#define MODEL_HALVES MODEL_RISC_V

//@ MODEL_EACH MODEL_SAVE_REGISTERS MODEL_RETURN MODEL_STEPS
/* The statements for each of the registers, as \r, with .Li counting them. */
#define MODEL_EACH(registers, statements) ".set .Li, 0\n .irp r, " registers "\n" statements ".set .Li, .Li + 1\n .endr\n"
#define MODEL_KEPT "s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, ra"
#define MODEL_SAVE_REGISTERS "addi sp, sp, -80\n" MODEL_EACH(MODEL_KEPT, "sw \\r, 16 + 4 * .Li(sp)\n")
#define MODEL_RETURN MODEL_EACH(MODEL_KEPT, "lw \\r, 16 + 4 * .Li(sp)\n") "addi sp, sp, 80\n ret\n"
/* So many steps, with .Lk counting them. */
#define MODEL_STEPS(count, step) ".rept " count "\n" step ".set .Lk, .Lk + 1\n .endr\n"

//@ MODEL_HALVES_START MODEL_HALVES_ADD MODEL_HALVES_STEP MODEL_HALVES_STORE
/* Two taps of two pixels, by the weights in t4 and t5. Both pixels' two products fit the halves of one word. `whole` adds
 * up those words, and `high` their high halves, where 32768 makes up for what a negative low half has borrowed. */
#define MODEL_HALVES_START(x0, x1, whole, high) \
    "mul " #whole ", " #x0 ", t4\n mul ra, " #x1 ", t5\n add " #whole ", " #whole ", ra\n" \
    "add " #high ", " #whole ", a3\n srai " #high ", " #high ", 16\n"
#define MODEL_HALVES_ADD(x0, x1, whole, high) \
    "mul a2, " #x0 ", t4\n mul ra, " #x1 ", t5\n add a2, a2, ra\n add " #whole ", " #whole ", a2\n" \
    "add a2, a2, a3\n srai a2, a2, 16\n add " #high ", " #high ", a2\n"
#define MODEL_HALVES_CHANNEL(put, channel, a, b, c, d) \
    "lb t4, 8 * .Lk + 2 * " #channel "(a1)\n lb t5, 8 * .Lk + 2 * " #channel " + 1(a1)\n" put(t0, t1, a, b) put(t2, t3, c, d)
#define MODEL_HALVES_STEP(put) \
    "lw t0, 16 * .Lk(a0)\n lw t1, 16 * .Lk + 4(a0)\n lw t2, 16 * .Lk + 8(a0)\n lw t3, 16 * .Lk + 12(a0)\n" \
    MODEL_HALVES_CHANNEL(put, 0, s0, s1, s2, s3) MODEL_HALVES_CHANNEL(put, 1, s4, s5, s6, s7) \
    MODEL_HALVES_CHANNEL(put, 2, s8, s9, s10, s11) MODEL_HALVES_CHANNEL(put, 3, a4, a5, a6, a7)
#define MODEL_HALVES_STORE(at, whole, high) \
    "sw " #high ", " #at " + 4(a2)\n slli " #high ", " #high ", 16\n sub " #whole ", " #whole ", " #high "\n sw " #whole ", " #at "(a2)\n"

//@ multiply-halves
/* Four pixels by four channels at a time, over $depth taps, with two products in each multiplication. */
#if MODEL_HALVES
MODEL_ASSEMBLY void $name(MODEL_IN_REGISTER const int16_t *columns, MODEL_IN_REGISTER const int8_t *weights,
    MODEL_IN_REGISTER model_i32_t *sums, MODEL_IN_REGISTER int tiles)
{
    /* No register is left, so the stack holds the columns, the sums and their end. */
    __asm volatile(MODEL_SAVE_REGISTERS
        "slli a3, a3, 6\n add a3, a3, a2\n sw a0, 0(sp)\n sw a3, 8(sp)\n li t6, 8 * $depth\n add t6, t6, a0\n li a3, 32768\n"
        /* The first step leads into the middle of a round, so that the last round is whole. */
        ".set .Lfirst, ($unroll - $depth / 2 % $unroll) % $unroll\n"
        "1: sw a2, 4(sp)\n addi a0, a0, -16 * .Lfirst\n addi a1, a1, -8 * .Lfirst\n .set .Lk, .Lfirst\n"
        MODEL_HALVES_STEP(MODEL_HALVES_START) "j 3f\n"
        "2: .set .Lk, 0\n" MODEL_STEPS(".Lfirst + 1", MODEL_HALVES_STEP(MODEL_HALVES_ADD))
        "3: " MODEL_STEPS("$unroll - .Lfirst - 1", MODEL_HALVES_STEP(MODEL_HALVES_ADD))
        "addi a0, a0, 16 * .Lk\n addi a1, a1, 8 * .Lk\n bne a0, t6, 2b\n"
        "lw a2, 4(sp)\n"
        MODEL_HALVES_STORE(0, s0, s1) MODEL_HALVES_STORE(8, s2, s3) MODEL_HALVES_STORE(16, s4, s5)
        MODEL_HALVES_STORE(24, s6, s7) MODEL_HALVES_STORE(32, s8, s9) MODEL_HALVES_STORE(40, s10, s11)
        MODEL_HALVES_STORE(48, a4, a5) MODEL_HALVES_STORE(56, a6, a7)
        "addi a2, a2, 64\n lw a0, 0(sp)\n lw t0, 8(sp)\n bne a2, t0, 1b\n" MODEL_RETURN);
}
#else
static void $name(const int16_t *columns, const int8_t *weights, model_i32_t *sums, int tiles)
{
    model_multiply_halves(columns, weights, sums, tiles * $channels, $channels, $stepTaps, $depth);
}
#endif

//@ MODEL_SUMS_8 MODEL_SUMS_16 MODEL_DENSE_STEP
#define MODEL_SUMS_8 "s0, s1, s2, s3, s4, s5, s6, s7"
#define MODEL_SUMS_16 MODEL_SUMS_8 ", s8, s9, s10, s11, t2, t3, t4, t5"
/* One tap. After a ReLU about half of them are 0, and are skipped. */
#define MODEL_DENSE_STEP(sums, channels) \
    "lh a4, 2 * .Lk(a0)\n beqz a4, 3f\n" \
    MODEL_EACH(sums, "lb a5, " channels " * .Lk + .Li(a1)\n mul a5, a5, a4\n add \\r, \\r, a5\n") "3:\n"

//@ multiply-pixel
/* One pixel by $channels channels at a time, over $depth taps. */
#if MODEL_RISC_V
MODEL_ASSEMBLY void $name(MODEL_IN_REGISTER const int16_t *column, MODEL_IN_REGISTER const int8_t *weights,
    MODEL_IN_REGISTER model_i32_t *sums, MODEL_IN_REGISTER int tiles)
{
    __asm volatile(MODEL_SAVE_REGISTERS "mv t0, a0\n li t6, 2 * $depth\n add t6, t6, a0\n"
        "1: " MODEL_EACH(MODEL_SUMS_$channels, "li \\r, 0\n") ".set .Lk, 0\n"
        MODEL_STEPS("1 + $rest", MODEL_DENSE_STEP(MODEL_SUMS_$channels, "$channels"))
        "addi a0, a0, 2 * .Lk\n addi a1, a1, $channels * .Lk\n"
//@if rounds
        "2: .set .Lk, 0\n" MODEL_STEPS("$unroll", MODEL_DENSE_STEP(MODEL_SUMS_$channels, "$channels"))
        "addi a0, a0, 2 * .Lk\n addi a1, a1, $channels * .Lk\n bne a0, t6, 2b\n"
//@end
        MODEL_EACH(MODEL_SUMS_$channels, "sw \\r, 4 * .Li(a2)\n")
        "addi a2, a2, 4 * $channels\n mv a0, t0\n addi a3, a3, -1\n bnez a3, 1b\n" MODEL_RETURN);
}
#else
static void $name(const int16_t *column, const int8_t *weights, model_i32_t *sums, int tiles)
{
    for (int channel = 0; channel < tiles * $channels; ++channel) {
        int32_t sum = 0;
        for (int tap = 0; tap < $depth; ++tap)
            sum += (int32_t)column[tap] * weights[(channel / $channels * $depth + tap) * $channels + channel % $channels];
        sums[channel] = sum;
    }
}
#endif
