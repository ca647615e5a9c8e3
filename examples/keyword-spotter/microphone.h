#ifndef MICROPHONE_H
#define MICROPHONE_H

#include <stdint.h>

/* Gives the next samples, and silence once the recording has ended. Returns how many were recorded. */
int microphone_read(int16_t* samples, int count);

#endif
