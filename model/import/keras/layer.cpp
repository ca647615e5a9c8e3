#include "model/import/keras/layer.h"

#include "model/base/error.h"
#include "model/base/limits.h"
#include "model/import/keras/python_json.h"

#include <QRegularExpression>

#include <algorithm>
#include <map>
#include <utility>

namespace binpoint::keras {
namespace {

constexpr QLatin1StringView placeholderKey("binpoint.tensor");

std::string text(const QJsonValue& value)
{
    return value.toString().toStdString();
}

/// Replaces the wrappers round tuples, shapes and constant arrays by their contents.
QJsonValue unwrapped(const QJsonValue& value)
{
    if (value.isArray()) {
        QJsonArray items;
        for (const QJsonValue item : value.toArray())
            items.append(unwrapped(item));
        return items;
    }
    if (!value.isObject())
        return value;
    const QString wrapper = value["class_name"].toString();
    if (wrapper == "__tuple__" || wrapper == "__numpy__" || wrapper == "__tensor__" || wrapper == "TensorShape")
        return unwrapped(value["items"].isArray() ? value["items"] : value["config"]["value"]);
    if (wrapper == "__slice__")
        return unwrapped(value["config"]);
    QJsonObject object = value.toObject();
    for (QJsonValueRef member : object)
        member = unwrapped(member);
    return object;
}

/// [layer, call, output], which Keras 2 may follow with the call's keywords.
bool isReference(const QJsonValue& value)
{
    return value[0].isString() && value[1].isDouble() && !value[2].isUndefined();
}

TensorReference reference(const QJsonValue& value)
{
    return {text(value[0]), value[1].toInt(), value[2].toInt()};
}

/// In Keras's order, which for a dictionary is by key.
void collectReferences(const QJsonValue& value, std::vector<TensorReference>& references)
{
    if (isReference(value))
        return references.push_back(reference(value));
    for (const QJsonValue item : value.toArray())
        collectReferences(item, references);
    for (const QJsonValue member : value.toObject())
        collectReferences(member, references);
}

QJsonValue addTensor(Arguments& call, TensorReference tensor)
{
    call.tensors.push_back(std::move(tensor));
    return QJsonObject{{placeholderKey, static_cast<int>(call.tensors.size()) - 1}};
}

/// The value with placeholders for its tensors. Keras 2 repeats the call's keywords in each of them.
QJsonValue withPlaceholders(const QJsonValue& value, Arguments& call, QJsonObject& keywords)
{
    if (value["class_name"] == "__keras_tensor__") {
        TensorReference tensor = reference(value["config"]["keras_history"]);
        tensor.dtype = text(value["config"]["dtype"]);
        return addTensor(call, std::move(tensor));
    }
    if (isReference(value)) {
        if (value[3].isObject())
            keywords = value[3].toObject();
        return value[0] == "_CONSTANT_VALUE" ? value[2] : addTensor(call, reference(value));
    }
    if (value.isArray()) {
        QJsonArray items;
        for (const QJsonValue item : value.toArray())
            items.append(withPlaceholders(item, call, keywords));
        return items;
    }
    if (!value.isObject())
        return value;
    QJsonObject object = value.toObject();
    for (QJsonValueRef member : object)
        member = withPlaceholders(member, call, keywords);
    return object;
}

Arguments parseCall(const QJsonValue& node)
{
    Arguments call;
    QJsonObject keywords = node["kwargs"].toObject();
    const QJsonValue positional = node["args"].isArray() ? node["args"] : QJsonArray{node};
    call.positional = withPlaceholders(positional, call, keywords).toArray();
    QJsonObject unused;
    call.keywords = withPlaceholders(keywords, call, unused).toObject();
    return call;
}

/// TensorFlow before 2.4 saved an operation as a node of its graph, with constant operands by position.
void parseGraphOperation(Layer& layer)
{
    static const std::map<std::string, std::string> functions{
        {"Add", "add"}, {"AddV2", "add"}, {"Mul", "multiply"}, {"Sub", "subtract"}, {"RealDiv", "divide"}};
    const QJsonObject& config = layer.config;
    const std::string operation = text(config["node_def"]["op"]);
    layer.function = functions.contains(operation) ? functions.at(operation) : "raw_ops." + operation;
    for (Arguments& call : layer.calls) {
        call.positional = call.positional.at(0).toArray();
        for (const int position : {0, 1})
            if (const QJsonValue constant = config["constants"][QString::number(position)]; !constant.isUndefined())
                call.positional.insert(std::min<qsizetype>(position, call.positional.size()), constant);
    }
}

/// keras.ops has classes named like layers. An .h5 file names no module, but those layers have the setting "trainable".
bool isKerasOperation(const Layer& layer, const QJsonObject& saved)
{
    if (saved.contains("module"))
        return saved["module"].toString().contains(".ops");
    return !layer.config.contains("trainable") && !layer.className.starts_with("SpatialDropout");
}

/// A class that a script or a notebook defines has no module.
bool comesFromKeras(const QJsonObject& saved)
{
    const QString package = saved["module"].toString().section('.', 0, 0);
    return !saved["registered_name"].toString().contains('>') &&
           (!saved.contains("module") || package == "keras" || package == "tf_keras" || package == "tensorflow");
}

/// An .h5 file does not mark the user's classes. But Keras's class of the same name always saves this setting.
bool lacksKerasSettings(const Layer& layer)
{
    static const std::map<std::string, const char*> settings{{"Activation", "activation"},
                                                             {"AdditiveAttention", "use_scale"},
                                                             {"Attention", "use_scale"},
                                                             {"BatchNormalization", "momentum"},
                                                             {"Dense", "use_bias"},
                                                             {"ELU", "alpha"},
                                                             {"Embedding", "mask_zero"},
                                                             {"GroupNormalization", "center"},
                                                             {"LayerNormalization", "center"},
                                                             {"Masking", "mask_value"},
                                                             {"MultiHeadAttention", "key_dim"},
                                                             {"Normalization", "axis"},
                                                             {"PReLU", "shared_axes"},
                                                             {"ReLU", "max_value"},
                                                             {"RMSNormalization", "axis"},
                                                             {"Softmax", "axis"},
                                                             {"UnitNormalization", "axis"}};
    return settings.contains(layer.className) && !layer.config.contains(settings.at(layer.className));
}

Layer::Kind kindOf(const Layer& layer, const QJsonObject& saved)
{
    const std::string& name = layer.className;
    if (name == "Sequential" || name == "Functional" || name == "Model")
        return layer.config.contains("layers") ? Layer::Kind::Model : Layer::Kind::Custom;
    if (!comesFromKeras(saved))
        return Layer::Kind::Custom;
    if (name == "InputLayer")
        return Layer::Kind::Input;
    if (layer.keras3 ? isKerasOperation(layer, saved)
                     : name == "TFOpLambda" || name == "SlicingOpLambda" || name == "TensorFlowOpLayer")
        return Layer::Kind::Operation;
    return lacksKerasSettings(layer) ? Layer::Kind::Custom : Layer::Kind::Builtin;
}

QJsonValue savedInputShape(const Layer& layer)
{
    for (const char* key : {"batch_shape", "batch_input_shape", "build_input_shape"})
        if (layer.config[key].isArray())
            return layer.config[key];
    return layer.inner.empty() ? QJsonValue() : savedInputShape(layer.inner.front());
}

void connectSequential(Layer& model)
{
    if (model.inner.empty() || model.inner.front().kind != Layer::Kind::Input) {
        Layer input{.kind = Layer::Kind::Input, .className = "InputLayer", .keras3 = model.keras3};
        input.name = (model.inner.empty() ? model.name : model.inner.front().name) + "_input";
        input.config["batch_shape"] = savedInputShape(model);
        model.inner.insert(model.inner.begin(), std::move(input));
    }
    // A layer that stands in the list twice is one layer with two calls.
    std::map<std::string, std::size_t> places;
    TensorReference previous{model.inner.front().name};
    model.inputs = {previous};
    for (Layer& listed : std::exchange(model.inner, {})) {
        const auto [place, isNew] = places.try_emplace(listed.name, model.inner.size());
        if (isNew)
            model.inner.push_back(std::move(listed));
        if (Layer& layer = model.inner[place->second]; place->second > 0) {
            layer.calls.push_back(Arguments::of(previous));
            previous = {layer.name, static_cast<int>(layer.calls.size()) - 1};
        }
    }
    model.outputs = {previous};
}

/// Some references to an inner model count its own construction as call 0. As every saved call has a reader, the
/// highest number in use shows which do. Keras 3 counts differently in a model's outputs and between its layers.
void countCallsFromZero(Layer& model, const Layer& inner)
{
    std::vector<TensorReference*> references;
    for (Layer& layer : model.inner)
        for (Arguments& call : layer.calls)
            for (TensorReference& tensor : call.tensors)
                if (tensor.layer == inner.name)
                    references.push_back(&tensor);
    for (TensorReference& tensor : model.outputs) {
        if (tensor.layer == inner.name && !model.keras3)
            references.push_back(&tensor);
        else if (tensor.layer == inner.name && inner.className != "Sequential" && tensor.call > 0)
            --tensor.call;
    }
    if (std::ranges::any_of(references, [&](auto* tensor) { return tensor->call == std::ssize(inner.calls); }))
        for (TensorReference* tensor : references)
            --tensor->call;
}

void connectFunctional(Layer& model)
{
    collectReferences(model.config.value("input_layers"), model.inputs);
    collectReferences(model.config.value("output_layers"), model.outputs);
    for (const Layer& inner : model.inner)
        if (inner.kind == Layer::Kind::Model)
            countCallsFromZero(model, inner);

    std::map<std::string, std::string> dtypes;
    for (const Layer& inner : model.inner)
        for (const Arguments& call : inner.calls)
            for (const TensorReference& tensor : call.tensors)
                dtypes[tensor.layer] = tensor.dtype;
    for (Layer& inner : model.inner)
        if (inner.kind == Layer::Kind::Operation)
            inner.resultDtype = dtypes[inner.name];
}

/// Moves the descriptions of inner layers out of the configuration.
void parseInnerLayers(Layer& layer, int depth)
{
    for (const char* key : {"layers", "layer", "backward_layer", "cell", "cells"}) {
        const QJsonValue saved = layer.config.take(key);
        for (const QJsonValue one : saved.isObject() ? QJsonArray{saved} : saved.toArray())
            layer.inner.push_back(parseLayer(one.toObject(), layer.keras3, depth + 1));
    }
    if (layer.className == "Bidirectional" && layer.inner.size() == 1) {
        Layer backward = layer.inner.front();
        backward.config["go_backwards"] = !backward.config.value("go_backwards").toBool();
        layer.inner.push_back(std::move(backward));
    }
}

} // namespace

Arguments Arguments::of(TensorReference tensor)
{
    Arguments call;
    call.positional.append(addTensor(call, std::move(tensor)));
    return call;
}

std::optional<int> Arguments::placeholderIndex(const QJsonValue& value)
{
    return value[placeholderKey].isDouble() ? std::optional(value[placeholderKey].toInt()) : std::nullopt;
}

Layer parseLayer(const QJsonObject& saved, bool keras3, int depth)
{
    if (depth > limits::nesting)
        refuse("models are nested more than {} deep", limits::nesting);
    Layer layer{.className = text(saved["class_name"]), .keras3 = keras3, .config = saved["config"].toObject()};
    if (saved["config"].isArray()) // a Sequential model before Keras 2.2.3
        layer.config["layers"] = saved["config"];
    layer.name = text(saved.contains("name") ? saved["name"] : layer.config.value("name"));
    if (layer.className == "GroupQueryAttention") // its public name; its weights are filed under the class's own
        layer.className = "GroupedQueryAttention";
    if (layer.name.empty())
        layer.name = snakeCase(layer.className);
    layer.kind = kindOf(layer, saved);
    for (const QJsonValue node : saved["inbound_nodes"].toArray())
        layer.calls.push_back(parseCall(node));

    if (layer.className == "TensorFlowOpLayer") {
        parseGraphOperation(layer);
    } else if (layer.kind == Layer::Kind::Operation) {
        static const QRegularExpression modules(R"(^(compat\.v1\.)?((math|nn|linalg|__operators__)\.)?)");
        layer.function = keras3 ? snakeCase(layer.className)
                                : layer.config.value("function").toString().remove(modules).toStdString();
    } else if (layer.kind != Layer::Kind::Custom) {
        if (layer.config.value("layers").toArray().size() > limits::nodes)
            refuse("the model has more than {} layers", limits::nodes);
        parseInnerLayers(layer, depth);
    }
    if (layer.kind == Layer::Kind::Model)
        layer.className == "Sequential" ? connectSequential(layer) : connectFunctional(layer);
    return layer;
}

Layer parseModel(const std::string& json, bool keras3)
{
    Layer model = parseLayer(unwrapped(parsePythonJson(json)).toObject(), keras3);
    if (model.kind != Layer::Kind::Model)
        refuse("the model is of the class '{}', whose computation is Python code that the file does not hold. Build it "
               "as keras.Model(inputs, outputs) or keras.Sequential, or convert it to ONNX or TFLite",
               model.className);
    return model;
}

std::optional<Shape> declaredShape(const Layer& input)
{
    const QJsonValue saved = savedInputShape(input);
    if (!saved.isArray())
        return std::nullopt;
    Shape shape;
    for (const QJsonValue extent : saved.toArray())
        shape.push_back(extent.toInt(-1));
    return shape;
}

std::string snakeCase(const std::string& className)
{
    static const QRegularExpression wordStart("(.)([A-Z][a-z]+)");
    static const QRegularExpression caseChange("([a-z])([A-Z])");
    QString name = QString::fromStdString(className);
    return name.replace(wordStart, R"(\1_\2)").replace(caseChange, R"(\1_\2)").toLower().toStdString();
}

} // namespace binpoint::keras
