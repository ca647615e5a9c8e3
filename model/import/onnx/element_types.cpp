#include "model/import/onnx/element_types.h"

#include "model/import/onnx/operators.h"

#include <algorithm>
#include <cmath>

namespace binpoint::onnx_import {
namespace {

/// Their results are among their operands' values, or they say themselves what type they give.
constexpr std::string_view takeAnyType =
    "Cast CastLike Clip Concat ConcatFromSequence ConstantOfShape DepthToSpace DequantizeLinear Dropout Equal Expand "
    "Flatten Gather GatherElements GatherND GlobalMaxPool Greater GreaterOrEqual Identity IsInf IsNaN Less LessOrEqual "
    "Max MaxPool Min Pad QuantizeLinear Range ReduceMax ReduceMin Relu Reshape ReverseSequence ScatterND SequenceAt "
    "SequenceConstruct Shape Sign Size Slice SpaceToDepth Split SplitToSequence Squeeze Tile Transpose Trilu Unsqueeze "
    "ArgMax ArgMin TopK ai.onnx.ml.ArrayFeatureExtractor ai.onnx.ml.Binarizer ai.onnx.ml.LinearClassifier "
    "ai.onnx.ml.LinearRegressor ai.onnx.ml.Normalizer ai.onnx.ml.Scaler ai.onnx.ml.ZipMap";
constexpr std::string_view takeTruths = "And Not Or Where Xor";
constexpr std::string_view keepNumbersWhole =
    "Abs Add Ceil CumSum Einsum Floor MatMul Mul Neg PRelu ReduceL1 ReduceProd ReduceSum ReduceSumSquare Round Sub Sum";

bool staysWhole(const FileNode& node)
{
    const auto isWhole = [&](const char* name) { return std::fmod(node.real(name, 1.0F), 1.0F) == 0; };
    if (node.op == "Gemm" || node.op == "Shrink")
        return isWhole("alpha") && isWhole("beta") && isWhole("bias");
    if (node.op == "Resize" || node.op == "Upsample")
        return node.text("mode", "nearest") == "nearest" && isWhole("extrapolation_value");
    return lists(keepNumbersWhole, node.op);
}

void checkTruths(const Call& call)
{
    for (int i = 0; i < (call.node.op == "Where" ? 1 : call.operandCount()); ++i)
        if (call.type(i).kind != ElementType::Kind::Boolean)
            refuse("{} takes booleans, which '{}' does not hold; cast it first", call.node.op, call.node.inputs[i]);
}

void checkComputedIntegers(const Call& call)
{
    const std::string& op = call.node.op;
    const ElementType type = call.type(0);
    if (!staysWhole(call.node))
        refuse("{} on integers cuts off fractions, which is not supported; cast them to float first", op);
    if ((type.bits < 32 && lists("Add Einsum Mul Sub", op)) ||
        (type.kind == ElementType::Kind::Unsigned && op == "Sub"))
        refuse("{} on {}{}-bit integers wraps around, which is not supported; cast them to float first", op,
               type.bits < 32 ? "" : "unsigned ", type.bits);
}

void warnOfLostDigits(Call& call, const Array& array)
{
    constexpr float exactBelow = 0x1p24F;
    if (std::ranges::any_of(array.values, [](float value) { return std::abs(value) >= exactBelow; }))
        call.conversion.notice(fmt::format("{} computes with integers of 2^24 or more, whose last digits are lost in "
                                           "float32",
                                           call.node.op),
                               Problem::Severity::Warning);
}

} // namespace

float asInteger(float value, ElementType type)
{
    const double whole = std::trunc(value);
    if (whole >= type.lowest() && whole <= type.highest())
        return static_cast<float>(whole);
    const double span = std::ldexp(1.0, type.bits);
    return static_cast<float>(whole - std::floor((whole - type.lowest()) / span) * span);
}

void applyElementTypes(Call& call, std::vector<Value>& results)
{
    if (!call.has(0) || lists(takeAnyType, call.node.op))
        return;
    if (lists(takeTruths, call.node.op))
        return checkTruths(call);
    const ElementType type = call.type(0);
    if (type.kind == ElementType::Kind::Boolean)
        refuse("{} does not take booleans; cast them first", call.node.op);
    if (!type.isInteger())
        return;
    for (int i = 0; i < call.operandCount(); ++i)
        if (call.has(i) && call.type(i).isInteger() && call.isConstant(i))
            warnOfLostDigits(call, call.constant(i));
    for (Value& result : results) {
        if (!call.conversion.isConstant(result)) {
            checkComputedIntegers(call);
            continue;
        }
        Array array = result.literal ? *result.literal : call.builder.array(result.node);
        warnOfLostDigits(call, array);
        std::ranges::for_each(array.values, [&](float& value) { value = asInteger(value, type); });
        result = Value::of(std::move(array), type);
    }
}

} // namespace binpoint::onnx_import
