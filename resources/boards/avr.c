/* An ATmega1284P under simavr, which has no files. The input lies in flash, behind the code, and the output goes to the
 * serial port in lines of hex. */
#include "board.h"

#include <avr/io.h>
#include <avr/pgmspace.h>

__asm(".pushsection .fini0, \"a\"\n.global input\ninput: .incbin \"input\"\n.balign 2\n.popsection");
extern const char input[];

static uint32_t next;

static void send(char character)
{
    UDR0 = character; /* simavr takes it at once, and would sleep if asked whether it can */
}

void boardRead(void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; ++i)
        ((uint8_t *)data)[i] = pgm_read_byte_far(next++);
}

void boardWrite(const void *data, size_t bytes)
{
    enum { LINE_BYTES = 64 };
    for (size_t i = 0; i < bytes; ++i) {
        const uint8_t byte = ((const uint8_t *)data)[i];
        if (i % LINE_BYTES == 0)
            send('<');
        send("0123456789abcdef"[byte >> 4]);
        send("0123456789abcdef"[byte & 15]);
        if (i % LINE_BYTES == LINE_BYTES - 1 || i == bytes - 1) {
            send('>');
            send('\n');
        }
    }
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
}

int main(void)
{
    next = pgm_get_far_address(input);
    UCSR0B = 1 << TXEN0;
    harness();
    __asm("cli\n sleep");
}
