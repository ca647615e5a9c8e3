#include "codegen/c/kernel_sets/scaling.h"

#include "codegen/c/kernel_sets/lanes.h"
#include "codegen/c/kernels/result.h"
#include "codegen/c/kernels/window_loops.h"

#include <algorithm>

namespace binpoint::c {
namespace {

/// The most that divide the layer's pixels; nothing if too few do.
std::optional<int> pixelsAtOnce(int pixels)
{
    for (int count = 16; count >= 6; --count)
        if (pixels % count == 0)
            return count;
    return std::nullopt;
}

KernelText writeScaling(const Layer& layer, int together)
{
    const Weighted weighted(layer);
    Code code;
    const std::string block = code.loop("block", WindowLoops(layer).outputPixels() / together);
    const auto first = [&](const char* tensor, int pitch) {
        return advanced(tensor, linear({{block, std::int64_t{together} * pitch}, {"c"}}));
    };
    code.open("for (int c = 0; c < {}; ++c)", weighted.outputs);
    code.add("const int32_t weight = weights[c];");
    weighted.declareChannel(code, "c", "c");
    code.line("const {} *x = {};", arenaTypeName(layer.operandType()), first("in", weighted.inputs));
    code.line("{} *y = {};", arenaTypeName(layer.type()), first("out", layer.outputPitch));
    code.line("MODEL_UNROLL({})", together);
    code.open("for (int p = 0; p < {}; ++p)", together);
    code.line("const int32_t sum = start + x[{}] * weight;", linear({{"p", weighted.inputs}}));
    code.line("y[{}] = {};", linear({{"p", layer.outputPitch}}), weighted.result("sum"));
    return {code.finish()};
}

} // namespace

std::optional<Kernel> scalingKernel(const Layer& layer)
{
    const auto* conv = layer.node().as<op::Conv>();
    if (!conv || layer.optimize != Optimize::Speed || !hasNarrowTensors(layer) ||
        !std::ranges::all_of(conv->window, [](const WindowAxis& axis) { return axis == WindowAxis{}; }))
        return std::nullopt;
    const Weighted weighted(layer);
    const int pixels = WindowLoops(layer).outputPixels();
    const int together = pixelsAtOnce(pixels).value_or(0);
    if (!weighted.isDepthwise() || !weighted.finishesInWords() || together == 0)
        return std::nullopt;

    Kernel kernel(layer, "scale", fmt::format("{} pixels of a channel at once", together),
                  {4 + together * (1 + resultStatements(layer)) / 2},
                  [together](const Layer& same) { return writeScaling(same, together); });
    kernel.operands[0] = {Access::Pattern::Windows,
                          elementwiseAccess(layer).lead.value_or(0) +
                              std::int64_t{together} * weighted.outputs * typeBytes(layer.type())};
    kernel.addConstant("weights", Numbers::of(weighted.weightType(), weighted.integers().kernel));
    kernel.addConstant("bias", Numbers::of(Type::I32, weighted.bias));
    weighted.addResultConstants(kernel);
    weighted.addResultWork(kernel.work, 1.0 * pixels * weighted.outputs);
    return kernel;
}

} // namespace binpoint::c
