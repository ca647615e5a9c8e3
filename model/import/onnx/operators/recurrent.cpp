#include "model/compose/recurrent.h"
#include "model/import/onnx/operators.h"

#include <QString>

#include <algorithm>

namespace binpoint::onnx_import {
namespace {

enum Operand { Sequence, InputKernel, StateKernel, Bias, Lengths, InitialState, InitialCellState, Peepholes };

struct Family {
    Cell::Kind kind;
    std::vector<int> gateOrder;           ///< the file's gate for each of a Cell's
    std::vector<std::string> activations; ///< the defaults, for one direction
};

Family familyOf(const FileNode& node)
{
    if (node.op == "LSTM")
        return {Cell::Kind::Lstm, {0, 2, 3, 1}, {"Sigmoid", "Tanh", "Tanh"}};
    if (node.op == "GRU")
        return {Cell::Kind::Gru, {0, 1, 2}, {"Sigmoid", "Tanh"}};
    return {Cell::Kind::SimpleRnn, {0}, {"Tanh"}};
}

std::string directionOf(const FileNode& node)
{
    return node.choice("direction", {"forward", "reverse", "bidirectional"});
}

int directionCount(const FileNode& node)
{
    return directionOf(node) == "bidirectional" ? 2 : 1;
}

/// For every direction in turn. Alphas and betas go, in order, to the activations that take one.
std::vector<Curve> activationsOf(const FileNode& node)
{
    using Kind = Curve::Kind;
    const std::map<QString, Curve> known{
        {"sigmoid", {Kind::Sigmoid}},   {"tanh", {Kind::Tanh}},
        {"relu", {Kind::LeakyRelu}},    {"leakyrelu", {Kind::LeakyRelu, 0.01F}},
        {"elu", {Kind::Elu, 1}},        {"hardsigmoid", {Kind::HardSigmoid, 0.2F, 0.5F}},
        {"softsign", {Kind::Softsign}}, {"softplus", {Kind::Softplus}}};
    const std::vector<std::string> defaults = familyOf(node).activations;
    const std::vector<std::string> names = node.has("activations") ? node.attribute("activations").texts : defaults;
    std::map<std::string, std::vector<double>> parameters;
    for (const char* list : {"activation_alpha", "activation_beta"})
        if (node.has(list))
            parameters[list] = node.attribute(list).numbers;
    std::map<std::string, std::size_t> taken;
    const auto take = [&](const std::string& list, float& parameter) {
        if (parameter != 0 && taken[list] < parameters[list].size())
            parameter = static_cast<float>(parameters[list][taken[list]++]);
    };
    if (names.empty() || names.size() % defaults.size() != 0)
        refuse("it needs {} activations for each direction", defaults.size());
    std::vector<Curve> curves;
    for (std::size_t i = 0; i < defaults.size() * directionCount(node); ++i) {
        const std::string& name = names[i % names.size()];
        const auto found = known.find(QString::fromStdString(name).toLower());
        if (found == known.end())
            refuse("{} with the activation {} is not supported", node.op, name);
        Curve& curve = curves.emplace_back(found->second);
        take("activation_alpha", curve.alpha);
        take("activation_beta", curve.beta);
    }
    return curves;
}

void checkRecurrent(const FileNode& node)
{
    if (node.integer("input_forget", 0) != 0)
        refuse("LSTM with coupled input and forget gates is not supported");
    const std::vector<Curve> curves = activationsOf(node);
    for (std::size_t i = 0; i < curves.size() && node.op == "LSTM"; i += 3)
        if (curves[i + 1] != curves[i + 2])
            refuse("LSTM with different activations for its cell and its output is not supported");
}

/// Equal blocks of the values, in the given order, counted from block `first`.
std::vector<float> blocks(const Array& array, int blockCount, int first, const std::vector<int>& order)
{
    const std::ptrdiff_t size = std::ssize(array.values) / blockCount;
    std::vector<float> values;
    for (const int block : order) {
        const auto start = array.values.begin() + (first + block) * size;
        values.insert(values.end(), start, start + size);
    }
    return values;
}

Cell cellOf(const Call& call, int direction)
{
    const Family family = familyOf(call.node);
    const int directions = directionCount(call.node);
    const int gates = static_cast<int>(family.gateOrder.size());
    const int units = call.shape(StateKernel)[resolveAxis(2, call.rank(StateKernel))];
    if (call.node.integer("hidden_size", units) != units)
        refuse("its hidden_size is {}, but its weights have {} units", call.node.integer("hidden_size"), units);
    const int features = call.shape(Sequence)[2];
    const auto operand = [&](int index, const Shape& shape) {
        if (call.shape(index) != shape || elementCount(shape) == 0)
            refuse("'{}' is {}, but has to be {}", call.node.inputs[index], describe(call.shape(index)),
                   describe(shape));
        return call.constant(index);
    };
    const auto kernel = [&](int index, int width) {
        const Array all = operand(index, {directions, gates * units, width});
        return Array{{gates * units, width}, blocks(all, directions * gates, direction * gates, family.gateOrder)};
    };
    Cell cell{family.kind, kernel(InputKernel, features), kernel(StateKernel, units)};
    if (call.has(Bias)) {
        const Array all = operand(Bias, {directions, 2 * gates * units});
        cell.inputBias = blocks(all, 2 * directions * gates, 2 * direction * gates, family.gateOrder);
        cell.stateBias = blocks(all, 2 * directions * gates, (2 * direction + 1) * gates, family.gateOrder);
    }
    if (call.has(Peepholes) && family.kind == Cell::Kind::Lstm)
        cell.peepholes = blocks(operand(Peepholes, {directions, 3 * units}), 3 * directions, 3 * direction, {0, 2, 1});
    cell.resetAfter = call.node.integer("linear_before_reset", 0) != 0;
    const std::vector<Curve> curves = activationsOf(call.node);
    const std::size_t first = direction * family.activations.size();
    cell.activation = curves[first + family.activations.size() - 1];
    if (family.kind != Cell::Kind::SimpleRnn)
        cell.gateActivation = curves[first];
    return cell;
}

bool isBatchFirst(const Call& call)
{
    return call.node.integer("layout", 0) != 0;
}

std::vector<NodeId> initialStates(Call& call, int direction, const Shape& shape)
{
    const auto isZero = [&](int index) {
        return !call.has(index) || (call.isConstant(index) && std::ranges::count(call.constant(index).values, 0.0F) ==
                                                                  elementCount(call.shape(index)));
    };
    if (isZero(InitialState) && isZero(InitialCellState))
        return {};
    std::vector<NodeId> states;
    for (int index = InitialState; index <= (call.node.op == "LSTM" ? InitialCellState : InitialState); ++index)
        states.push_back(
            call.has(index)
                ? call.builder.reshape(call.builder.slice(call.operand(index), isBatchFirst(call), direction, 1), shape)
                : call.builder.broadcast(call.builder.scalar(0), shape));
    return states;
}

/// Nothing if every sequence has all the steps.
std::optional<NodeId> maskOf(Call& call, int batch, int steps)
{
    if (!call.has(Lengths) || (call.isConstant(Lengths) && call.integers(Lengths) == std::vector(batch, steps)))
        return std::nullopt;
    const NodeId lengths = call.builder.reshape(call.operand(Lengths), {batch, 1});
    return call.builder.binary(op::Binary::Kind::Greater, lengths,
                               call.conversion.node(Value::of(countFrom(0, steps))));
}

Results recurrentLayer(Call& call)
{
    Builder& builder = call.builder;
    if (call.rank(Sequence) != 3)
        refuse("it takes a sequence with 3 axes, not {}", describe(call.shape(Sequence)));
    const NodeId x = isBatchFirst(call) ? call.operand(Sequence) : builder.transpose(call.operand(Sequence), {1, 0, 2});
    const int batch = builder.shape(x)[0];
    const int steps = builder.shape(x)[1];

    // By output, and then by direction: the sequence as [batch, steps, 1, units], and the states as [batch, 1, units].
    std::vector<std::vector<NodeId>> outputs;
    for (int direction = 0; direction < directionCount(call.node); ++direction) {
        const Cell cell = cellOf(call, direction);
        const int units = cell.units();
        const RecurrentOptions options{.backwards = direction == 1 || directionOf(call.node) == "reverse",
                                       .initialStates = initialStates(call, direction, {batch, units}),
                                       .mask = maskOf(call, batch, steps),
                                       .zeroMaskedOutputs = true};
        RecurrentResult result = recurrent(builder, x, cell, options);
        // In onnxruntime a sequence without steps ends in zeros, not in its initial state.
        if (options.mask && !options.initialStates.empty())
            for (NodeId& state : result.states)
                state = builder.product(state, builder.slice(*options.mask, 1, 0, 1));
        outputs.resize(1 + result.states.size());
        outputs[0].push_back(builder.reshape(result.sequence, {batch, steps, 1, units}));
        for (std::size_t i = 0; i < result.states.size(); ++i)
            outputs[1 + i].push_back(builder.reshape(result.states[i], {batch, 1, units}));
    }
    std::vector<Value> values;
    for (const std::vector<NodeId>& directions : outputs) {
        const NodeId joined = builder.concat(directions, -2);
        const std::vector<int> timeFirst = values.empty() ? std::vector{1, 2, 0, 3} : std::vector{1, 0, 2};
        values.push_back(Value::of(isBatchFirst(call) ? joined : builder.transpose(joined, timeFirst)));
    }
    return values;
}

} // namespace

Operators recurrentOperators()
{
    return {
        {"GRU", "activation_alpha activation_beta activations direction hidden_size layout linear_before_reset",
         recurrentLayer, checkRecurrent},
        {"LSTM", "activation_alpha activation_beta activations direction hidden_size input_forget layout",
         recurrentLayer, checkRecurrent},
        {"RNN", "activation_alpha activation_beta activations direction hidden_size layout", recurrentLayer,
         checkRecurrent},
    };
}

} // namespace binpoint::onnx_import
