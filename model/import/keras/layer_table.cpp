#include "model/import/keras/layer_table.h"

#include "model/import/keras/activation.h"
#include "model/import/keras/elements.h"
#include "model/import/keras/options.h"
#include "model/import/supported.h"

#include <map>

namespace binpoint::keras {
namespace {

using RuleIndex = std::map<std::string, LayerRule>;

RuleIndex indexed(std::initializer_list<LayerRules> families)
{
    RuleIndex index;
    for (const LayerRules& family : families)
        for (const LayerRule& rule : family)
            for (const std::string& name : rule.names)
                index[name] = rule;
    return index;
}

const RuleIndex& layerRules()
{
    static const RuleIndex index =
        indexed({activationLayers(), attentionLayers(), convolutionLayers(), coreLayers(), mergingLayers(),
                 normalizationLayers(), recurrentLayers(), reshapingLayers(), spectrogramLayers()});
    return index;
}

const RuleIndex& operationRules()
{
    static const RuleIndex index = indexed({arithmeticOperations(), shapeOperations()});
    return index;
}

std::vector<std::string> unsupportedOptions(const Layer& layer)
{
    std::vector<std::string> reasons = unsupportedValues(layer);
    if (layer.config["dtype"]["config"]["mode"].isString() || dtypeOf(layer).contains("_from_"))
        reasons.emplace_back("Keras has quantized it. Save the model before calling quantize()");
    for (const char* option : {"activation", "recurrent_activation"})
        if (layer.config.contains(option) && !isSupportedActivation(layer.config[option]))
            reasons.push_back(
                fmt::format("the activation '{}' is not supported", activationName(layer.config[option])));
    return reasons;
}

std::string whyUnknown(const Layer& layer)
{
    if (layer.className == "Lambda")
        return "a Lambda layer holds Python code, which Binpoint never runs. Write it with built-in layers or with "
               "arithmetic on tensors, or convert the model to ONNX or TFLite";
    if (layer.className.starts_with("Quantize") || layer.className == "PruneLowMagnitude")
        return "the wrappers for pruning and quantization-aware training are read from .h5 files only. Save the model "
               "as one, or convert it to TFLite";
    if (layer.kind == Layer::Kind::Operation)
        return fmt::format("the operation '{}' is not supported", layer.function);
    if (layerRules().contains(layer.className))
        return fmt::format("this {0} is a class of the model's own, not Keras's {0}, and the file does not hold its "
                           "code. Replace it with built-in layers, or convert the model to ONNX or TFLite",
                           layer.className);
    return fmt::format(
        "{} is not a supported layer. Replace it with supported ones, or convert the model to ONNX or TFLite",
        layer.className);
}

std::vector<std::string> namesIn(const RuleIndex& index)
{
    std::vector<std::string> names;
    for (const auto& [name, rule] : index)
        names.push_back(name);
    return names;
}

NodeId withLearntRanges(const Call& call, NodeId x)
{
    const auto limit = [&](const std::optional<LearntRange>& range) {
        if (range) {
            x = call.builder.clamp(x, range->low, range->high);
            call.builder.setFileScale(x, range->scale);
        }
    };
    limit(call.layer.rangeBeforeActivation);
    if (const QJsonValue& activation = call.layer.activationAfterRange; activation.isString()) {
        if (!isSupportedActivation(activation))
            refuse("the activation '{}' is not supported", activationName(activation));
        x = activate(call, x, activation);
    }
    limit(call.layer.rangeOfOutput);
    return x;
}

} // namespace

const LayerRule* findRule(const Layer& layer)
{
    if (layer.kind != Layer::Kind::Builtin && layer.kind != Layer::Kind::Operation)
        return nullptr;
    const bool isOperation = layer.kind == Layer::Kind::Operation;
    const RuleIndex& index = isOperation ? operationRules() : layerRules();
    const auto found = index.find(isOperation ? layer.function : layer.className);
    return found == index.end() ? nullptr : &found->second;
}

std::vector<std::string> objections(const Layer& layer)
{
    if (layer.kind == Layer::Kind::Model)
        return {};
    if (layer.kind != Layer::Kind::Input && !findRule(layer))
        return {whyUnknown(layer)};
    std::vector<std::string> reasons = unsupportedOptions(layer);
    for (const Layer& inner : layer.inner)
        for (std::string& reason : objections(inner))
            if (std::ranges::count(reasons, reason) == 0)
                reasons.push_back(std::move(reason));
    return reasons;
}

Outputs convertLayer(Call& call)
{
    const Layer& layer = call.layer;
    const LayerRule* rule = findRule(layer);
    if (!rule || !rule->convert)
        refuse("{} cannot be used in this place", layer.className);
    if (rule->weights) {
        const auto [learnt, statistics] = rule->weights(layer.config);
        if (const int found = layer.weights ? static_cast<int>(layer.weights->size()) : 0; found != learnt + statistics)
            refuse("it needs {} arrays of weights, but the file has {}", learnt + statistics, found);
    }
    const Elements elements = resultElements(call);
    Outputs outputs = rule->convert(call);
    call.refuseUnread();
    outputs.front().node = withLearntRanges(call, outputs.front().node);
    if (layer.className != "TimeDistributed")
        for (Tensor& output : outputs)
            output.elements = layer.function == "top_k" && &output == &outputs.back() ? Elements::Integers : elements;
    if (rule->mask == Mask::Kept || (rule->mask == Mask::KeptSinceKeras3 && layer.keras3))
        outputs.front().mask = call.inputs().front().mask;
    return outputs;
}

} // namespace binpoint::keras

namespace binpoint {

std::vector<std::string> supportedKerasLayers()
{
    return keras::namesIn(keras::layerRules());
}

std::vector<std::string> supportedKerasOperations()
{
    return keras::namesIn(keras::operationRules());
}

} // namespace binpoint
