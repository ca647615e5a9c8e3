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

//@ model_pixel_tap
MODEL_INLINE void model_pixel_tap(model_lanes_t *sum, int32_t x, const int8_t *weights)
{
    sum[0] = model_lanes_mac(sum[0], x, model_lanes_i8(weights));
    sum[1] = model_lanes_mac(sum[1], x, model_lanes_i8(weights + 4));
}

//@ multiply-pixel
/* One pixel by eight channels at a time, over $depth taps. */
MODEL_KERNEL void $name(const int16_t *column, const int8_t *weights, model_i32_t *sums, int tiles)
{
    const model_lanes_t zero = model_lanes_all(0);
    for (const model_i32_t *end = sums + 8 * tiles; sums != end; sums += 8) {
        model_lanes_t sum[2] = {zero, zero};
        for (const int16_t *x = column; x != column + $depth; x += 4, weights += 32) {
            model_pixel_tap(sum, x[0], weights);
            model_pixel_tap(sum, x[1], weights + 8);
            model_pixel_tap(sum, x[2], weights + 16);
            model_pixel_tap(sum, x[3], weights + 24);
        }
        model_lanes_put(sums, sum[0]);
        model_lanes_put(sums + 4, sum[1]);
    }
}
