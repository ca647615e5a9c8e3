#include "model/import/tflite/tflite_file.h"

#include "model/base/limits.h"
#include "model/data/number_type.h"

#include <QString>

#include <algorithm>
#include <utility>

namespace binpoint::tflite {
namespace {

const schema::Model* verified(std::string_view bytes)
{
    flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    if (!schema::VerifyModelBuffer(verifier))
        refuse("the TFLite data is damaged or cut short");
    return schema::GetModel(bytes.data());
}

NumberType numberType(schema::Type type)
{
    const QString name = QString(schema::EnumNameType(type)).toLower();
    if (type == schema::Type::BFLOAT16)
        return {NumberType::Kind::BrainFloat, 2};
    const std::optional<NumberType> known =
        NumberType::parse(type == schema::Type::BOOL ? "uint8" : name.toStdString());
    if (!known)
        refuse("constants of the type '{}' are not supported", name.toStdString());
    return *known;
}

void dequantize(Array& array, const std::vector<Scaling>& scalings, int axis)
{
    std::size_t inner = array.values.size();
    if (scalings.size() > 1) {
        // Older converters give a bias its kernel's axis.
        axis = array.shape.size() == 1 ? 0 : resolveAxis(axis, static_cast<int>(array.shape.size()));
        if (array.shape[axis] != std::ssize(scalings))
            refuse("a tensor of {} has {} scales", describe(array.shape), scalings.size());
        inner = splitAt(array.shape, {axis}).inner;
    }
    for (std::size_t i = 0; i < array.values.size(); ++i) {
        const Scaling& scaling = scalings[i / inner % scalings.size()];
        array.values[i] = scaling.scale * (array.values[i] - static_cast<float>(scaling.zeroPoint));
    }
}

} // namespace

std::vector<Scaling> scalingsOf(const schema::Tensor& tensor)
{
    const schema::Quantization* quantization = tensor.quantization();
    if (!quantization || tensor.type() == schema::Type::FLOAT32 || tensor.type() == schema::Type::FLOAT16)
        return {};
    // A copy, because the verifier does not check that these are aligned for their size.
    std::vector<std::int64_t> zeroPoints;
    if (const auto* stored = quantization->zero_points())
        for (std::size_t i = 0; i < stored->size(); ++i)
            zeroPoints.push_back(qFromLittleEndian<qint64>(stored->Data() + i * sizeof(qint64)));
    std::vector<Scaling> scalings;
    for (const float scale : listOf(quantization->scales()))
        scalings.push_back({scale, zeroPoints.empty() ? 0 : zeroPoints[scalings.size() % zeroPoints.size()]});
    return scalings;
}

TfliteFile::TfliteFile(std::string_view bytes) : m_bytes(bytes), m_model(verified(bytes))
{
    if (m_model->version() != 3)
        refuse("the file has version {} of the TFLite format, and Binpoint reads version 3", m_model->version());
}

TfliteFile TfliteFile::within(int subgraphIndex) const
{
    TfliteFile file = *this;
    file.m_subgraph = subgraphIndex;
    return file;
}

std::string TfliteFile::portName(int tensorIndex, bool isInput) const
{
    for (const schema::Signature* signature : listOf(m_model->signatures()))
        for (const schema::Port* port : listOf(isInput ? signature->inputs() : signature->outputs()))
            if (signature->subgraph() == 0 && std::cmp_equal(port->tensor(), tensorIndex) && port->name())
                return port->name()->str();
    const std::string name = flatbuffers::GetString(tensor(tensorIndex).name());
    return name.empty() ? (isInput ? "input" : "output") : name;
}

std::vector<std::pair<std::string, std::string>> TfliteFile::properties() const
{
    std::vector<std::pair<std::string, std::string>> all{
        {"schema version", std::to_string(m_model->version())},
        {"description", flatbuffers::GetString(m_model->description())}};
    for (const schema::Signature* signature : listOf(m_model->signatures()))
        all.emplace_back("signature", flatbuffers::GetString(signature->key()));
    return all;
}

schema::Code TfliteFile::code(const schema::Operator& op) const
{
    const schema::OperatorCode& listed = entry(m_model->codes(), op.code_index());
    return std::max(listed.code(), static_cast<schema::Code>(listed.small_code()));
}

std::string TfliteFile::operatorName(const schema::Operator& op) const
{
    const std::string name = code(op) == schema::Code::CUSTOM
                                 ? flatbuffers::GetString(entry(m_model->codes(), op.code_index()).custom_name())
                                 : schema::EnumNameCode(code(op));
    return name.empty() ? fmt::format("operator {}", static_cast<int>(code(op))) : name;
}

std::vector<int> TfliteFile::setOptionFields(const schema::Operator& op) const
{
    const auto* table = static_cast<const flatbuffers::Table*>(op.options());
    if (!table || op.options_type() == schema::Options::NONE)
        return {};
    // The file's verification passed over a table that the schema lacks.
    flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(m_bytes.data()), m_bytes.size());
    if (!table->VerifyTableStart(verifier))
        refuse("its options are damaged");
    const int count = flatbuffers::ReadScalar<flatbuffers::voffset_t>(table->GetVTable()) / 2 - 2;
    std::vector<int> fields;
    for (int field = 0; field < count; ++field)
        if (table->CheckField(flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(field))))
            fields.push_back(field);
    return fields;
}

std::string_view TfliteFile::data(const schema::Tensor& tensor) const
{
    if (tensor.buffer() == 0)
        return {};
    const schema::Buffer& buffer = entry(m_model->buffers(), tensor.buffer());
    if (buffer.offset() > 1 && buffer.offset() <= m_bytes.size())
        return m_bytes.substr(buffer.offset(), buffer.size());
    if (!buffer.data())
        return {};
    return {reinterpret_cast<const char*>(buffer.data()->data()), buffer.data()->size()};
}

Array TfliteFile::values(const schema::Tensor& tensor) const
{
    if (tensor.sparsity() || (tensor.quantization() && tensor.quantization()->custom()))
        refuse("sparse and block-quantized weights are not supported. Convert the model without these optimizations");
    Array array{listOf(tensor.shape())};
    const NumberType type = numberType(tensor.type());
    const std::int64_t count = elementCount(array.shape);
    if (count > limits::tensorElements)
        refuse("a constant of {} is past the limit of {} elements", describe(array.shape), limits::tensorElements);
    if (std::ranges::any_of(array.shape, [](int extent) { return extent < 0; }) ||
        count * type.bytes > std::ssize(data(tensor)))
        refuse("a constant's data does not fill its shape {}", describe(array.shape));
    array.values = decodeNumbers(data(tensor).substr(0, count * type.bytes), type);
    if (const std::vector<Scaling> scalings = scalingsOf(tensor); !scalings.empty())
        dequantize(array, scalings, tensor.quantization()->axis());
    return array;
}

} // namespace binpoint::tflite
