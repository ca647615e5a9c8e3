#include "model/analysis/explain.h"

#include "model/base/error.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace binpoint {
namespace {

using Integers = std::span<const std::int32_t>;

/// One element of one node, with the operands that it was computed from.
struct Site {
    const Graph& graph;
    const Node& node;
    const Arithmetic& arithmetic;
    std::vector<std::vector<std::int32_t>> operands; ///< less their zero points
    int element = 0;

    const Shape& operandShape(int index) const { return graph[node.inputs[index]].shape; }
    int channel() const { return node.shape.empty() ? 0 : element % node.shape.back(); }
};

/// The exact integer of program.h, before its shift.
struct Exact {
    Attributes terms;
    std::int64_t value = 0;
    Rescale rescale;
};

std::int64_t shifted(std::int64_t value, int shift)
{
    if (shift > 0)
        return ((value >> (shift - 1)) + 1) >> 1;
    const std::int64_t limit = (std::int64_t{1} << 62) >> -shift;
    return std::clamp(value, -limit, limit) * (std::int64_t{1} << -shift);
}

/// For each tap of the window at this element, the input's pixel, or -1 on padding.
std::vector<int> windowPixels(const Site& site, const Window& window)
{
    const std::vector<int> strides = stridesOf(site.node.shape);
    std::vector<int> pixels{site.element / strides[0]};
    for (std::size_t axis = 1; axis <= window.size(); ++axis) {
        const WindowAxis& along = window[axis - 1];
        const int length = site.operandShape(0)[axis];
        const int start = site.element / strides[axis] % site.node.shape[axis] * along.stride - along.padBefore;
        std::vector<int> inner;
        for (const int pixel : pixels)
            for (int tap = 0; tap < along.size; ++tap) {
                const int at = start + tap * along.dilation;
                const bool inside = pixel >= 0 && at >= 0 && at % along.spread == 0 && at / along.spread < length;
                inner.push_back(inside ? pixel * length + at / along.spread : -1);
            }
        pixels = std::move(inner);
    }
    return pixels;
}

Exact weightedSum(const Site& site, const IntegerWeights& weights)
{
    const auto* conv = site.node.as<op::Conv>();
    const int outputs = site.node.shape.back();
    const int groups = conv ? conv->groups : 1;
    const int channels = site.operandShape(0).back();
    const int depth = channels / groups;
    const int firstChannel = site.channel() / (outputs / groups) * depth;
    const std::vector<int> pixels = conv ? windowPixels(site, conv->window) : std::vector{site.element / outputs};

    std::int64_t sum = 0;
    int products = 0;
    for (std::size_t tap = 0; tap < pixels.size(); ++tap)
        for (int c = 0; c < depth && pixels[tap] >= 0; ++c, ++products)
            sum += std::int64_t{site.operands[0][pixels[tap] * channels + firstChannel + c]} *
                   weights.kernel[(site.channel() * pixels.size() + tap) * depth + c];
    const std::int64_t bias = weights.bias[site.channel()];
    return {{{fmt::format("Sum of {} products", products), std::to_string(sum)}, {"Bias", fmt::format("{:+}", bias)}},
            sum + bias,
            site.arithmetic.rescales.ofChannel(site.channel())};
}

Exact matrixProduct(const Site& site)
{
    const int depth = site.operandShape(0).back();
    const int columns = site.node.shape.back();
    const int row = site.element / columns;
    const int batch = row / site.node.shape[site.node.rank() - 2];
    std::int64_t sum = 0;
    for (int k = 0; k < depth; ++k)
        sum += std::int64_t{site.operands[0][row * depth + k]} *
               site.operands[1][(batch * depth + k) * columns + site.channel()];
    return {{{fmt::format("Sum of {} products", depth), std::to_string(sum)}}, sum, site.arithmetic.rescales.whole()};
}

std::optional<Exact> combination(const Site& site, op::Binary::Kind kind, const Alignment& alignment)
{
    Exact exact;
    const auto operand = [&](int index, int factor, int shift, const char* label) {
        const std::int64_t value =
            site.operands[index][broadcastView(site.operandShape(index), site.node.shape).elements()[site.element]];
        const std::int64_t aligned = shifted(value * factor, shift);
        exact.terms.emplace_back(label, aligned == value ? std::to_string(value)
                                                         : fmt::format("{}, aligned to {}", value, aligned));
        return aligned;
    };
    const std::int64_t a = operand(0, alignment.factorA, alignment.shiftA, "First operand");
    const std::int64_t b = operand(1, alignment.factorB, alignment.shiftB, "Second operand");
    using enum op::Binary::Kind;
    if (kind == Add || kind == Subtract)
        exact.value = kind == Add ? a + b : a - b;
    else if (kind == Multiply)
        exact.value = a * b;
    else if (kind == Maximum || kind == Minimum)
        exact.value = kind == Maximum ? std::max(a, b) : std::min(a, b);
    else
        return std::nullopt;
    exact.rescale = site.arithmetic.rescales.whole();
    return exact;
}

Exact reduction(const Site& site, op::Reduce::Kind kind, const std::vector<std::int64_t>& values)
{
    using enum op::Reduce::Kind;
    const char* word = kind == Max ? "Largest" : kind == Min ? "Smallest" : "Sum";
    Exact exact{.rescale = site.arithmetic.rescales.whole()};
    exact.value = kind == Max   ? std::ranges::max(values)
                  : kind == Min ? std::ranges::min(values)
                                : std::accumulate(values.begin(), values.end(), std::int64_t{0});
    exact.terms.emplace_back(fmt::format("{} of {} values", word, values.size()), std::to_string(exact.value));
    if (const auto* average = std::get_if<Average>(&site.arithmetic.rule)) {
        const std::int32_t reciprocal = average->reciprocals.at(static_cast<int>(values.size()));
        exact.terms.emplace_back("Times the reciprocal", std::to_string(reciprocal));
        exact.value *= reciprocal;
    }
    return exact;
}

std::optional<Exact> exactValue(const Site& site)
{
    if (const auto* weights = std::get_if<IntegerWeights>(&site.arithmetic.rule))
        return weightedSum(site, *weights);
    if (const auto* alignment = std::get_if<Alignment>(&site.arithmetic.rule))
        return combination(site, site.node.as<op::Binary>()->kind, *alignment);
    if (site.node.is<op::MatMul>())
        return matrixProduct(site);

    std::vector<std::int64_t> values;
    if (const auto* pool = site.node.as<op::Pool>()) {
        for (const int pixel : windowPixels(site, pool->window))
            if (pixel >= 0)
                values.push_back(site.operands[0][pixel * site.node.shape.back() + site.channel()]);
        if (!values.empty())
            return reduction(site, pool->kind == op::Pool::Kind::Max ? op::Reduce::Kind::Max : op::Reduce::Kind::Mean,
                             values);
    }
    if (const auto* reduce = site.node.as<op::Reduce>()) {
        const auto [outer, length, inner] = splitAt(site.operandShape(0), reduce->axes);
        for (int i = 0; i < length; ++i)
            values.push_back(site.operands[0][(site.element / inner * length + i) * inner + site.element % inner]);
        return reduction(site, reduce->kind, values);
    }
    return std::nullopt;
}

Explanation rescaling(const Site& site, const Exact& exact)
{
    const Rescale& how = exact.rescale;
    const std::int64_t product = exact.value * how.multiplier;
    const std::int64_t rounded = shifted(product, how.shift) + how.zeroPoint;
    const std::int64_t low = site.arithmetic.low;
    const std::int64_t high = site.arithmetic.high[site.arithmetic.high.size() > 1 ? site.channel() : 0];
    Explanation explanation{exact.terms, std::clamp(rounded, low, high)};
    Attributes& lines = explanation.lines;
    lines.emplace_back("Exact value", std::to_string(exact.value));
    if (how.multiplier != 1)
        lines.emplace_back(fmt::format("Times {}", how.multiplier), std::to_string(product));
    if (how.shift != 0)
        lines.emplace_back(fmt::format("Shift {} by {}", how.shift > 0 ? "right" : "left", std::abs(how.shift)),
                           fmt::format("{:.3f}", std::ldexp(static_cast<double>(product), -how.shift)));
    if (how.shift > 0)
        lines.emplace_back("Round, ties up", std::to_string(rounded - how.zeroPoint));
    if (how.zeroPoint != 0)
        lines.emplace_back(fmt::format("Add the zero point {}", how.zeroPoint), std::to_string(rounded));
    lines.emplace_back(fmt::format("Limit to {} .. {}", low, high),
                       rounded == explanation.recomputed ? "fits"
                                                         : fmt::format("saturates at {}", *explanation.recomputed));
    return explanation;
}

Attributes origin(const Site& site)
{
    if (site.node.is<op::Input>())
        return {{"Made by", "rounding the input"}};
    if (site.node.is<op::Unary, op::Softmax, op::Normalize>())
        return {{"Operand", std::to_string(site.operands[0][site.element])}, {"Through", summary(site.node)}};
    return {{"Made by", summary(site.node)}};
}

} // namespace

SampleTrace traceSample(const Program& program, const Dataset& samples, int index, const Progress& progress)
{
    const auto traced = [&](auto simulator, const auto&... formats) {
        for (int earlier = 0; earlier < index && program.graph->isStateful(); ++earlier) {
            progress.report(static_cast<double>(earlier) / index);
            setInputs(simulator, formats..., samples, earlier);
            simulator.run();
        }
        setInputs(simulator, formats..., samples, index);
        return simulator.trace();
    };
    SampleTrace trace{traced(floatSimulator(program.graph))};
    if (!program.isFloat())
        trace.integers = traced(fixedSimulator(program), program);
    return trace;
}

Array floatValues(const Program& program, const SampleTrace& trace, NodeId id)
{
    const Node& node = (*program.graph)[id];
    Array array{withoutBatch(node.shape), trace.reals[id]};
    if (const int steps = static_cast<int>(array.values.size()) / node.size(); steps > 1)
        array.shape.insert(array.shape.begin(), steps);
    return array;
}

Array fixedValues(const Program& program, const SampleTrace& trace, NodeId id)
{
    Array array = floatValues(program, trace, id);
    std::ranges::transform(
        trace.integers[id], array.values.begin(),
        [format = program.format(id)](std::int32_t integer) { return static_cast<float>(format.real(integer)); });
    return array;
}

Explanation explainInteger(const Program& program, const SampleTrace& trace, NodeId id, int element)
{
    const Graph& graph = *program.graph;
    const Node& node = graph[id];
    Site site{graph, node, program.arithmetic[id], {}, element % node.size()};
    for (const NodeId input : node.inputs) {
        const Integers all = trace.integers[input];
        const std::size_t size = graph[input].size();
        const bool inStep = node.loop >= 0 && graph[input].loop == node.loop && all.size() > size;
        std::vector<std::int32_t>& centred = site.operands.emplace_back();
        for (const std::int32_t value : inStep ? all.subspan(element / node.size() * size, size) : all.last(size))
            centred.push_back(value - program.format(input).zeroPoint);
    }

    const std::int32_t result = trace.integers[id][element];
    const std::optional<Exact> exact = exactValue(site);
    Explanation explanation = exact ? rescaling(site, *exact) : Explanation{origin(site)};
    if (program.profile != Profile::Native && explanation.recomputed.value_or(result) != result)
        explanation = {{{"Made by", fmt::format("{}'s own rule", profileNames[program.profile])}}};
    explanation.lines.emplace_back(
        fmt::format("Result in {}", node.isIndex ? "whole numbers" : site.arithmetic.format.text()),
        fmt::format("{} = {:.6g}", result, site.arithmetic.format.real(result)));
    explanation.lines.emplace_back("In float", fmt::format("{:.6g}", trace.reals[id][element]));
    return explanation;
}

} // namespace binpoint
