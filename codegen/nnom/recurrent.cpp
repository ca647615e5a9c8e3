#include "codegen/nnom/recurrent.h"

#include "codegen/nnom/movement.h"
#include "codegen/nnom/weighted.h"
#include "model/quant/profiles/nnom.h"

#include <algorithm>

namespace binpoint::nnom {
namespace {

/// The gates' filters as one, with zeros up to `rows` rows per gate and `columns` columns.
Filter joinedGates(const Program& program, const std::vector<NodeId>& gates, int rows, int columns)
{
    Filter joined;
    for (const NodeId id : gates) {
        const Filter gate = filterOf(program.arithmetic[id]);
        const auto depth = std::ssize(gate.kernel) / gate.outputs();
        const std::size_t first = joined.bias.size();
        joined.kernel.resize((first + rows) * columns);
        for (int row = 0; row < gate.outputs(); ++row)
            std::copy_n(gate.kernel.begin() + row * depth, depth, &joined.kernel[(first + row) * columns]);
        joined.bias.insert(joined.bias.end(), gate.bias.begin(), gate.bias.end());
        joined.bias.resize(first + rows);
        joined.fractions = {gate.fractions[0]};
    }
    return joined;
}

/// Defines the cell's config, and returns the call that makes the cell.
std::string defineCell(Network& network, const Tensor& x, const Program& program, const WholeCell& cell, int units)
{
    const bool isSimple = cell.kind == Cell::Kind::SimpleRnn;
    const int features = x.dims.back();
    const Filter ofInput = joinedGates(program, cell.ofInput, units, features);
    const Filter ofState = joinedGates(program, cell.ofState, units, units);
    const int productFraction = x.fraction + ofInput.fractions[0];
    for (const int fraction : {productFraction, unitFormat.fraction + ofState.fractions[0]})
        if (fraction < tableFraction || fraction > tableFraction + 30)
            refuse("its products have {} fraction bits, which NNoM's cells cannot shift to {}; scale the input or "
                   "change the weights' format",
                   fraction, tableFraction);

    // The 16-bit cells shift their input left by 8, and so every bias too.
    const int shift = std::max(biasShift(ofInput.bias), biasShift(ofState.bias) - 8);
    if (!isSimple && shift > 15)
        refuse("its bias overflows NNoM's 32 bits; give its weights or its input fewer fraction bits");
    std::vector<int> biases = narrowedBiases(ofInput.bias, shift);
    if (cell.kind == Cell::Kind::Gru)
        std::ranges::copy(narrowedBiases(ofState.bias, shift + 8), std::back_inserter(biases));

    const std::string name = network.name();
    const int rows = ofInput.outputs();
    const int block = isSimple ? 4 : 2;
    Fields fields{
        {"weights", network.constantTensor(name + "_kernel", {features, rows}, interleaved(ofInput.kernel, rows, block),
                                           ofInput.fractions)},
        {"recurrent_weights", network.constantTensor(network.name("recurrent") + "_kernel", {units, rows},
                                                     interleaved(ofState.kernel, rows, block), ofState.fractions)},
        {"bias",
         network.constantTensor(name + "_bias", {static_cast<int>(biases.size())}, biases, {productFraction - shift})}};
    const std::string sums = std::to_string(tableFraction);
    const std::string state = std::to_string(unitFormat.fraction);
    if (isSimple) {
        const bool isTanh = (*program.graph)[cell.h].as<op::Unary>()->curve.kind == Curve::Kind::Tanh;
        fields.insert(fields.end(), {{"q_dec_iw", sums},
                                     {"q_dec_hw", sums},
                                     {"q_dec_h", state},
                                     {"act_type", isTanh ? "ACT_TANH" : "ACT_SIGMOID"}});
    } else {
        fields.insert(fields.end(), {{"q_dec_z", sums}, {"q_dec_h", state}});
    }
    if (cell.kind == Cell::Kind::Lstm)
        fields.emplace_back("q_dec_c", sums);
    fields.emplace_back("units", std::to_string(units));
    const std::string type = isSimple ? "simple_cell" : cell.kind == Cell::Kind::Gru ? "gru_cell" : "lstm_cell";
    return fmt::format("{}_s({})", type, network.config(type, network.name(type), fields));
}

Tensor withStatedFraction(Network& network, const Tensor& x)
{
    if (!network.layerOf(x).losesFraction)
        return x;
    const std::string name = network.name("input") + "_dec";
    network.define(fmt::format("static const nnom_qformat_param_t {} = {};", name, x.fraction));
    return network.add({.create = fmt::format("Lambda(NULL, binpoint_restate, NULL, (void *)&{})", name)}, {x}, x.dims);
}

} // namespace

Tensor recurrentLayer(Network& network, const Tensor& x, const Program& program, const WholeCell& cell, bool sequence)
{
    const Graph& graph = *program.graph;
    const Loop& loop = graph.loops[graph[cell.first].loop];
    const Tensor input =
        withStatedFraction(network, relabelled(network, rowMajor(network, x), {loop.steps, graph[cell.input].size()}));

    // The SimpleRNN has the dense layer's fault with biases, so idle units fill its last band of four.
    const int units = graph[cell.h].size();
    const int idle = cell.kind == Cell::Kind::SimpleRnn && units > 4 ? (4 - units % 4) % 4 : 0;
    const std::string made = defineCell(network, input, program, cell, units + idle);
    const std::string config = network.config("rnn", network.name(),
                                              {{"return_sequence", fmt::format("{}", sequence)},
                                               {"stateful", fmt::format("{}", !cell.stored.empty())},
                                               {"go_backwards", fmt::format("{}", loop.backwards)}});
    const Shape dims = sequence ? Shape{loop.steps, units + idle} : Shape{units + idle};
    // An LSTM's, which are the largest: twelve sums for a unit and the input in 16 bits, and h and c twice over.
    const int scratch = cell.kind == Cell::Kind::SimpleRnn ? 0 : 2 * (12 * units + input.dims.back());
    Tensor result = network.add({.create = fmt::format("rnn_s({}, {})", made, config),
                                 .scratchBytes = scratch,
                                 .stateBytes = 8 * (units + idle)},
                                {input}, dims);
    result.fraction = unitFormat.fraction;
    return resizedAxis(network, result, dims, sequence ? 1 : 0, 0, -idle);
}

} // namespace binpoint::nnom
