#include "net.h"

void print(const char *text);

static net_arena_t arena;

int main(void)
{
    if (net_self_test(&arena) != 0) {
        print("This build does not compute what Binpoint simulated.\n");
        return 1;
    }
    print("The self-test passed.\n");

    /* A sensor would fill the input here. */
    for (int i = 0; i < NET_INPUT_SIZE; ++i)
        net_input(&arena)[i] = (net_input_t)(i % 100);
    net_run(&arena);

    const net_output_t *scores = net_output(&arena);
    int best = 0;
    for (int i = 1; i < NET_OUTPUT_SIZE; ++i)
        best = scores[i] > scores[best] ? i : best;
    const char digits[] = {(char)('0' + best / 10 % 10), (char)('0' + best % 10), '\n', '\0'};
    print("Class ");
    print(digits);
    return 0;
}
