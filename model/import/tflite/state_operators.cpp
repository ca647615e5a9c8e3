#include "model/compose/recurrent.h"
#include "model/import/array_functions.h"
#include "model/import/tflite/operator_call.h"

#include <algorithm>

namespace binpoint::tflite {
namespace {

/// Where the fused LSTM's operands start. Each group has one for each gate, in the order i, f, c, o.
enum LstmOperand { InputKernels = 1, StateKernels = 5, Peepholes = 9, Biases = 12, Projection = 16, LayerNorms = 20 };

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
    const RecurrentOptions clipping{.stateLimit = options.cell_clip > 0 ? options.cell_clip : unbounded};

    const auto batchFirst = [&](NodeId x) { return options.time_major ? swapAxes(builder, x, 0, 1) : x; };
    return batchFirst(recurrent(builder, batchFirst(call.input()), std::move(cell), clipping).sequence);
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
        {CALL_ONCE, initializeVariables},
        {VAR_HANDLE, nameVariable},
        {READ_VARIABLE, readVariable},
        {ASSIGN_VARIABLE, assignVariable},
    };
}

} // namespace binpoint::tflite
