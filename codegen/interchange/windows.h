#pragma once

#include "codegen/interchange/network.h"

namespace binpoint::interchange {

/// Adds convolutions and pools, with the padding, slicing and joining that the runtime's own operators leave undone.
/// Operands and results have their axes in the runtime's windowOrder().
class Windows {
public:
    Windows(Network& network, const Program& program, const Capabilities& runtime)
        : m_network(network), m_program(program), m_runtime(runtime)
    {
    }

    TensorId convolve(NodeId id, const std::string& name, TensorId x);
    TensorId pool(NodeId id, const std::string& name, TensorId x);

private:
    // These take and give shapes with the channels last.
    Shape shapeOf(TensorId x) const;
    std::vector<int> stored(const std::vector<int>& byAxis) const;
    TensorId padded(TensorId x, const op::Pad& pad);
    TensorId sliced(TensorId x, const op::Slice& slice);

    /// Takes the padding out of the window.
    TensorId paddedFor(Window& window, TensorId x, float value);
    TensorId wholeThenCropped(op::Conv conv, TensorId x);
    TensorId byParts(const op::Conv& conv, int parts, TensorId x, const Shape& result);
    std::vector<TensorId> weights(const op::Conv& conv, int part, int parts);

    Network& m_network;
    const Program& m_program;
    const Capabilities& m_runtime;
    std::map<std::pair<NodeId, int>, std::vector<TensorId>> m_weights; ///< by node and part, for all steps of a loop

    NodeId m_id = 0;
    std::string m_name;
};

} // namespace binpoint::interchange
