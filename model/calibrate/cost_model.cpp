#include "model/calibrate/cost_model.h"

#include "model/graph/channels.h"
#include "model/graph/describe.h"
#include "model/graph/operation_facts.h"
#include "model/quant/formats.h"

#include <cmath>

namespace binpoint {
namespace {

double largestWeightSum(const Array& kernel)
{
    const std::vector<int> fractions = weightFractions(kernel, 8);
    const std::size_t depth = kernel.values.size() / fractions.size();
    double largest = 0;
    for (std::size_t channel = 0; channel < fractions.size(); ++channel) {
        double sum = 0;
        for (const float weight : std::span(kernel.values).subspan(channel * depth, depth))
            sum += std::abs(weight);
        largest = std::max(largest, std::ldexp(sum, fractions[channel]));
    }
    return largest;
}

/// The one of three figures that goes with 8, 16 or 32 bits.
double byWidth(int bits, double narrow, double wide, double widest)
{
    return bits == 8 ? narrow : bits == 16 ? wide : widest;
}

bool gathersWindows(const Node& node)
{
    const auto* conv = node.as<op::Conv>();
    return conv && conv->groups == 1 &&
           std::ranges::any_of(conv->window, [](const WindowAxis& axis) { return axis.size > 1; });
}

bool hasTable(const Node& node)
{
    return node.is<op::Softmax>() || (node.is<op::Unary>() && node.as<op::Unary>()->curve != Curve{});
}

} // namespace

Cost Cost::operator+(const Cost& other) const
{
    return {instructions + other.instructions, vectorInstructions + other.vectorInstructions, ramBytes + other.ramBytes,
            flashBytes + other.flashBytes};
}

Cost Cost::operator-(const Cost& other) const
{
    return *this + Cost{-other.instructions, -other.vectorInstructions, -other.ramBytes, -other.flashBytes};
}

bool Cost::fitsWithin(const Cost& limit) const
{
    return instructions <= limit.instructions && vectorInstructions <= limit.vectorInstructions &&
           ramBytes <= limit.ramBytes && flashBytes <= limit.flashBytes;
}

Cost budgetFor(const Cost& narrow)
{
    constexpr double kilobyte = 1024;
    constexpr double unnoticed = 400; // instructions: about ten microseconds
    constexpr double unnoticedWithVectors = 1500;
    return {std::max(0.05 * narrow.instructions, unnoticed),
            std::max(0.05 * narrow.vectorInstructions, unnoticedWithVectors),
            std::max(0.05 * narrow.ramBytes, kilobyte), std::max(0.02 * narrow.flashBytes, kilobyte)};
}

Widths::Widths(const Plan& plan)
{
    for (const NodePlan& node : plan.nodes) {
        tensors.push_back(node.format.bits);
        weights.push_back(node.weights.bits);
    }
}

CostModel::CostModel(const Graph& graph)
    : m_graph(graph), m_lastUse(identityOrder(graph.size())), m_weightSums(graph.size())
{
    for (NodeId id = 0, loopEnd = 0; id < graph.size(); ++id) {
        const Node& node = graph[id];
        loopEnd = id < loopEnd ? loopEnd : graph.loopEnd(id);
        for (const NodeId input : node.inputs)
            m_lastUse[input] = std::max(m_lastUse[input], graph[input].loop == node.loop ? id : loopEnd - 1);
        if (node.weights())
            m_weightSums[id] = largestWeightSum(node.weights()->kernel);
    }
    for (const Port& port : graph.outputs)
        m_lastUse[port.node] = graph.size() - 1;
}

Cost CostModel::timeOf(NodeId id, const Widths& widths) const
{
    constexpr double perCall = 60;
    constexpr double untunedProduct = 5;
    const Node& node = m_graph[id];
    if (node.is<op::Input, op::Constant, op::Reshape>())
        return {};
    const int input = widths.tensors[node.inputs[0]];
    const int widest = std::max(input, widths.tensors[id]);
    const double repeats = m_graph.repeats(id);
    const auto products = static_cast<double>(macs(m_graph, id));
    if (node.weights()) {
        const bool wideWeights = widths.weights[id] == 16;
        const bool overflows = std::ldexp(m_weightSums[id], input + (wideWeights ? 8 : 0)) > INT32_MAX;
        const bool isGrouped = groupCount(node) > 1;
        const bool spreads = node.is<op::Conv>() && isTransposed(node.as<op::Conv>()->window);
        const bool isTuned = widest < 32 && (!overflows || (wideWeights && !isGrouped)) && !spreads;
        const double scalar = (isGrouped ? 2.7 : 0.95) * (input == 16 ? 1.03 : 1) * (wideWeights ? 1.6 : 1);
        const double vector = isGrouped ? 1.5 : input == 16 || wideWeights ? 0.26 : 0.13;
        const int windows = gathersWindows(node) ? node.size() / node.shape.back() : 0;
        const auto count = [&](double perProduct, double perResult, double perWindow) {
            return products * (isTuned ? perProduct : untunedProduct) +
                   repeats * (perCall + node.size() * std::max(overflows ? 24.0 : 0, perResult) + windows * perWindow);
        };
        return {count(scalar, wideWeights ? 18 : 8, 160), count(vector, wideWeights ? 32 : 4, 80)};
    }
    const double elements =
        std::max(node.size(), node.is<op::Pool, op::Reduce>() ? m_graph[node.inputs[0]].size() / 3 : 0);
    const double perElement = hasTable(node) ? byWidth(input, 9, 18, 50) : byWidth(widest, 7, 8, 24);
    const double fixed = products * untunedProduct + repeats * perCall;
    const double vectorShare = hasTable(node) || widest == 32 ? 1 : 0.4;
    return {fixed + repeats * elements * perElement, fixed + repeats * elements * perElement * vectorShare};
}

Cost CostModel::ofNode(NodeId id, const Widths& widths) const
{
    constexpr double narrowEntries = 256;
    constexpr double wideEntries = 512;
    const Node& node = m_graph[id];
    const double bytesEach = widths.tensors[id] / 8.0;
    if (node.is<op::Constant>())
        return {.flashBytes = bytesEach * node.size()};
    Cost cost = timeOf(id, widths) + Cost{.ramBytes = bytesEach * node.size()};
    if (const Weights* weights = node.weights())
        cost.flashBytes =
            static_cast<double>(weights->kernel.values.size() + 4 * weights->bias.size()) * widths.weights[id] / 8;
    else if (hasTable(node))
        cost.flashBytes = bytesEach * (widths.tensors[node.inputs[0]] == 8 ? narrowEntries : wideEntries);
    return cost;
}

Cost CostModel::total(const Widths& widths, const Widths& narrow) const
{
    Cost total;
    std::vector<double> bytes(m_graph.size());
    std::vector<double> freedAfter(m_graph.size());
    double live = 0;
    NodeId widenedUntil = -1;
    for (NodeId id = 0; id < m_graph.size(); ++id) {
        const Node& node = m_graph[id];
        const Cost own = ofNode(id, widths);
        total.instructions += own.instructions;
        total.vectorInstructions += own.vectorInstructions;
        total.flashBytes += own.flashBytes;
        live += bytes[id] = own.ramBytes;
        freedAfter[m_lastUse[id]] += own.ramBytes;
        // The memory planner lets such a result overwrite an operand that nothing else needs.
        double shared = 0;
        if (node.is<op::Conv, op::Pool, op::Reshape>() || factsOf(node).byElement)
            for (const NodeId input : node.inputs)
                shared = std::max(shared, m_lastUse[input] == id ? std::min(bytes[input], bytes[id]) : 0);
        // That needs room beside the operand, which a plan that was packed for narrower tensors often lacks.
        if (own.ramBytes > 0 && widths.tensors[id] > narrow.tensors[id])
            widenedUntil = std::max(widenedUntil, m_lastUse[id]);
        if (id <= widenedUntil && node.is<op::Conv, op::Pool>())
            shared /= 2;
        total.ramBytes = std::max(total.ramBytes, live - shared);
        live -= freedAfter[id];
    }
    return total;
}

} // namespace binpoint
