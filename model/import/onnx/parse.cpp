#include "model/base/context.h"
#include "model/base/limits.h"
#include "model/import/onnx/external_data.h"
#include "model/import/onnx/onnx_file.h"

#include <google/protobuf/wire_format_lite.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <tuple>

namespace binpoint::onnx_import {
namespace {

using Proto = onnx::TensorProto;
using Wire = google::protobuf::internal::WireFormatLite;

// Newer than the protobuf classes that we build against.
constexpr int nodeOverloadField = 8;
constexpr int functionDefaultsField = 11;
constexpr int functionOverloadField = 13;

bool isOwnDomain(const std::string& domain)
{
    return domain.empty() || domain == "ai.onnx";
}

std::string qualified(const std::string& domain, const std::string& name)
{
    return isOwnDomain(domain) ? name : domain + "." + name;
}

FileInput readInput(const onnx::ValueInfoProto& proto)
{
    const auto& tensor = proto.type().tensor_type();
    FileInput input{proto.name(), ElementType::fromCode(tensor.elem_type())};
    if (tensor.has_shape())
        input.shape.emplace();
    for (const auto& axis : tensor.shape().dim()) {
        input.shape->push_back(axis.dim_value() > 0 ? toInt(static_cast<double>(axis.dim_value())) : -1);
        input.symbols.push_back(axis.dim_param());
    }
    return input;
}

void checkNodeCount(std::int64_t count)
{
    if (count > limits::nodes)
        refuse("the model has more than {} nodes, which is the limit", limits::nodes);
}

/// Counts the main graph's nodes without parsing them, since a parsed node can take a hundred times its bytes.
void skimNodes(std::string_view bytes)
{
    const auto tagOf = [](int field) { return Wire::MakeTag(field, Wire::WIRETYPE_LENGTH_DELIMITED); };
    google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                                  static_cast<int>(bytes.size()));
    std::uint32_t tag = stream.ReadTag();
    while (tag != tagOf(onnx::ModelProto::kGraphFieldNumber) && Wire::SkipField(&stream, tag))
        tag = stream.ReadTag();
    std::ignore = stream.ReadLengthAndPushLimit();
    for (int count = 0; Wire::SkipField(&stream, tag = stream.ReadTag());)
        checkNodeCount(count += tag == tagOf(onnx::GraphProto::kNodeFieldNumber));
}

/// The texts or messages under a field's number, whether or not our classes know that field.
std::vector<std::string> fieldsOf(const google::protobuf::MessageLite& message, int field)
{
    const std::string bytes = message.SerializeAsString();
    google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                                  static_cast<int>(bytes.size()));
    std::vector<std::string> found;
    for (bool goesOn = true; goesOn;) {
        const std::uint32_t tag = stream.ReadTag();
        goesOn = tag == Wire::MakeTag(field, Wire::WIRETYPE_LENGTH_DELIMITED)
                     ? Wire::ReadBytes(&stream, &found.emplace_back())
                     : Wire::SkipField(&stream, tag);
    }
    return found;
}

std::string textField(const google::protobuf::MessageLite& message, int field)
{
    const std::vector<std::string> texts = fieldsOf(message, field);
    return texts.empty() ? "" : texts.back();
}

int ownOpset(const google::protobuf::RepeatedPtrField<onnx::OperatorSetIdProto>& opsets)
{
    int version = 0;
    for (const auto& opset : opsets)
        if (isOwnDomain(opset.domain()))
            version = toInt(static_cast<double>(opset.version()));
    return version;
}

class Parser {
public:
    explicit Parser(const Path& folder) : m_external(folder) {}

    FileGraph graph(const onnx::GraphProto& proto)
    {
        if (proto.sparse_initializer_size() > 0)
            refuse("the model has sparse weights; export it with dense ones");
        FileGraph graph{.nodes = nodes(proto.node())};
        for (const Proto& initializer : proto.initializer())
            graph.initializers[initializer.name()] = tensor(initializer);
        for (const auto& input : proto.input())
            if (!graph.initializers.contains(input.name()))
                graph.inputs.push_back(readInput(input));
        for (const auto& output : proto.output())
            graph.outputs.push_back(output.name());
        return graph;
    }

    FileFunction function(const onnx::FunctionProto& proto)
    {
        FileFunction function{
            .body = {.nodes = nodes(proto.node()), .outputs = {proto.output().begin(), proto.output().end()}},
            .opset = ownOpset(proto.opset_import())};
        for (const std::string& name : proto.input())
            function.body.inputs.push_back({name});
        for (const std::string& bytes : fieldsOf(proto, functionDefaultsField)) {
            onnx::AttributeProto entry;
            if (!entry.ParseFromString(bytes))
                refuse("a default of the function '{}' is damaged", proto.name());
            function.defaults[entry.name()] = attribute(entry);
        }
        return function;
    }

    std::vector<Path> externalFiles() const { return m_external.files(); }

private:
    std::vector<FileNode> nodes(const google::protobuf::RepeatedPtrField<onnx::NodeProto>& protos)
    {
        checkNodeCount(m_nodeCount += protos.size());
        std::vector<FileNode> nodes;
        for (const onnx::NodeProto& proto : protos) {
            nodes.push_back({proto.name(),
                             qualified(proto.domain(), proto.op_type()),
                             {proto.input().begin(), proto.input().end()},
                             {proto.output().begin(), proto.output().end()}});
            for (const onnx::AttributeProto& entry : proto.attribute())
                nodes.back().attributes[entry.name()] = attribute(entry);
            if (proto.op_type() != "Constant") // which would only copy its weights
                nodes.back().overload = textField(proto, nodeOverloadField);
        }
        return nodes;
    }

    Attribute attribute(const onnx::AttributeProto& proto)
    {
        Attribute attribute{.numbers = {proto.ints().begin(), proto.ints().end()},
                            .texts = {proto.strings().begin(), proto.strings().end()},
                            .reference = proto.ref_attr_name()};
        attribute.numbers.insert(attribute.numbers.end(), proto.floats().begin(), proto.floats().end());
        // Some writers leave out a number that is 0.
        if (proto.has_i() || proto.type() == onnx::AttributeProto::INT)
            attribute.numbers = {static_cast<double>(proto.i())};
        if (proto.has_f() || proto.type() == onnx::AttributeProto::FLOAT)
            attribute.numbers = {proto.f()};
        if (proto.has_s())
            attribute.texts = {proto.s()};
        if (proto.has_t())
            attribute.tensor = tensor(proto.t());
        if (proto.has_g())
            attribute.graph = std::make_shared<const FileGraph>(graph(proto.g()));
        return attribute;
    }

    Tensor tensor(const Proto& proto)
    {
        return concerning("tensor '" + proto.name() + "'", [&] {
            std::map<std::string, std::string> entries;
            for (const auto& entry : proto.external_data())
                entries[entry.key()] = entry.value();
            const bool isExternal = proto.data_location() == Proto::EXTERNAL;
            Tensor tensor =
                decodeTensor(proto, isExternal ? m_external.bytes(entries) : std::string_view(proto.raw_data()),
                             limits::tensorElements);
            m_weightBytes += std::ssize(tensor.array->values) * std::int64_t{sizeof(float)};
            if (m_weightBytes > limits::modelBytes)
                refuse("with it the weights pass the limit of {} MB as float32", limits::modelBytes >> 20);
            return tensor;
        });
    }

    ExternalData m_external;
    std::int64_t m_nodeCount = 0;
    std::int64_t m_weightBytes = 0;
};

} // namespace

File parseFile(std::string_view bytes, const Path& folder)
{
    skimNodes(bytes);
    onnx::ModelProto proto;
    if (!proto.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) || !proto.has_graph() ||
        proto.graph().output_size() == 0)
        refuse("this is not an ONNX, Keras or TFLite model, or the file is cut short or damaged");
    Parser parser(folder);
    File file{.producer = proto.producer_name(), .graph = parser.graph(proto.graph())};
    if (proto.opset_import_size() == 0)
        refuse("the ONNX model names no opset, so the file is cut short or damaged");
    file.opset = ownOpset(proto.opset_import());
    for (const onnx::FunctionProto& function : proto.functions())
        file.functions[{qualified(function.domain(), function.name()), textField(function, functionOverloadField)}] =
            parser.function(function);
    file.externalFiles = parser.externalFiles();
    file.properties = {{"name", proto.graph().name()},
                       {"producer", proto.producer_name()},
                       {"producer's version", proto.producer_version()},
                       {"IR version", std::to_string(proto.ir_version())},
                       {"domain", proto.domain()},
                       {"model's version", proto.model_version() == 0 ? "" : std::to_string(proto.model_version())},
                       {"description", proto.doc_string()}};
    for (const onnx::StringStringEntryProto& entry : proto.metadata_props())
        file.properties.emplace_back(entry.key(), entry.value());
    return file;
}

} // namespace binpoint::onnx_import
