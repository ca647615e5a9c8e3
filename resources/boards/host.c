/* The board that is this computer. */
#include "board.h"

#include <stdio.h>
#include <stdlib.h>

static FILE *input;
static FILE *output;

static void require(int condition, const char *file)
{
    if (!condition) {
        perror(file);
        exit(EXIT_FAILURE);
    }
}

void boardRead(void *data, size_t bytes)
{
    require(fread(data, 1, bytes, input) == bytes, "input");
}

void boardWrite(const void *data, size_t bytes)
{
    require(fwrite(data, 1, bytes, output) == bytes, "output");
}

uint32_t boardClock(void)
{
    return 0;
}

uint32_t boardInstructions(uint32_t clockBefore, uint32_t clockAfter)
{
    return clockAfter - clockBefore;
}

void boardMeasure(void (*function)(void), uint32_t *instructions, uint32_t *stackBytes)
{
    function();
    *instructions = *stackBytes = 0;
    require(fflush(output) == 0, "output");
}

int main(void)
{
    require((input = fopen("input", "rb")) != NULL, "input");
    require((output = fopen("output", "wb")) != NULL, "output");
    harness();
    require(fclose(output) == 0, "output");
    return fclose(input);
}
