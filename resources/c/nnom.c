// The text of an NNoM weights.h. See codegen/c/text/fragment.h for the marks.

//@ header
/*
 * $title: a neural network for NNoM, written by Binpoint $version. Plan $hash.
 * It needs NNoM 0.4.3 as of commit 4d1d8fc, which mends faults that the tag v0.4.3 still has.
 *
 * Call nnom_model_create() once. Then fill nnom_input_data, call model_run() and read nnom_output_data.
 * The buffers keep channels last, and a real number is its integer * 2^-dec.
 *
 $ports
 */
#ifndef NNOM_WEIGHTS_H
#define NNOM_WEIGHTS_H

#include "nnom.h"
#include "layers/nnom_baselayer.h"

//@if chw
#ifndef NNOM_USING_CHW
#error "These weights are in CHW order: define NNOM_USING_CHW in nnom_port.h, or export with --layout hwc"
#endif
//@else
#ifdef NNOM_USING_CHW
#error "These weights are in HWC order: remove NNOM_USING_CHW from nnom_port.h, or export with --layout chw"
#endif
//@end
//@if interleaved
#if !DENSE_WEIGHT_OPT
#error "The dense weights are interleaved: set DENSE_WEIGHT_OPT to 1 in nnom_port.h"
#endif
//@end
#if NNOM_BLOCK_NUM < $blocks
#error "This model holds $blocks buffers at once: raise NNOM_BLOCK_NUM in nnom_port.h"
#endif

#define NNOM_MODEL_VERSION 403
#define INPUT_LENGTH $inputLength
#define OUTPUT_LENGTH $outputLength
/* With NNOM_USING_STATIC_MEMORY, give nnom_set_static_buf() this many bytes, aligned for a pointer, first of all. */
#define NNOM_STATIC_BUF_SIZE $staticBytes

/* The fraction bits of each layer's output. */
$formats

$definitions

static nnom_model_t *nnom_model_create(void)
{
    static nnom_model_t model;
    nnom_status_t status;
//@if onHeap
    nnom_layer_t **layer = (nnom_layer_t **)nnom_malloc($count * sizeof(nnom_layer_t *));
    if (layer == NULL)
        return NULL;
//@else
    nnom_layer_t *layer[$count];
//@end

    check_model_version(NNOM_MODEL_VERSION);
    new_model(&model);
//@if emptyScratch
    /* NNoM hands out no memory after a block of size 0, such as a pool's scratch block. */
    for (int i = 0; i < $blocks; i++)
        model.blocks[i].size = NNOM_ALIGN;
//@end

    $layers
    status = model_compile(&model, layer[0], layer[$last]);
//@if paddings
    if (status == NN_SUCCESS) {
        /* NNoM centres every padded window; these start where the trained model's do. */
        $paddings
    }
//@end
//@if onHeap
    nnom_free(layer);
//@end
    return status == NN_SUCCESS ? &model : NULL;
}

#endif

//@ tensor
static const nnom_shape_data_t ${name}_dim[] = $dims;
static const nnom_qformat_param_t ${name}_dec[] = $fractions;
static const nnom_qformat_param_t ${name}_offset[$count] = {0};
static const nnom_tensor_t $name = {
    .p_data = (void *)$data,
    .dim = (nnom_shape_data_t *)${name}_dim,
    .q_dec = (nnom_qformat_param_t *)${name}_dec,
    .q_offset = (nnom_qformat_param_t *)${name}_offset,
    .qtype = $qtype,
    .num_dim = $rank,
    .bitwidth = 8,
};

//@ shift
#define $name ($expression)
#if $name < 0
#error "$name must not be negative"
#endif

//@ binpoint_clip
/* Limits integers. NNoM's act_adv_relu scales its ceiling by the wrong power of two. */
typedef struct {
    nnom_activation_t super;
    int8_t low, high;
} binpoint_clip_t;

static nnom_status_t binpoint_clip_run(nnom_activation_t *act)
{
    const binpoint_clip_t *clip = (const binpoint_clip_t *)act;
    int8_t *data = (int8_t *)act->tensor->p_data;
    for (size_t i = tensor_size(act->tensor); i > 0; i--, data++)
        *data = *data < clip->low ? clip->low : *data > clip->high ? clip->high : *data;
    return NN_SUCCESS;
}

static nnom_activation_t *binpoint_clip(int8_t low, int8_t high)
{
    binpoint_clip_t *clip = (binpoint_clip_t *)nnom_mem(sizeof(binpoint_clip_t));
    if (clip == NULL)
        return NULL;
    clip->super.run = binpoint_clip_run;
    clip->super.type = ACT_ADV_RELU;
    clip->low = low;
    clip->high = high;
    return &clip->super;
}

//@ binpoint_lookup
/* A function that NNoM lacks, as a table of its results for -128 to 127. */
typedef struct {
    nnom_activation_t super;
    const int8_t *table;
} binpoint_lookup_t;

static nnom_status_t binpoint_lookup_run(nnom_activation_t *act)
{
    const int8_t *table = ((const binpoint_lookup_t *)act)->table;
    int8_t *data = (int8_t *)act->tensor->p_data;
    for (size_t i = tensor_size(act->tensor); i > 0; i--, data++)
        *data = table[*data + 128];
    return NN_SUCCESS;
}

static nnom_activation_t *binpoint_lookup(const int8_t *table)
{
    binpoint_lookup_t *lookup = (binpoint_lookup_t *)nnom_mem(sizeof(binpoint_lookup_t));
    if (lookup == NULL)
        return NULL;
    lookup->super.run = binpoint_lookup_run;
    lookup->super.type = ACT_ADV_RELU;
    lookup->table = table;
    return &lookup->super;
}

//@ binpoint_transpose
/* Moves the last axis to the front. */
static nnom_status_t binpoint_transpose(nnom_layer_t *layer)
{
    tensor_hwc2chw_q7(layer->out->tensor, layer->in->tensor);
    return NN_SUCCESS;
}

//@ binpoint_restate
/* A recurrent cell reads its input's dec, which NNoM loses track of at merges and activations. */
static nnom_status_t binpoint_restate(nnom_layer_t *layer)
{
    const nnom_status_t status = default_build(layer);
    layer->out->tensor->q_dec[0] = *(const nnom_qformat_param_t *)((nnom_lambda_layer_t *)layer)->parameters;
    return status;
}

//@ binpoint_average
/* An average with a format of its own. NNoM's output_shift neither rounds nor saturates, so this keeps two numbers
 * there: the bits of the count's reciprocal, and the shift after it. */
static nnom_status_t binpoint_average_run(nnom_layer_t *layer)
{
    const nnom_avgpool_layer_t *pool = (const nnom_avgpool_layer_t *)layer;
    const nnom_tensor_t *in = layer->in->tensor, *out = layer->out->tensor;
    const int bits = pool->output_shift / 64, shift = pool->output_shift % 64;
    const int32_t height = in->dim[0], width = in->dim[1], channels = in->dim[2];
    const int32_t columns = out->num_dim == 1 ? 1 : out->dim[1], pixels = (int32_t)tensor_size(layer->out->tensor) / channels;
#ifdef NNOM_USING_CHW
    const int32_t pixel_step = 1, in_channel_step = height * width, out_channel_step = pixels;
#else
    const int32_t pixel_step = channels, in_channel_step = 1, out_channel_step = 1;
#endif
    for (int32_t pixel = 0; pixel < pixels; pixel++) {
        const int32_t top = pixel / columns * pool->stride.h - pool->pad.h;
        const int32_t left = pixel % columns * pool->stride.w - pool->pad.w;
        const int32_t y0 = top < 0 ? 0 : top, y1 = top + pool->kernel.h > height ? height : top + pool->kernel.h;
        const int32_t x0 = left < 0 ? 0 : left, x1 = left + pool->kernel.w > width ? width : left + pool->kernel.w;
        const int32_t count = y1 > y0 && x1 > x0 ? (y1 - y0) * (x1 - x0) : 1;
        const int64_t reciprocal = (((int64_t)1 << bits) + count / 2) / count;
        for (int32_t c = 0; c < channels; c++) {
            const int8_t *values = (const int8_t *)in->p_data + c * in_channel_step;
            int32_t sum = 0;
            int64_t mean;
            for (int32_t y = y0; y < y1; y++)
                for (int32_t x = x0; x < x1; x++)
                    sum += values[(y * width + x) * pixel_step];
            mean = (sum * reciprocal + ((int64_t)1 << shift >> 1)) >> shift;
            ((int8_t *)out->p_data)[pixel * pixel_step + c * out_channel_step] =
                (int8_t)(mean < -128 ? -128 : mean > 127 ? 127 : mean);
        }
    }
    return NN_SUCCESS;
}

static nnom_layer_t *binpoint_average(nnom_layer_t *layer, int bits, int shift)
{
    if (layer != NULL) {
        layer->run = binpoint_average_run;
        ((nnom_avgpool_layer_t *)layer)->output_shift = (int16_t)(bits * 64 + shift);
    }
    return layer;
}
