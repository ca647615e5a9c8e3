/* What an Arduino library has besides the C export. */

//@ properties
name=$name
version=1.0.0
author=Binpoint $version
maintainer=You
sentence=A neural network in plain C.
paragraph=It needs no interpreter and no heap.
category=Data Processing
url=
architectures=*
includes=$header

//@ sketch
// Checks that this board computes what Binpoint simulated, and then runs the model once a second.
#include <$header>

static model_arena_t arena;

//@if byRows
// Put your camera's next row here. With raw values, model_convert_row_u8 also preprocesses them.
static void readRow(void *, int, model_input_t *to)
{
    for (long i = 0; i < MODEL_INPUT_ROW_SIZE; ++i)
        to[i] = 0;
}

//@end
void setup()
{
    Serial.begin(115200);
    while (!Serial) {
    }
    Serial.println(model_self_test(&arena) == 0 ? F("The self-test passed.") : F("The self-test FAILED."));
}

void loop()
{
//@if byRows
    const unsigned long start = micros();
    model_run_rows(&arena, readRow, nullptr);
//@else
    // Put your sensor's readings here. With an array of raw values, model_set_input also preprocesses them.
//@if streams
    static model_input_t hop[MODEL_HOP_SIZE];

    const unsigned long start = micros();
    if (!model_push(&arena, hop))
        return;
//@else
    for (long i = 0; i < MODEL_INPUT_SIZE; ++i)
        model_input(&arena)[i] = 0;

    const unsigned long start = micros();
    model_run(&arena);
//@end
//@end
    const unsigned long elapsed = micros() - start;

    const model_output_t *output = model_output(&arena);
    long largest = 0;
    for (long i = 1; i < MODEL_OUTPUT_SIZE; ++i)
        largest = output[i] > output[largest] ? i : largest;
    Serial.print(F("Output "));
    Serial.print(largest);
    Serial.print(F(" is the largest, at "));
    Serial.print(((float)output[largest] - MODEL_OUTPUT_ZERO_POINT) * MODEL_OUTPUT_SCALE, 3);
    Serial.print(F(". That took "));
    Serial.print(elapsed);
    Serial.println(F(" microseconds."));
    delay(1000);
}
