#include "model/compose/builder.h"

#include "model/base/error.h"
#include "model/base/limits.h"
#include "model/graph/shape_rules.h"
#include "model/sim/kernels.h"

#include <algorithm>

namespace binpoint {
namespace {

std::shared_ptr<const Weights> withBias(Weights weights)
{
    checkShape(weights.kernel.shape);
    if (weights.bias.empty() && !weights.kernel.shape.empty())
        weights.bias.resize(weights.kernel.shape[0]);
    return std::make_shared<const Weights>(std::move(weights));
}

/// Turns the graph's last node into a constant, if all its operands are constant.
void foldLastNode(Graph& graph)
{
    Node& node = graph.nodes.back();
    if (node.inputs.empty() || node.is<op::StepInput, op::StepOutput, op::LoopState>())
        return;
    std::vector<const float*> operands;
    for (const NodeId input : node.inputs) {
        const auto* constant = graph[input].as<op::Constant>();
        if (!constant)
            return;
        operands.push_back(constant->values->data());
    }
    if (node.is<op::Reshape>()) {
        node.operation = graph[node.inputs[0]].operation;
    } else {
        std::vector<float> values(node.size());
        floatKernel(graph, graph.size() - 1)(operands, values);
        node.operation = op::Constant{std::make_shared<const std::vector<float>>(std::move(values))};
    }
    node.inputs.clear();
    node.isIndex = false;
    node.clamp = {};
    node.loop = -1;
}

/// Whether the first convolution or pool behind this input takes its axis 1 for the channels.
bool entersChannelsFirst(const Graph& graph, const std::vector<std::vector<NodeId>>& readers, NodeId id)
{
    const int rank = graph[id].rank();
    while (rank > 2 && !readers[id].empty()) {
        const Node& next = graph[readers[id][0]];
        if (const auto* transpose = next.as<op::Transpose>()) {
            const bool toLast = transpose->order.back() == 1;
            const auto& after = readers[readers[id][0]];
            return toLast && !after.empty() && graph[after[0]].is<op::Conv, op::Pool>();
        }
        if (next.rank() != rank ||
            !next.is<op::Binary, op::Unary, op::Pad, op::Slice, op::Gather, op::Interpolate, op::Concat>())
            break;
        id = readers[id][0];
    }
    return false;
}

bool leavesChannelsFirst(const Graph& graph, NodeId id)
{
    const int rank = graph[id].rank();
    while (rank > 2 && graph[id].rank() == rank) {
        const Node& node = graph[id];
        if (const auto* transpose = node.as<op::Transpose>())
            return transpose->order[1] == rank - 1 && graph[node.inputs[0]].is<op::Conv, op::Pool>();
        if (!node.is<op::Binary, op::Unary, op::Pad, op::Slice, op::Gather, op::Interpolate, op::Concat, op::Softmax>())
            break;
        id = std::ranges::max(node.inputs, {}, [&](NodeId input) { return !graph[input].is<op::Constant>(); });
    }
    return false;
}

} // namespace

void Builder::setLayer(std::string name)
{
    m_layer = std::move(name);
}

void Builder::markInner(NodeId first)
{
    for (NodeId id = first; id + 1 < nextId(); ++id)
        m_graph[id].inner = true;
}

NodeId Builder::setPart(NodeId id, std::string part)
{
    m_graph[id].part = std::move(part);
    return id;
}

void Builder::setFileScale(NodeId id, const FileScale& scale)
{
    if (Node& node = m_graph[computingNode(m_graph, id)]; !node.fileScale && scale.isUsable())
        node.fileScale = scale;
}

Array Builder::array(NodeId id) const
{
    const auto* constant = m_graph[id].as<op::Constant>();
    if (!constant)
        refuse("an operand is computed at run time, but must be constant");
    return {shape(id), *constant->values};
}

NodeId Builder::append(Node node)
{
    if (m_graph.size() >= limits::nodes)
        refuse("the model needs more than the limit of {} nodes", limits::nodes);
    node.loop = node.is<op::Constant, op::Input>() ? -1 : m_loop;
    node.shape = resultShape(m_graph, node);
    if (node.sources.empty())
        node.sources = {m_layer};
    if (node.is<op::Gather>())
        markIndex(node.inputs[1]);
    const auto isIndex = [&](NodeId operand) { return m_graph[operand].isIndex; };
    if (const auto* top = node.as<op::TopK>())
        node.isIndex = top->givesIndices;
    else if (node.is<op::Reshape, op::Transpose, op::Slice, op::Concat>())
        node.isIndex = std::ranges::all_of(node.inputs, isIndex);
    m_graph.nodes.push_back(std::move(node));
    foldLastNode(m_graph);
    return m_graph.size() - 1;
}

void Builder::markIndex(NodeId id)
{
    std::vector<NodeId> pending{id};
    while (!pending.empty()) {
        Node& node = m_graph[pending.back()];
        pending.pop_back();
        if (node.isIndex || node.is<op::Constant>())
            continue;
        if (!node.is<op::Input, op::Concat>() && !keepsValues(node))
            refuse("the indices are computed by arithmetic; they must be constant, or come from a model input or an "
                   "ArgMax");
        node.isIndex = true;
        pending.insert(pending.end(), node.inputs.begin(), node.inputs.end());
    }
}

NodeId Builder::input(const std::string& name, Shape shape)
{
    const NodeId id = append({.operation = op::Input{}, .shape = std::move(shape), .sources = {name}});
    m_graph.inputs.push_back({name, id});
    return id;
}

void Builder::output(const std::string& name, NodeId id, std::optional<FileScale> scale)
{
    m_graph.outputs.push_back(
        {.name = name, .node = id, .fileScale = scale && scale->isUsable() ? scale : std::nullopt});
}

NodeId Builder::constant(Array array)
{
    return append(constantNode(std::move(array)));
}

NodeId Builder::add(Operation operation, std::vector<NodeId> inputs)
{
    return append({.operation = std::move(operation), .inputs = std::move(inputs)});
}

NodeId Builder::conv(NodeId x, Weights weights, Window window, int groups)
{
    if (weights.kernel.shape.size() == window.size() + 2)
        for (std::size_t axis = 0; axis < window.size(); ++axis)
            window[axis].size = weights.kernel.shape[axis + 1];
    return add(op::Conv{withBias(std::move(weights)), std::move(window), groups}, {x});
}

NodeId Builder::dense(NodeId x, Weights weights)
{
    return add(op::Dense{withBias(std::move(weights))}, {x});
}

NodeId Builder::matMul(NodeId a, NodeId b)
{
    if (rank(a) == 0 || rank(b) == 0)
        refuse("a matrix product cannot take a scalar");
    if (rank(b) == 1) {
        const NodeId column = matMul(a, reshape(b, {shape(b)[0], 1}));
        const Shape result = shape(column);
        return reshape(column, {result.begin(), result.end() - 1});
    }
    if (isConstant(b) && rank(b) == 2)
        return dense(a, {transposed(array(b), {1, 0})});
    if (rank(a) == 1) {
        const NodeId row = matMul(withRank(a, 2), b);
        Shape result = shape(row);
        result.erase(result.end() - 2);
        return reshape(row, result);
    }
    const auto batchOf = [&](NodeId x) { return Shape(m_graph[x].shape.begin(), m_graph[x].shape.end() - 2); };
    const Shape batch = broadcastShapes(batchOf(a), batchOf(b));
    const auto batched = [&](NodeId x) {
        Shape full = batch;
        full.insert(full.end(), m_graph[x].shape.end() - 2, m_graph[x].shape.end());
        return broadcast(x, full);
    };
    return add(op::MatMul{}, {batched(a), batched(b)});
}

NodeId Builder::reduce(op::Reduce::Kind kind, NodeId x, std::vector<int> axes, bool keepAxes)
{
    std::vector<bool> reduced(rank(x));
    for (const int axis : axes)
        reduced[resolveAxis(axis, rank(x))] = true;
    const Shape before = shape(x);
    Shape kept;
    for (int axis = 0; axis < std::ssize(before); ++axis) {
        if (!reduced[axis]) {
            kept.push_back(before[axis]);
        } else if (axis == 0 || !reduced[axis - 1]) {
            const auto first = reduced.begin() + axis;
            const AxisRange run{axis, static_cast<int>(std::find(first, reduced.end(), false) - first)};
            if (splitAt(before, run).length > 1)
                x = add(op::Reduce{kind, run}, {x});
        }
    }
    return keepAxes ? x : reshape(x, kept);
}

NodeId Builder::withRank(NodeId x, int rank)
{
    Shape longer = shape(x);
    longer.insert(longer.begin(), std::max(0, rank - this->rank(x)), 1);
    return reshape(x, longer);
}

NodeId Builder::binary(op::Binary::Kind kind, NodeId a, NodeId b)
{
    const int common = std::max(rank(a), rank(b));
    return add(op::Binary{kind}, {withRank(a, common), withRank(b, common)});
}

NodeId Builder::unary(NodeId x, Curve curve)
{
    if (curve.kind == Curve::Kind::LeakyRelu && curve.alpha == 0)
        return clamp(x, 0);
    if (curve.kind == Curve::Kind::Power && curve.alpha == 2)
        return product(x, x);
    return curve.kind == Curve::Kind::Identity ? x : add(op::Unary{curve}, {x});
}

NodeId Builder::clamp(NodeId x, float low, float high)
{
    // Files spell "no limit" as the largest float.
    constexpr float largest = std::numeric_limits<float>::max();
    if (!(low < unbounded && high > -unbounded))
        refuse("the limits {} and {} leave no number", low, high);
    const Clamp limits{low <= -largest ? -unbounded : std::min(low, high), {high >= largest ? unbounded : high}};
    return limits.active() ? append({.operation = op::Unary{}, .inputs = {x}, .clamp = limits}) : x;
}

NodeId Builder::softmax(NodeId x, int axis)
{
    return add(op::Softmax{{resolveAxis(axis, rank(x))}}, {x});
}

NodeId Builder::reshape(NodeId x, Shape shape)
{
    return shape == m_graph[x].shape ? x : add(op::Reshape{std::move(shape)}, {x});
}

NodeId Builder::transpose(NodeId x, std::vector<int> order)
{
    for (int& axis : order)
        axis = resolveAxis(axis, rank(x));
    return order == identityOrder(rank(x)) ? x : add(op::Transpose{std::move(order)}, {x});
}

NodeId Builder::slice(NodeId x, int axis, int start, int count, int step)
{
    axis = resolveAxis(axis, rank(x));
    op::Slice part{std::vector(rank(x), 0), std::vector(rank(x), 1), shape(x)};
    if (start == 0 && step == 1 && count == part.shape[axis])
        return x;
    part.starts[axis] = start;
    part.steps[axis] = step;
    part.shape[axis] = count;
    return add(std::move(part), {x});
}

NodeId Builder::broadcast(NodeId x, const Shape& shape)
{
    x = withRank(x, static_cast<int>(shape.size()));
    return shape == m_graph[x].shape ? x : add(op::Broadcast{shape}, {x});
}

NodeId Builder::pad(NodeId x, std::vector<int> before, std::vector<int> after, float value)
{
    if (std::ssize(before) != rank(x) || std::ssize(after) != rank(x))
        refuse("the padding does not name each axis of {}", describe(shape(x)));
    bool grows = false;
    for (int axis = 0; axis < rank(x); ++axis) {
        const int length = shape(x)[axis];
        const int cropBefore = -std::clamp(before[axis], -length, 0);
        const int cropAfter = -std::clamp(after[axis], -length, 0);
        x = slice(x, axis, cropBefore, length - cropBefore - cropAfter);
        before[axis] += cropBefore;
        after[axis] += cropAfter;
        grows = grows || before[axis] != 0 || after[axis] != 0;
    }
    return grows ? add(op::Pad{std::move(before), std::move(after), value}, {x}) : x;
}

NodeId Builder::concat(std::vector<NodeId> operands, int axis)
{
    if (operands.empty())
        refuse("there is nothing to join");
    axis = resolveAxis(axis, rank(operands[0]));
    return operands.size() == 1 ? operands[0] : add(op::Concat{axis}, std::move(operands));
}

NodeId Builder::gather(NodeId x, NodeId indices, int axis)
{
    axis = resolveAxis(axis, rank(x));
    if (isConstant(indices) && m_graph[indices].size() == 1) {
        // One fixed index is a slice, which every exporter has.
        Shape result = shape(x);
        const int index = gatherIndex(array(indices).values[0], result[axis]);
        const Shape inserted = shape(indices);
        result.insert(result.erase(result.begin() + axis), inserted.begin(), inserted.end());
        return reshape(slice(x, axis, index, 1), result);
    }
    return add(op::Gather{axis}, {x, indices});
}

NodeId Builder::gather(NodeId x, const std::vector<int>& indices, int axis)
{
    return gather(x, constant({{static_cast<int>(indices.size())}, {indices.begin(), indices.end()}}), axis);
}

void Builder::beginLoop(Loop loop)
{
    m_loop = static_cast<int>(m_graph.loops.size());
    m_graph.loops.push_back(std::move(loop));
}

void Builder::endLoop()
{
    m_loop = -1;
}

void Builder::setNext(NodeId state, NodeId next)
{
    if (shape(state) != shape(next))
        refuse("a state of {} cannot take a value of {}", describe(shape(state)), describe(shape(next)));
    m_graph[state].inputs.push_back(next);
}

Graph Builder::finish() &&
{
    const auto readers = m_graph.readers();
    for (Port& port : m_graph.inputs)
        port.channelAxis = entersChannelsFirst(m_graph, readers, port.node) ? 1 : std::max(0, rank(port.node) - 1);
    for (Port& port : m_graph.outputs)
        port.channelAxis = leavesChannelsFirst(m_graph, port.node) ? 1 : std::max(0, rank(port.node) - 1);
    return std::move(m_graph);
}

} // namespace binpoint
