#include "model/import/front_ends.h"

#include "model/base/audience.h"
#include "model/base/context.h"
#include "model/front_end/front_end.h"
#include "model/passes/each_pass.h"
#include "model/program/qformat.h"

namespace binpoint {
namespace {

void addSavedLayer(Model& model, const std::string& input, const FrontEnd& front)
{
    std::vector<SavedLayer>& layers = model.savedLayers;
    if (std::ranges::count(layers, frontEndLayer, &SavedLayer::name) > 0)
        refuse("the model has a layer named '{}' already", frontEndLayer);
    const auto at = static_cast<int>(std::ranges::find(layers, input, &SavedLayer::name) - layers.begin());
    for (SavedLayer& layer : layers)
        for (int& operand : layer.inputs)
            operand += operand >= at ? 1 : 0;
    const SavedLayer added{frontEndLayer, "FrontEnd", front.settings, {at}, layers.at(at).shape};
    layers[at].shape = front.graph[front.graph.inputs[0].node].shape;
    layers.insert(layers.begin() + at + 1, added);
}

void prepend(Graph& graph, Graph front)
{
    const NodeId count = front.size();
    const NodeId features = graph.inputs[0].node + count;
    for (Node& node : graph.nodes) {
        std::ranges::for_each(node.inputs, [&](NodeId& input) { input += count; });
        node.loop += node.loop < 0 ? 0 : static_cast<int>(front.loops.size());
    }
    for (std::vector<Port>* ports : {&graph.inputs, &graph.outputs})
        for (Port& port : *ports)
            port.node += count;
    graph.nodes.insert(graph.nodes.begin(), front.nodes.begin(), front.nodes.end());
    graph.loops.insert(graph.loops.begin(), front.loops.begin(), front.loops.end());
    graph.inputs[0] = front.inputs[0];

    Node& node = graph[features];
    node.operation = op::Reshape{node.shape};
    node.inputs = {front.outputs[0].node};
    node.sources = {frontEndLayer};
    node.frontEnd = true;
    if (node.fileScale) { // a quantized file's input saturates
        const QFormat format = QFormat::of(*node.fileScale);
        node.operation = op::Unary{};
        node.clamp = {static_cast<float>(format.lowestReal()), {static_cast<float>(format.highestReal())}};
        node.frontEnd = false;
        graph[graph.inputs[0].node].fileScale = FileScale{0x1p-15F, 0, 16};
    }
}

void addDescribed(Graph& graph, Model& model, const ImportOptions& options)
{
    const Node& input = graph[graph.inputs[0].node];
    FeatureDemand demand{graph.inputs[0].name, input.shape, graph.isStateful()};
    if (input.fileScale)
        demand.largest = static_cast<float>(QFormat::of(*input.fileScale).highestReal());
    if (input.isIndex || std::ranges::any_of(graph.nodes, &Node::is<op::Spectrum>))
        refuse("this model takes {}, so it needs no front end before it",
               input.isIndex ? "indices" : "the sound itself");
    FrontEnd front = concerning("the front end", [&] { return makeFrontEnd(options.frontEnd, demand); });
    for (const std::string& notice : front.notices)
        model.problems.push_back({Problem::Severity::Notice, options.networkAlone ? "" : frontEndLayer, notice});
    if (options.networkAlone) {
        graph.inputs[0].frontEnd = std::make_shared<const Graph>(deploy(std::move(front.graph)));
        return;
    }
    addSavedLayer(model, demand.input, front);
    prepend(graph, std::move(front.graph));
}

void setOwnApart(Graph& graph, Model& model)
{
    for (const auto pass :
         {passes::dropDeadNodes, passes::simplifyArithmetic, passes::dropDeadNodes, passes::fuseSpectra})
        pass(graph);
    const auto readers = graph.readers();
    std::vector<NodeId> ends;
    for (const NodeId id : graph.layers())
        if (graph[id].frontEnd && (graph.isOutput(id) || !std::ranges::all_of(readers[id], [&](NodeId reader) {
                                       return graph[reader].frontEnd;
                                   })))
            ends.push_back(id);
    if (graph.inputs.size() != 1 || ends.size() != 1 || !graph[graph.inputs[0].node].frontEnd ||
        graph.isOutput(ends[0]))
        refuse("{}, so there is no network to take alone",
               ends.empty() ? "the model has no front end"
                            : "the front end does not lead from the only input to one tensor");
    Graph front = graph;
    front.outputs = {{"features", ends[0]}};
    Node& features = graph[ends[0]];
    const std::string name = features.sources.back();
    features = {.operation = op::Input{}, .shape = features.shape, .sources = {name}};
    graph.inputs = {{.name = name,
                     .node = ends[0],
                     .channelAxis = features.rank() - 1,
                     .frontEnd = std::make_shared<const Graph>(deploy(std::move(front)))}};
    model.problems.push_back(
        {Problem::Severity::Notice, name, "the network takes this layer's result, which the firmware must compute"});
}

} // namespace

void settleFrontEnd(Graph& graph, Model& model, const ImportOptions& options)
{
    if (!options.frontEnd.empty() && !graph.inputs.empty())
        addDescribed(graph, model, options);
    else if (options.networkAlone)
        setOwnApart(graph, model);
}

} // namespace binpoint
