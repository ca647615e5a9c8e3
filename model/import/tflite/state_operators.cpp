#include "model/compose/recurrent.h"
#include "model/import/array_functions.h"
#include "model/import/tflite/operator_call.h"
#include "model/import/tflite/tensor_types.h"

#include <algorithm>

namespace binpoint::tflite {
namespace {

/// Where the fused LSTM's operands start. Each group has one for each gate, in the order i, f, c, o.
enum LstmOperand {
    InputKernels = 1,
    StateKernels = 5,
    Peepholes = 9,
    Biases = 12,
    Projection = 16,
    CellState = 19,
    LayerNorms = 20
};

Array stacked(const OperatorCall& call, int first, int count)
{
    std::vector<NodeId> parts;
    for (int position = first; position < first + count; ++position)
        parts.push_back(call.input(position));
    return call.builder.array(call.builder.concat(parts, 0));
}

Results sequenceLstm(const OperatorCall& call)
{
    Builder& builder = call.builder;
    const auto options = call.options<schema::SequenceLstm>();
    if (!call.has(InputKernels) || call.has(Projection) || call.has(LayerNorms + 1) || options.diagonal)
        refuse("coupled gates, a projection, layer normalisation and diagonal weights are not supported");
    if (options.activation != schema::Activation::TANH && options.activation != schema::Activation::RELU)
        refuse("its activation must be tanh or ReLU");
    Cell cell{Cell::Kind::Lstm, stacked(call, InputKernels, 4), stacked(call, StateKernels, 4),
              stacked(call, Biases, 4).values};
    if (call.has(Peepholes))
        cell.peepholes = stacked(call, Peepholes, 3).values;
    if (options.activation == schema::Activation::RELU)
        cell.activation = {Curve::Kind::LeakyRelu, 0};
    const RecurrentOptions running{.stateful = call.conversion.carriesState,
                                   .stateLimit = options.cell_clip > 0 ? options.cell_clip : unbounded};

    const auto batchFirst = [&](NodeId x) { return options.time_major ? swapAxes(builder, x, 0, 1) : x; };
    const RecurrentResult result = recurrent(builder, batchFirst(call.input()), std::move(cell), running);
    if (call.has(CellState))
        call.keepScale(builder[result.states[1]].inputs[0], call.inputIndex(CellState));
    return batchFirst(result.sequence);
}

/// Each filter projects the input to one number, and weighs its last few. Then `rank` neighbours add up to a unit.
/// Without its memory it would be no SVDF, so that always lasts from call to call.
Results svdf(const OperatorCall& call)
{
    constexpr int memoryOperand = 4;
    Builder& builder = call.builder;
    const auto options = call.options<schema::Svdf>();
    const Array time = call.array(2);
    if (time.shape.size() != 2 || options.rank < 1 || time.shape[0] % options.rank != 0 ||
        builder.rank(call.input()) != 2)
        refuse("weights of {} do not fit a rank of {}", describe(time.shape), options.rank);
    const int batch = builder.shape(call.input())[0];
    const int filters = time.shape[0];
    const int memory = time.shape[1];
    const int units = filters / options.rank;

    const RealRange stored =
        call.has(memoryOperand) ? rangeOf(call.conversion.file.tensor(call.inputIndex(memoryOperand))) : RealRange{};
    const NodeId features = builder.setPart(
        builder.clamp(builder.dense(call.input(), {call.array(1)}), stored.low, stored.high), "features");
    NodeId frames = builder.reshape(features, {batch, 1, filters});
    std::vector<NodeId> remembered{features};
    if (memory > 1) {
        const NodeId state = builder.setPart(builder.add(op::CallState{{batch, memory - 1, filters}}, {}), "memory");
        frames = builder.concat({state, frames}, 1);
        builder.setNext(state, builder.slice(frames, 1, 1, memory - 1));
        remembered.insert(remembered.end(), {state, frames});
    }
    for (const NodeId id : call.has(memoryOperand) ? remembered : std::vector<NodeId>())
        call.keepScale(id, call.inputIndex(memoryOperand));
    const Weights weights{transposed({{units, options.rank, memory}, time.values}, {0, 2, 1}),
                          call.has(3) ? call.array(3).values : std::vector<float>()};
    return call.activated(builder.reshape(builder.conv(frames, weights, Window(1), units), {batch, units}),
                          options.activation);
}

/// It runs the subgraph that gives the variables their first values.
Results initializeVariables(const OperatorCall& call)
{
    const TfliteFile& file = call.conversion.file;
    for (const schema::Tensor* tensor : listOf(file.subgraph(call.options<schema::CallOnce>().subgraph).tensors()))
        if (file.isConstant(*tensor) &&
            std::ranges::any_of(file.values(*tensor).values, [](float value) { return value != 0; }))
            refuse("variables that do not start at 0 are not supported");
    return {};
}

Results nameVariable(const OperatorCall& call)
{
    const auto options = call.options<schema::Variable>();
    call.conversion.handles[call.outputIndex()] = options.container + "/" + options.name;
    return {};
}

Variable& variableOf(const OperatorCall& call)
{
    const auto handle = call.conversion.handles.find(call.inputIndex(0));
    if (handle == call.conversion.handles.end())
        refuse("its first operand is not a variable");
    return call.conversion.variables[handle->second];
}

Results readVariable(const OperatorCall& call)
{
    Variable& variable = variableOf(call);
    if (!variable.current)
        variable.current = variable.stored = call.builder.add(op::CallState{listOf(call.outputTensor().shape())}, {});
    return *variable.current;
}

Results assignVariable(const OperatorCall& call)
{
    // A copy, so that the next value stands later in the graph than every read of the stored one.
    variableOf(call).current = call.builder.add(op::Unary{}, {call.input(1)});
    return {};
}

} // namespace

OperatorTable stateOperators()
{
    using enum schema::Code;
    return {
        {UNIDIRECTIONAL_SEQUENCE_LSTM, sequenceLstm},
        {SVDF, svdf},
        {WHILE, whileLoop},
        {CALL_ONCE, initializeVariables},
        {VAR_HANDLE, nameVariable},
        {READ_VARIABLE, readVariable},
        {ASSIGN_VARIABLE, assignVariable},
    };
}

} // namespace binpoint::tflite
