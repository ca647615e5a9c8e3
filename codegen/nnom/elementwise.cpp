#include "codegen/nnom/elementwise.h"

#include "codegen/nnom/movement.h"
#include "codegen/nnom/weighted.h"
#include "model/program/rounding.h"
#include "model/quant/profiles/nnom.h"
#include "model/sim/kernels.h"

namespace binpoint::nnom {
namespace {

using Kind = op::Binary::Kind;

Tensor converted(Network& network, const Tensor& x, const std::string& activation, int fraction)
{
    Tensor result = activated(network, x, activation);
    result.fraction = fraction;
    network.layerOf(result).losesFraction = true;
    return result;
}

/// Tabulates a node that is a function of one value: a Unary, or a Binary with a single constant.
Tensor lookedUp(Network& network, const Tensor& x, const Program& program, NodeId id)
{
    std::int32_t value = 0;
    std::vector<const std::int32_t*> operands;
    for (const NodeId input : (*program.graph)[id].inputs)
        operands.push_back((*program.graph)[input].is<op::Constant>()
                               ? std::get<Literals>(program.arithmetic[input].rule).values.data()
                               : &value);
    const FixedSimulator::Kernel kernel = fixedKernel(program, id);
    std::vector<int> table;
    for (value = INT8_MIN; value <= INT8_MAX; ++value)
        kernel(operands, {&table.emplace_back(), 1});
    const std::string name = network.name() + "_table";
    network.define(fmt::format("static const int8_t {}[] = {};", name, braced(table)));
    return converted(network, x, fmt::format("binpoint_lookup({})", name), program.format(id).fraction);
}

/// The constant's values for each channel, or for each element where it varies along another axis.
std::vector<std::int32_t> constantByChannel(const Program& program, NodeId constant, const Shape& result)
{
    const Node& node = (*program.graph)[constant];
    const std::vector<std::int32_t>& values = std::get<Literals>(program.arithmetic[constant].rule).values;
    const bool byChannel = node.size() == node.shape.back();
    std::vector<std::int32_t> spread;
    for (const int element :
         (byChannel ? broadcastView({node.size()}, {result.back()}) : broadcastView(node.shape, result)).elements())
        spread.push_back(values[element]);
    return spread;
}

} // namespace

Tensor broadcast(Network& network, Tensor x, Shape from, const Shape& to)
{
    for (int axis = static_cast<int>(to.size()) - 1; axis >= 0; --axis) {
        x = repeated(network, x, from, axis, to[axis] / from[axis]);
        from[axis] = to[axis];
    }
    return x;
}

Tensor clamped(Network& network, const Tensor& x, const Arithmetic& arithmetic)
{
    const std::int32_t high = arithmetic.high[0];
    if (std::ranges::count(arithmetic.high, high) != std::ssize(arithmetic.high))
        refuse("it has one ceiling per channel; calibrate again with the nnom profile");
    if (high == INT8_MAX && arithmetic.low == INT8_MIN)
        return x;
    return activated(network, x,
                     high == INT8_MAX && arithmetic.low == 0
                         ? "act_relu()"
                         : fmt::format("binpoint_clip({}, {})", arithmetic.low, high));
}

Tensor unary(Network& network, const Operand& x, const Program& program, NodeId id)
{
    const Node& node = (*program.graph)[id];
    const Curve& curve = node.as<op::Unary>()->curve;
    if (curve.kind == Curve::Kind::Identity)
        return clamped(network, x.tensor, program.arithmetic[id]);
    if (!hasActivation(node, program.format(node.inputs[0])))
        return lookedUp(network, x.tensor, program, id);
    if (curve.kind == Curve::Kind::LeakyRelu)
        return activated(network, x.tensor, fmt::format("act_leaky_relu({} / 128.0f)", leakySlope(curve)));
    const char* function = curve.kind == Curve::Kind::Tanh      ? "tanh"
                           : curve.kind == Curve::Kind::Sigmoid ? "sigmoid"
                                                                : "hard_sigmoid";
    return converted(network, x.tensor, fmt::format("act_{}({})", function, x.fractionMacro), unitFormat.fraction);
}

Tensor withConstant(Network& network, const Tensor& x, const Program& program, NodeId id)
{
    const Graph& graph = *program.graph;
    const Node& node = graph[id];
    const Kind kind = node.as<op::Binary>()->kind;
    const int side = *constantOperand(graph, node);
    const NodeId constant = node.inputs[side];
    const Tensor input = broadcast(network, x, graph[node.inputs[1 - side]].shape, node.shape);
    if (kind != Kind::Add && kind != Kind::Subtract && kind != Kind::Multiply) {
        if (graph[constant].size() > 1)
            refuse("NNoM has no such layer; only a single constant can become a table");
        return lookedUp(network, input, program, id);
    }

    const Alignment alignment = std::get<Alignment>(program.arithmetic[id].rule);
    const int lift = -(side == 0 ? alignment.shiftB : alignment.shiftA);
    const int constantShift = side == 0 ? alignment.shiftA : alignment.shiftB;
    const int sign = kind == Kind::Subtract && side == 0 ? -1 : 1;
    const int constantSign = kind == Kind::Subtract && side == 1 ? -1 : 1;
    const bool multiplies = kind == Kind::Multiply;
    Filter filter{.resultFraction = program.format(id).fraction};
    for (const std::int32_t value : constantByChannel(program, constant, node.shape)) {
        filter.kernel.push_back(multiplies ? value : sign * (1 << lift));
        filter.bias.push_back(multiplies ? 0 : constantSign * rescale(value, constantShift));
        filter.fractions.push_back(multiplies ? program.format(constant).fraction : lift);
    }
    return scaled(network, input, filter);
}

Tensor merged(Network& network, const Operand& a, const Operand& b, const Program& program, NodeId id)
{
    const Graph& graph = *program.graph;
    const Node& node = graph[id];
    const Kind kind = node.as<op::Binary>()->kind;
    const std::optional<int> exact = exactFraction(graph, node, a.tensor.fraction, b.tensor.fraction);
    if (!exact)
        refuse("NNoM merges by adding, subtracting, multiplying and concatenating only");
    const int fraction = program.format(id).fraction;
    if (*exact < fraction || *exact > fraction + 30)
        refuse("its formats need a right shift of {}, which NNoM cannot do; set the layer to auto", *exact - fraction);

    std::vector<Tensor> operands;
    for (const Operand* operand : {&a, &b}) {
        const Tensor aligned = kind == Kind::Multiply ? operand->tensor : rescaled(network, operand->tensor, *exact);
        operands.push_back(broadcast(network, aligned, graph[node.inputs[operands.size()]].shape, node.shape));
    }
    const auto planar = std::ranges::find_if(operands, &Tensor::planar);
    const bool isPlanar = planar != operands.end();
    if (isPlanar)
        std::ranges::transform(operands, operands.begin(),
                               [&, dims = planar->dims](const Tensor& x) { return image(network, x, dims); });

    const std::string name = upperCase(network.name());
    const std::string source = kind == Kind::Multiply ? a.fractionMacro + " + " + b.fractionMacro
                                                      : (a.tensor.fraction == *exact ? a : b).fractionMacro;
    network.define(c::fragment(
        "nnom.c", "shift",
        {{"name", name + "_OUTPUT_RSHIFT"}, {"expression", fmt::format("{} - {}_OUTPUT_DEC", source, name)}}));
    const std::string config = network.config("matrix", network.name(), {{"output_shift", name + "_OUTPUT_RSHIFT"}});
    const char* function = kind == Kind::Add ? "add" : kind == Kind::Subtract ? "sub" : "mult";
    Tensor result = network.add({.create = fmt::format("{}_s({})", function, config)}, operands, operands[0].dims);
    result.planar = isPlanar;
    result.fraction = fraction;
    return result;
}

} // namespace binpoint::nnom
