#include "codegen/c/kernels/portable.h"
#include "codegen/c/kernels/result.h"
#include "codegen/c/kernels/weighted.h"
#include "codegen/c/kernels/window_loops.h"

namespace binpoint::c {
namespace {

/// Output channels that share their loops, and within one group each input element once it is loaded.
constexpr int channelsAtOnce = 4;

/// Computes the output channels from `first` up to `end`, `lanes` at a time.
void writeChannels(Code& code, const Weighted& weighted, const WindowLoops& window, int first, int end, int lanes)
{
    const std::string exact = typeName(weighted.exact);
    const auto sum = [lanes](int lane) { return lanes == 1 ? "sum" : fmt::format("sum{}", lane); };
    const auto channel = [](int lane) { return linear({{"o"}}, lane); };

    code.open("for (int o = {}; o < {}; {})", first, end, lanes == 1 ? "++o" : fmt::format("o += {}", lanes));
    for (int lane = 0; lane < lanes; ++lane)
        code.line("{} {} = bias[{}];", exact, sum(lane), channel(lane));

    const int depth = code.depth();
    const WindowLoops::Tap tap = window.openTaps(code);
    std::string group = "0";
    if (weighted.groups > 1)
        group = weighted.groupOutputs() == 1 ? "o" : fmt::format("o / {}", weighted.groupOutputs());
    code.line("const {} *x = {};", arenaTypeName(weighted.layer.operandType()),
              advanced("in", linear({{tap.pixel, weighted.inputs}, {group, weighted.groupInputs()}})));
    if (weighted.hasNibbles())
        code.line("const int32_t w = {};",
                  linear({{"(int32_t)o", weighted.depth}, {tap.index, weighted.groupInputs()}}));
    else
        code.line("const {} *w = {};", typeName(weighted.layer.isFloat() ? Type::Float : weighted.weightType()),
                  advanced("weights", linear({{"o", weighted.depth}, {tap.index, weighted.groupInputs()}})));
    const std::string c = code.loop("c", weighted.groupInputs());
    // A product of two 16-bit numbers fits 32 bits, even where their sum does not.
    const bool narrow = typeBytes(weighted.layer.operandType()) <= (weighted.paddingValue == 0 ? 2 : 1);
    const std::string product = narrow ? typeName(Type::I32) : exact;
    const auto input = [&](const std::string& index) {
        return weighted.paddingValue == 0 ? "x[" + index + "]" : weighted.layer.centred("x[" + index + "]");
    };
    if (!weighted.isDepthwise())
        code.line("const {} value = {};", product, input(c));
    const auto weight = [&](std::int64_t first) {
        return weighted.hasNibbles()
                   ? fmt::format("model_nibble(weights[({0}) >> 1], {0})", linear({{"w"}, {c}}, first))
                   : fmt::format("w[{}]", linear({{c}}, first));
    };
    for (int lane = 0; lane < lanes; ++lane)
        code.line("{} += {} * {};", sum(lane),
                  weighted.isDepthwise() ? fmt::format("({}){}", product, input(std::to_string(lane))) : "value",
                  weight(std::int64_t{lane} * weighted.depth));
    code.closeTo(depth);

    for (int lane = 0; lane < lanes; ++lane)
        code.line("y[{}] = {};", channel(lane), weighted.result(sum(lane), channel(lane)));
    code.close();
}

/// How many of the first output channels are computed channelsAtOnce at a time.
int channelsTogether(const Weighted& weighted)
{
    const bool inStep = weighted.groups == 1 || weighted.isDepthwise() || weighted.groupOutputs() % channelsAtOnce == 0;
    return inStep && weighted.layer.optimize == Optimize::Speed ? weighted.outputs - weighted.outputs % channelsAtOnce
                                                                : 0;
}

KernelText writeWeighted(const Layer& layer)
{
    const Weighted weighted(layer);
    const WindowLoops window(layer);
    const int together = channelsTogether(weighted);

    Code code;
    const std::string pixel = window.openOutputs(code);
    code.line("{} *y = {};", arenaTypeName(layer.type()), advanced("out", linear({{pixel, layer.outputPitch}})));
    if (together > 0)
        writeChannels(code, weighted, window, 0, together, channelsAtOnce);
    if (together < weighted.outputs)
        writeChannels(code, weighted, window, together, weighted.outputs, 1);
    return {code.finish()};
}

/// As model_nibble reads them.
Numbers nibblesInPairs(const std::vector<std::int16_t>& weights)
{
    std::vector<int> bytes((weights.size() + 1) / 2);
    for (std::size_t i = 0; i < weights.size(); ++i)
        bytes[i / 2] |= (weights[i] + 8) << (i % 2 * 4);
    return Numbers::of(Type::U8, bytes);
}

void addWeightedWork(Work& work, const Weighted& weighted, const WindowLoops& window)
{
    const int together = channelsTogether(weighted);
    const double pixels = window.outputPixels();
    const double taps = window.isTransposed()
                            ? static_cast<double>(window.taps()) /
                                  static_cast<double>(WindowLoops(weighted.layer, true).phaseTaps().size())
                            : window.taps();
    const double each = pixels * taps * weighted.groupInputs();
    const int passes = together / channelsAtOnce + weighted.outputs - together;
    work.constantPasses = pixels;
    work.add(Effort::Run, pixels * passes * window.taps());
    weighted.addResultWork(work, pixels * weighted.outputs);
    if (weighted.layer.isFloat())
        return work.add(Effort::FloatProduct, each * weighted.outputs);
    work.add(Effort::Product, each * together);
    work.add(Effort::LoneProduct, each * (weighted.outputs - together));
    if (weighted.exact == Type::I64)
        work.add(Effort::WideProduct, each * weighted.outputs);
    if (weighted.hasNibbles())
        work.add(Effort::LoneProduct, each * weighted.outputs);
}

KernelText writeMatMul(const Layer& layer)
{
    const Node& node = layer.node();
    const int rows = node.shape[node.rank() - 2];
    const int columns = node.shape.back();
    const int depth = layer.operand(0).shape.back();
    const Type exact = exactType(layer);

    Code code;
    const std::string matrix = code.loop("n", node.size() / (rows * columns));
    const std::string row = linear({{matrix, rows}, {code.loop("row", rows)}});
    const std::string column = code.loop("column", columns);
    code.line("{} sum = 0;", typeName(exact));
    const int outside = code.depth();
    const std::string k = code.loop("k", depth);
    code.line("sum += {}{} * {};", layer.isFloat() ? "" : "(" + typeName(exact) + ")",
              layer.centred(fmt::format("a[{}]", linear({{row, depth}, {k}})), 0),
              layer.centred(fmt::format("b[{}]", linear({{linear({{matrix, depth}, {k}}), columns}, {column}})), 1));
    code.closeTo(outside);
    code.line("out[{}] = {};", linear({{row, columns}, {column}}), result(layer, "sum", exact));
    return {code.finish()};
}

} // namespace

Kernel weightedKernel(const Layer& layer)
{
    const Weighted weighted(layer);
    const WindowLoops window(layer);
    const int together = channelsTogether(weighted);
    int statements = 0;
    for (const int lanes : {together > 0 ? channelsAtOnce : 0, together < weighted.outputs ? 1 : 0})
        statements += lanes == 0 ? 0 : window.statements() + 4 + lanes * (1 + resultStatements(layer));

    Kernel kernel(layer, weighted.name(), together > 0 ? "loops over 4 channels at once" : "loops", {statements},
                  writeWeighted);
    kernel.operands[0] = window.access();
    addWeightedWork(kernel.work, weighted, window);
    if (layer.isFloat()) {
        kernel.addConstant("weights", Numbers::of(layer.node().weights()->kernel.values));
        kernel.addConstant("bias", Numbers::of(layer.node().weights()->bias));
    } else {
        kernel.addConstant("weights", weighted.hasNibbles()
                                          ? nibblesInPairs(weighted.integers().kernel)
                                          : Numbers::of(weighted.weightType(), weighted.integers().kernel));
        kernel.addConstant("bias", Numbers::of(weighted.exact, weighted.biasWithoutPadding()));
    }
    weighted.addResultConstants(kernel);
    return kernel;
}

Kernel matMulKernel(const Layer& layer)
{
    return {layer, "matmul", "loops", {7 + resultStatements(layer)}, writeMatMul};
}

} // namespace binpoint::c
