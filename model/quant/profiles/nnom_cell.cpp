#include "model/quant/profiles/nnom_cell.h"

#include <algorithm>

namespace binpoint::nnom {
namespace {

std::string obstacleIn(const Cell* cell)
{
    if (!cell)
        return "NNoM repeats only SimpleRNN, GRU and LSTM cells";
    const Curve::Kind activation = cell->activation.kind;
    if (cell->kind == Cell::Kind::SimpleRnn)
        return activation == Curve::Kind::Tanh || activation == Curve::Kind::Sigmoid
                   ? ""
                   : "NNoM's SimpleRNN has tanh and sigmoid only";
    if (activation != Curve::Kind::Tanh || cell->gateActivation.kind != Curve::Kind::Sigmoid)
        return "NNoM's GRU and LSTM have sigmoid gates and tanh only";
    if (cell->kind == Cell::Kind::Gru && !cell->resetAfter)
        return "NNoM's GRU resets after the product (reset_after in Keras, linear_before_reset in ONNX)";
    if (!cell->peepholes.empty())
        return "NNoM's LSTM has no peepholes";
    return {};
}

bool isZero(const Node& node)
{
    const auto* constant = node.as<op::Constant>();
    return constant && std::ranges::all_of(*constant->values, [](float value) { return value == 0; });
}

/// Finds the nodes inside the loop, and returns the obstacle if there is one.
std::string findInside(const Graph& graph, WholeCell& cell)
{
    std::vector<NodeId> inputs;
    for (NodeId id = cell.first; id < cell.end; ++id) {
        const Node& node = graph[id];
        if (node.clamp.active())
            return "NNoM's LSTM does not clip its state";
        if (node.is<op::StepInput>())
            inputs.push_back(id);
        else if (node.is<op::Dense>())
            (graph[node.inputs[0]].is<op::StepInput>() ? cell.ofInput : cell.ofState).push_back(id);
        else if (node.is<op::LoopState>() && graph[node.inputs[0]].is<op::CallState>())
            cell.stored.push_back(node.inputs[0]);
        else if (node.is<op::LoopState>() && !isZero(graph[node.inputs[0]]))
            return "NNoM's recurrent layers take no initial state";
    }
    const std::size_t gates = Cell::gateCount(cell.kind);
    if (inputs.size() != 1)
        return "NNoM's recurrent layers take no mask";
    if (cell.ofInput.size() != gates || cell.ofState.size() != gates || graph[inputs[0]].shape[0] != 1)
        return "NNoM's recurrent layers take one sequence, and compute every gate from it";
    cell.input = inputs[0];
    cell.before = graph[cell.ofState[0]].inputs[0];
    cell.h = graph[cell.before].inputs.back();
    return {};
}

std::string findExits(const Graph& graph, WholeCell& cell)
{
    const auto isInside = [&](NodeId id) {
        return id >= cell.first && id < cell.end && !graph[id].is<op::StepOutput>();
    };
    for (NodeId id = cell.first; id < graph.size(); ++id) {
        const Node& node = graph[id];
        if (isInside(id) || std::ranges::none_of(node.inputs, isInside))
            continue;
        const auto* unary = node.as<op::Unary>();
        const bool copies = node.is<op::StepOutput>() || (unary && unary->curve.kind == Curve::Kind::Identity);
        if (!copies || node.inputs[0] != cell.h)
            return "NNoM's recurrent layers give their output only, not an LSTM's cell state";
        cell.exits.push_back(id);
    }
    return {};
}

} // namespace

WholeCell cellAt(const Graph& graph, NodeId first)
{
    const Cell* source = graph.loops[graph[first].loop].cell.get();
    WholeCell cell{.first = first, .end = graph.loopEnd(first), .obstacle = obstacleIn(source)};
    if (!cell.obstacle.empty())
        return cell;
    cell.kind = source->kind;
    cell.obstacle = findInside(graph, cell);
    if (cell.obstacle.empty())
        cell.obstacle = findExits(graph, cell);
    return cell;
}

std::vector<WholeCell> wholeCells(const Graph& graph)
{
    std::vector<WholeCell> cells;
    for (NodeId id = 0; id < graph.size(); id = graph.loopEnd(id))
        if (graph[id].loop >= 0)
            cells.push_back(cellAt(graph, id));
    std::erase_if(cells, [](const WholeCell& cell) { return !cell.obstacle.empty(); });
    return cells;
}

} // namespace binpoint::nnom
