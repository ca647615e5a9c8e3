#include "codegen/interchange/layouts.h"

namespace binpoint::interchange {

std::vector<double> picked(const std::vector<double>& values, const StridedView& view)
{
    std::vector<double> result;
    for (const int element : view.elements())
        result.push_back(values[element]);
    return result;
}

TensorId Layouts::arranged(const View& view, const std::vector<int>& order)
{
    return shaped(ordered(view, order), permuted(view.shape, order));
}

View Layouts::reshaped(const View& view, const Shape& shape)
{
    return View::plain(ordered(view, identityOrder(static_cast<int>(view.shape.size()))), shape);
}

/// Axes of length 1 can move without any element doing so.
TensorId Layouts::ordered(const View& view, const std::vector<int>& order)
{
    const auto longAxes = [&](std::vector<int> axes) {
        std::erase_if(axes, [&](int axis) { return view.shape[axis] == 1; });
        return axes;
    };
    if (longAxes(order) == longAxes(view.order))
        return view.tensor;
    return rearranged(shaped(view.tensor, permuted(view.shape, view.order)), permuted(view.shape, order),
                      permuted(inverseOrder(view.order), order));
}

TensorId Layouts::shaped(TensorId tensor, const Shape& shape)
{
    return m_network.tensors[tensor].shape == shape ? tensor : rearranged(tensor, shape, {});
}

/// A transpose, or without an order a reshape.
TensorId Layouts::rearranged(TensorId tensor, const Shape& shape, const std::vector<int>& order)
{
    const auto [entry, isNew] = m_made.try_emplace({tensor, shape, order});
    if (!isNew)
        return entry->second;
    Tensor source = m_network.tensors[tensor];
    if (source.isConstant()) {
        if (!order.empty())
            source.values = picked(source.values, transposedView(source.shape, order));
        source.shape = shape;
        return entry->second = m_network.add(std::move(source));
    }
    entry->second = order.empty()
                        ? m_network.compute(source.name + "_reshaped", op::Reshape{shape}, {tensor}, shape)
                        : m_network.compute(source.name + "_transposed", op::Transpose{order}, {tensor}, shape);
    m_network.tensors[entry->second].grid = source.grid;
    return entry->second;
}

} // namespace binpoint::interchange
