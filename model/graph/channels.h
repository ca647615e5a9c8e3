#pragma once

#include "model/graph/graph.h"

/// How a Conv's or a Dense's weights relate to its channels.
namespace binpoint {

int groupCount(const Node& node);

/// A convolution that makes each channel from the same channel of its input alone.
bool isDepthwise(const Node& node);

/// Whether some tap of a convolution can fall on padding.
bool readsPadding(const Node& node);

/// Each set of two or more nodes that have equal kernels, in running order.
std::vector<std::vector<NodeId>> weightSharers(const Graph& graph);

/// Calls visit(index into the kernel, output channel, input channel) for each weight.
template <class Visit>
void forEachWeight(const Node& node, Visit visit)
{
    const Array& kernel = node.weights()->kernel;
    const int outputs = kernel.shape.front();
    const int width = kernel.shape.back();
    const int depth = static_cast<int>(kernel.values.size()) / outputs;
    const int perGroup = outputs / groupCount(node);
    for (int output = 0; output < outputs; ++output)
        for (int k = 0; k < depth; ++k)
            visit(output * depth + k, output, output / perGroup * width + k % width);
}

/// Multiplies each output channel, before its clamp, by its factor.
void scaleOutputChannels(Node& node, const std::vector<float>& factors);

/// Makes the node compute what it did for inputs multiplied by the factors, which repeat along the last axis.
void scaleInputChannels(Node& node, const std::vector<float>& factors);

/// Likewise for inputs with the offsets added. Padding must not be read, since it would get them too.
void shiftInputChannels(Node& node, const std::vector<float>& offsets);

} // namespace binpoint
