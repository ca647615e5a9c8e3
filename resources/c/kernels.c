/* Portable kernels whose shape never changes. Each works on one line of a tensor, from x to y. */

//@ softmax
int32_t largest = x[0];
$sum sum = 0;
//@if unrolls
MODEL_UNROLL(8)
for (int i = 0; i < $length; ++i) {
//@else
for (int i = 1; i < $length; ++i) {
//@end
    if (x[$at] > largest)
        largest = x[$at];
}
//@if unrolls
MODEL_UNROLL(8)
//@end
for (int i = 0; i < $length; ++i)
    sum += (uint32_t)$power;
//@if unrolls
MODEL_UNROLL(8)
//@end
for (int i = 0; i < $length; ++i) {
    const uint32_t power = (uint32_t)$power;
    const $exact share = ($exact)((power << 16) / sum);
    y[$at] = $result;
}

//@ float_softmax
float largest = x[0];
float sum = 0.0f;
for (int i = 1; i < $length; ++i)
    largest = model_at_least(x[$at], largest);
for (int i = 0; i < $length; ++i) {
    y[$at] = expf(x[$at] - largest);
    sum += y[$at];
}
for (int i = 0; i < $length; ++i)
    y[$at] /= sum;

//@ normalize
//@if inWords
//@if centred
int32_t sum = 0;
//@end
int32_t squares = 0;
//@if unrolls
MODEL_UNROLL(8)
//@end
for (int i = 0; i < $length; ++i) {
    const int32_t value = $element;
//@if centred
    sum += value;
//@end
    squares += value * value;
}
int64_t energy = $epsilon + (int64_t)squares * $unit * $unit;
//@if centred
const int32_t total = sum * $unit + $half;
const int32_t mean = total / $length - (total % $length < 0);
energy += (int64_t)mean * ((int64_t)mean * $length - (int64_t)sum * $unit * 2);
//@end
//@else
//@if centred
int64_t mean = $half;
for (int i = 0; i < $length; ++i)
    mean += $guarded;
mean = model_quotient(mean, $length);
//@end
int64_t energy = $epsilon;
for (int i = 0; i < $length; ++i) {
    const int64_t d = $deviation;
    energy += d * d;
}
//@end
/* Bring the energy between 2^60 and 2^62, so that its root has 31 bits. */
int shift = $shift;
for (; energy >= (int64_t)1 << 62; energy /= 4)
    ++shift;
for (; energy < (int64_t)1 << 54; energy *= 256)
    shift -= 4;
for (; energy < (int64_t)1 << 60; energy *= 4)
    --shift;
shift = (int)model_clamp(shift, 0, 62);
const int32_t factor = (int32_t)((uint64_t)$gain / model_long_root(energy));
//@if inWords
if (shift > 32) { /* as it nearly always is, and then only the high word of a product counts */
    const int32_t high_half = (int32_t)1 << (shift - 33);
//@if unrolls
    MODEL_UNROLL(8)
//@end
    for (int i = 0; i < $length; ++i) {
//@if centred
        const int32_t d = (int32_t)$element * $unit - mean;
//@else
        const int32_t d = (int32_t)$element * $unit;
//@end
        const int32_t high = model_add_high_word(high_half, d, factor);
        y[$at] = $quickResult;
    }
} else {
    const int64_t half = ((int64_t)1 << shift) / 2;
    for (int i = 0; i < $length; ++i) {
        const int64_t d = $deviation;
        y[$at] = $result;
    }
}
//@else
const int64_t half = ((int64_t)1 << shift) / 2;
for (int i = 0; i < $length; ++i) {
    const int64_t d = $deviation;
    y[$at] = $result;
}
//@end

//@ float_normalize
//@if centred
float mean = 0.0f;
for (int i = 0; i < $length; ++i)
    mean += x[$at];
mean /= $length.0f;
//@end
float energy = 0.0f;
for (int i = 0; i < $length; ++i) {
    const float d = $deviation;
    energy += d * d;
}
const float factor = 1.0f / sqrtf(energy / $length.0f + $epsilon);
for (int i = 0; i < $length; ++i)
    y[$at] = ($deviation) * factor;
