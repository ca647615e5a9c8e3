#include "codegen/tflite/operator_facts.h"

#include <map>

namespace binpoint::tflite {

const OperatorFacts& factsOf(schema::Code code)
{
    using enum schema::Code;
    static const std::map<schema::Code, OperatorFacts> table{
        {ABS, {"Abs"}},
        {ADD, {"Add"}},
        {AVERAGE_POOL_2D, {"AveragePool2D"}},
        {BATCH_MATMUL, {"BatchMatMul", 1, 2, false}},
        {BROADCAST_TO, {"BroadcastTo", 2, 3}},
        {CAST, {"Cast", 1, 1}},
        {CONCATENATION, {"Concatenation"}},
        {CONV_2D, {"Conv2D", 1, 3}},
        {COS, {"Cos"}},
        {DEPTHWISE_CONV_2D, {"DepthwiseConv2D", 2, 3}},
        {DIV, {"Div"}},
        {ELU, {"Elu"}},
        {EXP, {"Exp"}},
        {FULLY_CONNECTED, {"FullyConnected", 1, 4}},
        {GATHER, {"Gather"}},
        {GREATER, {"Greater"}},
        {HARD_SWISH, {"HardSwish", 1, 1}},
        {LEAKY_RELU, {"LeakyRelu", 1, 1}},
        {LOG, {"Log"}},
        {LOGISTIC, {"Logistic"}},
        {MAXIMUM, {"Maximum"}},
        {MAX_POOL_2D, {"MaxPool2D"}},
        {MEAN, {"Mean"}},
        {MINIMUM, {"Minimum"}},
        {MUL, {"Mul"}},
        {PAD, {"Pad"}},
        {PADV2, {"PadV2"}},
        {PRELU, {"Prelu", 1, 1}},
        {QUANTIZE, {"Quantize", 1, 1}},
        {REDUCE_MAX, {"ReduceMax"}},
        {REDUCE_MIN, {"ReduceMin", 1, 2, false}},
        {RELU, {"Relu"}},
        {RELU6, {"Relu6"}},
        {RESHAPE, {"Reshape", 1, 1}},
        {RESIZE_BILINEAR, {"ResizeBilinear", 3, 3}},
        {RSQRT, {"Rsqrt"}},
        {SELECT_V2, {"SelectV2"}},
        {SIN, {"Sin"}},
        {SOFTMAX, {"Softmax"}},
        {SQRT, {"Sqrt"}},
        {STRIDED_SLICE, {"StridedSlice"}},
        {SUB, {"Sub"}},
        {SUM, {"Sum"}},
        {TANH, {"Tanh"}},
        {TRANSPOSE, {"Transpose"}},
        {TRANSPOSE_CONV, {"TransposeConv", 3, 3}},
    };
    return table.at(code);
}

} // namespace binpoint::tflite
