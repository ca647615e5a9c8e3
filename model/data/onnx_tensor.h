#pragma once

#include "model/graph/shape.h"

#include <memory>
#include <string_view>

namespace onnx {
class TensorProto;
}

/// ONNX's tensors, which hold a model's weights and may hold samples.
namespace binpoint::onnx_import {

/// Values are kept as floats whatever their type, which says how to compute with them.
struct ElementType {
    enum class Kind { Real, Signed, Unsigned, Boolean, Unsupported };

    Kind kind = Kind::Real;
    int bits = 32;

    /// From TensorProto.DataType.
    static ElementType fromCode(int code);
    static ElementType int64() { return {Kind::Signed, 64}; }
    static ElementType boolean() { return {Kind::Boolean, 8}; }

    bool isInteger() const { return kind == Kind::Signed || kind == Kind::Unsigned; }
    float lowest() const;
    float highest() const;
};

struct Tensor {
    ElementType type;
    std::shared_ptr<const Array> array; ///< without values if the type is unsupported
};

/// Saturates, since ONNX writes INT64_MAX for "to the end".
int toInt(double number);

/// `raw` is the tensor's raw data, wherever that is stored.
Tensor decodeTensor(const onnx::TensorProto& tensor, std::string_view raw, std::int64_t maxElements);

/// A TensorProto, as in the .pb files of ONNX's test data.
Array parseTensor(std::string_view bytes);

} // namespace binpoint::onnx_import
