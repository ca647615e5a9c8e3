/* What the harness needs from the machine that it runs on. */
#include <stddef.h>
#include <stdint.h>

/* From the file "input" and to the file "output", in the working folder. A failure ends the program. */
void boardRead(void *data, size_t bytes);
void boardWrite(const void *data, size_t bytes);

/* A machine that cannot measure gives 0. */
uint32_t boardClock(void);
uint32_t boardInstructions(uint32_t clockBefore, uint32_t clockAfter);
/* Calls the function, and tells how many instructions and bytes of stack it took. */
void boardMeasure(void (*function)(void), uint32_t *instructions, uint32_t *stackBytes);

void harness(void);
