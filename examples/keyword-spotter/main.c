#include "kws.h"
#include "microphone.h"

void print(const char *text);

/* A word counts once it has led for so many pushes in a row. A class named like "_silence" is no word. */
enum { steady_pushes = 8 };

static kws_arena_t arena;

static int leading_class(void)
{
    const kws_output_t *scores = kws_output(&arena);
    int best = 0;
    for (int i = 1; i < KWS_CLASS_COUNT; ++i)
        best = scores[i] > scores[best] ? i : best;
    return best;
}

int main(void)
{
    if (kws_self_test(&arena) != 0) {
        print("This build does not compute what Binpoint simulated.\n");
        return 1;
    }
    print("The self-test passed.\n");

    int16_t hop[KWS_HOP_SIZE];
    int leader = -1;
    int led_for = 0;
    int results = 0;
    while (microphone_read(hop, KWS_HOP_SIZE) > 0 || results < steady_pushes) {
        if (!kws_push(&arena, hop))
            continue; /* the first window is still filling */
        ++results;
        const int best = leading_class();
        led_for = best == leader ? led_for + 1 : 1;
        leader = best;
        if (led_for == steady_pushes && kws_class_name(leader)[0] != '_') {
            print("Heard ");
            print(kws_class_name(leader));
            print("\n");
        }
    }
    return 0;
}
