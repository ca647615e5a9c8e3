#include "codegen/interchange/network.h"

#include "model/base/unique_names.h"
#include "model/data/number_type.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace binpoint::interchange {

std::vector<float> Grid::scales() const
{
    std::vector<float> list;
    for (const int fraction : fractions)
        list.push_back(std::ldexp(1.0F, -fraction));
    return list;
}

std::string Tensor::integerBytes(int bits) const
{
    const std::vector<int> fractions = grid ? grid->fractions : std::vector{0};
    const std::size_t stride = fractions.size() > 1 ? stridesOf(shape)[grid->axis] : 1;
    std::string bytes;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const long long integer = std::llround(std::ldexp(values[i], fractions[i / stride % fractions.size()]));
        for (int bit = 0; bit < bits; bit += 8)
            bytes.push_back(static_cast<char>(integer >> bit));
    }
    return bytes;
}

std::string Tensor::floatBytes() const
{
    return littleEndianBytes(std::vector<float>(values.begin(), values.end()));
}

TensorId Network::add(Tensor tensor)
{
    tensors.push_back(std::move(tensor));
    return static_cast<TensorId>(tensors.size()) - 1;
}

TensorId Network::compute(std::string name, Operation operation, std::vector<TensorId> operands, Shape shape,
                          Clamp clamp)
{
    const TensorId output = add({std::move(name), std::move(shape)});
    instructions.push_back({std::move(operation), std::move(operands), output, std::move(clamp)});
    return output;
}

TensorId Network::binary(const std::string& name, op::Binary::Kind kind, TensorId a, TensorId b)
{
    return compute(name, op::Binary{kind}, {a, b}, broadcastShapes(tensors[a].shape, tensors[b].shape));
}

TensorId Network::scalar(double value)
{
    return add({"number", {}, {value}});
}

TensorId Network::list(const std::string& name, std::vector<double> values, int axis, int rank)
{
    Shape shape(values.size() > 1 ? rank : 0, 1);
    if (values.size() > 1)
        shape[axis] = static_cast<int>(values.size());
    return add({name, shape, std::move(values)});
}

TensorId Network::gather(const std::string& name, TensorId x, int axis, std::vector<double> indices)
{
    Shape shape = tensors[x].shape;
    shape[axis] = static_cast<int>(indices.size());
    const TensorId places = add({name + "_indices", {shape[axis]}, std::move(indices), {}, true});
    return compute(name, op::Gather{axis}, {x, places}, shape);
}

std::vector<TensorId> Network::usedConstants() const
{
    std::set<TensorId> used;
    for (const Instruction& instruction : instructions)
        for (const TensorId input : instruction.inputs)
            if (tensors[input].isConstant())
                used.insert(input);
    return {used.begin(), used.end()};
}

std::vector<std::string> Network::uniqueNames(const std::function<std::string(const std::string&)>& spell) const
{
    std::vector<TensorId> computed;
    for (const Instruction& instruction : instructions)
        computed.push_back(instruction.output);
    std::vector<std::string> names(tensors.size());
    UniqueNames unique;
    for (const std::vector<TensorId>& group : {inputs, outputs, usedConstants(), computed})
        for (const TensorId id : group)
            if (names[id].empty())
                names[id] = unique.take(spell(tensors[id].name.empty() ? "unnamed" : tensors[id].name));
    return names;
}

std::vector<int> sliceEnds(const op::Slice& slice, const Shape& source)
{
    std::vector<int> ends;
    for (std::size_t axis = 0; axis < source.size(); ++axis) {
        const int end = slice.starts[axis] + slice.shape[axis] * slice.steps[axis];
        // -1 would mean the last element.
        ends.push_back(end < 0 ? -source[axis] - 1 : std::min(end, source[axis]));
    }
    return ends;
}

Deconvolution deconvolution(const op::Conv& conv)
{
    Deconvolution result;
    for (const WindowAxis& axis : conv.window) {
        const int reach = (axis.size - 1) * axis.dilation;
        result.window.push_back(
            {axis.size, axis.spread, axis.dilation, reach - axis.padBefore, std::max(reach - axis.padAfter, 0)});
        result.extra.push_back(std::max(axis.padAfter - reach, 0));
    }
    return result;
}

} // namespace binpoint::interchange
