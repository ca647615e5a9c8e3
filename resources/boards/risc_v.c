/* QEMU's RISC-V board "virt". Under -icount shift=0, the core's own counter is exact. */
#define COPY_STACK_POINTER "mv %0, sp"
#define WITH_CSR(instruction) ".option push\n .option arch, +zicsr\n " instruction "\n .option pop"

static uint32_t semihost(uint32_t operation, const void *argument)
{
    register uint32_t a0 __asm("a0") = operation;
    register const void *a1 __asm("a1") = argument;
    __asm volatile(".balign 16\n .option push\n .option norvc\n"
                   "slli zero, zero, 0x1f\n ebreak\n srai zero, zero, 7\n .option pop"
                   : "+r"(a0) : "r"(a1) : "memory");
    return a0;
}

uint32_t boardClock(void)
{
    uint32_t count;
    __asm volatile(WITH_CSR("csrr %0, minstret") : "=r"(count) : : "memory");
    return count;
}

uint32_t boardInstructions(uint32_t clockBefore, uint32_t clockAfter)
{
    return clockAfter - clockBefore;
}

static __attribute__((naked)) void justReturn(void)
{
    __asm("ret");
}

__attribute__((used)) static void begin(void)
{
    static uint32_t threadLocals[16]; /* errno */
    __asm volatile(WITH_CSR("csrw mtvec, %0") "\n mv tp, %1" : : "r"(faultHandler), "r"(threadLocals));
    runHarness();
}

__attribute__((naked, section(".start"))) void resetHandler(void)
{
    __asm("la sp, stackTop\n tail begin");
}
