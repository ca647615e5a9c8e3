#include "model/layout/diagram.h"

#include <QString>

#include <set>

namespace binpoint {
namespace {

LayerKind kindOf(const Node& node)
{
    if (node.is<op::Input>())
        return LayerKind::Input;
    if (node.is<op::Conv, op::Dense, op::MatMul>())
        return LayerKind::Weighted;
    if (node.is<op::Pool, op::Reduce>())
        return LayerKind::Pooling;
    if (node.is<op::Unary, op::Softmax, op::Normalize>())
        return LayerKind::Activation;
    if (node.is<op::Binary, op::Concat>())
        return LayerKind::Merge;
    if (node.is<op::StepInput, op::StepOutput, op::LoopState, op::CallState>())
        return LayerKind::Recurrent;
    return LayerKind::Movement;
}

/// The formats have hundreds of words for their layers, and this only picks a colour, so parts of words will do.
LayerKind kindOf(const SavedLayer& layer)
{
    static const std::pair<LayerKind, std::vector<const char*>> hints[] = {
        {LayerKind::Input, {"input"}},
        {LayerKind::Recurrent, {"lstm", "gru", "rnn", "bidirectional"}},
        {LayerKind::Weighted, {"conv", "dense", "gemm", "matmul", "fully", "attention", "embedding"}},
        {LayerKind::Pooling, {"pool", "reduce", "mean"}},
        {LayerKind::Activation, {"elu", "activation", "soft", "sigmoid", "logistic", "tanh", "swish", "clip", "norm"}},
        {LayerKind::Movement, {"pad"}},
        {LayerKind::Merge, {"add", "sub", "mul", "div", "concat", "max", "min", "average", "dot"}},
    };
    if (!layer.supported)
        return LayerKind::Unsupported;
    const QString word = QString::fromStdString(layer.op);
    for (const auto& [kind, parts] : hints)
        for (const char* part : parts)
            if (word.contains(QLatin1String(part), Qt::CaseInsensitive))
                return kind;
    return LayerKind::Movement;
}

void addArrows(Diagram& diagram, const std::set<int>& sources, int to)
{
    for (const int from : sources)
        diagram.arrows.push_back({.from = from, .to = to, .feedback = from >= to});
}

} // namespace

std::uint32_t layerKindColor(LayerKind kind)
{
    constexpr std::uint32_t colors[] = {0x64748b, 0x2f7ed8, 0x009e73, 0xe69f00, 0xcc79a7, 0x56b4e9, 0xa3adba, 0xd5432b};
    return colors[static_cast<int>(kind)];
}

Diagram deployedDiagram(const Graph& graph)
{
    Diagram diagram;
    const std::vector<NodeId> layers = graph.layers();
    std::vector<int> boxOf(graph.size(), -1);
    for (const NodeId id : layers) {
        const Node& node = graph[id];
        boxOf[id] = static_cast<int>(diagram.boxes.size());
        diagram.boxes.push_back({node.name,
                                 summary(node),
                                 describe(withoutBatch(node.shape)),
                                 kindOf(node),
                                 id,
                                 node.sources.empty() ? node.name : node.sources.front(),
                                 {id}});
    }
    for (const NodeId id : layers) {
        std::set<int> sources;
        for (const NodeId input : graph[id].inputs)
            if (boxOf[input] >= 0)
                sources.insert(boxOf[input]);
        addArrows(diagram, sources, boxOf[id]);
    }
    return diagram;
}

Diagram savedDiagram(const Model& model, const Graph* deployed)
{
    std::map<std::string_view, std::optional<NodeId>> nodeOf;
    std::map<std::string_view, std::vector<NodeId>> partsOf;
    for (const NodeId id : deployed ? deployed->layers() : std::vector<NodeId>()) {
        const std::vector<std::string>& sources = (*deployed)[id].sources;
        for (const std::string& source : sources)
            if (std::optional<NodeId>& node = nodeOf[source]; !node || (*deployed)[*node].name != source)
                node = id;
        if (!sources.empty())
            partsOf[sources.front()].push_back(id);
    }

    Diagram diagram;
    for (const SavedLayer& layer : model.savedLayers) {
        addArrows(diagram, {layer.inputs.begin(), layer.inputs.end()}, static_cast<int>(diagram.boxes.size()));
        diagram.boxes.push_back({layer.name, layer.op, layer.shape ? describe(withoutBatch(*layer.shape)) : "",
                                 kindOf(layer), nodeOf[layer.name], layer.name, partsOf[layer.name]});
    }
    return diagram;
}

} // namespace binpoint
