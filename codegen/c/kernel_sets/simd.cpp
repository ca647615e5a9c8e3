#include "codegen/c/kernel_sets/simd.h"

#include "codegen/c/kernel_sets/simd_products.h"
#include "codegen/c/kernel_sets/vectors.h"
#include "codegen/c/kernels/portable.h"
#include "codegen/c/kernels/result.h"
#include "codegen/c/kernels/window_loops.h"

namespace binpoint::c {
namespace {

/// How far left the operand of a sum is shifted.
int liftOf(const Layer& layer, int operand)
{
    if (layer.isFloat())
        return 0;
    const auto& alignment = std::get<Alignment>(layer.arithmetic().rule);
    return -(operand == 0 ? alignment.shiftA : alignment.shiftB);
}

KernelText writeVectorSum(const Layer& layer)
{
    const Vectors vectors(layer);
    std::vector<std::string> terms;
    for (const int operand : {0, 1}) {
        terms.push_back(vectors.widened(layer.operandType(operand), layer.operandName(operand) + " + i"));
        if (const int lift = liftOf(layer, operand); lift > 0)
            terms.back() += fmt::format(" * {}", 1 << lift);
    }
    Code code;
    code.open("for (int i = 0; i < {}; i += MODEL_LANES)", layer.node().size());
    code.line("const {} sum = {};", vectors.type(), joined(terms, " + "));
    code.add(vectors.stored("out + i", vectors.finished("sum")));
    return {code.finish()};
}

std::optional<Kernel> vectorSumKernel(const Layer& layer)
{
    const int size = layer.node().size();
    for (const int operand : {0, 1}) {
        const int lift = liftOf(layer, operand);
        if (layer.operand(operand).size() != size || size % widestVector != 0 || lift < 0 ||
            (!layer.isFloat() && formatOf(layer.operandType(operand)).bits + lift > 30))
            return std::nullopt;
    }
    Kernel kernel(layer, "add", "vectors", {1, 3}, writeVectorSum);
    kernel.operands = {elementwiseAccess(layer, 0), elementwiseAccess(layer, 1)};
    return kernel;
}

KernelText writeVectorMean(const Layer& layer)
{
    const AxisSplit split = splitAt(layer.operand().shape, layer.node().as<op::Reduce>()->axes);
    const Vectors vectors(layer);
    Code code;
    const std::string outer = code.loop("n", split.outer);
    code.open("for (int c = 0; c < {}; c += MODEL_LANES)", split.inner);
    code.line("{} sum = {};", vectors.type(), vectors.all("0"));
    const int outside = code.depth();
    const std::string pixel = linear({{outer, split.length}, {code.loop("i", split.length)}});
    code.line("sum += {};",
              vectors.widened(layer.operandType(), advanced("in", linear({{pixel, split.inner}, {"c"}}))));
    code.closeTo(outside);
    if (layer.isFloat())
        code.line("sum /= {};", floatLiteral(static_cast<float>(split.length)));
    else
        code.line("sum *= {};", std::get<Average>(layer.arithmetic().rule).reciprocals.at(split.length));
    code.add(vectors.stored(advanced("out", linear({{outer, split.inner}, {"c"}})), vectors.finished("sum")));
    return {code.finish()};
}

std::optional<Kernel> vectorMeanKernel(const Layer& layer, const op::Reduce& reduce)
{
    if (reduce.kind != op::Reduce::Kind::Mean || splitAt(layer.operand().shape, reduce.axes).inner % widestVector != 0)
        return std::nullopt;
    return Kernel(layer, "mean", "vectors", {3, 4}, writeVectorMean);
}

KernelText writeVectorPool(const Layer& layer)
{
    const int channels = layer.node().shape.back();
    const Vectors vectors(layer);
    const WindowLoops window(layer);
    const bool isMax = layer.node().as<op::Pool>()->kind == op::Pool::Kind::Max;
    const bool counts = !isMax && window.hasPadding();
    const std::string value = isMax ? "best" : "sum";

    Code code;
    const std::string pixel = window.openOutputs(code);
    code.open("for (int c = 0; c < {}; c += MODEL_LANES)", channels);
    const std::string lowest = layer.isFloat() ? "-INFINITY" : integerLiteral(formatOf(layer.operandType()).lowest());
    code.line("{} {} = {};", vectors.type(), value, vectors.all(isMax ? lowest : "0"));
    if (counts)
        code.add("int count = 0;");
    const int outside = code.depth();
    const std::string x =
        vectors.widened(layer.operandType(), advanced("in", linear({{window.openTaps(code).pixel, channels}, {"c"}})));
    code.add(isMax ? fmt::format("best = {};", vectors.larger("best", x)) : fmt::format("sum += {};", x));
    if (counts)
        code.add("++count;");
    code.closeTo(outside);
    if (!isMax && layer.isFloat())
        code.line("sum /= {};", counts ? "(float)count" : floatLiteral(static_cast<float>(window.taps())));
    else if (!isMax)
        code.line("sum *= {};", vectors.all(reciprocal(layer, counts ? std::nullopt : std::optional(window.taps()))));
    code.add(vectors.stored(advanced("out", linear({{pixel, channels}, {"c"}})), vectors.finished(value)));
    return {code.finish()};
}

std::optional<Kernel> vectorPoolKernel(const Layer& layer, const op::Pool& pool)
{
    if (layer.node().shape.back() % widestVector != 0)
        return std::nullopt;
    const WindowLoops window(layer);
    Kernel kernel(layer, pool.kind == op::Pool::Kind::Max ? "max_pool" : "average_pool", "vectors",
                  {window.statements() + 1, 4}, writeVectorPool);
    kernel.operands[0] = window.access();
    addReciprocals(kernel, layer);
    return kernel;
}

std::optional<Kernel> simdKernel(const Layer& layer)
{
    const Node& node = layer.node();
    if (layer.optimize != Optimize::Speed || layer.byRows ||
        !node.is<op::Conv, op::Dense, op::Binary, op::Pool, op::Reduce>() || !suitsVectors(layer))
        return std::nullopt;
    if (const auto* binary = node.as<op::Binary>())
        return binary->kind == op::Binary::Kind::Add ? vectorSumKernel(layer) : std::nullopt;
    if (const auto* pool = node.as<op::Pool>())
        return vectorPoolKernel(layer, *pool);
    if (const auto* reduce = node.as<op::Reduce>())
        return vectorMeanKernel(layer, *reduce);
    return simdProductKernel(layer);
}

} // namespace

KernelSet vectorKernels()
{
    return {{"simd.c"}, simdKernel, true};
}

} // namespace binpoint::c
