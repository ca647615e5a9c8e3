/* QEMU's MPS2 and MPS3 boards, with files by semihosting.
 *
 * Under -icount shift=7 each instruction takes 128 ns of virtual time. The counter at COUNTER_ADDRESS ticks every
 * TICK_NS, which is less than half of that, so rounding gives the exact number of instructions. */
#include "board.h"

#include <string.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define PAINT 0xa5c3e187u
#define PAINTED_WORDS 16384

enum { SYS_OPEN = 1, SYS_WRITE0 = 4, SYS_WRITE = 5, SYS_READ = 6, SYS_EXIT = 0x18 };
enum { OPEN_TO_READ = 1, OPEN_TO_WRITE = 5 };

extern uint32_t bssStart, bssEnd, stackTop;
static uint32_t input;
static uint32_t output;

static uint32_t semihost(uint32_t operation, const void *argument)
{
    register uint32_t r0 __asm("r0") = operation;
    register const void *r1 __asm("r1") = argument;
    __asm volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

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

uint32_t boardClock(void)
{
    return REGISTER(COUNTER_ADDRESS);
}

uint32_t boardInstructions(uint32_t clockBefore, uint32_t clockAfter)
{
    return (uint32_t)(((uint64_t)(clockAfter - clockBefore) * TICK_NS + 64) >> 7);
}

static __attribute__((noipa)) uint32_t timed(void (*function)(void))
{
    const uint32_t before = boardClock();
    function();
    return boardInstructions(before, boardClock());
}

static __attribute__((naked)) void justReturn(void)
{
    __asm("bx lr");
}

static __attribute__((noipa)) uint32_t stackOf(void (*function)(void), uint32_t *instructions)
{
    volatile uint32_t *top;
    volatile uint32_t *word;
    __asm volatile("mov %0, sp" : "=r"(top));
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

void resetHandler(void)
{
#if __ARM_ARCH == 6
    REGISTER(0xe000ed14) |= 8; /* the board has a Cortex-M3, so make unaligned accesses fault as on an M0 */
#else
    REGISTER(0xe000ed88) |= 0xf << 20; /* the FPU and Helium */
#endif
#if __ARM_ARCH >= 8
    REGISTER(0xe000ed14) |= 1 << 19; /* low-overhead loops */
#endif
    __asm volatile("dsb; isb" ::: "memory");
    for (volatile uint32_t *word = &bssStart; word < &bssEnd; ++word)
        *word = 0;
    input = openFile("input", OPEN_TO_READ);
    output = openFile("output", OPEN_TO_WRITE);
    harness();
    stop(NULL);
}

static void faultHandler(void)
{
    stop("the core took a fault\n");
}

__attribute__((section(".vectors"), used)) static void *const vectors[] = {
    &stackTop, resetHandler, faultHandler, faultHandler, faultHandler, faultHandler, faultHandler, faultHandler};
