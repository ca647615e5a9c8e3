/* The parts of an exported header, apart from its kernels and helpers. */

//@ header
/* $title.h: $description.
 *
 * Written by Binpoint $version. This code is yours, without conditions.
 *
//@if split
 *     #include "$title.h"
//@else
 *     #define MODEL_IMPLEMENTATION        in exactly one source file
 *     #include "$title.h"
//@end
 *
 *     static model_arena_t arena;
 *
//@if external
 *     model_set_weights(&arena, blob, bytes);
//@end
 *     model_reset(&arena);
//@if byRows
 *     model_run_rows(&arena, read_row, user);
//@else
 *     model_set_input(&arena, values);
 *     model_run(&arena);
//@end
 *     model_get_output(&arena, results);
 */
#ifndef MODEL_H_INCLUDED
#define MODEL_H_INCLUDED

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MODEL_PLAN_HASH $hash
#define MODEL_ARENA_BYTES $arenaBytes

//@if typedefs
$typedefs

//@end
/* All the memory that the model writes to. Each instance of the model needs its own. */
typedef union model_arena {
    $members
//@if external
    const void *weights;
//@end
    uint64_t alignment;
} model_arena_t;

//@if external
/* Hands over the contents of $title.bin, which must stay where they are. Call it before anything else.
 * Returns 0, or refuses them: 1 for the wrong size, 2 for the wrong alignment, 3 for the wrong checksum. */
#define MODEL_WEIGHTS_BYTES $weightsBytes
#define MODEL_WEIGHTS_ALIGNMENT $weightsAlignment
int model_set_weights(model_arena_t *arena, const void *blob, size_t bytes);

//@end
/* Call it once before the first run. It clears recurrent state. */
void model_reset(model_arena_t *arena);
//@if !byRows
/* A run may overwrite the inputs. The outputs last until an input is written. */
void model_run(model_arena_t *arena);
//@end
/* Returns 0 when this build computes what the simulator did. It leaves the model reset. */
int model_self_test(model_arena_t *arena);

$declarations

/* Define MODEL_TRACE(layer) for the implementation, and a run calls it with a pointer to this after each layer.
 * Or define MODEL_TRACE_PRINT(line) to get the lines of a log that Binpoint can check.
 * With either, define MODEL_CYCLES() as a 32-bit counter that counts up, and each layer is timed. */
typedef struct model_layer {
    const char *name;
    const char *format;
    int index;
    int step;           /* in a recurrent layer, and otherwise 0 */
    int bytes;          /* of one element */
    int32_t count;      /* of elements */
    int32_t row, pitch; /* element i is number i / row * pitch + i % row at `values` */
    const void *values;
    int32_t first;      /* layers that run row by row are traced so: the number of this row's first element */
    uint32_t cycles;
} model_layer_t;

#ifdef __cplusplus
}
#endif

#endif
//@if !split

#if defined(MODEL_IMPLEMENTATION) && !defined(MODEL_IMPLEMENTED)
#define MODEL_IMPLEMENTED

$implementation

#endif
//@end

//@ source
/* $title.c: $description.
 *
 * Written by Binpoint $version. This code is yours, without conditions.
 */
#include "$file.h"

$implementation

//@ implementation
//@if flashApart
/* avr-gcc 5 takes a type with may_alias for another type. */
#if defined(__AVR__) && __GNUC__ == 5 && !defined(__cplusplus)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wincompatible-pointer-types"
#endif

//@end
$helpers

$code
//@if flashApart

#if defined(__AVR__) && __GNUC__ == 5 && !defined(__cplusplus)
#pragma GCC diagnostic pop
#endif
//@end

//@ code
//@if largestCount
#if INT_MAX < $largestCount
#error "This model counts up to $largestCount elements, which needs a wider int."
#endif

//@end
//@if arrays
/* Define it to place the constants, with a section attribute for example. */
#ifndef MODEL_WEIGHTS_ATTR
//@if flashApart
#define MODEL_WEIGHTS_ATTR MODEL_IN_FLASH
//@else
#define MODEL_WEIGHTS_ATTR
//@end
#endif

$arrays

//@end
/* Where each tensor and each scratch array lies in the arena, in bytes. */
$offsets

//@if kernels
$kernels

//@end
$run

$definitions

//@if external
int model_set_weights(model_arena_t *arena, const void *blob, size_t bytes)
{
    uint32_t checksum = 2166136261u;
    if (blob == NULL || bytes != MODEL_WEIGHTS_BYTES)
        return 1;
    if ((uintptr_t)blob % MODEL_WEIGHTS_ALIGNMENT != 0)
        return 2;
    for (size_t i = 0; i < bytes; ++i)
        checksum = (checksum ^ ((const uint8_t *)blob)[i]) * 16777619u;
    if (checksum != $weightsChecksum)
        return 3;
    arena->weights = blob;
    return 0;
}

//@end
$selfTest

//@ arena_type
#ifdef __GNUC__
typedef $type __attribute__((may_alias)) model_${T}_t; /* its bytes hold other types at other times */
#else
typedef $type model_${T}_t;
#endif

//@ array
//@if alignment
static const $type $name[$size] MODEL_ALIGNED($alignment) MODEL_WEIGHTS_ATTR = {
//@else
static const $type $name[$size] MODEL_WEIGHTS_ATTR = {
//@end
    $numbers
};

//@ kernel
$head
{
    $body
}

//@ run
#if defined(MODEL_TRACE_PRINT) && !defined(MODEL_TRACE)
#define MODEL_TRACE(layer) model_log(layer)

static char *model_hex(char *text, uint32_t value, int digits)
{
    while (digits-- > 0)
        *text++ = "0123456789abcdef"[(value >> (4 * digits)) & 15];
    return text;
}

/* A line is bp:PLAN:LAYER:STEP:FIRST_ELEMENT:BYTES:CHECK, all in hex. */
static char *model_start_line(char *line, const model_layer_t *layer, uint32_t first)
{
    const uint32_t fields[4] = {MODEL_PLAN_HASH, (uint32_t)layer->index, (uint32_t)layer->step, first};
    char *end = line + 3;
    for (int field = 0; field < 4; ++field) {
        int digits = 1;
        while (digits < 8 && fields[field] >> (4 * digits) != 0)
            ++digits;
        end = model_hex(end, fields[field], digits);
        *end++ = ':';
    }
    return end;
}

static void model_print_line(char *line, char *end)
{
    uint32_t check = 0;
    for (const char *c = line; c != end; ++c)
        check = check * 31 + (uint8_t)*c;
    *end++ = ':';
    *model_hex(end, check, 4) = '\0';
    MODEL_TRACE_PRINT(line);
}

static void model_log(const model_layer_t *layer)
{
    char line[112] = "bp:";
    for (int32_t i = 0; i < layer->count;) {
        char *end = model_start_line(line, layer, (uint32_t)(layer->first + i));
        for (int bytes = 0; bytes < 32 && i < layer->count; bytes += layer->bytes, ++i) {
            const int32_t place = (i / layer->row * layer->pitch + i % layer->row) * layer->bytes;
            for (int byte = 0; byte < layer->bytes; ++byte)
                end = model_hex(end, ((const uint8_t *)layer->values)[place + byte], 2);
        }
        model_print_line(line, end);
    }
#ifdef MODEL_CYCLES
    model_print_line(line, model_hex(model_start_line(line, layer, 0xffffffffu), layer->cycles, 8));
#endif
}
#endif

#ifdef MODEL_TRACE
#ifdef MODEL_CYCLES
static uint32_t model_layer_start;
#endif

static void model_done(const model_arena_t *arena, int index, int step)
{
#ifdef MODEL_CYCLES
    const uint32_t cycles = index == 0 ? 0 : (uint32_t)(MODEL_CYCLES()) - model_layer_start;
#else
    const uint32_t cycles = 0;
#endif
    static const struct {
        const char *name, *format;
        int32_t bytes, count, row, pitch, offset;
//@if rings
        int32_t cursor; /* where a cache keeps how far it has slid, or -1 */
//@end
//@if fused
        int32_t rows, held; /* where it runs row by row, the step is the row */
//@end
    } layers[] = {
        $layerTable
    };
    model_layer_t layer = {layers[index].name, layers[index].format, index, step, (int)layers[index].bytes,
                           layers[index].count, layers[index].row, layers[index].pitch,
                           arena->u8 + layers[index].offset, 0, cycles};
    const model_layer_t *const finished = &layer;
//@if rings
    if (layers[index].cursor >= 0)
        layer.values = (const uint8_t *)layer.values + arena->i32[layers[index].cursor] * layer.bytes;
//@end
//@if fused
    if (layers[index].rows > 1) {
        const int32_t slot = step < layers[index].held ? step : layers[index].held - 1;
        layer.count /= layers[index].rows;
        layer.first = step * layer.count;
        layer.step = 0;
        layer.values = (const uint8_t *)layer.values + slot * layer.count * layer.bytes;
    }
//@end
    (void)finished;
    MODEL_TRACE(finished);
#ifdef MODEL_CYCLES
    model_layer_start = (uint32_t)(MODEL_CYCLES());
#endif
}
#define MODEL_DONE(index, step) model_done(arena, index, step)
#else
#define MODEL_DONE(index, step) (void)(step)
#endif

void model_reset(model_arena_t *arena)
{
//@if reset
    $reset
//@else
    (void)arena; /* this model keeps nothing from one run to the next */
//@end
}

//@if byRows
void model_run_rows(model_arena_t *arena, void (*read_row)(void *user, int row, model_input_t *to), void *user)
//@else
void model_run(model_arena_t *arena)
//@end
{
//@if !computes
    (void)arena;
//@end
    $run
}

//@ declare_input
/* Input "$name": $description */
#define MODEL_INPUT_SIZE$n $size
//@if scaled
#define MODEL_INPUT_FRAC_BITS$n $fraction /* only roughly: real = (integer - ZERO_POINT) * SCALE */
//@else
#define MODEL_INPUT_FRAC_BITS$n $fraction
//@end
#define MODEL_INPUT_SCALE$n $scale
#define MODEL_INPUT_ZERO_POINT$n $zeroPoint
typedef $type model_input${n}_t;
//@if rows
#define MODEL_INPUT_ROWS $rows
#define MODEL_INPUT_ROW_SIZE (MODEL_INPUT_SIZE / MODEL_INPUT_ROWS)
/* A run asks for each row once, from the top. Write its preprocessed elements to `to`. The outputs last until the next run. */
void model_run_rows(model_arena_t *arena, void (*read_row)(void *user, int row, model_input_t *to), void *user);
/* These take a row of raw values, and preprocess them. */
void model_convert_row(int row, const float *values, model_input_t *input);
void model_convert_row_u8(int row, const uint8_t *values, model_input_t *input);
void model_convert_row_i16(int row, const int16_t *values, model_input_t *input);
//@if from_camera
/* Two bytes for each pixel, as red, green and blue from 0 to 255. Most cameras send the high byte first. */
void model_convert_row_rgb565(int row, const void *pixels, int high_byte_first, model_input_t *input);
//@end
//@else
/* These take raw values, and preprocess them. */
void model_set_input$n(model_arena_t *arena, const float *values);
void model_set_input_u8$n(model_arena_t *arena, const uint8_t *values);
void model_set_input_i16$n(model_arena_t *arena, const int16_t *values);
//@if from_camera
/* Two bytes for each pixel, row by row, as red, green and blue from 0 to 255. Most cameras send the high byte first. */
void model_set_input_rgb565$n(model_arena_t *arena, const void *pixels, int high_byte_first);
//@end
//@if normalised
/* No one format holds the raw values, so the model's own normalisation has become part of that preprocessing.
 * Elements written here must be normalised already, as set_input does it. */
//@else
/* Or write preprocessed elements here. */
//@end
model_input${n}_t *model_input$n(model_arena_t *arena);
//@end

//@ define_input
//@if rows
void model_convert_row(int row, const float *values, model_input_t *input)
{
    $from_f32
}

void model_convert_row_u8(int row, const uint8_t *values, model_input_t *input)
{
    $from_u8
}

void model_convert_row_i16(int row, const int16_t *values, model_input_t *input)
{
    $from_i16
}
//@if from_camera

void model_convert_row_rgb565(int row, const void *pixels, int high_byte_first, model_input_t *input)
{
    const uint8_t *bytes = (const uint8_t *)pixels;
    $from_camera
}
//@end
//@else
model_input${n}_t *model_input$n(model_arena_t *arena)
{
    return $pointer;
}

void model_set_input$n(model_arena_t *arena, const float *values)
{
    model_input${n}_t *input = model_input$n(arena);
    $from_f32
}

void model_set_input_u8$n(model_arena_t *arena, const uint8_t *values)
{
    model_input${n}_t *input = model_input$n(arena);
    $from_u8
}

void model_set_input_i16$n(model_arena_t *arena, const int16_t *values)
{
    model_input${n}_t *input = model_input$n(arena);
    $from_i16
}
//@if from_camera

void model_set_input_rgb565$n(model_arena_t *arena, const void *pixels, int high_byte_first)
{
    const uint8_t *bytes = (const uint8_t *)pixels;
    model_input${n}_t *input = model_input$n(arena);
    $from_camera
}
//@end
//@end

//@ declare_first_input
/* Names without a number mean input 0. */
#define MODEL_INPUT_SIZE MODEL_INPUT_SIZE_0
#define MODEL_INPUT_FRAC_BITS MODEL_INPUT_FRAC_BITS_0
#define MODEL_INPUT_SCALE MODEL_INPUT_SCALE_0
#define MODEL_INPUT_ZERO_POINT MODEL_INPUT_ZERO_POINT_0
typedef model_input_0_t model_input_t;
void model_set_input(model_arena_t *arena, const float *values);
void model_set_input_u8(model_arena_t *arena, const uint8_t *values);
void model_set_input_i16(model_arena_t *arena, const int16_t *values);
//@if camera
#define model_set_input_rgb565 model_set_input_rgb565_0
//@end
model_input_t *model_input(model_arena_t *arena);

//@ define_first_input
model_input_t *model_input(model_arena_t *arena) { return model_input_0(arena); }
void model_set_input(model_arena_t *arena, const float *values) { model_set_input_0(arena, values); }
void model_set_input_u8(model_arena_t *arena, const uint8_t *values) { model_set_input_u8_0(arena, values); }
void model_set_input_i16(model_arena_t *arena, const int16_t *values) { model_set_input_i16_0(arena, values); }

//@ declare_push
/* Streaming. A push takes the input's next $steps step(s) of time, and reuses what earlier ones computed. It returns 1
 * once a whole window has arrived since the reset. The outputs are then those of a run on the latest window. */
#define MODEL_HOP_SIZE $size
#define MODEL_HOPS_TO_FILL $hops
/* This takes preprocessed elements, and the next one raw values. */
int model_push(model_arena_t *arena, const model_input_t *hop);
int model_push_values(model_arena_t *arena, const float *values);

//@ define_push
static model_input_t *model_hop(model_arena_t *arena)
{
    return $pointer;
}

static int model_advance(model_arena_t *arena)
{
    model_i32_t *const hops = $counter;
//@if streamed

    $streamed

//@end
    if (*hops < MODEL_HOPS_TO_FILL - 1) {
        ++*hops;
        return 0;
    }
//@if whole

    $whole

//@end
    $outputs
    return 1;
}

int model_push(model_arena_t *arena, const model_input_t *hop)
{
    for (int i = 0; i < MODEL_HOP_SIZE; ++i)
        model_hop(arena)[i] = hop[i];
    return model_advance(arena);
}

int model_push_values(model_arena_t *arena, const float *values)
{
    model_input_t *input = model_hop(arena);
    $fromFloat
    return model_advance(arena);
}

//@ declare_classes
#define MODEL_CLASS_COUNT $count
/* In UTF-8. NULL for a number that is no class. */
const char *model_class_name(int index);

//@ define_classes
const char *model_class_name(int index)
{
    static const char *const names[MODEL_CLASS_COUNT] = {
        $names
    };
    return index >= 0 && index < MODEL_CLASS_COUNT ? names[index] : NULL;
}

//@ declare_output
/* Output "$name": $description */
#define MODEL_OUTPUT_SIZE$n $size
//@if scaled
#define MODEL_OUTPUT_FRAC_BITS$n $fraction /* only roughly: real = (integer - ZERO_POINT) * SCALE */
//@else
#define MODEL_OUTPUT_FRAC_BITS$n $fraction
//@end
#define MODEL_OUTPUT_SCALE$n $scale
#define MODEL_OUTPUT_ZERO_POINT$n $zeroPoint
typedef $type model_output${n}_t;
void model_get_output$n(const model_arena_t *arena, float *values);
const model_output${n}_t *model_output$n(const model_arena_t *arena);

//@ define_output
const model_output${n}_t *model_output$n(const model_arena_t *arena)
{
//@if constant
    (void)arena;
//@end
    return $pointer;
}

void model_get_output$n(const model_arena_t *arena, float *values)
{
    const model_output${n}_t *output = model_output$n(arena);
    for (int i = 0; i < MODEL_OUTPUT_SIZE$n; ++i)
//@if scaled
        values[i] = (float)((int32_t)output[i] - MODEL_OUTPUT_ZERO_POINT$n) * MODEL_OUTPUT_SCALE$n;
//@else
//@if step
        values[i] = (float)output[i] * $step;
//@else
        values[i] = (float)output[i];
//@end
//@end
}

//@ declare_first_output
/* Names without a number mean output 0. */
#define MODEL_OUTPUT_SIZE MODEL_OUTPUT_SIZE_0
#define MODEL_OUTPUT_FRAC_BITS MODEL_OUTPUT_FRAC_BITS_0
#define MODEL_OUTPUT_SCALE MODEL_OUTPUT_SCALE_0
#define MODEL_OUTPUT_ZERO_POINT MODEL_OUTPUT_ZERO_POINT_0
typedef model_output_0_t model_output_t;
void model_get_output(const model_arena_t *arena, float *values);
const model_output_t *model_output(const model_arena_t *arena);

//@ define_first_output
const model_output_t *model_output(const model_arena_t *arena) { return model_output_0(arena); }
void model_get_output(const model_arena_t *arena, float *values) { model_get_output_0(arena, values); }

//@ self_test
//@if rowNoise
typedef struct {
    uint32_t *seed;
    int divisor;
} model_noise_t;

static void model_noise_row(void *user, int row, model_input_t *to)
{
    const model_noise_t *noise = (const model_noise_t *)user;
    (void)row;
    for (int i = 0; i < MODEL_INPUT_ROW_SIZE; ++i) {
        const uint32_t seed = *noise->seed * 1664525u + 1013904223u;
        *noise->seed = seed;
        to[i] = (model_input_t)(($rowNoise) / noise->divisor)$firstScale;
    }
}

//@end
/* Runs the model on loud and then on quiet noise, and compares sums of its outputs and constants with Binpoint's. */
int model_self_test(model_arena_t *arena)
{
    uint32_t seed = 1;
    uint32_t checksum = 0;
//@if float
    float sum = 0.0f;
//@end
//@if external
    if (arena->weights == NULL)
        return 1;
//@end
    model_reset(arena);
    for (int divisor = 1; divisor <= $divisor; divisor *= $divisor) {
//@if rowNoise
        model_noise_t noise = {&seed, divisor};
        model_run_rows(arena, model_noise_row, &noise);
//@else
        $inputs
        model_run(arena);
//@end
        $outputs
    }
    model_reset(arena);
//@if pushNoise
    seed = 1;
    for (int hop = 0; hop < MODEL_HOPS_TO_FILL; ++hop) {
        for (int i = 0; i < MODEL_HOP_SIZE; ++i) {
            seed = seed * 1664525u + 1013904223u;
            model_hop(arena)[i] = (model_input_t)(($pushNoise) / $divisor)$firstScale;
        }
        checksum += (uint32_t)model_advance(arena);
    }
    $outputs
    model_reset(arena);
//@end
    $arrays
//@if float
    return !(checksum == $checksum && sum >= $least && sum <= $greatest);
//@else
    return checksum != $checksum;
//@end
}

//@ test_input
for (int i = 0; i < MODEL_INPUT_SIZE$n; ++i) {
    seed = seed * 1664525u + 1013904223u;
    model_input$n(arena)[i] = (model_input${n}_t)(($noise) / divisor)$scale;
}

//@ test_output
//@if float
for (int i = 0; i < MODEL_OUTPUT_SIZE$n; ++i) {
    const float value = model_output$n(arena)[i];
    if (value > -1e30f && value < 1e30f)
        sum += value * (float)(i % 7 + 1);
}
//@else
for (int i = 0; i < MODEL_OUTPUT_SIZE$n; ++i)
    checksum = checksum * 31 + (uint32_t)model_output$n(arena)[i];
//@end

//@ test_array
checksum += model_byte_sum($array, sizeof $array);
