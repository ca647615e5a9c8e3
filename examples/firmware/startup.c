/* Starts main, and talks to the emulator by semihosting. On a real board, the vendor's start-up code does this. */
#include <stdint.h>

extern char bss_start[], bss_end[], stack_top[];
int main(void);

static void semihost(uint32_t operation, uintptr_t argument)
{
    register uint32_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void print(const char *text)
{
    semihost(0x04, (uintptr_t)text);
}

void reset(void)
{
    for (char *byte = bss_start; byte < bss_end; ++byte)
        *byte = 0;
    semihost(0x18, main() == 0 ? 0x20026 : 0x20023); /* stop: done, or failed */
}

__attribute__((section(".vectors"), used)) static const struct {
    char *stack;
    void (*start)(void);
} vectors = {stack_top, reset};
