#include "model/quant/formats.h"

#include "model/graph/operation_facts.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace binpoint {
namespace {

bool isNeverNegative(const Node& node)
{
    using Kind = Curve::Kind;
    if (const auto* unary = node.as<op::Unary>())
        return unary->curve.lift > 0 || std::ranges::count(std::array{Kind::Abs, Kind::Sigmoid, Kind::HardSigmoid,
                                                                      Kind::Softplus, Kind::Exp, Kind::Sqrt},
                                                           unary->curve.kind) > 0;
    if (const auto* binary = node.as<op::Binary>())
        return binary->kind == op::Binary::Kind::Greater ||
               (binary->kind == op::Binary::Kind::Multiply && node.inputs[0] == node.inputs[1]);
    return node.is<op::Softmax>();
}

bool isNonNegative(const Node& node, const std::vector<bool>& known)
{
    const auto isKnown = [&](NodeId input) { return known[input]; };
    if (node.clamp.low >= 0)
        return true;
    if (node.clamp.high[0] < 0)
        return false;
    if (isNeverNegative(node))
        return true;
    if (const auto* binary = node.as<op::Binary>(); binary && binary->kind == op::Binary::Kind::Maximum)
        return std::ranges::any_of(node.inputs, isKnown);
    if (node.is<op::LoopState>())
        return false;
    const OperationFacts facts = factsOf(node);
    return facts.keepsSign && (facts.keepsFormat ? known[node.inputs[0]] : std::ranges::all_of(node.inputs, isKnown));
}

/// Ragged bins, from few values or from each channel's background, hide from the divergence what clipping costs. So it
/// may lose much of the SQNR only to clip outliers, and among few values there is no telling those.
QFormat leastDivergent(const std::array<Score, 4>& candidates, const Histogram& histogram)
{
    constexpr std::uint64_t fewValues = std::uint64_t{32} * Histogram::binCount;
    constexpr double outlierShare = 1e-4;
    constexpr double toleratedLossDb = 1;
    const auto rank = [&](const Score& candidate) {
        const bool clipsOutliers = histogram.total() >= fewValues && candidate.clippedShare <= outlierShare;
        return std::pair(!clipsOutliers && candidate.sqnrDb < candidates[0].sqnrDb - toleratedLossDb, candidate.kld);
    };
    return std::ranges::min(candidates, {}, rank).format;
}

QFormat roomyFormat(const Histogram& histogram, int bits, bool isSigned)
{
    const double headroom = bits / 8.0;
    return minMaxFormat(headroom * histogram.min, headroom * histogram.max, bits, isSigned || bits == 32);
}

/// So few integers are better spent on the many small weights than on the largest.
int leastSquaresFraction(std::span<const float> weights, QFormat widest)
{
    const auto errorIn = [&](int fraction) {
        const QFormat format{widest.bits, fraction};
        double error = 0;
        for (const float weight : weights)
            error += std::pow(weight - format.real(std::max(format.quantize(weight), -format.highest())), 2);
        return error;
    };
    int fraction = widest.fraction;
    while (fraction + 1 < QFormat::maxFraction && errorIn(fraction + 1) < errorIn(fraction))
        ++fraction;
    return fraction;
}

} // namespace

QFormat minMaxFormat(double min, double max, int bits, bool isSigned)
{
    QFormat format{bits, bits - (isSigned ? 1 : 0), isSigned};
    min = isSigned ? min : 0;
    if (min >= 0 && max <= 0)
        return format;
    int exponent = 0;
    std::frexp(std::max(-min, max), &exponent);
    format.fraction = std::clamp(format.fraction - exponent + 1, QFormat::minFraction, QFormat::maxFraction);
    const auto saturates = [&] {
        return max / format.step() >= format.highest() + 0.5 || min / format.step() < format.lowest() - 0.5;
    };
    while (format.fraction > QFormat::minFraction && saturates())
        --format.fraction;
    return format;
}

QFormat covering(QFormat a, QFormat b)
{
    const bool isSigned = a.isSigned || b.isSigned;
    const int bits = std::max(a.bits, b.bits);
    return {bits, bits - (isSigned ? 1 : 0) - std::max(a.integerBits(), b.integerBits()), isSigned};
}

std::vector<bool> nonNegativeNodes(const Graph& graph, const std::vector<TensorStatistics>& tensors)
{
    // A state starts at 0, so it counts as not negative until its next value proves otherwise.
    std::vector<bool> known(graph.size());
    for (const Node& node : graph.nodes)
        if (node.is<op::CallState>())
            known[node.inputs[0]] = true;
    for (std::vector<bool> before; before != known;) {
        before = known;
        for (NodeId id = 0; id < graph.size(); ++id)
            known[id] = graph[id].is<op::Input, op::Constant>() ? tensors[id].histogram.min >= 0
                                                                : isNonNegative(graph[id], known);
        if (!graph.isStateful())
            break;
    }
    return known;
}

std::array<Score, 4> candidatesFor(const TensorStatistics& tensor, int bits, bool isSigned)
{
    std::array<Score, 4> candidates = tensor.candidates;
    if (bits == 8 && candidates[0].format.isSigned == isSigned)
        return candidates;
    QFormat format = roomyFormat(tensor.histogram, bits, isSigned);
    for (Score& candidate : candidates) {
        candidate = score(tensor.histogram, format);
        format = withPointMoved(format, -1);
    }
    return candidates;
}

QFormat chooseFormat(const TensorStatistics& tensor, Method method, int bits, bool isSigned)
{
    const Histogram& histogram = tensor.histogram;
    if (bits > 8)
        return roomyFormat(histogram, bits, isSigned);
    const std::array<Score, 4> candidates = candidatesFor(tensor, bits, isSigned);
    if (method == Method::MinMax)
        return candidates[0].format;
    return method == Method::Kld ? leastDivergent(candidates, histogram)
                                 : std::ranges::max(candidates, {}, &Score::sqnrDb).format;
}

std::optional<QFormat> probabilityFormat(const Node& node, int bits, bool isSigned)
{
    const auto* unary = node.as<op::Unary>();
    if (!node.is<op::Softmax>() && !(unary && unary->curve.kind == Curve::Kind::Sigmoid))
        return std::nullopt;
    if (bits == 32)
        return QFormat{32, 30};
    // In 8 bits, giving up exactly 1 is worth twice the resolution.
    return QFormat{bits, (bits == 8 ? 8 : 15) - (isSigned ? 1 : 0), isSigned};
}

std::vector<int> weightFractions(const Array& kernel, int bits)
{
    const std::size_t depth = kernel.values.size() / kernel.shape[0];
    std::vector<int> fractions;
    for (std::size_t first = 0; first < kernel.values.size(); first += depth) {
        float largest = 0;
        for (const float weight : std::span(kernel.values).subspan(first, depth))
            largest = std::max(largest, std::abs(weight));
        fractions.push_back(largest == 0 ? QFormat::maxFraction : minMaxFormat(0, largest, bits, true).fraction);
        if (bits == 4 && largest > 0)
            fractions.back() =
                leastSquaresFraction(std::span(kernel.values).subspan(first, depth), {bits, fractions.back()});
    }
    return fractions;
}

} // namespace binpoint
