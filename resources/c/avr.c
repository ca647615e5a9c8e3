/* AVR. A plain pointer leads to RAM there, so constants stay in flash only if each is read by a call. */

//@ MODEL_IN_FLASH
#ifdef __AVR__
#include <avr/pgmspace.h>
#define MODEL_IN_FLASH PROGMEM
#else
#define MODEL_IN_FLASH
#endif

//@ model_read_$T
/* A constant that is MODEL_IN_FLASH. */
MODEL_INLINE $type model_read_$T(const void *constant)
{
#ifdef __AVR__
//@if byte
    return ($type)pgm_read_byte(constant);
//@else
    $type value;
    memcpy_P(&value, constant, sizeof value);
    return value;
//@end
#else
    return *(const $type *)constant;
#endif
}

//@ model_byte_sum
static uint32_t model_byte_sum(const void *data, size_t bytes)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < bytes; ++i)
        sum += model_read_u8((const uint8_t *)data + i);
    return sum;
}
