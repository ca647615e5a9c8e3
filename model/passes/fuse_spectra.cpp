#include "model/graph/shape_rules.h"
#include "model/passes/each_pass.h"
#include "model/passes/editor.h"
#include "model/passes/framing.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace binpoint::passes {

// Exporters write a spectrogram as a bare transform with framing before it, and squares, bands and a logarithm after
// it.
namespace {

using SpectrumKind = op::Spectrum::Kind;

/// A tensor that holds a Spectrum's elements in some order, or their squares.
struct SpectrumView {
    NodeId spectrum = 0;
    std::vector<int> elements;
    bool isSquared = false;
};

std::optional<SpectrumView> spectrumViewOf(const Graph& graph, NodeId id)
{
    std::vector<NodeId> moves;
    SpectrumView view;
    for (; !graph[id].is<op::Spectrum>(); id = graph[id].inputs[0]) {
        if (graph[id].is<op::Reshape, op::Transpose, op::Slice>())
            moves.push_back(id);
        else if (!isSquare(graph[id]) || graph[id].clamp.active() || std::exchange(view.isSquared, true))
            return std::nullopt;
    }
    view.spectrum = id;
    view.elements = identityOrder(graph[id].size());
    for (auto move = moves.rbegin(); move != moves.rend(); ++move)
        view.elements = permuted(view.elements, stridedView(graph, *move)->elements());
    return graph[id].loop < 0 ? std::optional(std::move(view)) : std::nullopt;
}

/// What a node is, as a Spectrum with one more stage.
struct Fusion {
    NodeId from = 0;
    op::Spectrum spectrum;
    std::vector<int> elements;
};

class SpectrumFuser {
public:
    explicit SpectrumFuser(Graph& graph) : m_graph(graph) {}

    /// Gives whether it changed the graph.
    bool fuse(NodeId id)
    {
        const Node& node = m_graph[id];
        if (node.loop >= 0 || !node.is<op::Reduce, op::Binary, op::Unary, op::Dense, op::MatMul>() ||
            (node.clamp.active() && !node.is<op::Unary>()))
            return false;
        const std::optional<SpectrumView> view = spectrumViewOf(m_graph, node.inputs[node.is<op::MatMul>() ? 1 : 0]);
        if (!view)
            return false;
        Fusion fusion{view->spectrum, *m_graph[view->spectrum].as<op::Spectrum>(), view->elements};
        const bool fuses = fusion.spectrum.kind == SpectrumKind::Complex ? view->isSquared && addPower(fusion, node)
                           : view->isSquared || !isOnlyUse(id, view->spectrum) ? false
                           : node.is<op::Dense, op::MatMul>()                  ? addBands(fusion, node)
                                                                               : addCurve(fusion.spectrum, node);
        return fuses && replace(id, fusion);
    }

private:
    bool isOnlyUse(NodeId id, NodeId spectrum) const
    {
        const auto readers = m_graph.readers();
        for (NodeId at = spectrum; at != id; at = readers[at][0])
            if (m_graph.isOutput(at) || readers[at].empty() || readers[at].front() != readers[at].back())
                return false;
        return true;
    }

    bool addPower(Fusion& fusion, const Node& node) const
    {
        std::vector<int> first;
        std::vector<int> second;
        if (const auto* reduce = node.as<op::Reduce>()) {
            const AxisSplit split = splitAt(m_graph[node.inputs[0]].shape, reduce->axes);
            if (reduce->kind != op::Reduce::Kind::Sum || split.length != 2)
                return false;
            for (int i = 0; i < std::ssize(fusion.elements); ++i)
                (i / split.inner % 2 == 0 ? first : second).push_back(fusion.elements[i]);
        } else if (const auto* binary = node.as<op::Binary>(); binary && binary->kind == op::Binary::Kind::Add) {
            const std::optional<SpectrumView> other = spectrumViewOf(m_graph, node.inputs[1]);
            if (!other || !other->isSquared || other->spectrum != fusion.from ||
                m_graph[node.inputs[0]].shape != m_graph[node.inputs[1]].shape)
                return false;
            first = fusion.elements;
            second = other->elements;
        }
        fusion.spectrum.kind = SpectrumKind::Power;
        fusion.elements = first;
        std::ranges::for_each(fusion.elements, [](int& element) { element /= 2; });
        return !first.empty() && std::ranges::equal(first, second, [](int a, int b) { return (a ^ b) == 1; });
    }

    bool addBands(Fusion& fusion, const Node& node) const
    {
        op::Spectrum& spectrum = fusion.spectrum;
        const Shape& shape = m_graph[fusion.from].shape;
        const auto* matrix = node.is<op::MatMul>() ? m_graph[node.inputs[0]].as<op::Constant>() : nullptr;
        if (spectrum.takesRoot && spectrum.kind == SpectrumKind::Power && spectrum.roundingNoise == 0) {
            spectrum.kind = SpectrumKind::Magnitude;
            spectrum.takesRoot = false;
        }
        if (spectrum.bands || !spectrum.isLinear() || (!matrix && !node.weights()) || (matrix && shape[0] > 1) ||
            fusion.elements != orderOf(shape, matrix != nullptr))
            return false;
        const Array bands =
            matrix ? Array{{node.shape[node.rank() - 2], spectrum.bins()}, *matrix->values} : node.weights()->kernel;
        const std::vector<float> bias = matrix ? std::vector{0.0F} : node.weights()->bias;
        spectrum.bands = std::make_shared<const Array>(bands);
        spectrum.offset = bias[0];
        fusion.elements = orderOf({shape[0], shape[1], bands.shape[0]}, matrix != nullptr);
        return bands.shape[1] == spectrum.bins() && elementCount(bands.shape) == std::ssize(bands.values) &&
               std::ranges::min(bands.values) >= 0 && bias[0] >= 0 &&
               std::ranges::count(bias, bias[0]) == std::ssize(bias);
    }

    bool addCurve(op::Spectrum& spectrum, const Node& node) const
    {
        using enum Curve::Kind;
        const bool isLevel = !spectrum.takesLog() && !spectrum.takesRoot;
        if (isSquare(node))
            return std::exchange(spectrum.takesRoot, false);
        if (const auto* binary = node.as<op::Binary>())
            return addScalar(spectrum, *binary, node);
        const auto* unary = node.as<op::Unary>();
        if (!unary || spectrum.takesLog() || node.clamp.high[0] < unbounded || unary->curve.isScaled())
            return false;
        if (const float low = std::max(node.clamp.low, 0.0F); unary->curve.kind == Identity) {
            spectrum.floor = std::max(spectrum.floor, isLevel ? low : low * low);
            return true;
        }
        if (unary->curve.kind == Log)
            spectrum.logGain = std::exchange(spectrum.takesRoot, false) ? 0.5F : 1;
        else
            spectrum.takesRoot = true;
        return unary->curve.kind == Log ||
               (isLevel && (unary->curve.kind == Sqrt || unary->curve == Curve{Power, 0.5F}));
    }

    bool addScalar(op::Spectrum& spectrum, const op::Binary& binary, const Node& node) const
    {
        const auto* constant = m_graph[node.inputs[1]].as<op::Constant>();
        if (!constant || constant->values->size() != 1 || !std::isnormal(constant->values->front()))
            return false;
        const float value = constant->values->front();
        if (binary.kind == op::Binary::Kind::Add && spectrum.takesLog()) {
            spectrum.logTerm += value;
            return true;
        }
        // A root's offset is that of the magnitudes, which differ from it only where there are bands.
        if (spectrum.takesRoot && spectrum.kind == SpectrumKind::Power && !spectrum.bands &&
            spectrum.offset + spectrum.floor + spectrum.roundingNoise == 0) {
            spectrum.kind = SpectrumKind::Magnitude;
            spectrum.takesRoot = false;
        }
        if (binary.kind == op::Binary::Kind::Add) {
            spectrum.offset += value;
            return value > 0 && spectrum.floor == 0 && !spectrum.takesRoot;
        }
        if (binary.kind != op::Binary::Kind::Multiply || (!spectrum.takesLog() && (value < 0 || !spectrum.isLinear())))
            return false;
        spectrum.logGain *= value;
        spectrum.logTerm *= value;
        for (float& tap : spectrum.window)
            tap *= spectrum.takesLog() ? 1 : spectrum.kind == SpectrumKind::Power ? std::sqrt(value) : value;
        return true;
    }

    static std::vector<int> orderOf(const Shape& shape, bool bandsFirst)
    {
        return (bandsFirst ? transposedView(shape, {0, 2, 1}) : plainView(shape)).elements();
    }

    bool replace(NodeId id, const Fusion& fusion)
    {
        Node spectrum = m_graph[fusion.from];
        spectrum.operation = fusion.spectrum;
        spectrum.shape = resultShape(m_graph, spectrum);
        for (const std::string& source : m_graph[id].sources)
            if (std::ranges::count(spectrum.sources, source) == 0)
                spectrum.sources.push_back(source);
        std::vector<Node> nodes{spectrum};
        if (fusion.elements != orderOf(spectrum.shape, false)) {
            if (fusion.elements != orderOf(spectrum.shape, true))
                return false;
            nodes.push_back({.operation = op::Transpose{{0, 2, 1}},
                             .shape = permuted(spectrum.shape, {0, 2, 1}),
                             .sources = m_graph[id].sources});
        }
        for (Node& node : nodes)
            node.frontEnd = true;
        replaceByChain(m_graph, id, std::move(nodes));
        return true;
    }

    Graph& m_graph;
};

/// Whatever prepares the sound belongs to the front end too, back to any learnt layer.
void markBeforeSpectra(Graph& graph)
{
    for (NodeId id = graph.size() - 1; id >= 0; --id) {
        graph[id].frontEnd = graph[id].frontEnd || graph[id].is<op::Spectrum>();
        for (const NodeId input : graph[id].frontEnd ? graph[id].inputs : std::vector<NodeId>())
            if (input < id && !graph[input].weights() && !graph[input].is<op::Constant>())
                graph[input].frontEnd = true;
    }
}

} // namespace

void fuseSpectra(Graph& graph)
{
    if (std::ranges::none_of(graph.nodes, &Node::is<op::Spectrum>))
        return;
    for (const auto rewrite : {absorbFraming, +[](Graph&own, NodeId id) { return SpectrumFuser(own).fuse(id); }})
        for (NodeId id = 0; id < graph.size(); ++id)
            if (rewrite(graph, id)) {
                dropDeadNodes(graph);
                id = 0;
            }
    markBeforeSpectra(graph);
}

} // namespace binpoint::passes
