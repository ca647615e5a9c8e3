#include "codegen/c/kernel_sets/word_pool.h"

#include "codegen/c/kernel_sets/lanes.h"
#include "codegen/c/kernels/result.h"
#include "codegen/c/kernels/window_loops.h"

namespace binpoint::c {
namespace {

bool unrollsPool(const Layer& layer, const WindowLoops& window)
{
    constexpr int mostTaps = 9;
    return layer.optimize == Optimize::Speed && !window.hasPadding() && window.taps() <= mostTaps;
}

KernelText writeWordPool(const Layer& layer)
{
    const WindowLoops window(layer);
    const int channels = layer.node().shape.back();
    const std::string tag = typeTag(layer.type());
    Code code;
    const std::string pixel = window.openOutputs(code);
    code.open("for (int c = 0; c < {}; c += {})", channels, 4 / typeBytes(layer.type()));
    const int outside = code.depth();
    if (unrollsPool(layer, window)) {
        code.line("const {} *x = {};", typeName(layer.type()),
                  advanced("in", linear({{window.firstPixel(), channels}, {"c"}})));
        code.add("uint32_t best = model_word(x);");
        for (const int distance : window.tapDistances())
            if (distance > 0)
                code.line("best = model_word_max_{}(best, model_word(x + {}));", tag, distance * channels);
    } else {
        const std::uint32_t signs = typeBytes(layer.type()) == 1 ? 0x80808080 : 0x80008000;
        code.line("uint32_t best = 0x{:x}u;", formatOf(layer.type()).isSigned ? signs : 0);
        const std::string x = advanced("in", linear({{window.openTaps(code).pixel, channels}, {"c"}}));
        code.line("best = model_word_max_{}(best, model_word({}));", tag, x);
    }
    code.closeTo(outside);
    code.line("model_store_word({}, best);", advanced("out", linear({{pixel, channels}, {"c"}})));
    return {code.finish()};
}

} // namespace

std::optional<Kernel> wordPoolKernel(const Layer& layer)
{
    const auto* pool = layer.node().as<op::Pool>();
    if (!pool || pool->kind != op::Pool::Kind::Max || !hasNarrowTensors(layer) || !movesUnchanged(layer, 0) ||
        layer.node().shape.back() * typeBytes(layer.type()) % 4 != 0)
        return std::nullopt;
    const WindowLoops window(layer);
    const bool unrolls = unrollsPool(layer, window);
    Kernel kernel(layer, "max_pool", "words", {window.statements() + 3 + (unrolls ? window.taps() / 2 : 2)},
                  writeWordPool);
    kernel.operands[0] = window.access();
    const double words = 1.0 * window.outputPixels() * layer.node().shape.back() * typeBytes(layer.type()) / 4;
    kernel.work.add(Effort::WordElement, words * (window.taps() + 1) * (unrolls ? 1 : 2));
    return kernel;
}

} // namespace binpoint::c
