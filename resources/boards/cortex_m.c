/* QEMU's MPS2 and MPS3 boards.
 *
 * Under -icount shift=7 each instruction takes 128 ns of virtual time. The counter at COUNTER_ADDRESS ticks every
 * TICK_NS, which is less than half of that, so rounding gives the exact number of instructions. */
#define REGISTER(address) (*(volatile uint32_t *)(address))
#define COPY_STACK_POINTER "mov %0, sp"

static uint32_t semihost(uint32_t operation, const void *argument)
{
    register uint32_t r0 __asm("r0") = operation;
    register const void *r1 __asm("r1") = argument;
    __asm volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

uint32_t boardClock(void)
{
    return REGISTER(COUNTER_ADDRESS);
}

uint32_t boardInstructions(uint32_t clockBefore, uint32_t clockAfter)
{
    return (uint32_t)(((uint64_t)(clockAfter - clockBefore) * TICK_NS + 64) >> 7);
}

static __attribute__((naked)) void justReturn(void)
{
    __asm("bx lr");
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
    runHarness();
}

__attribute__((section(".vectors"), used)) static void *const vectors[] = {
    &stackTop, resetHandler, faultHandler, faultHandler, faultHandler, faultHandler, faultHandler, faultHandler};
