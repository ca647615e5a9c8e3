#pragma once

#include "model/import/keras/layer.h"

#include <functional>
#include <map>

namespace binpoint::keras {

/// The wrappers that TensorFlow's Model Optimization Toolkit puts round layers for pruning and for quantization-aware
/// training. Each gives way to the layer inside it, which takes its name.
class Wrappers {
public:
    using Lookup = std::function<const Array&(const std::string& name)>;

    /// Unwraps the layer and those inside it, and takes the wrappers' own variables out of the list of its weights.
    Wrappers(Layer& layer, std::vector<std::string>& weightNames, const Lookup& lookUp);

    /// Once the layers have their weights: prunes and rounds those as in training, and notes the learnt ranges.
    void apply() const;

private:
    struct Wrapper {
        Layer* layer = nullptr;
        QJsonObject config;
        std::vector<std::pair<std::string, Array>> variables; ///< by the last part of their names
    };

    void unwrap(Layer& layer);
    static void prune(const Wrapper& wrapper);
    static void quantize(const Wrapper& wrapper);

    std::vector<Wrapper> m_wrappers;
};

} // namespace binpoint::keras
