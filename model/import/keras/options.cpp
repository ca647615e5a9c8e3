#include "model/import/keras/options.h"

#include "model/import/keras/call.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>

namespace binpoint::keras {
namespace {

/// An option that is supported only with some values, or when it is null or absent.
struct OptionLimit {
    const char* classPrefix;
    const char* option;
    QJsonArray allowed;
};

const std::vector<OptionLimit>& optionLimits()
{
    static const std::vector<OptionLimit> limits{
        {"", "time_major", {false}},
        {"", "use_gate", {false}},
        {"", "sliding_window", {}},
        {"Attention", "score_mode", {"dot", "concat"}},
        {"InputLayer", "ragged", {false}},
        {"LocallyConnected", "implementation", {1}},
        {"LocallyConnected", "data_format", {"channels_last"}},
        {"LocallyConnected", "padding", {"valid"}},
        {"ConvLSTM", "data_format", {"channels_last"}},
        {"ConvLSTM", "stateful", {false}},
        {"UpSampling", "interpolation", {"nearest", "bilinear"}},
        {"Resizing", "interpolation", {"nearest", "bilinear"}},
        {"Resizing", "antialias", {false}},
        {"Resizing", "crop_to_aspect_ratio", {false}},
        {"Resizing", "pad_to_aspect_ratio", {false}},
    };
    return limits;
}

/// Two patterns: of classes or functions, and of their options that leave the result at inference as it is.
struct HarmlessOptions {
    HarmlessOptions(const char* ownerPattern, const char* optionPattern)
        : owners(QRegularExpression::anchoredPattern(ownerPattern)),
          options(QRegularExpression::anchoredPattern(optionPattern))
    {
    }

    QRegularExpression owners;
    QRegularExpression options;
};

const std::vector<HarmlessOptions>& harmlessOptions()
{
    static const std::vector<HarmlessOptions> table{
        // Read elsewhere: by the parser, by refuseTraining, and with the types of the elements.
        {".*", "name|trainable|dtype|training|batch_input_shape"},
        {"[a-z_0-9]+", "function|node_def|constants"},
        {"InputLayer", "batch_shape|input_shape|batch_size"},
        {"Sequential|Functional|Model", "input_layers|output_layers|build_input_shape|mask|inputs"},

        // Only training uses them.
        {".*", "(.*_)?(initializer|regularizer|constraint)|seed"},
        {".*Dropout.*|GaussianNoise", "rate|stddev|noise_shape|data_format|force_generator|rng_type"},
        {"ActivityRegularization", "l1|l2"},
        {"Random.*", "(height_|width_)?factor|mode|fill_mode|fill_value|interpolation|value_range|data_format"},
        {".*BatchNormalization", "momentum|renorm(_clipping|_momentum)?|synchronized|virtual_batch_size|mask"},
        {".*(RNN|GRU|LSTM).*", "dropout|recurrent_dropout|unit_forget_bias"},
        {".*Attention", "dropout"},

        // The shapes of the weights and of the results say the same.
        {".*Conv.*|LocallyConnected.*", "filters|depth_multiplier"},
        {".*(RNN|GRU|LSTM).*", "units|input_length|input_dim"},
        {"Embedding", "input_dim|output_dim|input_length"},
        {"EinsumDense", "output_shape"},
        {"PReLU", "shared_axes"},
        {"MultiHeadAttention", "num_heads|key_dim|value_dim|(output|query|key|value)_shape"},
        {"GroupedQueryAttention", "head_dim|num_query_heads|num_key_value_heads"},
        {"split|unstack", "num"},

        // They choose between ways to the same result.
        {".*(RNN|GRU|LSTM).*", "implementation|unroll|use_cudnn|enable_caching_device"},
        {".*BatchNormalization", "fused"},
        {".*Attention", "flash_attention"},
        {"InputLayer|Embedding|convert_to_tensor", "sparse|ragged|optional|dtype_hint"},
        {"matmul", "[ab]_is_sparse|grad_[ab]|output_type"},
        {"shape", "out_type"},
        {"zeros_like|ones_like", "optimize"},

        // An archive holds the kernel with the adaptation added. An .h5 file has more weights, and is refused for them.
        {"Dense|EinsumDense|Embedding|Conv[123]D", "lora_rank|lora_alpha"},
        // Keras 2 saves it, and never uses it.
        {"(Depthwise|Separable)Conv.*|Conv.*Transpose", "groups"},
        // They apply only with what is refused: kept aspect ratios, boxes, masks and complex numbers.
        {"Resizing", "fill_mode|fill_value"},
        {"Random.*|Resizing|CenterCrop", "bounding_box_format"},
        {"ConvLSTM.*", "zero_output_for_mask"},
        {"transpose", "conjugate"},
    };
    return table;
}

bool isHarmless(const Layer& layer, const QString& option)
{
    const QString owner = QString::fromStdString(layer.function.empty() ? layer.className : layer.function);
    const auto declares = [&](const HarmlessOptions& row) {
        return option.contains(row.options) && owner.contains(row.owners);
    };
    const auto limits = [&](const OptionLimit& limit) {
        return option == limit.option && layer.className.starts_with(limit.classPrefix) &&
               layer.config.contains(option);
    };
    return std::ranges::any_of(harmlessOptions(), declares) || std::ranges::any_of(optionLimits(), limits);
}

bool actsInTraining(const Layer& layer)
{
    const QJsonObject& config = layer.config;
    if (layer.className.ends_with("BatchNormalization"))
        return config["trainable"].toBool(true);
    const auto isPositive = [&](const char* option) { return config[option].toDouble() > 0; };
    return layer.className.starts_with("Random") ||
           std::ranges::any_of(std::array{"rate", "stddev", "dropout", "recurrent_dropout"}, isPositive) ||
           std::ranges::any_of(layer.inner, actsInTraining);
}

} // namespace

std::vector<std::string> unsupportedValues(const Layer& layer)
{
    std::vector<std::string> reasons;
    for (const OptionLimit& limit : optionLimits()) {
        const QJsonValue value = layer.config[limit.option];
        if (layer.className.starts_with(limit.classPrefix) && !value.isUndefined() && !value.isNull() &&
            !limit.allowed.contains(value))
            reasons.push_back(fmt::format("{} with {}={} is not supported", layer.className, limit.option,
                                          value.toVariant().toString().toStdString()));
    }
    return reasons;
}

void refuseUnreadOptions(const Layer& layer, const QJsonObject& options, const std::set<QString>& read)
{
    for (auto option = options.begin(); option != options.end(); ++option)
        if (!option.value().isNull() && !read.contains(option.key()) && !isHarmless(layer, option.key()))
            refuse("the option '{}' of {} is not supported", option.key().toStdString(),
                   layer.function.empty() ? layer.className : layer.function);
}

void refuseTraining(const Layer& layer, const Arguments& arguments)
{
    // In Keras 3, predict() overrides the keyword.
    if (!layer.keras3 && isSet(arguments.keywords["training"], false) && actsInTraining(layer))
        refuse("it is called with training=True, so it would draw random numbers or use each batch's own statistics");
}

} // namespace binpoint::keras
