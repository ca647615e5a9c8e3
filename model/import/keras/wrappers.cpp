#include "model/import/keras/wrappers.h"

#include "model/base/context.h"
#include "model/base/error.h"

#include <QRegularExpression>
#include <algorithm>
#include <cmath>

namespace binpoint::keras {
namespace {

/// TensorFlow's fake quantization moves a range so that 0 is among its steps.
LearntRange nudged(float min, float max, int bits, bool isNarrow)
{
    const float lowest = isNarrow ? 1 : 0;
    const float highest = std::ldexp(1.0F, bits) - 1;
    const float scale = (max - min) / (highest - lowest);
    if (!(scale > 0) || std::isinf(scale))
        return {{0}};
    const float zero = std::round(std::clamp(lowest - min / scale, lowest, highest));
    const int stored = bits > 8 ? 16 : 8;
    return {{scale, static_cast<int>(zero) - (1 << (stored - 1)), stored},
            (lowest - zero) * scale,
            (highest - zero) * scale};
}

/// One range for all weights, or one for each place along the last axis.
void roundAsInTraining(Array& weights, const Array& min, const Array& max, int bits)
{
    const std::size_t count = min.values.size();
    if (count != max.values.size() || weights.shape.empty() ||
        (count != 1 && std::cmp_not_equal(count, weights.shape.back())))
        refuse("the learnt ranges do not fit its weights of {}", describe(weights.shape));
    for (std::size_t channel = 0; channel < count; ++channel) {
        const LearntRange range = nudged(min.values[channel], max.values[channel], bits, true);
        const float step = range.scale.scale;
        for (std::size_t i = channel; i < weights.values.size(); i += count)
            weights.values[i] =
                step == 0
                    ? 0
                    : (std::floor((std::clamp(weights.values[i], range.low, range.high) - range.low) * (1 / step) +
                                  0.5F) +
                       std::round(range.low / step)) *
                          step;
    }
}

int widthIn(const QJsonValue& config, const char* key)
{
    const int bits = config[key].toInt(8);
    if (bits < 2 || bits > 16)
        refuse("a quantizer of {} bits is not supported", bits);
    return bits;
}

} // namespace

Wrappers::Wrappers(Layer& layer, std::vector<std::string>& weightNames, const Lookup& lookUp)
{
    static const QRegularExpression variable(
        R"(([^/]+)/((mask|threshold)(_\d+)?|pruning_step|optimizer_step|[^/]+_(min|max))(:\d+)?$)");
    unwrap(layer);
    std::erase_if(weightNames, [&](const std::string& name) {
        const QRegularExpressionMatch match = variable.match(QString::fromStdString(name));
        const auto owner = std::ranges::find(m_wrappers, match.captured(1).toStdString(),
                                             [](const Wrapper& wrapper) { return wrapper.layer->name; });
        if (owner != m_wrappers.end())
            owner->variables.emplace_back(match.captured(2).toStdString(), lookUp(name));
        return owner != m_wrappers.end();
    });
    // The first version of the quantizing wrapper lists the bias before the kernel.
    if (!m_wrappers.empty() && layer.inner.empty())
        std::stable_partition(weightNames.begin(), weightNames.end(), [](const std::string& name) {
            return name.find("kernel", name.rfind('/') + 1) != std::string::npos;
        });
}

void Wrappers::unwrap(Layer& layer)
{
    const std::string& kind = layer.className;
    if (kind == "QuantizeLayer") {
        m_wrappers.push_back({&layer, layer.config});
        layer.className = "Activation";
        layer.kind = Layer::Kind::Builtin;
        layer.config.remove("quantizer");
        layer.config["activation"] = "linear";
    } else if (layer.inner.size() == 1 && (kind == "PruneLowMagnitude" || kind == "QuantizeWrapper" ||
                                           kind == "QuantizeWrapperV2" || kind == "QuantizeAnnotate")) {
        m_wrappers.push_back({&layer, kind == "QuantizeAnnotate" ? QJsonObject() : layer.config});
        Layer inner = std::move(layer.inner.front());
        inner.name = layer.name;
        inner.calls = std::move(layer.calls);
        layer = std::move(inner);
        if (const QJsonValue activation = layer.config["activation"];
            activation["class_name"] == "QuantizeAwareActivation") {
            layer.activationAfterRange =
                activation["config"]["activation"].isString() ? activation["config"]["activation"] : "linear";
            layer.config["activation"] = "linear";
        }
    }
    for (Layer& inner : layer.inner)
        unwrap(inner);
}

void Wrappers::apply() const
{
    for (const Wrapper& wrapper : m_wrappers)
        concerning(fmt::format("layer '{}'", wrapper.layer->name), [&] {
            if (!wrapper.layer->weights)
                return;
            prune(wrapper);
            quantize(wrapper);
        });
}

void Wrappers::prune(const Wrapper& wrapper)
{
    std::vector<Array>& weights = *wrapper.layer->weights;
    auto next = weights.begin();
    for (const auto& [name, mask] : wrapper.variables) {
        if (!name.starts_with("mask"))
            continue;
        next = std::ranges::find(next, weights.end(), mask.shape, &Array::shape);
        if (next == weights.end())
            refuse("its pruning mask of {} fits none of its weights. Save the model after strip_pruning()",
                   describe(mask.shape));
        std::ranges::transform(next->values, mask.values, next->values.begin(), std::multiplies{});
        ++next;
    }
}

void Wrappers::quantize(const Wrapper& wrapper)
{
    static const QRegularExpression known("^(Default(8|N)Bit.*|NoOp)QuantizeConfig$");
    const QJsonValue scheme = wrapper.config["quantize_config"];
    const QJsonValue quantizer = wrapper.config["quantizer"]["config"];
    if (scheme.isObject() && !scheme["class_name"].toString().contains(known))
        refuse("its {} is Python code that the file does not hold. Convert the model to TFLite",
               scheme["class_name"].toString().toStdString());
    const int bits =
        scheme.isObject() ? widthIn(scheme["config"], "num_bits_activation") : widthIn(quantizer, "num_bits");
    Layer& layer = *wrapper.layer;
    std::size_t kernels = 0;
    for (const auto& [name, min] : wrapper.variables) {
        if (!name.ends_with("_min"))
            continue;
        const std::string stem = name.substr(0, name.size() - 4);
        const auto max =
            std::ranges::find(wrapper.variables, stem + "_max", [](const auto& entry) { return entry.first; });
        const bool isKernel = scheme.isObject() && stem.ends_with("kernel");
        if (max == wrapper.variables.end() ||
            (isKernel ? kernels >= layer.weights->size() : min.values.size() != 1 || max->second.values.size() != 1))
            refuse("its learnt range '{}' is not supported. Convert the model to TFLite", stem);
        if (isKernel)
            roundAsInTraining((*layer.weights)[kernels++], min, max->second,
                              widthIn(scheme["config"], "num_bits_weight"));
        else if (!scheme.isObject() || stem == "pre_activation" || stem == "post_activation" || stem == "output")
            (stem == "pre_activation" ? layer.rangeBeforeActivation : layer.rangeOfOutput) =
                nudged(min.values[0], max->second.values[0], bits, quantizer["narrow_range"].toBool());
        else
            refuse("its learnt range '{}' is not supported. Convert the model to TFLite", stem);
    }
}

} // namespace binpoint::keras
