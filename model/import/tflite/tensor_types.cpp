#include "model/import/tflite/tensor_types.h"

#include <algorithm>
#include <cmath>

namespace binpoint::tflite {
namespace {

template <class Enum>
bool isAmong(Enum value, std::initializer_list<Enum> values)
{
    return std::ranges::find(values, value) != values.end();
}

/// Each element of its result is one of its operands' or a constant.
bool onlyPicks(schema::Code code)
{
    using enum schema::Code;
    static const OperatorTable moving = movementOperators();
    return moving.contains(code) || isAmong(code, {MAXIMUM, MINIMUM, REDUCE_MAX, REDUCE_MIN, MAX_POOL_2D,
                                                   RESIZE_NEAREST_NEIGHBOR, SELECT, SELECT_V2, READ_VARIABLE});
}

} // namespace

bool holdsIntegers(const schema::Tensor& tensor)
{
    using enum schema::Type;
    return isAmong(tensor.type(), {INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64}) &&
           scalingsOf(tensor).empty();
}

bool wrapsRound(const schema::Tensor& tensor)
{
    return holdsIntegers(tensor) && !isAmong(tensor.type(), {schema::Type::INT32, schema::Type::INT64});
}

void checkType(const schema::Tensor& tensor)
{
    using enum schema::Type;
    if (isAmong(tensor.type(), {FLOAT32, FLOAT16, FLOAT64, BFLOAT16, BOOL, INT8, INT16, INT32, INT64, UINT8, UINT16,
                                UINT32, UINT64, RESOURCE}))
        return;
    const std::string name = schema::EnumNameType(tensor.type());
    refuse("tensors of the type {} are not supported",
           name.empty() ? std::to_string(static_cast<int>(tensor.type())) : name);
}

void checkTypes(const TfliteFile& file, const schema::Operator& op)
{
    using enum schema::Code;
    const schema::Code code = file.code(op);
    const bool takesComplex =
        isAmong(code, {COMPLEX_ABS, REAL, IMAG, RESHAPE, SQUEEZE, EXPAND_DIMS, TRANSPOSE, SLICE, STRIDED_SLICE});
    for (const int input : listOf(op.inputs()))
        if (input >= 0 && !(takesComplex && file.tensor(input).type() == schema::Type::COMPLEX64))
            checkType(file.tensor(input));
    for (const int output : listOf(op.outputs())) {
        const schema::Tensor& result = file.tensor(output);
        if (result.type() != schema::Type::COMPLEX64 || !(takesComplex || code == RFFT2D))
            checkType(result);
        if (!holdsIntegers(result) || onlyPicks(code) ||
            isAmong(code, {CAST, RELU, RELU6, ARG_MAX, ARG_MIN, TOPK_V2, WHILE}))
            continue;
        if (wrapsRound(result) || !isAmong(code, {ADD, ADD_N, SUB, MUL, DIV, NEG, ABS, POW, SQUARE, SQUARED_DIFFERENCE,
                                                  SUM, MEAN, REDUCE_PROD, BATCH_MATMUL}))
            refuse("it would wrap or round its result of the type {}, which is not supported. Cast to float32 first",
                   schema::EnumNameType(result.type()));
    }
}

std::optional<FileScale> fileScaleOf(const schema::Tensor& tensor)
{
    using enum schema::Type;
    const std::vector<Scaling> scalings = scalingsOf(tensor);
    if (scalings.size() != 1 || !isAmong(tensor.type(), {INT8, UINT8, INT16}) ||
        !std::in_range<int>(scalings[0].zeroPoint))
        return std::nullopt;
    return FileScale{scalings[0].scale, static_cast<int>(scalings[0].zeroPoint), tensor.type() == INT16 ? 16 : 8,
                     tensor.type() != UINT8};
}

RealRange rangeOf(const schema::Tensor& tensor)
{
    using enum schema::Type;
    const std::vector<Scaling> scalings = scalingsOf(tensor);
    if (scalings.size() != 1 || !(scalings[0].scale > 0) || !isAmong(tensor.type(), {INT8, UINT8, INT16}))
        return {};
    const float step = scalings[0].scale;
    const float levels = tensor.type() == INT16 ? 65536 : 256;
    const float lowest = (tensor.type() == UINT8 ? 0 : -levels / 2) - static_cast<float>(scalings[0].zeroPoint);
    const float high = step * (lowest + levels - 1);
    // A converter drops a ReLU6 whose work the saturation does. Exporters know that activation by its exact limit.
    return {step * lowest, lowest == 0 && std::abs(high - 6) < step ? 6 : high};
}

bool canSaturate(const TfliteFile& file, const schema::Operator& op)
{
    using enum schema::Code;
    const schema::Code code = file.code(op);
    // The results of these have fixed ranges, which hold all that they can give to within a step.
    if (flatbuffers::VectorLength(op.outputs()) != 1 || isAmong(code, {SOFTMAX, LOGISTIC, TANH, L2_NORMALIZATION}))
        return false;
    if (!onlyPicks(code) && !isAmong(code, {QUANTIZE, AVERAGE_POOL_2D, RESIZE_BILINEAR}))
        return true;
    const RealRange result = rangeOf(file.tensor(op.outputs()->Get(0)));
    return std::ranges::any_of(listOf(op.inputs()), [&](int input) {
        if (input < 0 || holdsIntegers(file.tensor(input)) || file.tensor(input).type() == schema::Type::RESOURCE ||
            file.tensor(input).type() == schema::Type::BOOL)
            return false;
        const RealRange operand = rangeOf(file.tensor(input));
        return operand.low < result.low || operand.high > result.high;
    });
}

} // namespace binpoint::tflite
