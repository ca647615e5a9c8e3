/* The one source file that holds the exported model's implementation. */
#include "$header"

//@if traced
void harnessTrace(const model_layer_t *layer);
#define MODEL_TRACE(layer) harnessTrace(layer)
//@end
#define MODEL_IMPLEMENTATION
#include "$implementation"
