#include "model/base/audience.h"
#include "model/base/limits.h"
#include "model/base/unique_names.h"
#include "model/import/importer.h"
#include "model/import/supported.h"
#include "model/import/tflite/operator_call.h"
#include "model/import/tflite/tensor_types.h"

#include <algorithm>
#include <set>

namespace binpoint::tflite {
namespace {

std::string whyUnsupported(schema::Code code, const std::string& name)
{
    return fmt::format("the {}operator {} is not supported", code == schema::Code::CUSTOM ? "custom " : "", name);
}

class Converter {
public:
    explicit Converter(const TfliteFile& file) : m_file(file), m_main(file.subgraph(0)), m_conversion{file, m_builder}
    {
    }

    ImportedModel convert(const ImportOptions& options) &&
    {
        m_conversion.carriesState = options.findsState;
        m_model.format = "TFLite";
        m_model.properties = m_file.properties();
        if (flatbuffers::VectorLength(m_main.operators()) > limits::nodes)
            refuse("the model has more than {} operators", limits::nodes);
        addInputs(options);
        for (const schema::Operator* op : listOf(m_main.operators()))
            addOperator(*op);
        closeVariables();
        return finishImport(std::move(m_model), m_builder, m_tensors, options, [this](Problems&) { addOutputs(); });
    }

private:
    void addInputs(const ImportOptions& options)
    {
        const std::vector<int> indices = listOf(m_main.inputs());
        std::vector<DeclaredInput> declared;
        for (const int index : indices) {
            const schema::Tensor& tensor = m_file.tensor(index);
            const bool isOpen = flatbuffers::VectorLength(tensor.open_shape()) > 0;
            declared.push_back(
                {m_names.take(m_file.portName(index, true)), listOf(isOpen ? tensor.open_shape() : tensor.shape())});
        }
        const auto shapes = resolveInputShapes(declared, options, m_model);
        for (std::size_t i = 0; i < indices.size(); ++i) {
            const std::string& name = declared[i].name;
            addLayer({name, "Input"}, {indices[i]}, shapes[i].has_value(), [&] {
                checkType(m_file.tensor(indices[i]));
                const NodeId input = addInput(m_builder, name, *shapes[i], options);
                if (const std::optional<FileScale> scale = fileScaleOf(m_file.tensor(indices[i])))
                    m_conversion.builder.setFileScale(input, *scale);
                return input;
            });
            if (const std::vector<Scaling> scalings = scalingsOf(m_file.tensor(indices[i])); !scalings.empty())
                notice(name, fmt::format("the file takes integers q here, and Binpoint takes the reals {} * (q - {})",
                                         scalings[0].scale, scalings[0].zeroPoint));
        }
    }

    void addOperator(const schema::Operator& op)
    {
        const std::vector<int> outputs = listOf(op.outputs());
        SavedLayer saved{.op = m_file.operatorName(op)};
        // A converter joins the names of all that it fused with semicolons.
        const std::string fused = outputs.empty() ? "" : flatbuffers::GetString(m_file.tensor(outputs[0]).name());
        const std::string first = fused.substr(0, fused.find(';'));
        saved.name = m_names.take(first.empty() ? saved.op : first);

        bool ready = true;
        for (const int input : listOf(op.inputs())) {
            if (m_makers.contains(input))
                saved.inputs.push_back(m_makers.at(input));
            else if (const std::shared_ptr<const Array> values = constantAt(input))
                saved.tensors.emplace_back(flatbuffers::GetString(m_file.tensor(input).name()), values);
            ready = ready && !m_unknown.contains(input);
        }
        const schema::Code code = m_file.code(op);
        if (!operators().contains(code)) {
            m_model.problems.push_back({Problem::Severity::Error, saved.name, whyUnsupported(code, saved.op)});
            saved.supported = ready = false;
        }
        if (const std::vector<int> inputs = listOf(op.inputs()); code == schema::Code::ASSIGN_VARIABLE && !ready &&
                                                                 !inputs.empty() &&
                                                                 m_conversion.handles.contains(inputs[0]))
            m_conversion.variables[m_conversion.handles.at(inputs[0])].isLost = true;
        if (code == schema::Code::UNIDIRECTIONAL_SEQUENCE_LSTM && !m_conversion.carriesState)
            notice(saved.name, "each call starts from a zero state, as in TFLite after resetting its variables; if the "
                               "model streams, carry the state " +
                                   advice("with --state auto", "with File > Carry state between calls"));
        addLayer(std::move(saved), outputs, ready,
                 [&] { return OperatorCall(m_conversion, op).convertWith(operators().at(code)); });
    }

    /// Null for a tensor that is no constant, or cannot be read: the operator that needs it will say so.
    std::shared_ptr<const Array> constantAt(int tensor)
    {
        const auto [entry, isNew] = m_constants.try_emplace(tensor);
        try {
            if (const auto made = m_conversion.nodes.find(tensor); isNew && made != m_conversion.nodes.end())
                entry->second = std::make_shared<const Array>(m_conversion.builder.array(made->second));
            else if (isNew && m_file.isConstant(m_file.tensor(tensor)))
                entry->second = std::make_shared<const Array>(m_file.values(m_file.tensor(tensor)));
        } catch (const Error&) {
        }
        return entry->second;
    }

    /// Converts the layer if it is ready, and describes it unless it only computes a constant.
    void addLayer(SavedLayer saved, const std::vector<int>& outputs, bool ready,
                  const std::function<Results()>& conversion)
    {
        Builder& builder = m_conversion.builder;
        Results results;
        try {
            builder.setLayer(saved.name);
            const NodeId first = builder.nextId();
            if (ready)
                results = conversion();
            saved.attributes = attributesSince(first);
        } catch (const Error& error) {
            builder.endLoop();
            m_model.problems.push_back({Problem::Severity::Error, saved.name, error.what()});
            saved.supported = ready = false;
        }
        for (std::size_t i = 0; i < std::min(results.size(), outputs.size()); ++i)
            m_conversion.nodes[outputs[i]] = results[i];
        if (!ready)
            m_unknown.insert(outputs.begin(), outputs.end());
        if (!results.empty())
            saved.shape = builder.shape(results.front());
        if (ready && saved.inputs.empty() && (results.empty() || builder.isConstant(results.front())))
            return;
        const std::vector<int> modelOutputs = listOf(m_main.outputs());
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            m_makers[outputs[i]] = static_cast<int>(m_model.savedLayers.size());
            const std::string name = flatbuffers::GetString(m_file.tensor(outputs[i]).name());
            m_tensors.push_back(
                {i == 0 && name.find(';') != std::string::npos ? saved.name : name, m_makers[outputs[i]],
                 i < results.size() ? std::optional(results[i]) : std::nullopt,
                 std::ranges::count(modelOutputs, outputs[i]) > 0 ? m_file.portName(outputs[i], false) : ""});
        }
        m_model.savedLayers.push_back(std::move(saved));
    }

    Attributes attributesSince(NodeId first) const
    {
        const Builder& builder = m_conversion.builder;
        for (NodeId id = first; id < builder.nextId(); ++id)
            if (!builder[id].is<op::Constant, op::Reshape>())
                return attributes(builder[id]);
        return {};
    }

    void closeVariables()
    {
        for (const auto& [name, variable] : m_conversion.variables) {
            if (!variable.stored)
                continue;
            if (variable.isLost)
                m_model.problems.push_back({.layer = m_builder[*variable.stored].sources.front(),
                                            .text = "its next value comes from a layer that cannot be used"});
            m_builder.setNext(*variable.stored, variable.current == variable.stored
                                                    ? m_builder.add(op::Unary{}, {*variable.stored})
                                                    : *variable.current);
        }
    }

    void addOutputs()
    {
        Builder& builder = m_builder;
        UniqueNames names;
        for (const int index : listOf(m_main.outputs())) {
            const std::string name = m_file.portName(index, false);
            if (!m_conversion.nodes.contains(index))
                refuse("no operator computes the output '{}'", name);
            builder.output(names.take(name), m_conversion.nodes.at(index), fileScaleOf(m_file.tensor(index)));
        }
    }

    void notice(const std::string& layer, std::string text)
    {
        m_model.problems.push_back({Problem::Severity::Notice, layer, std::move(text)});
    }

    const TfliteFile& m_file;
    const schema::Subgraph& m_main;
    Builder m_builder;
    Conversion m_conversion;
    std::vector<SavedTensor> m_tensors;
    Model m_model;
    std::map<int, std::shared_ptr<const Array>> m_constants; ///< by tensor
    UniqueNames m_names;
    std::map<int, int> m_makers; ///< by tensor: the saved layer that computes it
    std::set<int> m_unknown;     ///< the tensors behind a layer that could not be converted
};

} // namespace
} // namespace binpoint::tflite

namespace binpoint {

ImportedModel importTflite(const Path&, std::string_view bytes, const ImportOptions& options)
{
    const tflite::TfliteFile file(bytes);
    return tflite::Converter(file).convert(options);
}

std::vector<std::string> supportedTfliteOperators()
{
    std::vector<std::string> names;
    for (const auto& [code, convert] : tflite::operators())
        names.emplace_back(tflite::schema::EnumNameCode(code));
    std::ranges::sort(names);
    return names;
}

} // namespace binpoint
