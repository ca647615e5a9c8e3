/* Plays a WAV file from flash. On a real board, the I2S or PDM driver takes its place. */
#include "microphone.h"

#include <string.h>

__asm__(".pushsection .rodata\n"
        "wav_start: .incbin \"sound.wav\"\n"
        "wav_end:\n"
        ".popsection");
extern const uint8_t wav_start[], wav_end[];

static const uint8_t *next;
static const uint8_t *end;

static void find_samples(void)
{
    enum { file_header = 12, chunk_header = 8 };
    next = end = wav_end;
    for (const uint8_t *chunk = wav_start + file_header; chunk + chunk_header <= wav_end;) {
        const uint8_t *body = chunk + chunk_header;
        uint32_t size;
        memcpy(&size, chunk + 4, sizeof size);
        if (size > (uint32_t)(wav_end - body))
            size = (uint32_t)(wav_end - body);
        if (memcmp(chunk, "data", 4) == 0) {
            next = body;
            end = body + size;
        }
        chunk = body + size + size % 2;
    }
}

int microphone_read(int16_t *samples, int count)
{
    if (!next)
        find_samples();
    const int left = (int)(end - next) / 2;
    const int recorded = left < count ? left : count;
    memset(samples, 0, count * sizeof *samples);
    memcpy(samples, next, recorded * sizeof *samples);
    next += recorded * sizeof *samples;
    return recorded;
}
