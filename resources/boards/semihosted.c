/* A QEMU board, with files by semihosting. core.c is the file for its family of cores. */
#include "board.h"

#include <string.h>

#define PAINT 0xa5c3e187u
#define PAINTED_WORDS 16384

enum { SYS_OPEN = 1, SYS_WRITE0 = 4, SYS_WRITE = 5, SYS_READ = 6, SYS_EXIT = 0x18 };
enum { OPEN_TO_READ = 1, OPEN_TO_WRITE = 5 };

extern uint32_t bssStart, bssEnd, stackTop;
static uint32_t input;
static uint32_t output;

static void runHarness(void);
static void faultHandler(void);

#include "core.c"

/* With a message, the program has failed. */
static void stop(const char *message)
{
    if (message)
        semihost(SYS_WRITE0, message);
    for (;;)
        semihost(SYS_EXIT, (void *)(message ? 0x20023 : 0x20026));
}

/* For -fstack-protector: the C library's own would need a heap. */
uintptr_t __stack_chk_guard = PAINT;

void __stack_chk_fail(void)
{
    stop("the stack was overwritten\n");
}

static uint32_t openFile(const char *name, uint32_t mode)
{
    const uint32_t arguments[] = {(uint32_t)name, mode, strlen(name)};
    return semihost(SYS_OPEN, arguments);
}

void boardRead(void *data, size_t bytes)
{
    const uint32_t arguments[] = {input, (uint32_t)data, bytes};
    if (bytes > 0 && semihost(SYS_READ, arguments) != 0)
        stop("cannot read the input\n");
}

void boardWrite(const void *data, size_t bytes)
{
    const uint32_t arguments[] = {output, (uint32_t)data, bytes};
    if (semihost(SYS_WRITE, arguments) != 0)
        stop("cannot write the output\n");
}

static __attribute__((noipa)) uint32_t timed(void (*function)(void))
{
    const uint32_t before = boardClock();
    function();
    return boardInstructions(before, boardClock());
}

static __attribute__((noipa)) uint32_t stackOf(void (*function)(void), uint32_t *instructions)
{
    volatile uint32_t *top;
    volatile uint32_t *word;
    __asm volatile(COPY_STACK_POINTER : "=r"(top));
    for (word = top - PAINTED_WORDS; word < top; ++word)
        *word = PAINT;
    *instructions = timed(function);
    for (word = top - PAINTED_WORDS; word < top && *word == PAINT;)
        ++word;
    return (uint32_t)(top - word) * 4;
}

void boardMeasure(void (*function)(void), uint32_t *instructions, uint32_t *stackBytes)
{
    uint32_t overhead;
    *stackBytes = stackOf(function, instructions);
    stackOf(justReturn, &overhead);
    *instructions -= overhead - 1;
}

static void runHarness(void)
{
    for (volatile uint32_t *word = &bssStart; word < &bssEnd; ++word)
        *word = 0;
    input = openFile("input", OPEN_TO_READ);
    output = openFile("output", OPEN_TO_WRITE);
    harness();
    stop(NULL);
}

static __attribute__((aligned(4))) void faultHandler(void)
{
    stop("the core took a fault\n");
}
