#include "model/compose/recurrent.h"

#include "model/import/array_functions.h"
#include "model/import/keras/activation.h"
#include "model/import/keras/convolution.h"
#include "model/import/keras/layer_table.h"
#include "model/import/tensorflow_layers.h"

#include <map>

namespace binpoint::keras {
namespace {

Cell readCell(Call call)
{
    static const std::map<std::string, Cell::Kind> kinds{{"SimpleRNN", Cell::Kind::SimpleRnn},
                                                         {"SimpleRNNCell", Cell::Kind::SimpleRnn},
                                                         {"GRU", Cell::Kind::Gru},
                                                         {"GRUCell", Cell::Kind::Gru},
                                                         {"LSTM", Cell::Kind::Lstm},
                                                         {"LSTMCell", Cell::Kind::Lstm}};
    if (!kinds.contains(call.layer.className))
        refuse("{} is not supported as a recurrent cell", call.layer.className);
    Cell cell{kinds.at(call.layer.className)};
    cell.inputKernel = transposed(call.weight({-1, -1}), {1, 0});
    cell.stateKernel = transposed(call.weight({-1, -1}), {1, 0});
    cell.resetAfter = call.flag("reset_after");
    const int rows = cell.stateKernel.shape[0];
    cell.inputBias = call.bias(cell.resetAfter ? 2 * rows : rows);
    if (std::ssize(cell.inputBias) > rows) {
        cell.stateBias.assign(cell.inputBias.begin() + rows, cell.inputBias.end());
        cell.inputBias.resize(rows);
    }
    cell.activation = activationCurve(call.option("activation"), call.layer.keras3);
    if (cell.kind != Cell::Kind::SimpleRnn)
        cell.gateActivation = activationCurve(call.option("recurrent_activation"), call.layer.keras3);
    return cell;
}

/// The layer itself, or the one or more cells that an RNN layer holds.
void collectCells(const Call& call, std::vector<Cell>& cells)
{
    if (call.layer.inner.empty())
        cells.push_back(readCell(call));
    for (const Layer& inner : call.layer.inner)
        collectCells(call.passedTo(inner), cells);
}

/// Keras 2 saves them as further inputs.
std::vector<NodeId> initialStates(const Call& call)
{
    std::vector<Tensor> given = call.inputs();
    given.erase(given.begin());
    if (const QJsonValue named = call.argument(1, {"initial_state"}); given.empty())
        given = call.tensors(named);
    std::vector<NodeId> states;
    for (const Tensor& state : given)
        states.push_back(state.node);
    return states;
}

/// Runs the layer's cells one above the other. The sequence is in the input's order.
RecurrentResult runCells(const Call& call, const std::vector<NodeId>& initial, bool zeroMaskedOutputs)
{
    std::vector<Cell> cells;
    collectCells(call, cells);
    RecurrentOptions options{.backwards = call.flag("go_backwards"),
                             .stateful = call.flag("stateful"),
                             .mask = call.mask(),
                             .zeroMaskedOutputs = zeroMaskedOutputs};
    if (options.stateful && !initial.empty())
        refuse("a stateful layer with an initial state is not supported");
    RecurrentResult whole{call.x()};
    for (Cell& cell : cells) {
        const std::size_t first = std::min(whole.states.size(), initial.size());
        const std::size_t last = std::min(first + (cell.kind == Cell::Kind::Lstm ? 2 : 1), initial.size());
        options.initialStates.assign(initial.begin() + first, initial.begin() + last);
        const RecurrentResult result = recurrent(call.builder, whole.sequence, std::move(cell), options);
        whole.sequence = result.sequence;
        whole.last = result.last;
        whole.states.insert(whole.states.end(), result.states.begin(), result.states.end());
    }
    if (!initial.empty() && initial.size() != whole.states.size())
        refuse("it has {} states, but gets {} initial ones", whole.states.size(), initial.size());
    return whole;
}

/// Keras gives the sequence in the order that the steps ran.
Tensor mainOutput(const Call& call, const RecurrentResult& result, bool reversed)
{
    if (!call.flag("return_sequences"))
        return {result.last};
    return {reversed ? reverse(call.builder, result.sequence, {1}) : result.sequence, call.mask()};
}

void appendStates(const Call& call, const RecurrentResult& result, Outputs& outputs)
{
    if (call.flag("return_state"))
        for (const NodeId state : result.states)
            outputs.push_back({state});
}

Outputs outputsOf(const Call& call, const RecurrentResult& result)
{
    Outputs outputs = mainOutput(call, result, call.flag("go_backwards"));
    appendStates(call, result, outputs);
    return outputs;
}

Outputs recurrentLayer(Call& call)
{
    return outputsOf(call, runCells(call, initialStates(call), call.flag("zero_output_for_mask")));
}

NodeId mergeDirections(Builder& builder, const std::string& mode, NodeId forward, NodeId backward)
{
    if (mode == "concat")
        return builder.concat({forward, backward}, -1);
    if (mode == "mul")
        return builder.product(forward, backward);
    if (mode != "sum" && mode != "ave")
        refuse("the merge mode '{}' is not supported", mode);
    const NodeId total = builder.sum(forward, backward);
    return mode == "sum" ? total : builder.product(total, builder.scalar(0.5F));
}

Outputs bidirectional(Call& call)
{
    if (call.layer.inner.size() != 2)
        refuse("it wraps no layer");
    const std::vector<NodeId> initial = initialStates(call);
    const auto middle = initial.begin() + std::ssize(initial) / 2;
    Outputs outputs;
    Outputs states;
    for (const bool second : {false, true}) {
        const Call direction = call.passedTo(call.layer.inner[second]);
        direction.ignore({"zero_output_for_mask"}); // the wrapper sets it to return_sequences
        const std::vector<NodeId> own(second ? middle : initial.begin(), second ? initial.end() : middle);
        const RecurrentResult result = runCells(direction, own, direction.flag("return_sequences"));
        outputs.push_back(mainOutput(direction, result, direction.flag("go_backwards") != second));
        appendStates(direction, result, states);
    }
    if (const std::string mode = call.text("merge_mode"); !mode.empty())
        outputs = Tensor{mergeDirections(call.builder, mode, outputs[0].node, outputs[1].node), outputs[0].mask};
    outputs.insert(outputs.end(), states.begin(), states.end());
    return outputs;
}

/// One step of an LSTM whose gates, side by side along the channels, are already summed. Gives the next h and c.
std::vector<NodeId> lstmStep(const Call& call, NodeId sums, NodeId c)
{
    Builder& builder = call.builder;
    const std::vector<NodeId> parts = splitEvenly(builder, sums, 4, -1);
    const auto gate = [&](int index, const char* name) {
        return builder.setPart(activate(call, parts[index], call.option("recurrent_activation")), name);
    };
    const NodeId kept = builder.product(gate(1, "f"), c);
    const NodeId candidate = activate(call, parts[2]);
    const NodeId nextC = builder.setPart(builder.sum(kept, builder.product(gate(0, "i"), candidate)), "c");
    const NodeId shown = activate(call, nextC);
    return {builder.setPart(builder.product(gate(3, "o"), shown), "h"), nextC};
}

Outputs convolutionalLstm(Call& call)
{
    Builder& builder = call.builder;
    if (call.mask() || !initialStates(call).empty())
        refuse("a mask or an initial state is not supported");
    // The input's share of the gates does not depend on the state, so all steps compute it at once.
    const Tensor sequence{call.channelsLastInput()};
    const NodeId frames = stepsAsBatch(builder, sequence).node;
    const Window window = convolutionWindow(call, frames);
    const Array inputKernel = convolutionKernel(call, window);
    const Array stateKernel = convolutionKernel(call, window);
    const NodeId first = builder.nextId();
    const NodeId projected = builder.conv(frames, {inputKernel, call.bias(inputKernel.shape[0])}, window);
    const NodeId fromInput = batchAsSteps(builder, {projected}, sequence).node;

    Shape stateShape = builder.shape(fromInput);
    const int steps = stateShape[1];
    stateShape.erase(stateShape.begin() + 1);
    stateShape.back() = stateKernel.shape.back();
    Window stateWindow = window;
    for (WindowAxis& axis : stateWindow)
        axis = {axis.size};
    const NodeId zeros = builder.broadcast(builder.scalar(0), stateShape);

    builder.beginLoop({steps, call.flag("go_backwards")});
    const NodeId h = builder.add(op::LoopState{}, {zeros});
    const NodeId c = builder.add(op::LoopState{}, {zeros});
    const NodeId fromState = builder.conv(h, {stateKernel}, padded(stateWindow, Padding::Same, stateShape));
    const std::vector<NodeId> next =
        lstmStep(call, builder.sum(builder.add(op::StepInput{}, {fromInput}), fromState), c);
    RecurrentResult result{builder.add(op::StepOutput{}, {next[0]})};
    builder.markInner(first);
    builder.endLoop();
    builder.setNext(h, next[0]);
    builder.setNext(c, next[1]);
    result.last = builder.add(op::Unary{}, {next[0]});
    result.states = {result.last, builder.setPart(builder.add(op::Unary{}, {next[1]}), "c_final")};
    return outputsOf(call, result);
}

} // namespace

LayerRules recurrentLayers()
{
    return {
        {{"GRU", "LSTM", "SimpleRNN"}, recurrentLayer, Mask::Own, kernelsAndBias<2>},
        {{"RNN"}, recurrentLayer},
        {{"GRUCell", "LSTMCell", "SimpleRNNCell"}, nullptr, Mask::Own, kernelsAndBias<2>},
        {{"StackedRNNCells"}},
        {{"Bidirectional"}, bidirectional},
        {{"ConvLSTM1D", "ConvLSTM2D", "ConvLSTM3D"}, convolutionalLstm, Mask::Own, kernelsAndBias<2>},
    };
}

} // namespace binpoint::keras
