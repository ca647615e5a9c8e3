#include "codegen/tflite/writer.h"

#include "codegen/tflite/operator_facts.h"
#include "model/base/error.h"
#include "model/base/limits.h"
#include "model/data/number_type.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace binpoint::tflite {
namespace {

/// TFLite has only signed bytes, so an unsigned format's 0 lies at -128.
int zeroPoint(QFormat format)
{
    return format.isSigned ? 0 : -128;
}

std::unique_ptr<schema::QuantizationT> quantization(const std::vector<int>& fractions, int zero, int axis)
{
    auto result = std::make_unique<schema::QuantizationT>();
    for (const int fraction : fractions)
        result->scales.push_back(std::ldexp(1.0F, -fraction));
    result->zero_points.assign(fractions.size(), zero);
    result->axis = axis;
    return result;
}

std::vector<std::unique_ptr<schema::PortT>> signaturePorts(const schema::SubgraphT& graph,
                                                           const std::vector<int>& tensors)
{
    std::vector<std::unique_ptr<schema::PortT>> ports;
    for (const int tensor : tensors) {
        ports.push_back(std::make_unique<schema::PortT>());
        ports.back()->name = graph.tensors[tensor]->name;
        ports.back()->tensor = tensor;
    }
    return ports;
}

} // namespace

void requireShiftWithin(int leftShift, int most)
{
    if (leftShift > most)
        refuse("its format is so much finer than its operands' that TFLite's kernels could overflow. Give it {} "
               "fraction bits fewer",
               leftShift - most);
}

int shiftRoom(std::int64_t largestSum)
{
    // A power of two is held as one half, and a shift by one more.
    return std::max(30 - static_cast<int>(std::bit_width(static_cast<std::uint64_t>(largestSum))), -1);
}

Value Writer::addTensor(Shape shape, Format format)
{
    auto tensor = std::make_unique<schema::TensorT>();
    tensor->shape = shape;
    tensor->name = m_layer;
    if (format == QFormat::index()) {
        tensor->type = schema::Type::INT32;
    } else if (format) {
        tensor->type = format->bits == 16 ? schema::Type::INT16 : schema::Type::INT8;
        tensor->quantization = quantization({format->fraction}, zeroPoint(*format), 0);
    }
    m_graph.tensors.push_back(std::move(tensor));
    return {static_cast<int>(m_graph.tensors.size()) - 1, std::move(shape), format};
}

void Writer::setData(const Value& value, std::string bytes)
{
    schema::TensorT& tensor = *m_graph.tensors[value.index];
    tensor.buffer = m_buffers.try_emplace(std::move(bytes), m_buffers.size() + 1).first->second;
    tensor.name.clear();
}

Value Writer::input(const std::string& name, Shape shape, Format format)
{
    setLayer(name);
    Value value = addTensor(std::move(shape), format);
    m_graph.inputs.push_back(value.index);
    return value;
}

void Writer::output(const std::string& name, Value value)
{
    // Each port needs a tensor of its own, which an operator computes.
    if (m_graph.tensors[value.index]->buffer != 0 || std::ranges::count(m_graph.inputs, value.index) > 0 ||
        std::ranges::count(m_graph.outputs, value.index) > 0)
        value = copied(value, value.shape);
    m_graph.tensors[value.index]->name = name;
    m_graph.outputs.push_back(value.index);
}

Value Writer::constant(const Array& reals, Format format)
{
    Value value = addTensor(reals.shape, format);
    if (!format) {
        setData(value, littleEndianBytes(reals.values));
        return value;
    }
    std::string bytes;
    for (const float real : reals.values)
        for (int bit = 0; bit < format->bits; bit += 8)
            bytes.push_back(static_cast<char>((format->quantize(real) + zeroPoint(*format)) >> bit));
    setData(value, std::move(bytes));
    return value;
}

Value Writer::integers(const std::vector<int>& values)
{
    Value value = addTensor({static_cast<int>(values.size())}, QFormat::index());
    setData(value, littleEndianBytes(values));
    return value;
}

Value Writer::scaledIntegers(Shape shape, schema::Type type, std::string bytes, const std::vector<int>& fractions,
                             int axis)
{
    Value value = addTensor(std::move(shape), std::nullopt);
    m_graph.tensors[value.index]->type = type;
    m_graph.tensors[value.index]->quantization = quantization(fractions, 0, axis);
    setData(value, std::move(bytes));
    return value;
}

std::uint32_t Writer::codeIndex(schema::Code code, int version)
{
    const auto index = std::ranges::find(m_codes, std::pair{code, version}) - m_codes.begin();
    if (index == std::ssize(m_codes))
        m_codes.emplace_back(code, version);
    return static_cast<std::uint32_t>(index);
}

Value Writer::add(schema::Code code, const std::vector<Value>& inputs, Shape shape, Format format, Options options)
{
    if (std::ssize(m_graph.operators) >= limits::nodes)
        refuse("the model needs more than {} operators", limits::nodes);
    Value result = addTensor(std::move(shape), format);
    auto op = std::make_unique<schema::OperatorT>();
    const bool isInt8 = format && format != QFormat::index();
    op->code_index = codeIndex(code, isInt8 ? factsOf(code).int8Version : factsOf(code).floatVersion);
    for (const Value& input : inputs)
        op->inputs.push_back(input.index);
    op->outputs = {result.index};
    op->options = std::move(options);
    m_graph.operators.push_back(std::move(op));
    return result;
}

Value Writer::map(schema::Code code, const std::vector<Value>& inputs, Options options)
{
    return add(code, inputs, inputs.front().shape, inputs.front().format, std::move(options));
}

Value Writer::test(schema::Code code, const std::vector<Value>& inputs, Shape shape)
{
    Value result = add(code, inputs, std::move(shape), std::nullopt);
    m_graph.tensors[result.index]->type = schema::Type::BOOL;
    return result;
}

Value Writer::copied(const Value& value, const Shape& shape)
{
    if (shape.empty())
        return add(schema::Code::RESHAPE, {value}, shape, value.format, schema::ReshapeT{});
    return add(schema::Code::RESHAPE, {value, integers(shape)}, shape, value.format);
}

Value Writer::reshaped(const Value& value, const Shape& shape)
{
    const Value source = m_reshapedFrom.contains(value.index) ? m_reshapedFrom.at(value.index) : value;
    if (source.shape == shape)
        return source;
    for (const Value& variant : m_variants[source.index])
        if (variant.shape == shape && variant.format == source.format)
            return variant;
    const std::uint32_t buffer = m_graph.tensors[source.index]->buffer;
    Value result = buffer == 0 ? copied(source, shape) : addTensor(shape, source.format);
    m_graph.tensors[result.index]->buffer = buffer;
    m_reshapedFrom[result.index] = source;
    m_variants[source.index].push_back(result);
    return result;
}

Value Writer::rescaled(const Value& value, Format format)
{
    if (value.format == format)
        return value;
    for (const Value& variant : m_variants[value.index])
        if (variant.shape == value.shape && variant.format == format)
            return variant;
    if (value.format && format)
        requireShiftWithin(format->fraction - value.format->fraction, 22);
    const Value few = withFewAxes(value);
    const Value result = reshaped(add(schema::Code::QUANTIZE, {few}, few.shape, format), value.shape);
    return m_variants[value.index].emplace_back(result);
}

Value Writer::withFewAxes(const Value& value)
{
    return value.rank() <= maxRank ? value : reshaped(value, {static_cast<int>(elementCount(value.shape))});
}

/// Reshaping leaves behind tensors and operators that nothing reads.
void Writer::dropUnusedTensors()
{
    std::vector<bool> used(m_graph.tensors.size());
    for (const auto* ports : {&m_graph.inputs, &m_graph.outputs})
        for (const int tensor : *ports)
            used[tensor] = true;
    for (auto op = m_graph.operators.rbegin(); op != m_graph.operators.rend(); ++op)
        if (used[(*op)->outputs.front()])
            for (const int tensor : (*op)->inputs)
                used[tensor] = true;
    std::erase_if(m_graph.operators, [&](const auto& op) { return !used[op->outputs.front()]; });

    std::vector<int> newIndices;
    std::vector<std::unique_ptr<schema::TensorT>> kept;
    for (std::size_t tensor = 0; tensor < used.size(); ++tensor) {
        newIndices.push_back(static_cast<int>(kept.size()));
        if (used[tensor])
            kept.push_back(std::move(m_graph.tensors[tensor]));
    }
    m_graph.tensors = std::move(kept);
    std::vector<std::vector<int>*> lists{&m_graph.inputs, &m_graph.outputs};
    for (const auto& op : m_graph.operators)
        lists.insert(lists.end(), {&op->inputs, &op->outputs});
    for (std::vector<int>* list : lists)
        for (int& tensor : *list)
            tensor = newIndices[tensor];
}

WrittenModel Writer::finish() &&
{
    dropUnusedTensors();
    schema::ModelT model;
    model.version = 3;
    model.description = "Binpoint " BINPOINT_VERSION;

    WrittenModel written;
    const auto allCodes = std::exchange(m_codes, {});
    for (const auto& op : m_graph.operators)
        op->code_index = codeIndex(allCodes[op->code_index].first, allCodes[op->code_index].second);
    for (const auto& [code, version] : m_codes) {
        auto& listed = *model.codes.emplace_back(std::make_unique<schema::OperatorCodeT>());
        listed.small_code = static_cast<std::int8_t>(std::min(code, schema::Code::PLACEHOLDER_FOR_GREATER_OP_CODES));
        listed.code = code;
        listed.version = version;
        if (std::ranges::count(written.operators, code) == 0)
            written.operators.push_back(code);
    }
    while (model.buffers.size() <= m_buffers.size())
        model.buffers.push_back(std::make_unique<schema::BufferT>());
    for (const auto& [bytes, index] : m_buffers)
        model.buffers[index]->data.assign(bytes.begin(), bytes.end());

    auto& signature = *model.signatures.emplace_back(std::make_unique<schema::SignatureT>());
    signature.key = "serving_default";
    signature.inputs = signaturePorts(m_graph, m_graph.inputs);
    signature.outputs = signaturePorts(m_graph, m_graph.outputs);
    m_graph.name = "main";
    model.subgraphs.push_back(std::make_unique<schema::SubgraphT>(std::move(m_graph)));

    flatbuffers::FlatBufferBuilder builder;
    schema::FinishModelBuffer(builder, schema::Model::Pack(builder, &model));
    written.bytes.assign(reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize());
    return written;
}

} // namespace binpoint::tflite
