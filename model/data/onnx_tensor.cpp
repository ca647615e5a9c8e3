#include "model/data/onnx_tensor.h"

#include "model/base/error.h"
#include "model/base/files.h"
#include "model/base/limits.h"
#include "model/data/number_type.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace binpoint::onnx_import {
namespace {

using Proto = onnx::TensorProto;
using Kind = ElementType::Kind;

// Newer than the oldest protobuf classes that we build against.
constexpr int uint4Code = 21;
constexpr int int4Code = 22;

NumberType storedType(int code)
{
    const ElementType type = ElementType::fromCode(code);
    const int bytes = std::max(type.bits / 8, 1);
    if (type.kind == Kind::Real)
        return {code == Proto::BFLOAT16 ? NumberType::Kind::BrainFloat : NumberType::Kind::Float, bytes};
    return {type.kind == Kind::Signed && type.bits > 4 ? NumberType::Kind::Signed : NumberType::Kind::Unsigned, bytes};
}

/// The values of a tensor that has no raw data. 16-bit reals are stored as their bits.
std::vector<float> listedValues(const Proto& tensor)
{
    const int code = tensor.data_type();
    const auto floats = [](const auto& list) { return std::vector<float>(list.begin(), list.end()); };
    if (code == Proto::FLOAT16 || code == Proto::BFLOAT16) {
        const std::vector<std::uint16_t> bits(tensor.int32_data().begin(), tensor.int32_data().end());
        return decodeNumbers(littleEndianBytes(bits), storedType(code));
    }
    if (code == Proto::UINT32 || code == Proto::UINT64)
        return floats(tensor.uint64_data());
    if (code == Proto::INT64)
        return floats(tensor.int64_data());
    if (code == Proto::DOUBLE)
        return floats(tensor.double_data());
    return code == Proto::FLOAT ? floats(tensor.float_data()) : floats(tensor.int32_data());
}

std::vector<float> unpackedNibbles(const std::vector<float>& bytes, bool isSigned, std::size_t count)
{
    std::vector<float> values;
    for (std::size_t i = 0; i < count && i / 2 < bytes.size(); ++i) {
        const int nibble = (toInt(bytes[i / 2]) >> (i % 2 * 4)) & 15;
        values.push_back(static_cast<float>(isSigned && nibble > 7 ? nibble - 16 : nibble));
    }
    return values;
}

} // namespace

ElementType ElementType::fromCode(int code)
{
    static const std::map<int, ElementType> types{{Proto::FLOAT16, {Kind::Real, 16}},
                                                  {Proto::BFLOAT16, {Kind::Real, 16}},
                                                  {Proto::FLOAT, {Kind::Real, 32}},
                                                  {Proto::DOUBLE, {Kind::Real, 64}},
                                                  {int4Code, {Kind::Signed, 4}},
                                                  {uint4Code, {Kind::Unsigned, 4}},
                                                  {Proto::INT8, {Kind::Signed, 8}},
                                                  {Proto::UINT8, {Kind::Unsigned, 8}},
                                                  {Proto::INT16, {Kind::Signed, 16}},
                                                  {Proto::UINT16, {Kind::Unsigned, 16}},
                                                  {Proto::INT32, {Kind::Signed, 32}},
                                                  {Proto::UINT32, {Kind::Unsigned, 32}},
                                                  {Proto::INT64, {Kind::Signed, 64}},
                                                  {Proto::UINT64, {Kind::Unsigned, 64}},
                                                  {Proto::BOOL, boolean()}};
    return types.contains(code) ? types.at(code) : ElementType{Kind::Unsupported};
}

float ElementType::lowest() const
{
    return kind == Kind::Signed ? -std::ldexp(1.0F, bits - 1) : 0;
}

float ElementType::highest() const
{
    return std::ldexp(1.0F, kind == Kind::Signed ? bits - 1 : bits) - 1;
}

int toInt(double number)
{
    constexpr double largest = std::numeric_limits<int>::max();
    return std::isnan(number) ? 0 : static_cast<int>(std::clamp(number, -largest, largest));
}

Tensor decodeTensor(const Proto& tensor, std::string_view raw, std::int64_t maxElements)
{
    Array array;
    for (const std::int64_t length : tensor.dims())
        array.shape.push_back(toInt(static_cast<double>(length)));
    const std::int64_t count = elementCount(array.shape);
    if (std::ranges::any_of(array.shape, [&](int length) { return length < 0 || length > maxElements; }) ||
        count > maxElements || array.shape.size() > limits::rank)
        refuse("its shape {} is damaged, or past the limit of {} axes and {} elements", describe(array.shape),
               limits::rank, maxElements);

    const ElementType type = ElementType::fromCode(tensor.data_type());
    if (type.kind != Kind::Unsupported) {
        const NumberType stored = storedType(tensor.data_type());
        array.values = raw.empty() ? listedValues(tensor) : decodeNumbers(raw.substr(0, count * stored.bytes), stored);
        if (type.bits == 4)
            array.values = unpackedNibbles(array.values, type.kind == Kind::Signed, count);
        if (std::ssize(array.values) != count)
            refuse("it has {} values, but its shape is {}", array.values.size(), describe(array.shape));
    }
    return {type, std::make_shared<const Array>(std::move(array))};
}

Array parseTensor(std::string_view bytes)
{
    Proto proto;
    if (bytes.size() > INT_MAX || !proto.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ||
        ElementType::fromCode(proto.data_type()).kind == Kind::Unsupported)
        refuse("this is not an ONNX tensor of real numbers, or the file is cut short");
    return *decodeTensor(proto, proto.raw_data(), limits::dataBytes / std::int64_t{sizeof(float)}).array;
}

} // namespace binpoint::onnx_import
