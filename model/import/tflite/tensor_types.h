#pragma once

#include "model/import/tflite/operator_call.h"

/// What the types of an operator's tensors mean to its arithmetic.
namespace binpoint::tflite {

/// Whether it holds integers that stand for themselves, and not for reals.
bool holdsIntegers(const schema::Tensor& tensor);

/// Whether it holds such integers in a type that ordinary numbers can overflow.
bool wrapsRound(const schema::Tensor& tensor);

/// Refuses a tensor that is not made of plain numbers.
void checkType(const schema::Tensor& tensor);

/// Checks each of the operator's tensors, and refuses integers that it would wrap or round in a way of its own.
void checkTypes(const TfliteFile& file, const schema::Operator& op);

/// Nothing unless it has one scale, and integers of 8 or 16 bits.
std::optional<FileScale> fileScaleOf(const schema::Tensor& tensor);

struct RealRange {
    float low = -unbounded;
    float high = unbounded;
};

/// The reals that a quantized tensor can hold. Unbounded for any other.
RealRange rangeOf(const schema::Tensor& tensor);

/// Whether the operator can leave the range of its quantized result, and so saturates there.
bool canSaturate(const TfliteFile& file, const schema::Operator& op);

} // namespace binpoint::tflite
