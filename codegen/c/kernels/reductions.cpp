#include "codegen/c/kernels/portable.h"
#include "codegen/c/kernels/result.h"
#include "codegen/c/kernels/window_loops.h"
#include "codegen/c/text/fragment.h"

namespace binpoint::c {
namespace {

using ReduceKind = op::Reduce::Kind;

void startReduction(Code& code, const Layer& layer, ReduceKind kind)
{
    const QFormat limits = formatOf(layer.operandType());
    const std::string type = arenaTypeName(layer.operandType());
    if (kind == ReduceKind::Max)
        code.line("{} best = {};", type, layer.isFloat() ? "-INFINITY" : integerLiteral(limits.lowest()));
    else if (kind == ReduceKind::Min)
        code.line("{} best = {};", type, layer.isFloat() ? "INFINITY" : integerLiteral(limits.highest()));
    else
        code.line("{} sum = 0;", typeName(exactType(layer)));
}

void addToReduction(Code& code, ReduceKind kind, const std::string& index)
{
    if (kind == ReduceKind::Max || kind == ReduceKind::Min) {
        code.line("if (in[{0}] {1} best)\n    best = in[{0}];", index, kind == ReduceKind::Max ? '>' : '<');
        return;
    }
    code.line("sum += in[{}];", index);
}

std::string reduced(Kernel& kernel, const Layer& layer, ReduceKind kind, std::optional<int> count)
{
    if (kind == ReduceKind::Mean && layer.isFloat())
        return count ? "sum / " + floatLiteral(static_cast<float>(*count)) : "sum / (float)count";
    if (kind == ReduceKind::Mean)
        return result(layer, "sum * " + reciprocal(kernel, layer, count), exactType(layer));
    return kind == ReduceKind::Sum ? result(layer, "sum", exactType(layer)) : moved(layer, "best");
}

/// Opens loops over the lines along the axes. Within them, element `at` of the lines x and y is their i-th.
Values openLines(Code& code, const Layer& layer, AxisRange axes)
{
    const AxisSplit split = splitAt(layer.node().shape, axes);
    const std::string outer = code.loop("n", split.outer);
    const std::string inner = code.loop("c", split.inner);
    const std::string start = linear({{outer, std::int64_t{split.length} * split.inner}, {inner}});
    code.line("const {} *x = {};", arenaTypeName(layer.operandType()), advanced("in", start));
    code.line("{} *y = {};", typeName(layer.type()), advanced("out", start));
    return {{"length", split.length}, {"at", linear({{"i", split.inner}})}, {"type", typeName(layer.operandType())}};
}

/// Lines are read whole before their elements are replaced, which is safe in place where they do not interleave.
void allowLinesInPlace(Kernel& kernel, const Layer& layer, AxisRange axes)
{
    if (splitAt(layer.node().shape, axes).inner == 1)
        kernel.leads[0] = elementwiseLead(layer);
}

} // namespace

std::string reciprocal(Kernel& kernel, const Layer& layer, std::optional<int> count)
{
    const auto& reciprocals = std::get<Average>(layer.step().data).reciprocals;
    if (count)
        return std::to_string(reciprocals.at(*count));
    std::vector<std::int32_t> byCount(reciprocals.rbegin()->first + 1);
    for (const auto& [elements, value] : reciprocals)
        byCount[elements] = value;
    return kernel.constant("reciprocals", Numbers::narrowest(byCount)) + "[count]";
}

Kernel poolKernel(const Layer& layer, const op::Pool& pool)
{
    const WindowLoops window(layer);
    const int channels = layer.node().shape.back();
    const ReduceKind kind = pool.kind == op::Pool::Kind::Max ? ReduceKind::Max : ReduceKind::Mean;
    const bool counts = kind == ReduceKind::Mean && window.hasPadding();
    Kernel kernel{kind == ReduceKind::Max ? "max_pool" : "average_pool"};

    Code code;
    const std::string pixel = window.openOutputs(code);
    const std::string c = code.loop("c", channels);
    startReduction(code, layer, kind);
    if (counts)
        code.add("int count = 0;");
    const int outside = code.depth();
    addToReduction(code, kind, linear({{window.openTaps(code).pixel, channels}, {c}}));
    if (counts)
        code.add("++count;");
    code.closeTo(outside);
    code.line("out[{}] = {};", linear({{pixel, channels}, {c}}),
              reduced(kernel, layer, kind, counts ? std::nullopt : std::optional(window.taps())));
    kernel.body = code.finish();
    kernel.leads[0] = window.lead();
    return kernel;
}

Kernel reduceKernel(const Layer& layer, const op::Reduce& reduce)
{
    constexpr EnumNames<ReduceKind, 4> names{{"sum", "mean", "max", "min"}};
    const AxisSplit split = splitAt(layer.operand().shape, reduce.axes);
    Kernel kernel{names[reduce.kind]};

    Code code;
    const std::string outer = code.loop("n", split.outer);
    const std::string inner = code.loop("c", split.inner);
    startReduction(code, layer, reduce.kind);
    const int outside = code.depth();
    const std::string line = linear({{outer, split.length}, {code.loop("i", split.length)}});
    addToReduction(code, reduce.kind, linear({{line, split.inner}, {inner}}));
    code.closeTo(outside);
    code.line("out[{}] = {};", linear({{outer, split.inner}, {inner}}),
              reduced(kernel, layer, reduce.kind, split.length));
    kernel.body = code.finish();
    return kernel;
}

Kernel softmaxKernel(const Layer& layer, const op::Softmax& softmax)
{
    Kernel kernel{"softmax"};
    Code code;
    Values values = openLines(code, layer, softmax.axes);
    if (!layer.isFloat()) {
        const bool longSum = splitAt(layer.node().shape, softmax.axes).length > 1 << 16;
        const std::string element = fmt::format("x[{}]", values["at"].text);
        const std::string distance = layer.operandType() == Type::I32
                                         ? fmt::format("model_narrow((int64_t)largest - {})", element)
                                         : "largest - " + element;
        values["sum"] = longSum ? "uint64_t" : "uint32_t";
        values["power"] = lookUp(kernel, std::get<Table>(layer.step().data), distance);
        values["exact"] = typeName(exactType(layer));
        values["result"] = result(layer, "share", exactType(layer));
    }
    code.add(fragment("kernels.c", layer.isFloat() ? "float_softmax" : "softmax", values));
    kernel.body = code.finish();
    allowLinesInPlace(kernel, layer, softmax.axes);
    return kernel;
}

Kernel normalizeKernel(const Layer& layer, const op::Normalize& normalize)
{
    Kernel kernel{"normalize"};
    Code code;
    Values values = openLines(code, layer, normalize.axes);
    const std::string element = fmt::format("x[{}]", values["at"].text);
    const std::string lessMean = normalize.centred ? " - mean" : "";
    values["centred"] = normalize.centred;
    if (layer.isFloat()) {
        values["epsilon"] = floatLiteral(normalize.epsilon);
        values["deviation"] = element + lessMean;
    } else {
        const auto& normalizer = std::get<Normalizer>(layer.step().data);
        const std::string guarded = linear({{"(int64_t)" + element, std::int64_t{1} << normalizer.guardBits}});
        values["guarded"] = guarded;
        values["deviation"] = guarded + lessMean;
        values["half"] = splitAt(layer.node().shape, normalize.axes).length / 2;
        values["epsilon"] = normalizer.epsilon;
        values["gain"] = normalizer.gain;
        values["shift"] = layer.step().shifts.front();
        values["result"] = limited(layer, "model_narrow((d * factor + half) >> shift)");
    }
    code.add(fragment("kernels.c", layer.isFloat() ? "float_normalize" : "normalize", values));
    kernel.body = code.finish();
    allowLinesInPlace(kernel, layer, normalize.axes);
    return kernel;
}

} // namespace binpoint::c
