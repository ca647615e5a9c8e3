#include "codegen/interchange/constants.h"
#include "codegen/interchange/curves.h"
#include "codegen/interchange/interpolation.h"
#include "codegen/interchange/layouts.h"
#include "codegen/interchange/windows.h"
#include "model/graph/operation_facts.h"
#include "model/sim/kernels.h"

#include <algorithm>
#include <span>
#include <utility>

namespace binpoint::interchange {
namespace {

using Binary = op::Binary::Kind;

class Translator {
public:
    Translator(const Program& program, const Capabilities& runtime)
        : m_program(program), m_graph(*program.graph), m_runtime(runtime), m_views(m_graph.size())
    {
    }

    Network translate() &&
    {
        for (int input = 0; input < std::ssize(m_graph.inputs); ++input)
            addInput(input);
        for (NodeId id = 0; id < m_graph.size(); id = m_graph.loopEnd(id))
            for (m_step = 0; m_step < m_graph.repeats(id); ++m_step)
                addStep(id, m_graph.loopEnd(id));
        for (const Port& port : m_graph.outputs)
            addOutput(port);
        return std::move(m_network);
    }

private:
    const Node& node() const { return m_graph[m_id]; }
    const View& operand(int index) const { return m_views[node().inputs[index]]; }

    void addInput(int index)
    {
        const Port& port = m_graph.inputs[index];
        const Shape& shape = m_graph[port.node].shape;
        TensorId x = m_network.add({port.name, shape, {}, {}, m_runtime.integerIndices && m_graph[port.node].isIndex});
        m_network.inputs.push_back(x);
        if (const InputTransform transform = inputTransform(m_program.preprocessing, m_graph, index);
            !transform.isIdentity() && !m_runtime.integersOnly && !m_network.tensors[x].isIndex) {
            const auto byChannel = [&](const char* suffix, const std::vector<float>& values) {
                std::vector<double> repeated;
                while (std::ssize(repeated) < elementCount(transform.shape))
                    repeated.insert(repeated.end(), values.begin(), values.end());
                return m_network.add({port.name + suffix, transform.shape, {repeated.begin(), repeated.end()}});
            };
            x = m_network.binary(port.name + "_centred", Binary::Subtract, x, byChannel("_offset", transform.offset));
            x = m_network.binary(port.name + "_scaled", Binary::Multiply, x, byChannel("_gain", transform.gain));
        }
        m_network.tensors[x].grid = gridOf(m_program, port.node);
        m_views[port.node] = View::plain(x, shape);
    }

    void addOutput(const Port& port)
    {
        TensorId x = m_layouts.natural(m_views[port.node]);
        if (m_network.tensors[x].isConstant() ||
            std::ranges::count(m_network.inputs, x) + std::ranges::count(m_network.outputs, x) > 0)
            x = copy(x, gridOf(m_program, port.node));
        m_network.tensors[x].name = port.name;
        m_network.outputs.push_back(x);
    }

    /// One step of a loop, or one node outside loops.
    void addStep(NodeId first, NodeId end)
    {
        // A state may be another's next value, so all are read before any is written.
        for (NodeId id = first; id < end; ++id)
            if (m_graph[id].is<op::LoopState>())
                m_states[id] = m_views[m_graph[id].inputs[m_step == 0 ? 0 : 1]];
        for (m_id = first; m_id < end; ++m_id) {
            m_name = node().loop < 0 ? node().name : fmt::format("{}_step{}", node().name, m_step);
            const TensorId firstNew = static_cast<TensorId>(m_network.tensors.size());
            const std::size_t firstInstruction = m_network.instructions.size();
            View view = clamped(std::visit([&](const auto& operation) { return add(operation); }, node().operation));
            const std::optional<Grid> grid = gridOf(m_program, m_id);
            if (Tensor& tensor = m_network.tensors[view.tensor]; view.tensor >= firstNew && !tensor.grid)
                tensor.grid = grid;
            else if (tensor.grid != grid)
                view.tensor = copy(view.tensor, grid);
            if (view.tensor >= firstNew)
                m_network.tensors[view.tensor].tieBreaker = tieBreakerOf(m_program, m_id);
            for (Instruction& instruction : std::span(m_network.instructions).subspan(firstInstruction)) {
                instruction.layer = node().name;
                if (m_runtime.integersOnly && instruction.is<op::Conv>())
                    m_network.tensors[instruction.output].grid = grid;
            }
            m_views[m_id] = view;
        }
    }

    TensorId copy(TensorId x, const std::optional<Grid>& grid)
    {
        const TensorId result = m_network.compute(m_name, op::Unary{}, {x}, m_network.tensors[x].shape);
        m_network.tensors[result].grid = grid;
        return result;
    }

    View clamped(View view)
    {
        const Clamp& clamp = node().clamp;
        const Clamp simple{clamp.low, {std::ranges::max(clamp.high)}};
        if (!clamp.active())
            return view;
        const bool fuses = m_runtime.fusesClamps && !node().is<op::Unary>() &&
                           m_network.instructions.back().is<op::Conv, op::Dense, op::Binary>();
        if (fuses)
            m_network.instructions.back().clamp = simple;
        view.tensor = m_layouts.arranged(view, view.order);
        if (simple.active() && !fuses)
            view.tensor = m_network.compute(m_name + "_clamped", op::Unary{}, {view.tensor},
                                            permuted(view.shape, view.order), simple);
        if (clamp.high.size() > 1) {
            const TensorId ceilings = m_network.list(node().name + "_ceilings", {clamp.high.begin(), clamp.high.end()},
                                                     view.storedAxis(node().rank() - 1), node().rank());
            view.tensor = m_network.binary(m_name + "_capped", Binary::Minimum, view.tensor, ceilings);
        }
        return view;
    }

    /// The operation on the node's operands, with all axes in that order.
    View inOrder(Operation operation, const std::vector<int>& order)
    {
        std::vector<TensorId> operands;
        for (const NodeId input : node().inputs)
            operands.push_back(m_layouts.arranged(m_views[input], order));
        return {m_network.compute(m_name, std::move(operation), operands, permuted(node().shape, order)), node().shape,
                order};
    }

    /// That of the operand which would cost most to transpose.
    std::vector<int> keptOrder() const
    {
        const auto cost = [&](NodeId input) { return m_graph[input].is<op::Constant>() ? 0 : m_graph[input].size(); };
        return m_views[std::ranges::max(node().inputs, {}, cost)].order;
    }

    /// The first operand as it is stored, in its own shape.
    TensorId stored() { return m_layouts.arranged(operand(0), operand(0).order); }

    /// Made once, however many steps use them.
    std::vector<TensorId> weights()
    {
        if (!m_weights.contains(m_id))
            m_weights[m_id] = {m_network.add(kernelOf(m_program, m_id)), m_network.add(biasOf(m_program, m_id))};
        return m_weights[m_id];
    }

    /// The operation along the middle axis of the first operand, seen as [outer, the axes, inner].
    View alongMergedAxes(AxisRange axes, const std::function<TensorId(TensorId, const Shape&)>& operation)
    {
        const auto [outer, length, inner] = splitAt(operand(0).shape, axes);
        const Shape shape{outer, length, inner};
        return View::plain(operation(m_layouts.natural(m_layouts.reshaped(operand(0), shape)), shape), node().shape);
    }

    View windowed(TensorId (Windows::*operation)(NodeId, const std::string&, TensorId))
    {
        const std::vector<int> order = m_runtime.windowOrder(node().rank());
        return {(m_windows.*operation)(m_id, m_name, m_layouts.arranged(operand(0), order)), node().shape, order};
    }

    /// A mask is a table of two entries, for 0 and for every other index. Runtimes refuse an index past the end.
    TensorId validIndices(int length)
    {
        const TensorId indices = m_layouts.natural(operand(1));
        return length > 2 ? indices
                          : m_network.compute(m_name + "_indices", op::Unary{}, {indices}, operand(1).shape,
                                              {-unbounded, {1}});
    }

    /// The place in its sequences of the step that the node's loop is at.
    int position() const
    {
        const Loop& loop = m_graph.loops[node().loop];
        return loop.backwards ? loop.steps - 1 - m_step : m_step;
    }

    View add(const op::Input&) { return m_views[m_id]; }
    View add(const op::Conv&) { return windowed(&Windows::convolve); }
    View add(const op::Pool&) { return windowed(&Windows::pool); }
    View add(const op::MatMul& product) { return inOrder(product, identityOrder(node().rank())); }
    View add(const op::Binary& binary) { return inOrder(binary, keptOrder()); }
    View add(const op::Reshape& reshape) { return m_layouts.reshaped(operand(0), reshape.shape); }
    View add(const op::LoopState&) { return m_states.at(m_id); }
    View add(const op::CallState&) { throw std::logic_error("a stateful model cannot be translated"); }

    View add(const op::Constant&)
    {
        Tensor constant = constantOf(m_program, m_id);
        constant.isIndex = m_runtime.integerIndices &&
                           std::ranges::any_of(m_readers[m_id], [&](NodeId reader) { return m_graph[reader].isIndex; });
        return View::plain(m_network.add(std::move(constant)), node().shape);
    }

    View add(const op::Dense& dense)
    {
        const int rows = node().size() / node().shape.back();
        std::vector<TensorId> operands = weights();
        operands.insert(operands.begin(),
                        m_layouts.natural(m_layouts.reshaped(operand(0), {rows, operand(0).shape.back()})));
        return View::plain(m_network.compute(m_name, dense, operands, {rows, node().shape.back()}), node().shape);
    }

    View add(const op::Reduce& reduce)
    {
        const View& x = operand(0);
        const auto [first, count] = reduce.axes;
        for (int i = 1; i < count; ++i)
            if (x.storedAxis(first + i) != x.storedAxis(first) + i)
                return inOrder(reduce, identityOrder(node().rank()));
        return inOrder(op::Reduce{reduce.kind, {x.storedAxis(first), count}}, x.order);
    }

    View add(const op::Unary& unary)
    {
        if (unary.curve.kind == Curve::Kind::Identity)
            return operand(0);
        return {addCurve(m_network, m_name, stored(), unary.curve, m_runtime), node().shape, operand(0).order};
    }

    View add(const op::Softmax& softmax)
    {
        if (softmax.axes.count == 1)
            return inOrder(op::Softmax{{operand(0).storedAxis(softmax.axes.first)}}, keptOrder());
        return alongMergedAxes(softmax.axes, [&](TensorId x, const Shape& shape) {
            return m_network.compute(m_name, op::Softmax{{1}}, {x}, shape);
        });
    }

    View add(const op::Normalize& normalize)
    {
        return alongMergedAxes(normalize.axes, [&](TensorId x, const Shape& shape) {
            const auto mean = [&](TensorId of) {
                return m_network.compute(m_name, op::Reduce{op::Reduce::Kind::Mean, {1}}, {of},
                                         {shape[0], 1, shape[2]});
            };
            if (normalize.centred)
                x = m_network.binary(m_name, Binary::Subtract, x, mean(x));
            TensorId spread = mean(m_network.binary(m_name, Binary::Multiply, x, x));
            spread = m_network.binary(m_name, Binary::Add, spread, m_network.scalar(normalize.epsilon));
            return m_network.binary(m_name, Binary::Divide, x,
                                    addCurve(m_network, m_name, spread, {Curve::Kind::Sqrt}, m_runtime));
        });
    }

    View add(const op::Transpose& transpose)
    {
        return {operand(0).tensor, node().shape, permuted(inverseOrder(transpose.order), operand(0).order)};
    }

    View add(const op::Slice& slice)
    {
        const std::vector<int> order = keptOrder();
        return inOrder(
            op::Slice{permuted(slice.starts, order), permuted(slice.steps, order), permuted(slice.shape, order)},
            order);
    }

    View add(const op::Broadcast& broadcast)
    {
        return inOrder(op::Broadcast{permuted(broadcast.shape, keptOrder())}, keptOrder());
    }

    View add(const op::Pad& pad)
    {
        const std::vector<int> order = keptOrder();
        return inOrder(op::Pad{permuted(pad.before, order), permuted(pad.after, order), pad.value}, order);
    }

    View add(const op::Concat& concat)
    {
        return inOrder(op::Concat{inverseOrder(keptOrder())[concat.axis]}, keptOrder());
    }

    View add(const op::Gather& gather)
    {
        const auto* constant = m_graph[node().inputs[1]].as<op::Constant>();
        if (!constant) {
            const std::vector<TensorId> operands{m_layouts.natural(operand(0)),
                                                 validIndices(operand(0).shape[gather.axis])};
            return View::plain(m_network.compute(m_name, gather, operands, node().shape), node().shape);
        }
        std::vector<double> indices;
        for (const float index : *constant->values)
            indices.push_back(gatherIndex(index, operand(0).shape[gather.axis]));
        if (operand(1).shape.size() != 1)
            return View::plain(m_network.gather(m_name, m_layouts.natural(operand(0)), gather.axis, indices),
                               node().shape);
        return {m_network.gather(m_name, stored(), operand(0).storedAxis(gather.axis), indices), node().shape,
                operand(0).order};
    }

    View add(const op::Interpolate& interpolate)
    {
        return addInterpolation(m_network, m_layouts, m_name, operand(0), interpolate, m_runtime);
    }

    static View add(const op::OneOf<op::TopK, op::Spectrum> auto&)
    {
        throw std::logic_error("translationErrors() refuses this");
    }

    View add(const op::StepInput&)
    {
        op::Slice step{std::vector(operand(0).shape.size(), 0), std::vector(operand(0).shape.size(), 1),
                       operand(0).shape};
        step.starts[1] = position();
        step.shape[1] = 1;
        return View::plain(m_network.compute(m_name, step, {m_layouts.natural(operand(0))}, step.shape), node().shape);
    }

    View add(const op::StepOutput&)
    {
        Shape step = node().shape;
        std::vector<TensorId>& steps = m_sequences[m_id];
        steps.resize(std::exchange(step[1], 1));
        steps[position()] = m_layouts.natural(m_layouts.reshaped(operand(0), step));
        if (m_step + 1 < std::ssize(steps))
            return {m_network.add({m_name}), node().shape}; // nothing reads it before the last step
        return View::plain(m_network.compute(node().name, op::Concat{1}, steps, node().shape), node().shape);
    }

    const Program& m_program;
    const Graph& m_graph;
    const Capabilities& m_runtime;
    Network m_network;
    Layouts m_layouts{m_network};
    Windows m_windows{m_network, m_program, m_runtime};
    std::vector<std::vector<NodeId>> m_readers = m_graph.readers();
    std::vector<View> m_views; ///< by node
    std::map<NodeId, std::vector<TensorId>> m_weights;
    std::map<NodeId, View> m_states;
    std::map<NodeId, std::vector<TensorId>> m_sequences;

    // Where the walk is.
    NodeId m_id = 0;
    int m_step = 0;
    std::string m_name;
};

} // namespace

Network translate(const Program& program, const Capabilities& runtime)
{
    return Translator(program, runtime).translate();
}

} // namespace binpoint::interchange
