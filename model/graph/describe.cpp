#include "model/graph/describe.h"

#include "model/base/overloaded.h"
#include "model/graph/operation_facts.h"

#include <bit>
#include <fmt/ranges.h>

#include <algorithm>

namespace binpoint {
namespace {

constexpr EnumNames<op::Reduce::Kind, 4> reduceNames{{"Sum", "Mean", "ReduceMax", "ReduceMin"}};
constexpr EnumNames<op::Binary::Kind, 8> binaryNames{
    {"Add", "Subtract", "Multiply", "Divide", "Maximum", "Minimum", "Greater", "PReLU"}};

const Window* windowOf(const Node& node)
{
    if (const auto* conv = node.as<op::Conv>())
        return &conv->window;
    const auto* pool = node.as<op::Pool>();
    return pool ? &pool->window : nullptr;
}

std::string clampName(const Clamp& clamp)
{
    if (clamp.low != 0)
        return "Clip";
    if (clamp.high == std::vector{unbounded})
        return "ReLU";
    return clamp.high == std::vector{6.0F} ? "ReLU6" : "capped ReLU";
}

std::string list(const std::vector<int>& values)
{
    return fmt::format("{}", fmt::join(values, ", "));
}

std::string axesText(AxisRange axes)
{
    return axes.count == 1 ? std::to_string(axes.first)
                           : fmt::format("{} to {}", axes.first, axes.first + axes.count - 1);
}

Attributes windowAttributes(const Window& window)
{
    Attributes result{{"window", describe(perAxis(window, &WindowAxis::size))},
                      {"stride", describe(perAxis(window, &WindowAxis::stride))}};
    if (std::ranges::max(perAxis(window, &WindowAxis::dilation)) > 1)
        result.emplace_back("dilation", describe(perAxis(window, &WindowAxis::dilation)));
    if (isTransposed(window))
        result.emplace_back("upsampling", describe(perAxis(window, &WindowAxis::spread)));
    result.emplace_back("padding before", list(perAxis(window, &WindowAxis::padBefore)));
    result.emplace_back("padding after", list(perAxis(window, &WindowAxis::padAfter)));
    return result;
}

Attributes spectrumAttributes(const op::Spectrum& spectrum)
{
    constexpr EnumNames<op::Spectrum::Kind, 3> kinds{{"complex", "power", "magnitude"}};
    constexpr EnumNames<op::Spectrum::Border, 3> borders{{"zeros", "reflected", "mirrored"}};
    Attributes result{{"frame", std::to_string(spectrum.window.size())},
                      {"hop", std::to_string(spectrum.hop)},
                      {"transform", fmt::format("{}, {}", spectrum.length, kinds[spectrum.kind])}};
    const auto addIf = [&](bool holds, const char* name, const auto& value) {
        if (holds)
            result.emplace_back(name, fmt::to_string(value));
    };
    addIf(spectrum.sampleRate > 0, "sample rate", spectrum.sampleRate);
    addIf(spectrum.padBefore > 0 || spectrum.padAfter > 0, "padding",
          fmt::format("{} and {}, {}", spectrum.padBefore, spectrum.padAfter, borders[spectrum.border]));
    addIf(spectrum.emphasis != 0, "pre-emphasis", spectrum.emphasis);
    addIf(spectrum.offset != 0, "offset", spectrum.offset);
    addIf(spectrum.floor != 0, "floor", spectrum.floor);
    addIf(spectrum.takesRoot || spectrum.takesLog(), "then",
          spectrum.takesRoot ? "root" : fmt::format("{:.5g} ln(x) + {:.5g}", spectrum.logGain, spectrum.logTerm));
    return result;
}

} // namespace

std::string operationName(const Node& node)
{
    return std::visit(
        Overloaded{[](const op::Conv& conv) -> std::string {
                       if (isTransposed(conv.window))
                           return "TransposedConv";
                       return conv.groups > 1 && conv.weights->kernel.shape.back() == 1 ? "DepthwiseConv" : "Conv";
                   },
                   [](const op::Pool& pool) -> std::string {
                       return pool.kind == op::Pool::Kind::Max ? "MaxPool" : "AveragePool";
                   },
                   [](const op::TopK& top) -> std::string {
                       if (top.count == 1 && top.givesIndices)
                           return top.smallest ? "ArgMin" : "ArgMax";
                       return top.givesIndices ? "TopKIndices" : "TopK";
                   },
                   [](const op::Spectrum& spectrum) -> std::string {
                       if (spectrum.kind == op::Spectrum::Kind::Complex)
                           return "FFT";
                       return std::string(spectrum.takesLog() ? "Log" : "") + (spectrum.bands ? "Bands" : "Spectrum");
                   },
                   [](const op::Reduce& reduce) { return reduceNames[reduce.kind]; },
                   [](const op::Binary& binary) { return binaryNames[binary.kind]; },
                   [&](const op::Unary& unary) {
                       return node.clamp.active() ? clampName(node.clamp) : curveNames[unary.curve.kind];
                   },
                   [&](const auto&) { return std::string(factsOf(node).name); }},
        node.operation);
}

std::string summary(const Node& node)
{
    std::string text = operationName(node);
    if (const Window* window = windowOf(node))
        text += " " + describe(perAxis(*window, &WindowAxis::size));
    if (const auto* spectrum = node.as<op::Spectrum>())
        text += fmt::format(" {}", spectrum->length);
    if (node.clamp.active() && !node.is<op::Unary>())
        text += " + " + clampName(node.clamp);
    return text;
}

Attributes attributes(const Node& node)
{
    Attributes result;
    if (const Window* window = windowOf(node))
        result = windowAttributes(*window);
    if (const Weights* weights = node.weights())
        result.emplace_back("weights", describe(weights->kernel.shape));
    const auto add = [&](const char* name, const auto& value) { result.emplace_back(name, fmt::to_string(value)); };
    std::visit(Overloaded{[&](const op::Conv& conv) { add("groups", conv.groups); },
                          [&](const op::Reduce& reduce) { add("axes", axesText(reduce.axes)); },
                          [&](const op::Softmax& softmax) { add("axes", axesText(softmax.axes)); },
                          [&](const op::Normalize& normalize) {
                              add("axes", axesText(normalize.axes));
                              add("epsilon", normalize.epsilon);
                          },
                          [&](const op::Unary& unary) {
                              if (unary.curve.alpha != 0)
                                  add("alpha", unary.curve.alpha);
                              if (unary.curve.beta != 0)
                                  add("beta", unary.curve.beta);
                              if (unary.curve.operandScale != 1)
                                  add("operand times", unary.curve.operandScale);
                              if (unary.curve.lift != 0)
                                  add("lifted by", unary.curve.lift);
                              if (unary.curve.resultScale != 1)
                                  add("result times", unary.curve.resultScale);
                          },
                          [&](const op::Transpose& transpose) { add("order", list(transpose.order)); },
                          [&](const op::Slice& slice) {
                              add("starts", list(slice.starts));
                              add("steps", list(slice.steps));
                          },
                          [&](const op::Pad& pad) {
                              add("before", list(pad.before));
                              add("after", list(pad.after));
                              add("value", pad.value);
                          },
                          [&](const op::Spectrum& spectrum) { result = spectrumAttributes(spectrum); },
                          [&](const op::Concat& concat) { add("axis", concat.axis); },
                          [&](const op::Gather& gather) { add("axis", gather.axis); },
                          [&](const op::Interpolate& interpolate) { add("axis", interpolate.axis); },
                          [&](const op::TopK& top) {
                              add("axis", top.axis);
                              add("count", top.count);
                          },
                          [](const auto&) {}},
               node.operation);
    if (node.clamp.active())
        add("limits", node.clamp.high.size() > 1 ? fmt::format("{} to a ceiling for each channel", node.clamp.low)
                                                 : fmt::format("{} to {}", node.clamp.low, node.clamp.high[0]));
    return result;
}

std::int64_t macs(const Graph& graph, NodeId id)
{
    const Node& node = graph[id];
    std::int64_t perCall = 0;
    if (const Weights* weights = node.weights())
        perCall = std::ssize(weights->kernel.values) * (node.size() / node.shape.back());
    else if (node.is<op::MatMul>())
        perCall = std::int64_t{node.size()} * graph[node.inputs[0]].shape.back();
    else if (const auto* spectrum = node.as<op::Spectrum>()) // as an FFT takes them
        perCall = std::int64_t{node.shape[0]} * node.shape[1] * spectrum->length *
                  (2 + std::bit_width(static_cast<unsigned>(spectrum->length)));
    if (const auto* conv = node.as<op::Conv>())
        perCall /= elementCount(perAxis(conv->window, &WindowAxis::spread));
    return perCall * graph.repeats(id);
}

std::int64_t macs(const Graph& graph)
{
    std::int64_t total = 0;
    for (NodeId id = 0; id < graph.size(); ++id)
        total += macs(graph, id);
    return total;
}

std::int64_t parameterCount(const Graph& graph, NodeId id)
{
    const Weights* weights = graph[id].weights();
    std::int64_t count = weights ? std::ssize(weights->kernel.values) + std::ssize(weights->bias) : 0;
    for (const NodeId input : graph[id].inputs)
        if (graph[input].is<op::Constant>())
            count += graph[input].size();
    return count;
}

std::int64_t parameterCount(const Graph& graph)
{
    std::int64_t total = 0;
    for (const NodeId id : graph.layers())
        total += parameterCount(graph, id);
    return total;
}

} // namespace binpoint
