#pragma once

#include "codegen/interchange/network.h"

namespace binpoint::interchange {

/// A node's values, in a tensor that may have its axes in another order, and any shape of the same size. So the graph's
/// transposes and reshapes cost nothing until an operation needs a certain layout.
struct View {
    TensorId tensor = 0;
    Shape shape;            ///< the node's
    std::vector<int> order; ///< axis i of the stored values is axis order[i] of the node

    static View plain(TensorId tensor, const Shape& shape)
    {
        return {tensor, shape, identityOrder(static_cast<int>(shape.size()))};
    }
    int storedAxis(int axis) const { return inverseOrder(order)[axis]; }
};

/// Adds the transposes and reshapes that bring a view into a layout, each once. Constants are rearranged at once.
class Layouts {
public:
    explicit Layouts(Network& network) : m_network(network) {}

    /// A tensor with the node's axes in that order.
    TensorId arranged(const View& view, const std::vector<int>& order);
    TensorId natural(const View& view) { return arranged(view, identityOrder(static_cast<int>(view.shape.size()))); }
    View reshaped(const View& view, const Shape& shape);

private:
    TensorId ordered(const View& view, const std::vector<int>& order);
    TensorId shaped(TensorId tensor, const Shape& shape);
    TensorId rearranged(TensorId tensor, const Shape& shape, const std::vector<int>& order);

    Network& m_network;
    std::map<std::tuple<TensorId, Shape, std::vector<int>>, TensorId> m_made;
};

/// The values that the view picks.
std::vector<double> picked(const std::vector<double>& values, const StridedView& view);

} // namespace binpoint::interchange
