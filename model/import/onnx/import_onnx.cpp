#include "model/base/audience.h"
#include "model/base/unique_names.h"
#include "model/import/importer.h"
#include "model/import/onnx/graph_reader.h"

#include <QRegularExpression>
#include <fmt/ranges.h>

#include <algorithm>

namespace binpoint {
namespace onnx_import {
namespace {

constexpr int newestOpset = 23;

bool mentions(const std::string& symbol, const char* pattern)
{
    return QString::fromStdString(symbol).contains(
        QRegularExpression(pattern, QRegularExpression::CaseInsensitiveOption));
}

/// The batch is not always the first axis: recurrent states have it second.
std::vector<DeclaredInput> declaredInputs(const FileGraph& graph, const InputShapes& given, Problems& problems)
{
    std::vector<DeclaredInput> inputs;
    for (const FileInput& input : graph.inputs) {
        DeclaredInput& declared = inputs.emplace_back(DeclaredInput{input.name, input.shape});
        for (std::size_t axis = 1; axis < input.symbols.size(); ++axis)
            if (mentions(input.symbols[axis], "^(n|b|batch.*)$") && !mentions(input.symbols[0], "^(n|b|batch.*)$"))
                (*declared.shape)[axis] = 1;
        if (given.empty() && !input.symbols.empty() && mentions(input.symbols[0], "seq|time|len|step|frame"))
            problems.push_back(
                {Problem::Severity::Warning, input.name,
                 fmt::format("its first axis, '{}', is taken as 1; to change that, give the whole shape {}",
                             input.symbols[0], advice("with --input-shape", "under File > Input shapes"))});
    }
    return inputs;
}

std::string attributeText(const Attribute& attribute)
{
    constexpr std::size_t mostShown = 16;
    if (attribute.graph)
        return fmt::format("a graph of {} nodes", attribute.graph->nodes.size());
    if (attribute.tensor)
        return fmt::format("a tensor of {}", describe(attribute.tensor->array->shape));
    if (const std::size_t count = attribute.numbers.size() + attribute.texts.size(); count > mostShown)
        return fmt::format("{} values", count);
    return fmt::format("{:.7g}{}", fmt::join(attribute.numbers, ", "), fmt::join(attribute.texts, ", "));
}

/// Reads the main graph, where every node is a layer that the user can see, and goes on after one that is refused.
class ModelReader {
public:
    explicit ModelReader(const File& file) : m_file(file), m_scope(file.graph), m_reader(file, m_conversion)
    {
        m_conversion.opset = file.opset;
        m_conversion.producer = file.producer;
    }

    ImportedModel read(const ImportOptions& options) &&
    {
        m_model.format = fmt::format("ONNX opset {}", m_file.opset);
        m_model.files = m_file.externalFiles;
        m_model.properties = m_file.properties;
        if (m_file.opset > newestOpset)
            m_model.problems.push_back({Problem::Severity::Warning,
                                        {},
                                        fmt::format("opset {} is read by the rules of opset {}, the newest that "
                                                    "Binpoint knows",
                                                    m_file.opset, newestOpset)});
        readInputs(options);
        FileGraph wanted = m_file.graph;
        wanted.outputs.insert(wanted.outputs.end(), options.outputs.begin(), options.outputs.end());
        const std::vector<FileNode> needed = withoutUnusedOutputs(wanted);
        for (std::size_t i = 0; i < needed.size(); ++i)
            readNode(m_file.graph.nodes[i], needed[i]);
        std::ranges::copy(m_conversion.notices, std::back_inserter(m_model.problems));
        ImportedModel imported = finishImport(std::move(m_model), m_conversion.builder, m_tensors, options,
                                              [this](Problems& problems) { readOutputs(problems); });
        checkTruncatedInputs(imported);
        return imported;
    }

private:
    void readInputs(const ImportOptions& options)
    {
        const std::vector<FileInput>& inputs = m_file.graph.inputs;
        const auto shapes =
            resolveInputShapes(declaredInputs(m_file.graph, options.inputShapes, m_model.problems), options, m_model);
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            const FileInput& input = inputs[i];
            addLayer({m_names.take(input.name), "Input"}, {input.name}, [&] {
                if (input.type.kind == ElementType::Kind::Unsupported)
                    refuse("only tensors of real or whole numbers are supported as inputs");
                if (shapes[i])
                    m_scope.define(input.name, Value::of(addInput(m_conversion.builder, input.name,
                                                                  checkedShape(*shapes[i]), options),
                                                         input.type));
            });
        }
    }

    void readNode(const FileNode& saved, const FileNode& needed)
    {
        const bool isNamed = !saved.name.empty() || saved.outputs.empty();
        SavedLayer layer{m_names.take(isNamed ? saved.name : saved.outputs[0]), saved.op};
        for (const auto& [name, attribute] : saved.attributes)
            layer.attributes.emplace_back(name, attributeText(attribute));
        for (const std::string& name : saved.inputs) {
            if (m_layerMaking.contains(name))
                layer.inputs.push_back(m_layerMaking.at(name));
            if (const std::shared_ptr<const Array> literal = m_scope.literal(name))
                layer.tensors.emplace_back(name, literal);
        }
        for (const std::string& name : namesRead(saved)) // a branch or a loop's body also reads from outside it
            if (m_layerMaking.contains(name) && std::ranges::count(saved.inputs, name) == 0)
                layer.inputs.push_back(m_layerMaking.at(name));
        addLayer(std::move(layer), saved.outputs, [&] {
            if (isNeeded(needed) && !m_reader.isExhausted())
                m_reader.read(needed, m_scope);
            else if (isNeeded(needed) && !hasErrors(m_model.problems))
                refuse("with it the model passes the limit on the number of nodes");
        });
    }

    /// Runs the conversion, which defines the outputs. Those that it does not define are unknown.
    void addLayer(SavedLayer layer, const std::vector<std::string>& outputs, const std::function<void()>& convert)
    {
        for (const std::string& name : outputs)
            m_scope.define(name, std::nullopt);
        m_conversion.builder.setLayer(layer.name);
        try {
            convert();
        } catch (const Error& error) {
            layer.supported = false;
            m_model.problems.push_back({.layer = layer.name, .text = error.what()});
        }
        if (layer.op == "Constant" && layer.supported)
            return;
        for (const std::string& name : outputs) {
            if (name.empty())
                continue;
            m_layerMaking[name] = static_cast<int>(m_model.savedLayers.size());
            const std::optional<Value>& value = m_scope[name];
            if (value && !value->sequence && !layer.shape)
                layer.shape = m_conversion.shape(*value);
            m_tensors.push_back({name, m_layerMaking[name],
                                 value && value->node >= 0 ? std::optional(value->node) : std::nullopt,
                                 std::ranges::count(m_file.graph.outputs, name) > 0 ? name : ""});
        }
        m_model.savedLayers.push_back(std::move(layer));
    }

    void readOutputs(Problems& problems)
    {
        for (const std::string& name : m_file.graph.outputs) {
            try {
                const std::optional<Value>& value = m_scope[name];
                if (!value)
                    refuse("nothing makes it");
                m_conversion.builder.output(name, m_conversion.node(*value));
            } catch (const Error& error) {
                problems.push_back({.text = fmt::format("output '{}': {}", name, error.what())});
            }
        }
    }

    void checkTruncatedInputs(ImportedModel& imported) const
    {
        const Graph& graph = imported.graph;
        for (const Port& port : graph.inputs)
            if (std::ranges::count(m_conversion.truncatedInputs, port.node) > 0 && !graph[port.node].isIndex)
                imported.model.problems.push_back(
                    {.layer = port.name,
                     .text = "this input is cast to integers, which is only supported for indices"});
    }

    const File& m_file;
    Conversion m_conversion;
    Scope m_scope;
    GraphReader m_reader;
    Model m_model;
    UniqueNames m_names;
    std::vector<SavedTensor> m_tensors;
    std::map<std::string, int> m_layerMaking; ///< by tensor name
};

} // namespace
} // namespace onnx_import

ImportedModel importOnnx(const Path& path, std::string_view bytes, const ImportOptions& options)
{
    const onnx_import::File file = onnx_import::parseFile(bytes, std::filesystem::absolute(path).parent_path());
    return onnx_import::ModelReader(file).read(options);
}

} // namespace binpoint
