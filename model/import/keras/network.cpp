#include "model/import/keras/network.h"

#include "model/base/limits.h"
#include "model/base/unique_names.h"
#include "model/import/keras/elements.h"
#include "model/import/keras/layer_table.h"
#include "model/import/keras/options.h"

#include <QJsonDocument>

#include <algorithm>

namespace binpoint::keras {
namespace {

/// A tensor on its way from one layer to the next.
struct Flow {
    int savedLayer = 0;
    std::optional<Tensor> tensor; ///< unknown behind a layer that could not be converted
};

using Flows = std::vector<Flow>;

/// By layer name: the outputs of each of its calls so far.
using Results = std::map<std::string, std::vector<Flows>>;

/// Nothing until that call has been made.
std::optional<Flow> lookUp(const Results& results, const TensorReference& reference)
{
    const auto calls = results.find(reference.layer);
    if (calls == results.end() || reference.call < 0 || reference.call >= std::ssize(calls->second))
        return std::nullopt;
    const Flows& outputs = calls->second[reference.call];
    if (reference.output >= 0 && reference.output < std::ssize(outputs))
        return outputs[reference.output];
    if (outputs.empty() || outputs.front().tensor)
        refuse("the model reads output {} of layer '{}', which has no such output", reference.output, reference.layer);
    return outputs.front();
}

std::optional<Flows> lookUp(const Results& results, const std::vector<TensorReference>& references)
{
    Flows flows;
    for (const TensorReference& reference : references) {
        const std::optional<Flow> flow = lookUp(results, reference);
        if (!flow)
            return std::nullopt;
        flows.push_back(*flow);
    }
    return flows;
}

/// Keras 3's attention takes the masks off the tensors that it is given, so the layers after it find none there.
void dropMasks(Results& results, const std::vector<TensorReference>& references)
{
    for (const TensorReference& reference : references)
        if (lookUp(results, reference)->tensor)
            results[reference.layer][reference.call][reference.output].tensor->mask.reset();
}

/// The settings that matter at inference.
Attributes attributesOf(const Layer& layer)
{
    static const QStringList hidden{"name",        "trainable",   "dtype",      "function", "seed",
                                    "initializer", "regularizer", "constraint", "dropout",  "momentum"};
    Attributes attributes;
    for (auto setting = layer.config.begin(); setting != layer.config.end(); ++setting) {
        const QJsonValue value = setting.value();
        if (value.isNull() || value.isObject() || hidden.contains(setting.key().section('_', -1)))
            continue;
        const QString text = value.isArray() ? QString(QJsonDocument(value.toArray()).toJson(QJsonDocument::Compact))
                                             : value.toVariant().toString();
        attributes.emplace_back(setting.key().toStdString(), text.toStdString());
    }
    return attributes;
}

/// What a TimeDistributed wraps; any other layer itself.
const Layer& timeDistributedCore(const Layer& layer)
{
    return layer.className == "TimeDistributed" && layer.inner.size() == 1 ? layer.inner.front() : layer;
}

/// Whether a layer nearby, which is reported by itself, hides whose weights are whose.
bool hasUnknownWeights(const Layer& layer)
{
    return (!layer.weights && layer.kind != Layer::Kind::Operation) ||
           std::ranges::any_of(layer.inner, hasUnknownWeights);
}

class Converter {
public:
    ImportedModel convert(const Layer& model, const ImportOptions& options) &&
    {
        const Flows outputs = callModel(model, addInputs(model, options), {});

        // Keras 2 names a layer's further outputs in this way.
        std::map<std::string, int> uses;
        UniqueNames outputNames;
        std::vector<Port> ports;
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            const std::string& layer = model.outputs[i].layer;
            const int earlier = uses[layer]++;
            const std::string name = outputNames.take(earlier == 0 ? layer : fmt::format("{}_{}", layer, earlier));
            if (!outputs[i].tensor)
                continue;
            ports.push_back({name, outputs[i].tensor->node});
            for (SavedTensor& tensor : m_tensors)
                if (tensor.layer == outputs[i].savedLayer && tensor.node == ports.back().node)
                    tensor.output = name;
        }
        return finishImport(std::move(m_model), m_builder, m_tensors, options, [&](Problems&) {
            for (const Port& port : ports)
                m_builder.output(port.name, port.node);
        });
    }

private:
    Flows addInputs(const Layer& model, const ImportOptions& options)
    {
        std::vector<const Layer*> layers;
        std::vector<DeclaredInput> declared;
        for (const TensorReference& input : model.inputs) {
            const auto layer = std::ranges::find(model.inner, input.layer, &Layer::name);
            if (layer == model.inner.end())
                refuse("the model's input '{}' is not among its layers", input.layer);
            layers.push_back(&*layer);
            declared.push_back({layer->name, declaredShape(*layer), true});
        }
        const auto shapes = resolveInputShapes(declared, options, m_model);

        Flows flows;
        for (std::size_t i = 0; i < layers.size(); ++i) {
            const std::string name = m_names.take(layers[i]->name);
            flows.push_back(addLayer(*layers[i], name, {}, shapes[i].has_value(), [&] {
                                const Layer& input = *layers[i];
                                refuseUnreadOptions(input, input.config, {});
                                return Outputs(Tensor{.node = addInput(m_builder, name, *shapes[i], options),
                                                      .elements = elementsOf(dtypeOf(input))});
                            }).front());
            m_model.savedLayers.back().op = "Input";
        }
        return flows;
    }

    /// A layer that is called several times makes the file's order differ from the running order.
    Flows callModel(const Layer& model, const Flows& inputs, const std::string& prefix)
    {
        if (inputs.size() < model.inputs.size() || model.outputs.empty())
            refuse("the model '{}' has {} inputs and {} outputs, and is called with {} tensors", model.name,
                   model.inputs.size(), model.outputs.size(), inputs.size());
        Results results;
        for (std::size_t i = 0; i < model.inputs.size(); ++i)
            results[model.inputs[i].layer] = {{inputs[i]}};

        std::vector<const Layer*> waiting;
        for (const Layer& layer : model.inner)
            if (layer.kind != Layer::Kind::Input)
                waiting.push_back(&layer);
        // An Embedding shows that its input holds indices, which the operations that make its mask need to know.
        std::stable_partition(waiting.begin(), waiting.end(),
                              [](const Layer* layer) { return layer->className == "Embedding"; });

        for (bool advanced = true; advanced;) {
            advanced = false;
            for (const Layer* layer : waiting)
                advanced |= makeReadyCalls(*layer, results, prefix);
            std::erase_if(waiting,
                          [&](const Layer* layer) { return results[layer->name].size() >= layer->calls.size(); });
        }
        const std::optional<Flows> outputs = lookUp(results, model.outputs);
        if (!outputs)
            refuse("the layers of the model '{}' do not connect its inputs to its outputs", model.name);
        return *outputs;
    }

    bool makeReadyCalls(const Layer& layer, Results& results, const std::string& prefix)
    {
        std::vector<Flows>& done = results[layer.name];
        const std::size_t before = done.size();
        while (done.size() < layer.calls.size()) {
            const Arguments& arguments = layer.calls[done.size()];
            const std::optional<Flows> inputs = lookUp(results, arguments.tensors);
            if (!inputs)
                break;
            if (++m_calls > limits::nodes)
                refuse("the model has more than {} layers", limits::nodes);
            done.push_back(call(layer, arguments, *inputs, m_names.take(prefix + layer.name)));
            if (layer.keras3 && layer.className == "MultiHeadAttention")
                dropMasks(results, arguments.tensors);
        }
        return done.size() > before;
    }

    Flows call(const Layer& layer, const Arguments& arguments, const Flows& inputs, const std::string& name)
    {
        if (timeDistributedCore(layer).kind == Layer::Kind::Model && !inputs.empty()) {
            Flows passed = inputs;
            attempt(name, [&] { passed = inputsOfInnerModel(layer, arguments, inputs); });
            return layer.kind == Layer::Kind::Model ? callModel(layer, passed, name + "/")
                                                    : callModelOnEachStep(layer, passed.front(), name);
        }

        std::vector<Tensor> tensors;
        for (const Flow& input : inputs)
            if (input.tensor)
                tensors.push_back(*input.tensor);
        return addLayer(layer, name, inputs, tensors.size() == inputs.size() && !hasUnknownWeights(layer), [&] {
            refuseTraining(layer, arguments);
            Call call(m_builder, layer, arguments, tensors);
            return convertLayer(call);
        });
    }

    /// A model gives its inputs the masks that its call names, and casts them to their own dtypes.
    Flows inputsOfInnerModel(const Layer& layer, const Arguments& arguments, Flows inputs)
    {
        const Layer& model = timeDistributedCore(layer);
        refuseTraining(layer, arguments);
        refuseUnreadOptions(model, arguments.keywords, {});
        refuseUnreadOptions(model, layer.config, {});
        const QJsonValue named = arguments.keywords["mask"];
        const QJsonArray masks = named.isArray() ? named.toArray() : QJsonArray{named};
        for (int i = 0; i < std::min(std::ssize(inputs), std::ssize(model.inputs)); ++i) {
            if (!inputs[i].tensor)
                continue;
            Tensor& tensor = *inputs[i].tensor;
            const int mask = Arguments::placeholderIndex(masks.at(i)).value_or(-1);
            if (mask >= 0 && mask < std::ssize(inputs) && inputs[mask].tensor)
                tensor.mask = truthOf(m_builder, *inputs[mask].tensor);
            const auto input = std::ranges::find(model.inner, model.inputs[i].layer, &Layer::name);
            if (input != model.inner.end() && !dtypeOf(*input).isEmpty())
                tensor = castTo(m_builder, tensor, elementsOf(dtypeOf(*input)));
        }
        return inputs;
    }

    /// The model's layers are shown one by one, with the wrapper after them.
    Flows callModelOnEachStep(const Layer& wrapper, const Flow& sequence, const std::string& name)
    {
        Flow steps{sequence.savedLayer};
        if (sequence.tensor)
            attempt(name, [&] { steps.tensor = stepsAsBatch(m_builder, *sequence.tensor); });
        const Flow result = callModel(wrapper.inner.front(), {steps}, name + "/").front();
        return addLayer(wrapper, name, {result}, result.tensor && sequence.tensor,
                        [&] { return Outputs(batchAsSteps(m_builder, *result.tensor, *sequence.tensor)); });
    }

    /// Describes the layer, and converts it if it is ready and nothing speaks against it.
    Flows addLayer(const Layer& layer, const std::string& name, const Flows& inputs, bool ready,
                   const std::function<Outputs()>& conversion)
    {
        SavedLayer saved{name, layer.className, attributesOf(timeDistributedCore(layer))};
        if (!layer.function.empty() && !layer.keras3)
            saved.op = layer.function;
        for (const Flow& input : inputs)
            saved.inputs.push_back(input.savedLayer);
        addWeights(saved, layer);
        for (const std::string& reason : objections(layer)) {
            m_model.problems.push_back({Problem::Severity::Error, name, reason});
            saved.supported = false;
        }
        Outputs outputs;
        if (ready && saved.supported)
            saved.supported = attempt(name, [&] { outputs = conversion(); });
        if (!outputs.empty())
            saved.shape = m_builder.shape(outputs.front().node);

        const int index = static_cast<int>(m_model.savedLayers.size());
        m_model.savedLayers.push_back(std::move(saved));
        Flows flows;
        for (const Tensor& tensor : outputs) {
            m_tensors.push_back({flows.empty() ? name : fmt::format("{}:{}", name, flows.size()), index, tensor.node});
            flows.push_back({index, tensor});
        }
        if (outputs.empty())
            m_tensors.push_back({name, index});
        return flows.empty() ? Flows{{index}} : flows;
    }

    /// Numbered as in Keras's list, where a wrapper's are those of its layers.
    void addWeights(SavedLayer& saved, const Layer& layer)
    {
        for (std::size_t i = 0; layer.weights && i < layer.weights->size(); ++i) {
            const Array& array = (*layer.weights)[i];
            std::shared_ptr<const Array>& copy = m_weightCopies[&array];
            if (!copy)
                copy = std::make_shared<const Array>(array);
            saved.tensors.emplace_back(fmt::format("weights[{}]", saved.tensors.size()), copy);
        }
        for (const Layer& inner : layer.inner)
            if (inner.kind != Layer::Kind::Model)
                addWeights(saved, inner);
    }

    /// Turns a refusal into a problem of the layer.
    bool attempt(const std::string& name, const std::function<void()>& work)
    {
        try {
            m_builder.setLayer(name);
            work();
            return true;
        } catch (const Error& error) {
            m_builder.endLoop();
            m_model.problems.push_back({Problem::Severity::Error, name, error.what()});
            return false;
        }
    }

    Builder m_builder;
    Model m_model;
    std::map<const Array*, std::shared_ptr<const Array>> m_weightCopies; ///< a layer may be called many times
    UniqueNames m_names;
    std::vector<SavedTensor> m_tensors;
    int m_calls = 0;
};

} // namespace

ImportedModel convertNetwork(const Layer& model, const ImportOptions& options)
{
    return Converter().convert(model, options);
}

} // namespace binpoint::keras
