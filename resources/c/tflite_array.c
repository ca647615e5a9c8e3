/* A TFLite model for TFLite Micro, written by Binpoint. Include it in one file:
 *
 *     static tflite::MicroMutableOpResolver<MODEL_TFLITE_OPERATOR_COUNT> resolver;
 *     MODEL_TFLITE_ADD_OPERATORS(resolver);
 *     tflite::MicroInterpreter interpreter(tflite::GetModel(model_tflite), resolver, arena, sizeof arena);
 */
#ifndef MODEL_TFLITE_H
#define MODEL_TFLITE_H

#define MODEL_TFLITE_BYTES $size
#define MODEL_TFLITE_OPERATOR_COUNT $count
#define MODEL_TFLITE_ADD_OPERATORS(resolver) \
    do { \
        $calls
    } while (0)

#if defined(__cplusplus)
alignas(16)
#elif defined(__GNUC__)
__attribute__((aligned(16)))
#else
_Alignas(16)
#endif
static const unsigned char model_tflite[MODEL_TFLITE_BYTES] = {
    $bytes
};

#endif
