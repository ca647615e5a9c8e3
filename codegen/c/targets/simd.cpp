#include "codegen/c/targets/simd.h"

#include "codegen/c/kernels/portable.h"
#include "codegen/c/kernels/result.h"
#include "codegen/c/kernels/window_loops.h"
#include "codegen/c/targets/simd_products.h"
#include "codegen/c/targets/vectors.h"

namespace binpoint::c {
namespace {

std::optional<Kernel> addKernel(const Layer& layer)
{
    const Vectors vectors(layer);
    const int size = layer.node().size();
    Kernel kernel{"add"};
    std::vector<std::string> terms;
    for (const int operand : {0, 1}) {
        if (layer.operand(operand).size() != size || size % widestVector != 0)
            return std::nullopt;
        terms.push_back(vectors.widened(layer.operandType(operand), layer.operandName(operand) + " + i"));
        kernel.leads[operand] = elementwiseLead(layer, operand);
        if (layer.isFloat())
            continue;
        const auto [shiftA, shiftB] = std::get<Alignment>(layer.step().data);
        const int shift = operand == 0 ? shiftA : shiftB;
        if (shift > 0 || formatOf(layer.operandType(operand)).bits - shift > 30)
            return std::nullopt;
        if (shift < 0)
            terms.back() += fmt::format(" * {}", 1 << -shift);
    }
    Code code;
    code.open("for (int i = 0; i < {}; i += MODEL_LANES)", size);
    code.line("const {} sum = {};", vectors.type(), joined(terms, " + "));
    code.add(vectors.stored("out + i", vectors.finished("sum")));
    kernel.body = code.finish();
    return kernel;
}

std::optional<Kernel> meanKernel(const Layer& layer, AxisSplit split)
{
    if (split.inner % widestVector != 0)
        return std::nullopt;
    const Vectors vectors(layer);
    Kernel kernel{"mean"};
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
        code.line("sum *= {};", std::get<Average>(layer.step().data).reciprocals.at(split.length));
    code.add(vectors.stored(advanced("out", linear({{outer, split.inner}, {"c"}})), vectors.finished("sum")));
    kernel.body = code.finish();
    return kernel;
}

std::optional<Kernel> vectorPoolKernel(const Layer& layer, const op::Pool& pool)
{
    const int channels = layer.node().shape.back();
    if (channels % widestVector != 0)
        return std::nullopt;
    const Vectors vectors(layer);
    const WindowLoops window(layer);
    const bool isMax = pool.kind == op::Pool::Kind::Max;
    const bool counts = !isMax && window.hasPadding();
    const std::string value = isMax ? "best" : "sum";
    Kernel kernel{isMax ? "max_pool" : "average_pool"};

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
        code.line("sum *= {};",
                  vectors.all(reciprocal(kernel, layer, counts ? std::nullopt : std::optional(window.taps()))));
    code.add(vectors.stored(advanced("out", linear({{pixel, channels}, {"c"}})), vectors.finished(value)));
    kernel.body = code.finish();
    kernel.leads[0] = window.lead();
    return kernel;
}

std::optional<Kernel> simdKernel(const Layer& layer)
{
    const Node& node = layer.node();
    if (layer.optimize != Optimize::Speed || !node.is<op::Conv, op::Dense, op::Binary, op::Pool, op::Reduce>() ||
        !suitsVectors(layer))
        return std::nullopt;
    if (const auto* binary = node.as<op::Binary>())
        return binary->kind == op::Binary::Kind::Add ? addKernel(layer) : std::nullopt;
    if (const auto* pool = node.as<op::Pool>())
        return vectorPoolKernel(layer, *pool);
    if (const auto* reduce = node.as<op::Reduce>())
        return reduce->kind == op::Reduce::Kind::Mean ? meanKernel(layer, splitAt(layer.operand().shape, reduce->axes))
                                                      : std::nullopt;
    return simdProductKernel(layer);
}

} // namespace

Tuned simd()
{
    return {{"simd.c"}, simdKernel};
}

} // namespace binpoint::c
