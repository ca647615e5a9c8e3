/* Runs an exported model on samples, and writes out all that it computes.
 *
 * Input: the weights if they are external, the number of samples, and then their raw values as floats.
 * Output, for each sample: with a trace, each layer's or row's elements and instructions; the outputs; and the run's
 * instructions and stack. If it streams, the input goes on with a number of hops and their elements, and the output
 * with each push's result, instructions and new outputs. At the end: the self-test's result, and how many guard bytes have changed. */
#include "board.h"
#include "$header"

#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) (void)0
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) (void)0
#endif

#define PATTERN 0xa5
#define GUARD_BYTES 256

static struct {
    uint8_t below[GUARD_BYTES];
    model_arena_t arena;
    uint8_t above[GUARD_BYTES];
} memory;
static float values[$largestInput];
//@if external
static uint64_t weights[MODEL_WEIGHTS_BYTES / 8 + 1];
//@end
static int tracing;
static uint32_t layerStart;

static void writeWord(uint32_t word)
{
    boardWrite(&word, sizeof word);
}

void harnessTrace(const model_layer_t *layer)
{
    const uint32_t instructions = boardInstructions(layerStart, boardClock());
    const int32_t row = layer->row == layer->pitch ? layer->count : layer->row;
    if (!tracing)
        return;
    for (int32_t i = 0; i < layer->count / row; ++i)
        boardWrite((const uint8_t *)layer->values + i * layer->pitch * layer->bytes, (size_t)(row * layer->bytes));
    writeWord(instructions);
    layerStart = boardClock();
}

//@if byRows
static model_input_t picture[MODEL_INPUT_ROWS][MODEL_INPUT_ROW_SIZE];

static void readRow(void *user, int row, model_input_t *to)
{
    int *next = (int *)user;
    memcpy(to, picture[*next], sizeof picture[0]); /* so a row out of turn shows as a wrong input */
    *next = (row + 1) % MODEL_INPUT_ROWS;
}

static void run(void)
{
    int next = 0;
    model_run_rows(&memory.arena, readRow, &next);
}
//@else
static void run(void)
{
    model_run(&memory.arena);
}
//@end

static void runSample(void)
{
    uint32_t instructions;
    uint32_t stackBytes;
//@if byRows
    boardRead(values, MODEL_INPUT_SIZE * sizeof(float));
    for (int row = 0; row < MODEL_INPUT_ROWS; ++row)
        model_convert_row(row, values + row * MODEL_INPUT_ROW_SIZE, picture[row]);
//@else
    $setInputs
//@end
    boardMeasure(run, &instructions, &stackBytes);
    $writeOutputs
    writeWord(instructions);
    writeWord(stackBytes);
}

//@if streams
static model_input_t hop[MODEL_HOP_SIZE];
static int isNew;

static void push(void)
{
    isNew = model_push(&memory.arena, hop);
}

static void pushAll(void)
{
    uint32_t hops;
    boardRead(&hops, sizeof hops);
    while (hops-- > 0) {
        uint32_t instructions;
        uint32_t stackBytes;
        boardRead(hop, sizeof hop);
        boardMeasure(push, &instructions, &stackBytes);
        writeWord((uint32_t)isNew);
        writeWord(instructions);
        if (isNew) {
            $writeOutputs
        }
    }
}
//@end

void harness(void)
{
    uint32_t samples;
    uint32_t damage = 0;
    memset(&memory, PATTERN, sizeof memory);
    ASAN_POISON_MEMORY_REGION(memory.below, GUARD_BYTES);
    ASAN_POISON_MEMORY_REGION(memory.above, GUARD_BYTES);
//@if external
    boardRead(weights, MODEL_WEIGHTS_BYTES);
    if (model_set_weights(&memory.arena, weights, MODEL_WEIGHTS_BYTES) != 0)
        return;
//@end

    boardRead(&samples, sizeof samples);
    model_reset(&memory.arena);
    for (tracing = 1; samples > 0; --samples)
        runSample();
    tracing = 0;
//@if streams
    model_reset(&memory.arena);
    pushAll();
//@end
    writeWord((uint32_t)model_self_test(&memory.arena));

    ASAN_UNPOISON_MEMORY_REGION(&memory, sizeof memory);
    for (int i = 0; i < GUARD_BYTES; ++i)
        damage += (uint32_t)((memory.below[i] != PATTERN) + (memory.above[i] != PATTERN));
    writeWord(damage);
}
