#include "model/program/rounding.h"
#include "model/quant/profiles/nnom.h"
#include "model/quant/profiles/nnom_cell.h"

#include <utility>

namespace binpoint::nnom {
namespace {

std::vector<std::int64_t>& biasOf(Program& program, NodeId id)
{
    return std::get<IntegerWeights>(program.arithmetic[id].rule).bias;
}

void roundBiases(std::span<std::int64_t> biases, int shift)
{
    for (std::int64_t& bias : biases)
        bias = rescale(bias, shift) << shift;
}

/// NNoM's average truncates, so a mean of values that are never negative is half a step short. The next bias adds it.
void cancelTruncation(Program& program, const Calibration& calibration, NodeId id)
{
    const Graph& graph = *program.graph;
    const NodeId average = computingNode(graph, graph[id].inputs[0]);
    if (!std::holds_alternative<TruncatedAverage>(program.arithmetic[average].runtimeRule) ||
        calibration.tensors[average].histogram.min < 0)
        return;
    const double count = static_cast<double>(graph[graph[average].inputs[0]].size()) / graph[average].size();
    const double shortfall = 0.5 - 0.5 / count;
    auto& weights = std::get<IntegerWeights>(program.arithmetic[id].rule);
    const std::size_t depth = weights.kernel.size() / weights.bias.size();
    for (std::size_t channel = 0; channel < weights.bias.size(); ++channel) {
        double sum = 0;
        for (const std::int16_t weight : std::span(weights.kernel).subspan(channel * depth, depth))
            sum += weight;
        weights.bias[channel] += std::llround(sum * shortfall);
    }
}

void narrowBiases(std::span<std::int64_t> biases, bool perChannel)
{
    const std::size_t count = perChannel ? 1 : biases.size();
    for (std::size_t first = 0; first < biases.size(); first += count)
        roundBiases(biases.subspan(first, count), biasShift(biases.subspan(first, count)));
}

/// A cell has one bias shift. Only a GRU has a bias on the state's side, where that shift is 8 more.
void narrowCellBiases(Program& program, const WholeCell& cell)
{
    const auto fractionOf = [&](NodeId id) {
        return program.arithmetic[id].rescales.ofChannel(0).shift + program.format(id).fraction;
    };
    int shift = 0;
    for (std::size_t gate = 0; gate < cell.ofInput.size(); ++gate) {
        std::vector<std::int64_t>& ofInput = biasOf(program, cell.ofInput[gate]);
        std::vector<std::int64_t>& ofState = biasOf(program, cell.ofState[gate]);
        const int gap = fractionOf(cell.ofInput[gate]) - fractionOf(cell.ofState[gate]);
        for (std::size_t unit = 0; unit < ofInput.size() && cell.kind != Cell::Kind::Gru; ++unit)
            ofInput[unit] += std::llround(std::ldexp(static_cast<double>(std::exchange(ofState[unit], 0)), gap));
        shift = std::max({shift, biasShift(ofInput), biasShift(ofState) - 8});
    }
    for (std::size_t gate = 0; gate < cell.ofInput.size(); ++gate) {
        roundBiases(biasOf(program, cell.ofInput[gate]), shift);
        roundBiases(biasOf(program, cell.ofState[gate]), shift + 8);
    }
}

std::int32_t tableEntry(const Curve& curve, int index, QFormat result)
{
    return result.quantize(curve(std::ldexp(index, -tableFraction)));
}

std::int32_t activated(const Curve& curve, int x, int fraction)
{
    if (curve.kind == Curve::Kind::LeakyRelu)
        return x < 0 ? x * leakySlope(curve) / 128 : x;
    if (curve.kind != Curve::Kind::HardSigmoid)
        return tableEntry(curve, x >> (fraction - tableFraction), unitFormat);
    const int limit = (5 << (fraction - 1)) - 1;
    return x <= -limit ? 0 : x >= limit ? INT8_MAX : (26 * x >> fraction) + 64;
}

void adaptCurve(const Node& node, QFormat operand, Arithmetic& arithmetic)
{
    const Curve& curve = node.as<op::Unary>()->curve;
    const int spacing = operand.bits - 8;
    if (!hasActivation(node, operand) && !(spacing > 0 && isSquashing(node)))
        return;
    Table table{INT8_MIN * (1 << spacing), INT8_MAX << spacing, spacing, {}, Rounding::Down};
    for (int x = INT8_MIN; x <= INT8_MAX; ++x)
        table.entries.push_back(spacing > 0 ? tableEntry(curve, x, arithmetic.format)
                                            : activated(curve, x, operand.fraction));
    arithmetic.rule = std::move(table);
}

void adaptSum(Program& program, NodeId id)
{
    const Graph& graph = *program.graph;
    const Node& node = graph[id];
    const int a = program.format(node.inputs[0]).fraction;
    const int b = program.format(node.inputs[1]).fraction;
    const std::optional<int> common = exactFraction(graph, node, a, b);
    if (!common || node.as<op::Binary>()->kind == op::Binary::Kind::Multiply)
        return;
    Arithmetic& arithmetic = program.arithmetic[id];
    arithmetic.rule = Alignment{std::clamp(a - *common, -44, 62), std::clamp(b - *common, -44, 62)};
    arithmetic.rescales.each = {Rescale::between(*common, arithmetic.format)};
}

void adaptCell(Program& program, const WholeCell& cell)
{
    narrowCellBiases(program, cell);
    if (cell.kind == Cell::Kind::SimpleRnn)
        return;
    // What leaves a 16-bit cell is the upper byte of h.
    for (const NodeId id : cell.exits)
        program.arithmetic[id].rescales.each = {{8, Rounding::Down}};
    const Graph& graph = *program.graph;
    if (cell.kind == Cell::Kind::Gru)
        program.arithmetic[cell.h].runtimeRule = GatedBlend{graph[graph[cell.h].inputs[1]].inputs[0], cell.before};
}

} // namespace

void adaptArithmetic(Program& program, const Calibration& calibration, const Settings& settings)
{
    const Graph& graph = *program.graph;
    for (NodeId id = 0; id < graph.size(); ++id) {
        const Node& node = graph[id];
        Arithmetic& arithmetic = program.arithmetic[id];
        if (node.is<op::Unary>()) {
            adaptCurve(node, program.format(node.inputs[0]), arithmetic);
        } else if (isAverage(node) && arithmetic.format == program.format(node.inputs[0])) {
            arithmetic.runtimeRule = TruncatedAverage{};
        } else if (node.is<op::Softmax>()) {
            arithmetic.runtimeRule = BaseTwoShares{};
        } else if (node.is<op::Constant>() && arithmetic.format.bits == 8) {
            // A subtracted constant is stored negated.
            std::ranges::replace(std::get<Literals>(arithmetic.rule).values, INT8_MIN, -INT8_MAX);
        } else if (node.is<op::Binary>() && node.loop < 0) {
            adaptSum(program, id);
        } else if (node.weights() && node.loop < 0) {
            if (settings.method == Method::Auto)
                cancelTruncation(program, calibration, id);
            narrowBiases(biasOf(program, id), !settings.perTensor && (node.is<op::Conv>() || runsAsConvolution(node)));
        }
    }
    for (const WholeCell& cell : wholeCells(graph))
        adaptCell(program, cell);
}

} // namespace binpoint::nnom
