/* Portable kernels whose shape never changes. Each works on one line of a tensor, from x to y. */

//@ softmax
int32_t largest = x[0];
$sum sum = 0;
for (int i = 1; i < $length; ++i) {
    if (x[$at] > largest)
        largest = x[$at];
}
for (int i = 0; i < $length; ++i)
    sum += (uint32_t)$power;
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
/* Bring the energy between 2^60 and 2^62, so that its root has 31 bits. */
int shift = $shift;
for (; energy >= (int64_t)1 << 62; energy /= 4)
    ++shift;
for (; energy < (int64_t)1 << 60; energy *= 4)
    --shift;
shift = (int)model_clamp(shift, 0, 62);
const int64_t factor = $gain / model_square_root(energy);
const int64_t half = ((int64_t)1 << shift) / 2;
for (int i = 0; i < $length; ++i) {
    const int64_t d = $deviation;
    y[$at] = $result;
}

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
