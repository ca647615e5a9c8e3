#include "codegen/nnom/translate.h"

#include "codegen/nnom/elementwise.h"
#include "codegen/nnom/movement.h"
#include "codegen/nnom/recurrent.h"
#include "codegen/nnom/weighted.h"
#include "codegen/nnom/windows.h"
#include "model/graph/describe.h"
#include "model/quant/profiles/nnom.h"

#include <algorithm>

namespace binpoint::nnom {
namespace {

/// A Transpose that only swaps a leading and a trailing group of axes is that of a matrix with this many rows.
std::optional<int> matrixRows(const Shape& operand, std::vector<int> order)
{
    std::erase_if(order, [&](int axis) { return operand[axis] == 1; });
    const auto leading = std::ranges::min_element(order);
    int rows = 1;
    for (auto axis = leading; axis != order.end(); ++axis)
        rows *= operand[*axis];
    std::rotate(order.begin(), leading, order.end());
    return std::ranges::is_sorted(order) ? std::optional(rows) : std::nullopt;
}

/// Height, width and channels.
Shape imageDims(const Shape& shape)
{
    const int channels = shape.empty() ? 1 : shape.back();
    const int width = shape.size() > 1 ? shape[shape.size() - 2] : 1;
    return {static_cast<int>(elementCount(shape)) / width / channels, width, channels};
}

class Translator {
public:
    Translator(const Program& program, bool chw)
        : m_program(program), m_graph(*program.graph), m_readers(m_graph.readers()), m_result{Network(chw)},
          m_network(m_result.network), m_tensors(m_graph.size())
    {
    }

    Translation run() &&
    {
        for (const NodeId id : m_graph.layers())
            if (!m_graph[id].is<op::CallState>() && (m_graph[id].loop < 0 || m_graph[id].is<op::StepOutput>()))
                m_result.names[id] = m_network.claim(m_graph[id].name);
        if (m_graph.inputs.size() > 1)
            m_result.problems.push_back({Problem::Severity::Error, m_graph[m_graph.inputs[1].node].name,
                                         "NNoM takes one input; join the inputs into one"});
        for (NodeId id = 0; id < m_graph.size(); id = m_graph.loopEnd(id))
            if (m_graph[id].loop >= 0)
                attempt(m_graph[id].sources.front(), [&] { addLoop(id); });
            else if (m_result.names.contains(id) && !m_tensors[id])
                attempt(m_graph[id].name, [&] { addNode(id); });
        for (int index = 0; index < std::ssize(m_graph.outputs); ++index)
            attempt(m_graph[m_graph.outputs[index].node].name, [&] { addOutput(index); });
        return std::move(m_result);
    }

private:
    /// Carries on after a refusal, so that every cause is listed.
    void attempt(const std::string& layer, const auto& work)
    {
        try {
            work();
        } catch (const Error& error) {
            const Problem problem{Problem::Severity::Error, layer, error.what()};
            if (std::ranges::count(m_result.problems, problem) == 0)
                m_result.problems.push_back(problem);
        }
    }

    void begin(NodeId id)
    {
        const Node& node = m_graph[id];
        m_id = id;
        m_network.begin(m_result.names.at(id),
                        fmt::format("{}: {}, {} in {}", node.name, summary(node), describe(withoutBatch(node.shape)),
                                    arithmetic().format.text()));
    }

    void keep(NodeId id, Tensor tensor)
    {
        tensor.shared = tensor.shared || m_readers[id].size() + (m_graph.isOutput(id) ? 1 : 0) > 1;
        m_tensors[id] = tensor;
    }

    /// A layer that was refused gets a stand-in.
    Tensor tensorOf(NodeId id)
    {
        if (m_graph[id].is<op::Constant>())
            refuse("NNoM has no constant tensors, except those that are added or multiplied");
        if (!m_tensors[id] && !hasErrors(m_result.problems))
            refuse("NNoM keeps state in recurrent layers only");
        if (!m_tensors[id]) {
            m_tensors[id] = m_network.add({}, {}, imageDims(m_graph[id].shape));
            m_tensors[id]->fraction = m_program.format(id).fraction;
        }
        return *m_tensors[id];
    }

    const Node& node() const { return m_graph[m_id]; }
    const Arithmetic& arithmetic() const { return m_program.arithmetic[m_id]; }
    const Shape& operandShape() const { return m_graph[node().inputs[0]].shape; }
    Tensor input(int index = 0) { return tensorOf(node().inputs[index]); }

    Operand operand(int index = 0)
    {
        const auto name = m_result.names.find(node().inputs[index]);
        return {input(index), name == m_result.names.end() ? "" : upperCase(name->second) + "_OUTPUT_DEC"};
    }

    void addNode(NodeId id)
    {
        begin(id);
        if (node().isIndex)
            refuse("NNoM has no index tensors, and so no embeddings");
        keep(id, std::visit([this](const auto& operation) { return add(operation); }, node().operation));
    }

    void addLoop(NodeId first)
    {
        const WholeCell cell = cellAt(m_graph, first);
        if (!cell.obstacle.empty())
            refuse("{}", cell.obstacle);
        if (cell.exits.empty())
            refuse("nothing reads its output");
        begin(cell.exits[0]);
        const bool sequence = node().is<op::StepOutput>();
        Tensor result = recurrentLayer(m_network, tensorOf(m_graph[cell.input].inputs[0]), m_program, cell, sequence);
        result.shared = cell.exits.size() > 1;
        const Shape whole = node().shape;
        const Loop& loop = m_graph.loops[m_graph[first].loop];
        for (const NodeId id : cell.exits) {
            begin(id);
            const int dropped = sequence && !node().is<op::StepOutput>() ? 1 - loop.steps : 0;
            const Tensor part =
                resizedAxis(m_network, result, whole, 1, loop.backwards ? 0 : dropped, loop.backwards ? dropped : 0);
            keep(id, clamped(m_network, part, arithmetic()));
        }
    }

    /// Whether the node is a Transpose that swaps this many leading elements with the rest.
    bool transposes(NodeId id, int rows) const
    {
        const auto* transpose = m_graph[id].as<op::Transpose>();
        return transpose && matrixRows(m_graph[m_graph[id].inputs[0]].shape, transpose->order) == rows;
    }

    /// Whether the node is the Transpose that undoes the turn of the input's buffer.
    bool turnsInput(NodeId id) const
    {
        const Port& port = m_graph.inputs[0];
        return isTurned(m_graph, port) && m_readers[port.node] == std::vector{id} &&
               transposes(id, m_graph[port.node].shape[1]);
    }

    /// Whether the node is an output that is only transposed to put its channels first.
    bool turnsOutput(NodeId id) const
    {
        const auto port = std::ranges::find(m_graph.outputs, id, &Port::node);
        return port != m_graph.outputs.end() && isTurned(m_graph, *port) && m_readers[id].empty() &&
               transposes(id, m_graph[id].size() / m_graph[id].shape[1]);
    }

    void addOutput(int index)
    {
        const Port& port = m_graph.outputs[index];
        const std::string name = m_network.claim(fmt::format("output{}", index));
        m_network.begin(name, "Output " + port.name);
        Tensor x = tensorOf(port.node);
        if (isTurned(m_graph, port) && !turnsOutput(port.node))
            x = transposedMatrix(m_network, x, m_graph[port.node].shape[1]);
        x = rowMajor(m_network, x);
        const std::string config = m_network.port(name, outputBuffer(index), x.dims, x.fraction);
        m_network.add({.create = fmt::format("output_s({})", config), .inPlace = true}, {x}, x.dims);
    }

    Tensor add(const op::Input&)
    {
        const Port& port = *std::ranges::find(m_graph.inputs, m_id, &Port::node);
        const Shape dims = imageDims(bufferShape(m_graph, port));
        const std::string config =
            m_network.port(m_network.name(), "nnom_input_data", dims, arithmetic().format.fraction);
        Tensor x = m_network.add({.create = fmt::format("input_s({})", config), .inPlace = true}, {}, dims);
        x.fraction = arithmetic().format.fraction;
        const bool turnsBack = isTurned(m_graph, port) && (m_readers[m_id].empty() || !turnsInput(m_readers[m_id][0]));
        return turnsBack ? transposedMatrix(m_network, x, dims[0] * dims[1]) : x;
    }

    Tensor add(const op::Conv&)
    {
        return clamped(m_network, convolution(m_network, input(), m_program, m_id), arithmetic());
    }
    Tensor add(const op::Dense&)
    {
        return clamped(m_network, dense(m_network, input(), m_program, m_id), arithmetic());
    }
    Tensor add(const op::Unary&) { return unary(m_network, operand(), m_program, m_id); }
    Tensor add(const op::Reshape&) { return input(); }
    Tensor add(const op::Broadcast&) { return broadcast(m_network, input(), operandShape(), node().shape); }

    Pooling pooling() const
    {
        if (!isAverage(node()) || std::holds_alternative<TruncatedAverage>(arithmetic().runtimeRule))
            return {!isAverage(node())};
        const int shift = arithmetic().rescales.whole().shift;
        const int fraction = arithmetic().format.fraction;
        if (shift < 0 || shift > 40)
            refuse("its format is too far from its operand's; set the layer to auto");
        return {false,
                Pooling::Rescaled{shift + fraction - m_program.format(node().inputs[0]).fraction, shift, fraction}};
    }

    Tensor add(const op::Pool& pool)
    {
        return pooled(m_network, input(), Sliding::of(pool.window, operandShape(), node().shape), pooling());
    }

    Tensor add(const op::Reduce& reduce)
    {
        if (reduce.kind != op::Reduce::Kind::Max && reduce.kind != op::Reduce::Kind::Mean)
            refuse("NNoM reduces to a maximum or a mean only");
        return reduced(m_network, input(), splitAt(operandShape(), reduce.axes), pooling());
    }

    Tensor add(const op::Binary&)
    {
        const std::optional<int> constant = constantOperand(m_graph, node());
        return clamped(m_network,
                       constant ? withConstant(m_network, input(1 - *constant), m_program, m_id)
                                : merged(m_network, operand(0), operand(1), m_program, m_id),
                       arithmetic());
    }

    Tensor add(const op::Softmax& softmax)
    {
        if (splitAt(node().shape, softmax.axes).length != node().size())
            refuse("NNoM's softmax spans a whole tensor, not one of its axes; end the model before it");
        m_result.problems.push_back({Problem::Severity::Notice, node().name,
                                     "NNoM's softmax works in base 2 on the raw integers: it keeps the winner, but "
                                     "its results are not the model's probabilities"});
        const Tensor x = rowMajor(m_network, input());
        Tensor result = m_network.add(
            {.create = fmt::format("softmax_s({})", m_network.config("softmax", m_network.name()))}, {x}, x.dims);
        result.planar = false;
        result.fraction = unitFormat.fraction;
        return result;
    }

    Tensor add(const op::Transpose& transpose)
    {
        const std::optional<int> rows = matrixRows(operandShape(), transpose.order);
        if (!rows)
            refuse("NNoM can only move leading axes to the end, and not permute them freely");
        if (turnsInput(m_id) && turnsOutput(m_id))
            refuse("it is all that lies between an input and an output");
        return turnsInput(m_id) || turnsOutput(m_id) ? input() : transposedMatrix(m_network, input(), *rows);
    }

    /// `before` is what each axis gains at its start.
    Tensor resized(const std::vector<int>& before)
    {
        Tensor x = input();
        Shape shape = operandShape();
        for (int axis = 0; axis < node().rank(); ++axis) {
            x = resizedAxis(m_network, x, shape, axis, before[axis], node().shape[axis] - shape[axis] - before[axis]);
            shape[axis] = node().shape[axis];
        }
        return x;
    }

    Tensor add(const op::Slice& slice)
    {
        std::vector<int> before;
        for (int axis = 0; axis < node().rank(); ++axis) {
            if (slice.steps[axis] != 1 && node().shape[axis] > 1)
                refuse("NNoM can crop, but neither skip elements nor reverse them");
            before.push_back(-slice.starts[axis]);
        }
        return resized(before);
    }

    Tensor add(const op::Pad& pad)
    {
        if (pad.value != 0)
            refuse("NNoM pads with zeros only");
        return resized(pad.before);
    }

    Tensor add(const op::Gather& gather)
    {
        const auto* indices = m_graph[node().inputs[1]].as<op::Constant>();
        const int length = operandShape()[gather.axis];
        const int factor = m_graph[node().inputs[1]].size() / length;
        std::vector<float> enlarging;
        for (int i = 0; i < length; ++i)
            enlarging.insert(enlarging.end(), factor, static_cast<float>(i));
        if (!indices || *indices->values != enlarging)
            refuse("NNoM picks elements only to enlarge by a whole factor");
        return repeated(m_network, input(), operandShape(), gather.axis, factor);
    }

    Tensor add(const op::Concat& concat)
    {
        std::vector<Tensor> parts;
        for (const NodeId id : node().inputs)
            parts.push_back(rescaled(m_network, tensorOf(id), arithmetic().format.fraction));
        return concatenated(m_network, parts, splitAt(node().shape, {concat.axis}).outer);
    }

    Tensor add(const auto&) { refuse("NNoM has no {} layer", operationName(node())); }

    const Program& m_program;
    const Graph& m_graph;
    std::vector<std::vector<NodeId>> m_readers;
    Translation m_result;
    Network& m_network;
    std::vector<std::optional<Tensor>> m_tensors;
    NodeId m_id = 0; ///< the node being translated
};

} // namespace

Translation translate(const Program& program, bool chw)
{
    return Translator(program, chw).run();
}

bool isTurned(const Graph& graph, const Port& port)
{
    const Node& node = graph[port.node];
    return port.channelAxis == 1 && node.rank() > 2 && node.shape[0] == 1 && node.shape[1] > 1 &&
           node.size() > node.shape[1];
}

Shape bufferShape(const Graph& graph, const Port& port)
{
    Shape shape = graph[port.node].shape;
    if (port.channelAxis == 1 && shape.size() > 2 && shape[0] == 1)
        std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
    return withoutBatch(shape);
}

std::string outputBuffer(int index)
{
    return index == 0 ? "nnom_output_data" : fmt::format("nnom_output_data{}", index);
}

} // namespace binpoint::nnom
