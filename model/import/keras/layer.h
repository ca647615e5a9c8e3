#pragma once

#include "model/graph/graph.h"
#include "model/graph/shape.h"

#include <QJsonArray>
#include <QJsonObject>

#include <optional>

namespace binpoint::keras {

/// An output of one call of a layer in the same model.
struct TensorReference {
    std::string layer;
    int call = 0;
    int output = 0;
    std::string dtype; ///< only Keras 3 saves it
};

/// The Python arguments of one call. A tensor stands among them as a placeholder for an entry of `tensors`.
struct Arguments {
    QJsonArray positional;
    QJsonObject keywords;
    std::vector<TensorReference> tensors;

    /// A call with one tensor and nothing else.
    static Arguments of(TensorReference tensor);
    /// The entry of `tensors` that the value stands for, if it is a placeholder.
    static std::optional<int> placeholderIndex(const QJsonValue& value);
};

/// The range that quantization-aware training has learnt for a tensor.
struct LearntRange {
    FileScale scale;
    float low = 0;
    float high = 0;
};

/// A layer or a model, in one form for all of Keras's dialects. A Sequential model reads like a functional one.
struct Layer {
    enum class Kind {
        Builtin,
        Custom,    ///< the user's own class
        Operation, ///< a function applied to tensors, such as `a + b`
        Input,
        Model,
    };

    Kind kind = Kind::Builtin;
    std::string name;
    std::string className;
    std::string function;    ///< an operation's name without its module: "reduce_mean"
    std::string resultDtype; ///< of an operation, where a layer that reads the result tells it
    bool keras3 = false;
    QJsonObject config;
    std::vector<Arguments> calls;

    std::vector<Layer> inner;             ///< a model's layers, a wrapper's layers, or a recurrent layer's cells
    std::vector<TensorReference> inputs;  ///< of a model
    std::vector<TensorReference> outputs; ///< likewise

    /// Its own, in the order that Keras creates them. Unset where an unknown layer nearby hides whose they are.
    std::optional<std::vector<Array>> weights;

    // Of a layer that was taken out of a wrapper for quantization-aware training. They follow the layer in this order.
    std::optional<LearntRange> rangeBeforeActivation;
    QJsonValue activationAfterRange; ///< null if there is none
    std::optional<LearntRange> rangeOfOutput;
};

/// Reads a model's JSON description. Refuses what is not a Sequential or functional model.
Layer parseModel(const std::string& json, bool keras3);

/// Reads a {"class_name", "config"} object.
Layer parseLayer(const QJsonObject& saved, bool keras3, int depth = 0);

/// An input layer's shape, with the batch axis and -1 where free, if the file gives one.
std::optional<Shape> declaredShape(const Layer& input);

/// "Conv2DTranspose" gives "conv2d_transpose", by Keras's own rule.
std::string snakeCase(const std::string& className);

} // namespace binpoint::keras
