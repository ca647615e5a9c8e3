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

const OperatorTable& operators()
{
    static const OperatorTable table = [] {
        OperatorTable all;
        for (const auto family : {arithmeticOperators, layerOperators, movementOperators, stateOperators})
            all.merge(family());
        return all;
    }();
    return table;
}

std::string whyUnsupported(schema::Code code, const std::string& name)
{
    if (code == schema::Code::WHILE)
        return "WHILE loops are not supported. If this is a recurrent layer, open the Keras model instead, or convert "
               "it with unroll=True";
    return fmt::format("the {}operator {} is not supported", code == schema::Code::CUSTOM ? "custom " : "", name);
}

class Converter {
public:
    explicit Converter(const TfliteFile& file) : m_file(file), m_main(file.subgraph(0)), m_conversion{file} {}

    ImportedModel convert(const InputShapes& inputShapes) &&
    {
        m_model.format = "TFLite";
        m_model.properties = m_file.properties();
        if (flatbuffers::VectorLength(m_main.operators()) > limits::nodes)
            refuse("the model has more than {} operators", limits::nodes);
        addInputs(inputShapes);
        for (const schema::Operator* op : listOf(m_main.operators()))
            addOperator(*op);
        addNotices();
        if (hasErrors(m_model.problems))
            return {std::move(m_model), {}};
        addOutputs();
        return {std::move(m_model), std::move(m_conversion.builder).finish()};
    }

private:
    void addInputs(const InputShapes& inputShapes)
    {
        const std::vector<int> indices = listOf(m_main.inputs());
        std::vector<DeclaredInput> declared;
        for (const int index : indices) {
            const schema::Tensor& tensor = m_file.tensor(index);
            const bool isOpen = flatbuffers::VectorLength(tensor.open_shape()) > 0;
            declared.push_back(
                {m_names.take(m_file.portName(index, true)), listOf(isOpen ? tensor.open_shape() : tensor.shape())});
        }
        const auto shapes = resolveInputShapes(declared, inputShapes, m_model);
        for (std::size_t i = 0; i < indices.size(); ++i) {
            const std::string& name = declared[i].name;
            addLayer({name, "Input"}, {indices[i]}, shapes[i].has_value(), [&] {
                checkType(m_file.tensor(indices[i]));
                return m_conversion.builder.input(name, *shapes[i]);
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
        if (code == schema::Code::UNIDIRECTIONAL_SEQUENCE_LSTM)
            notice(saved.name, "each call starts from a zero state, as in TFLite after resetting its variables");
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
        for (const int output : outputs)
            m_makers[output] = static_cast<int>(m_model.savedLayers.size());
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

    void addOutputs()
    {
        Builder& builder = m_conversion.builder;
        for (const auto& [name, variable] : m_conversion.variables)
            if (variable.stored)
                builder.setNext(*variable.stored, variable.current == variable.stored
                                                      ? builder.add(op::Unary{}, {*variable.stored})
                                                      : *variable.current);
        UniqueNames names;
        for (const int index : listOf(m_main.outputs())) {
            const std::string name = m_file.portName(index, false);
            if (!m_conversion.nodes.contains(index))
                refuse("no operator computes the output '{}'", name);
            builder.output(names.take(name), m_conversion.nodes.at(index));
        }
    }

    void addNotices()
    {
        const auto tensors = listOf(m_main.tensors());
        if (std::ranges::any_of(tensors, [](const schema::Tensor* tensor) { return !scalingsOf(*tensor).empty(); }))
            notice({}, "the model is already quantized. Its weights are read as the reals that they stand for, and its "
                       "activations keep their limits but not their steps. The float model, if you have it, quantizes "
                       "more faithfully");
    }

    void notice(const std::string& layer, std::string text)
    {
        m_model.problems.push_back({Problem::Severity::Notice, layer, std::move(text)});
    }

    const TfliteFile& m_file;
    const schema::Subgraph& m_main;
    Conversion m_conversion;
    Model m_model;
    std::map<int, std::shared_ptr<const Array>> m_constants; ///< by tensor
    UniqueNames m_names;
    std::map<int, int> m_makers; ///< by tensor: the saved layer that computes it
    std::set<int> m_unknown;     ///< the tensors behind a layer that could not be converted
};

} // namespace
} // namespace binpoint::tflite

namespace binpoint {

ImportedModel importTflite(const Path&, std::string_view bytes, const InputShapes& inputShapes)
{
    const tflite::TfliteFile file(bytes);
    return tflite::Converter(file).convert(inputShapes);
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
