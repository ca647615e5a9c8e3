#pragma once

#include "codegen/c/text/fragment.h"
#include "model/graph/shape.h"

#include <optional>

namespace binpoint::nnom {

/// A config's fields in NNoM's order, with their values.
using Fields = std::vector<std::pair<std::string, std::string>>;

/// One of NNoM's layers, as C text.
struct Layer {
    std::string create;
    std::vector<int> inputs;
    bool inPlace = false;            ///< its output is its input's buffer
    std::optional<int> scratchBytes; ///< at most; with any, even 0, it holds one more memory block while it runs
    int stateBytes = 0;              ///< of a recurrent layer
    bool losesFraction = false;
    std::string activation;
    std::string type;         ///< its struct, where it has a padding
    std::vector<int> padding; ///< above and left, to replace NNoM's own; usually none
    int outputBytes = 0;
};

/// A layer's output.
struct Tensor {
    int layer = -1;
    Shape dims;          ///< as NNoM has them: height, width and channels, or fewer
    bool planar = false; ///< its bytes are in CHW order, where that differs from the graph's row-major order
    int fraction = 0;
    bool shared = false; ///< something else reads its bytes too, so they may not be changed in place

    int size() const { return static_cast<int>(elementCount(dims)); }
};

/// Collects NNoM's layers, and the C definitions that they refer to.
class Network {
public:
    explicit Network(bool chw) : m_chw(chw) {}

    bool isChw() const { return m_chw; }
    /// Whether NNoM's layers expect such a tensor in another order than row-major.
    bool isPlanar(const Shape& dims) const;
    const std::vector<Layer>& layers() const { return m_layers; }
    Layer& layerOf(const Tensor& tensor) { return m_layers[tensor.layer]; }
    /// Those of the helpers that the layers use come first.
    std::string definitions() const;

    /// A C identifier like the text that nothing else has, in upper case either.
    std::string claim(std::string_view text);
    /// Starts a layer of the graph, which has claimed this identifier.
    void begin(const std::string& identifier, const std::string& description);
    /// That identifier, or one for a further layer that plays this role in it.
    std::string name(const std::string& role = {});

    void define(const std::string& text);
    /// Defines NAME_config, and returns its address.
    std::string config(const std::string& type, const std::string& name, const Fields& fields = {});
    /// Defines an nnom_tensor_t with its macros, and returns its address.
    std::string constantTensor(const std::string& name, const Shape& dims, const std::vector<int>& values,
                               const std::vector<int>& fractions);
    /// Defines a buffer of the firmware with its config, and returns the config's address.
    std::string port(const std::string& name, const std::string& buffer, const Shape& dims, int fraction);

    /// The result keeps the first input's fraction, and is in the order of NNoM's image layers.
    /// Refuses dimensions that NNoM cannot hold.
    Tensor add(Layer layer, const std::vector<Tensor>& inputs, const Shape& dims);

private:
    bool m_chw;
    std::vector<Layer> m_layers;
    std::set<std::string> m_claimed;
    std::string m_current;
    std::string m_heading; ///< goes before the current layer's first definition
    std::string m_definitions;
};

/// "{1, 2, 3}", on continued lines where it is long, so that it also serves in a macro.
std::string braced(const std::vector<int>& values);
std::string upperCase(std::string text);
std::string quantizationType(bool perAxis);

} // namespace binpoint::nnom
