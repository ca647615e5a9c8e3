#include "codegen/c/header/self_test.h"

#include "model/sim/simulator.h"

#include <cmath>

// The self-test's C is in resources/c/header.c. This file works out the same inputs and sums with the simulator.

namespace binpoint::c {
namespace {

/// The second pass divides its input by this, because noise of the full range can saturate a whole network.
constexpr int quietDivisor = 8;
/// Of the sum of the outputs' sizes, in a float export.
constexpr double floatTolerance = 1e-3;

/// An input's element is (seed >> shift) + lowest, divided by the pass's divisor.
struct Noise {
    int shift = 0;
    std::int32_t lowest = 0;
    int floatDivisor = 1;
};

Noise noiseFor(const Program& program, NodeId input)
{
    if ((*program.graph)[input].isIndex)
        return {27, 0};
    if (program.isFloat())
        return {16, -32768, 32768};
    // The host keeps the noise as floats, which hold 24 bits.
    const QFormat format = program.format(input);
    return format.isLong() ? Noise{8, -(1 << 23)} : Noise{32 - format.bits, format.lowest()};
}

std::vector<float> noiseValues(const Program& program, NodeId input, int count, int divisor, std::uint32_t& seed)
{
    const Noise noise = noiseFor(program, input);
    std::vector<float> values(count);
    for (float& value : values) {
        seed = seed * 1664525 + 1013904223;
        const std::int32_t whole = (static_cast<std::int32_t>(seed >> noise.shift) + noise.lowest) / divisor;
        value = static_cast<float>(program.isFloat() ? 1.0 * whole / noise.floatDivisor
                                                     : program.format(input).real(whole));
    }
    return values;
}

/// The window that the pushes fill.
Dataset pushedNoise(const Program& program, const Stream& stream)
{
    const NodeId id = program.graph->inputs[0].node;
    const Node& input = (*program.graph)[id];
    const AxisSplit split = splitAt(input.shape, {stream.axis});
    std::vector<float> window(input.size());
    std::uint32_t seed = 1;
    for (int hop = 0; hop < stream.hopsToFill; ++hop)
        slideIn(window, split, noiseValues(program, id, split.outer * stream.hop * split.inner, quietDivisor, seed));
    return {1, {window}};
}

/// Runs the passes, and shows `take` each output element with its index.
template <class T, class Take>
void simulate(const Program& program, const Dataset& noise, Simulator<T> simulator, Take take)
{
    for (int pass = 0; pass < noise.count; ++pass) {
        if constexpr (std::is_same_v<T, float>)
            setInputs(simulator, noise, pass);
        else
            setInputs(simulator, program, noise, pass);
        simulator.run();
        for (int output = 0; output < std::ssize(program.graph->outputs); ++output)
            for (std::size_t i = 0; i < simulator.output(output).size(); ++i)
                take(simulator.output(output)[i], i);
    }
}

Values expectedSums(const Blueprint& blueprint)
{
    const Program& program = blueprint.program();
    std::uint32_t checksum = 0;
    double sum = 0;
    double size = 0;
    const auto add = [&](const Dataset& noise) {
        if (!program.isFloat())
            return simulate(program, noise, fixedSimulator(program), [&](std::int32_t value, std::size_t) {
                checksum = checksum * 31 + static_cast<std::uint32_t>(value);
            });
        simulate(program, noise, floatSimulator(program.graph), [&](float value, std::size_t i) {
            if (value > -1e30F && value < 1e30F) {
                sum += value * static_cast<double>(i % 7 + 1);
                size += std::abs(value) * static_cast<double>(i % 7 + 1);
            }
        });
    };
    add(selfTestSamples(program));
    if (blueprint.push) {
        ++checksum; // the last push alone returns 1
        add(pushedNoise(program, blueprint.push->stream));
    }
    if (!blueprint.options.externalWeights)
        for (const StoredArray& array : blueprint.arrays)
            for (const char byte : array.numbers->bytes)
                checksum += static_cast<std::uint8_t>(byte);

    const double tolerance = floatTolerance * size + 1e-5;
    return {{"checksum", fmt::format("0x{:08x}u", checksum)},
            {"least", floatLiteral(static_cast<float>(sum - tolerance))},
            {"greatest", floatLiteral(static_cast<float>(sum + tolerance))}};
}

} // namespace

Dataset selfTestSamples(const Program& program)
{
    const Graph& graph = *program.graph;
    Dataset samples{2, std::vector<std::vector<float>>(graph.inputs.size())};
    std::uint32_t seed = 1;
    for (const int divisor : {1, quietDivisor}) {
        for (std::size_t input = 0; input < graph.inputs.size(); ++input) {
            const NodeId node = graph.inputs[input].node;
            std::ranges::copy(noiseValues(program, node, graph[node].size(), divisor, seed),
                              std::back_inserter(samples.inputs[input]));
        }
    }
    return samples;
}

std::string printSelfTest(Printer& printer)
{
    const Blueprint& blueprint = printer.blueprint;
    const Graph& graph = blueprint.graph();
    const bool isFloat = blueprint.program().isFloat();

    const auto noiseOf = [&](std::size_t index) -> Values {
        const Noise noise = noiseFor(blueprint.program(), graph.inputs[index].node);
        return {{"n", portSuffix(index, graph.inputs)},
                {"noise", linear({{fmt::format("(int32_t)(seed >> {})", noise.shift)}}, noise.lowest)},
                {"scale", noise.floatDivisor > 1 ? " / " + floatLiteral(static_cast<float>(noise.floatDivisor)) : ""}};
    };
    std::vector<std::string> inputs;
    for (std::size_t index = 0; index < graph.inputs.size(); ++index)
        inputs.push_back(printer.part("test_input", noiseOf(index)));
    std::vector<std::string> outputs;
    for (std::size_t index = 0; index < graph.outputs.size(); ++index)
        outputs.push_back(printer.part("test_output", {{"n", portSuffix(index, graph.outputs)}, {"float", isFloat}}));
    std::vector<std::string> arrays;
    if (!blueprint.options.externalWeights)
        for (int index = 0; index < std::ssize(blueprint.arrays); ++index)
            arrays.push_back(printer.part("test_array", {{"array", printer.arrayName(index)}}));

    Values values = expectedSums(blueprint);
    values.insert({{"float", isFloat},
                   {"external", blueprint.options.externalWeights},
                   {"divisor", quietDivisor},
                   {"rowNoise", blueprint.options.inputRows ? noiseOf(0)["noise"] : Value()},
                   {"pushNoise", blueprint.push ? noiseOf(0)["noise"] : Value()},
                   {"firstScale", noiseOf(0)["scale"]},
                   {"inputs", joined(inputs, "\n")},
                   {"outputs", joined(outputs, "\n")},
                   {"arrays", joined(arrays, "\n")}});
    return printer.part("self_test", values);
}

} // namespace binpoint::c
