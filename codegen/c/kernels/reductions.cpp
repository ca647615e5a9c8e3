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

void addToReduction(Code& code, const Layer& layer, ReduceKind kind, const std::string& index)
{
    if (kind == ReduceKind::Max || kind == ReduceKind::Min) {
        code.line("if (in[{0}] {1} best)\n    best = in[{0}];", index, kind == ReduceKind::Max ? '>' : '<');
        return;
    }
    code.line("sum += {};", layer.centred(fmt::format("in[{}]", index)));
}

std::string reduced(const Layer& layer, ReduceKind kind, std::optional<int> count)
{
    if (kind == ReduceKind::Mean && layer.isFloat())
        return count ? "sum / " + floatLiteral(static_cast<float>(*count)) : "sum / (float)count";
    if (kind == ReduceKind::Mean)
        return result(layer, "sum * " + reciprocal(layer, count), exactType(layer));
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
    code.line("{} *y = {};", arenaTypeName(layer.type()), advanced("out", start));
    return {{"length", split.length}, {"at", linear({{"i", split.inner}})}, {"type", typeName(layer.operandType())}};
}

/// Lines can be replaced in place where they do not interleave.
Access lineAccess(const Layer& layer, AxisRange axes)
{
    const bool interleave = splitAt(layer.node().shape, axes).inner > 1;
    return {Access::Pattern::Lines, interleave ? std::nullopt : elementwiseAccess(layer).lead};
}

KernelText writePool(const Layer& layer)
{
    const WindowLoops window(layer);
    const int channels = layer.node().shape.back();
    const ReduceKind kind =
        layer.node().as<op::Pool>()->kind == op::Pool::Kind::Max ? ReduceKind::Max : ReduceKind::Mean;
    const bool counts = kind == ReduceKind::Mean && window.hasPadding();

    Code code;
    const std::string pixel = window.openOutputs(code);
    const std::string c = code.loop("c", channels);
    startReduction(code, layer, kind);
    if (counts)
        code.add("int count = 0;");
    const int outside = code.depth();
    addToReduction(code, layer, kind, linear({{window.openTaps(code).pixel, channels}, {c}}));
    if (counts)
        code.add("++count;");
    code.closeTo(outside);
    code.line("out[{}] = {};", linear({{pixel, channels}, {c}}),
              reduced(layer, kind, counts ? std::nullopt : std::optional(window.taps())));
    return {code.finish()};
}

KernelText writeReduce(const Layer& layer)
{
    const op::Reduce& reduce = *layer.node().as<op::Reduce>();
    const AxisSplit split = splitAt(layer.operand().shape, reduce.axes);

    Code code;
    const std::string outer = code.loop("n", split.outer);
    const std::string inner = code.loop("c", split.inner);
    startReduction(code, layer, reduce.kind);
    const int outside = code.depth();
    const std::string line = linear({{outer, split.length}, {code.loop("i", split.length)}});
    addToReduction(code, layer, reduce.kind, linear({{line, split.inner}, {inner}}));
    code.closeTo(outside);
    code.line("out[{}] = {};", linear({{outer, split.inner}, {inner}}), reduced(layer, reduce.kind, split.length));
    return {code.finish()};
}

KernelText writeTop(const Layer& layer)
{
    const op::TopK& top = *layer.node().as<op::TopK>();
    const AxisSplit split = splitAt(layer.operand().shape, {top.axis});
    const auto at = [&](const std::string& index) { return fmt::format("x[{}]", linear({{index, split.inner}})); };
    const char better = top.smallest ? '<' : '>';
    Code code;
    const std::string outer = code.loop("n", split.outer);
    const std::string inner = code.loop("c", split.inner);
    code.line("const {} *x = {};", arenaTypeName(layer.operandType()),
              advanced("in", linear({{outer, std::int64_t{split.length} * split.inner}, {inner}})));
    if (top.count > 1)
        code.add("int before = -1;");
    const std::string k = code.loop("k", top.count);
    code.line("int best = {};", top.count > 1 ? -1 : 0);
    code.open("for (int i = 0; i < {}; ++i)", split.length);
    if (top.count > 1)
        code.line(
            "if (before >= 0 && ({0} {2} {1} || ({0} == {1} && i {3} before)))\n    continue; /* taken already */",
            at("i"), at("before"), better, top.lastWins ? ">=" : "<=");
    code.line("if ({}{} {}{} {})\n    best = i;", top.count > 1 ? "best < 0 || " : "", at("i"), better,
              top.lastWins ? "=" : "", at("best"));
    code.close();
    if (top.count > 1)
        code.add("before = best = best < 0 ? before : best;");
    code.line("out[{}] = {};", linear({{linear({{outer, top.count}, {k}}), split.inner}, {inner}}),
              top.givesIndices ? fmt::format("({})best", typeName(layer.type())) : moved(layer, at("best")));
    return {code.finish()};
}

/// Whether the layer is large enough to spend flash on unrolled loops and whole tables.
bool isWorthUnrolling(const Layer& layer)
{
    constexpr int fewestElements = 256;
    return layer.optimize == Optimize::Speed && layer.node().size() >= fewestElements;
}

/// A softmax's table. With an entry for every distance between two bytes, no look-up needs limits.
Table powersOf(const Layer& layer)
{
    Table table = std::get<Table>(layer.arithmetic().rule);
    if (!isWorthUnrolling(layer) || typeBytes(layer.operandType()) > 1)
        return table;
    Table whole{.last = UINT8_MAX};
    for (int distance = 0; distance <= whole.last; ++distance)
        whole.entries.push_back(table(distance));
    return whole;
}

/// Whether 32 bits hold a line's sum, the sum of its squares, and each deviation.
bool normalizesInWords(const Layer& layer, int length)
{
    return !layer.isFloat() && layer.optimize == Optimize::Speed && typeBytes(layer.operandType()) == 1 &&
           std::get<Normalizer>(layer.arithmetic().rule).guardBits >= 0 &&
           (std::int64_t{length} << (8 + std::get<Normalizer>(layer.arithmetic().rule).guardBits)) <= 1 << 30 &&
           length <= 1 << 14;
}

KernelText writeSoftmax(const Layer& layer)
{
    const op::Softmax& softmax = *layer.node().as<op::Softmax>();
    Code code;
    Values values = openLines(code, layer, softmax.axes);
    if (!layer.isFloat()) {
        const bool longSum = splitAt(layer.node().shape, softmax.axes).length > 1 << 16;
        const std::string element = fmt::format("x[{}]", values["at"].text);
        const std::string distance = layer.operandType() == Type::I32
                                         ? fmt::format("model_narrow((int64_t)largest - {})", element)
                                         : "largest - " + element;
        values["sum"] = longSum ? "uint64_t" : "uint32_t";
        const Table table = powersOf(layer);
        const bool isWhole = typeBytes(layer.operandType()) == 1 && table.first == 0 && table.last >= UINT8_MAX;
        values["power"] = lookUp(table, distance, !isWhole);
        values["unrolls"] = isWorthUnrolling(layer);
        values["exact"] = typeName(exactType(layer));
        values["result"] = result(layer, "share", exactType(layer));
    }
    code.add(fragment("kernels.c", layer.isFloat() ? "float_softmax" : "softmax", values));
    return {code.finish()};
}

KernelText writeNormalize(const Layer& layer)
{
    const op::Normalize& normalize = *layer.node().as<op::Normalize>();
    Code code;
    Values values = openLines(code, layer, normalize.axes);
    const std::string element = fmt::format("x[{}]", values["at"].text);
    const std::string lessMean = normalize.centred ? " - mean" : "";
    values["centred"] = normalize.centred;
    if (layer.isFloat()) {
        values["epsilon"] = floatLiteral(normalize.epsilon);
        values["deviation"] = element + lessMean;
    } else {
        const auto& normalizer = std::get<Normalizer>(layer.arithmetic().rule);
        const std::string guarded =
            normalizer.guardBits < 0
                ? fmt::format("((int64_t){} >> {})", layer.centred(element), -normalizer.guardBits)
                : linear({{"(int64_t)" + layer.centred(element), std::int64_t{1} << normalizer.guardBits}});
        const std::int32_t zero = layer.arithmetic().format.zeroPoint;
        values["inWords"] = normalizesInWords(layer, splitAt(layer.node().shape, normalize.axes).length);
        values["unrolls"] = isWorthUnrolling(layer);
        values["element"] = layer.centred(element);
        values["unit"] = 1 << std::max(normalizer.guardBits, 0);
        values["quickResult"] = limited(layer, linear({{"(high >> (shift - 32))"}}, zero));
        values["guarded"] = guarded;
        values["deviation"] = guarded + lessMean;
        values["half"] = splitAt(layer.node().shape, normalize.axes).length / 2;
        values["epsilon"] = normalizer.epsilon;
        values["gain"] = normalizer.gain;
        values["shift"] = layer.arithmetic().rescales.whole().shift;
        values["result"] = limited(
            layer, zero == 0 ? "model_narrow((d * factor + half) >> shift)"
                             : fmt::format("model_narrow({})", linear({{"((d * factor + half) >> shift)"}}, zero)));
    }
    code.add(fragment("kernels.c", layer.isFloat() ? "float_normalize" : "normalize", values));
    return {code.finish()};
}

} // namespace

void addReciprocals(Kernel& kernel, const Layer& layer)
{
    const auto* average = layer.isFloat() ? nullptr : std::get_if<Average>(&layer.arithmetic().rule);
    if (!average || !layer.node().is<op::Pool>() || !WindowLoops(layer).hasPadding())
        return;
    std::vector<std::int32_t> byCount(average->reciprocals.rbegin()->first + 1);
    for (const auto& [elements, value] : average->reciprocals)
        byCount[elements] = value;
    kernel.addConstant("reciprocals", Numbers::narrowest(byCount));
}

std::string reciprocal(const Layer& layer, std::optional<int> count)
{
    return count ? std::to_string(std::get<Average>(layer.arithmetic().rule).reciprocals.at(*count))
                 : "reciprocals[count]";
}

Kernel poolKernel(const Layer& layer, const op::Pool& pool)
{
    const WindowLoops window(layer);
    Kernel kernel(layer, pool.kind == op::Pool::Kind::Max ? "max_pool" : "average_pool", "loops",
                  {window.statements() + 3 + resultStatements(layer)}, writePool);
    kernel.operands[0] = window.access();
    addReciprocals(kernel, layer);
    return kernel;
}

Kernel reduceKernel(const Layer& layer, const op::Reduce& reduce)
{
    constexpr EnumNames<ReduceKind, 4> names{{"sum", "mean", "max", "min"}};
    return {layer, names[reduce.kind], "loops", {5 + resultStatements(layer)}, writeReduce};
}

Kernel topKernel(const Layer& layer, const op::TopK& top)
{
    return {layer, "top", "loops", {top.count > 1 ? 12 : 6}, writeTop};
}

Kernel softmaxKernel(const Layer& layer, const op::Softmax& softmax)
{
    Kernel kernel(layer, "softmax", "loops", {isWorthUnrolling(layer) && !layer.isFloat() ? 48 : 16}, writeSoftmax);
    kernel.operands[0] = lineAccess(layer, softmax.axes);
    if (!layer.isFloat())
        addTable(kernel, powersOf(layer));
    return kernel;
}

Kernel normalizeKernel(const Layer& layer, const op::Normalize& normalize)
{
    Kernel kernel(layer, "normalize", "loops",
                  {layer.isFloat()           ? 14
                   : isWorthUnrolling(layer) ? 76
                                             : 40},
                  writeNormalize);
    kernel.operands[0] = lineAccess(layer, normalize.axes);
    return kernel;
}

} // namespace binpoint::c
