#pragma once

#include "model/graph/cell.h"
#include "model/graph/operation.h"

#include <limits>
#include <optional>
#include <string_view>

namespace binpoint {

/// A node's place in Graph::nodes. A node makes one tensor, so this names the tensor too.
using NodeId = int;

inline constexpr float unbounded = std::numeric_limits<float>::infinity();

/// Limits on a node's result: a fused ReLU, ReLU6 or Clip.
struct Clamp {
    float low = -unbounded;
    std::vector<float> high{unbounded}; ///< one ceiling, or for Conv and Dense one per channel

    bool active() const { return *this != Clamp{}; }
    bool operator==(const Clamp&) const = default;
};

/// How a quantized file stores a tensor: real = scale * (integer - zeroPoint).
struct FileScale {
    float scale = 1;
    int zeroPoint = 0;
    int bits = 8; ///< 8 or 16
    bool isSigned = true;

    /// Whether the scale is above 0 and within what formats span, and the zero point among the integers.
    bool isUsable() const;
    bool operator==(const FileScale&) const = default;
};

struct Node {
    Operation operation;
    std::vector<NodeId> inputs;
    Shape shape;           ///< for one call, so with a leading batch axis of 1 where the model has one
    Clamp clamp;           ///< active only on Conv, Dense, Binary, and the Unary Identity
    bool isIndex = false;  ///< holds whole numbers, for a Gather or from a TopK, and is never quantized
    bool inner = false;    ///< lies inside a recurrent cell or a normalisation, so it gets 16 bits
    int loop = -1;         ///< its entry in Graph::loops, if it runs once per step
    bool squared = false;  ///< holds squares on their way to a root, a logarithm or a division, so it gets 32 bits
    bool frontEnd = false; ///< turns sound into features, so it and its weights get 16 bits at least

    std::string name;                   ///< unique in a deployed graph
    std::vector<std::string> sources;   ///< the saved layers that it came from, in order
    std::string part;                   ///< what it is within its layer, such as a gate; may be empty
    std::optional<FileScale> fileScale; ///< only the method `keep` reads it; the node computes in reals

    template <class Op>
    const Op* as() const
    {
        return std::get_if<Op>(&operation);
    }
    template <class... Ops>
    bool is() const
    {
        return (std::holds_alternative<Ops>(operation) || ...);
    }
    int size() const { return static_cast<int>(elementCount(shape)); }
    int rank() const { return static_cast<int>(shape.size()); }

    /// Null unless this is a Conv or a Dense.
    const Weights* weights() const;
    void setWeights(Weights weights);
};

/// A run of neighbouring nodes that repeats. Loops do not nest. After the loop its nodes hold their last step's values.
struct Loop {
    int steps = 1;
    bool backwards = false;           ///< StepInput and StepOutput start at the end of their sequences
    std::shared_ptr<const Cell> cell; ///< what the nodes spell out, for exporters that have whole cells
};

/// (x - offset) * gain, element by element. Both have the shape of x.
struct Normalisation {
    Array offset;
    Array gain;

    /// The x that gives this value in that element.
    template <class Real>
    Real undone(Real value, std::size_t element) const
    {
        return value / gain.values[element] + offset.values[element];
    }
    bool operator==(const Normalisation&) const = default;
};

struct Graph;

/// A model input or output, in the model's own layout.
struct Port {
    std::string name;
    NodeId node = 0;
    int channelAxis = -1; ///< 1 where the model keeps channels first, else the last axis
    /// An input's own normalisation, where calibration took that out of the graph. It ends the preprocessing.
    std::optional<Normalisation> normalisation;
    std::optional<FileScale> fileScale; ///< of an output that the file converts once more after its node
    /// What makes this input from sound, where the network is taken alone. Only the reading of data runs it.
    std::shared_ptr<const Graph> frontEnd;
};

/// Nodes in running order, with static shapes. In a deployed graph the inputs come first and the constants next.
struct Graph {
    std::vector<Node> nodes;
    std::vector<Loop> loops;
    std::vector<Port> inputs;
    std::vector<Port> outputs;

    const Node& operator[](NodeId id) const { return nodes[id]; }
    Node& operator[](NodeId id) { return nodes[id]; }
    int size() const { return static_cast<int>(nodes.size()); }

    /// For each node, the nodes that read it, once per operand.
    std::vector<std::vector<NodeId>> readers() const;
    bool isOutput(NodeId id) const;
    bool isStateful() const;
    /// Whether its file has scales for its tensors, and not just for its weights.
    bool isQuantized() const;
    /// How often the node runs in one call.
    int repeats(NodeId id) const;
    /// One past the last node of the loop that the node is in; id + 1 outside loops.
    NodeId loopEnd(NodeId id) const;

    /// The nodes that users see as layers: all but the constants.
    std::vector<NodeId> layers() const;
    /// The node that a user's layer name means: by its own name, or by any saved layer fused into it.
    std::optional<NodeId> find(std::string_view name) const;
};

Node constantNode(Array array);

/// The first Spectrum that the input reaches through its front end alone; null if there is none.
const Node* spectrumBehind(const Graph& graph, NodeId input);

/// x * x, or x to the power of 2.
bool isSquare(const Node& node);

/// A Reshape or a Transpose.
bool isLayoutChange(const Node& node);

/// The node whose values this one only reshapes or transposes; else the node itself.
NodeId computingNode(const Graph& graph, NodeId id);

/// The TopK whose indices the node holds, or the labels that they pick.
std::optional<NodeId> rankingBehind(const Graph& graph, NodeId id);

/// What a model output is before a final softmax, or the scores that its indices rank; else the node itself.
NodeId logitsOf(const Graph& graph, NodeId output);

/// Whether the node only moves or picks its first operand's values, so that it can keep that operand's format.
bool keepsValues(const Node& node);

/// The copy that a Reshape, Transpose, Slice or Broadcast makes of its operand; nothing for other nodes.
std::optional<StridedView> stridedView(const Graph& graph, NodeId id);

} // namespace binpoint
