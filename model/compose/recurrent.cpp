#include "model/compose/recurrent.h"

#include "model/base/error.h"
#include "model/compose/layers.h"

#include <algorithm>

namespace binpoint {
namespace {

void checkCell(const Cell& cell, const Shape& input)
{
    const Shape& state = cell.stateKernel.shape;
    if (input.size() != 3)
        refuse("a recurrent layer takes batch x steps x features, not {}", describe(input));
    if (state.size() != 2 || state[1] < 1 || state[0] != std::int64_t{Cell::gateCount(cell.kind)} * state[1] ||
        cell.inputKernel.shape != Shape{state[0], input[2]} ||
        elementCount(state) != std::ssize(cell.stateKernel.values) ||
        elementCount(cell.inputKernel.shape) != std::ssize(cell.inputKernel.values))
        refuse("recurrent weights of {} and {} do not fit {} features", describe(cell.inputKernel.shape),
               describe(state), input[2]);
    const auto fits = [](const std::vector<float>& values, int count) {
        return values.empty() || std::ssize(values) == count;
    };
    if (!fits(cell.inputBias, state[0]) || !fits(cell.stateBias, state[0]) || !fits(cell.peepholes, 3 * state[1]))
        refuse("the biases do not fit {} units", state[1]);
}

/// Spells out one step of a cell, with a node and so a format for each gate.
class CellStep {
public:
    CellStep(Builder& builder, const Cell& cell, float stateLimit, NodeId x)
        : m_builder(builder), m_cell(cell), m_stateLimit(stateLimit), m_x(x)
    {
    }

    std::vector<NodeId> nextStates(const std::vector<NodeId>& states)
    {
        switch (m_cell.kind) {
        case Cell::Kind::Gru:
            return {gru(states[0])};
        case Cell::Kind::Lstm:
            return lstm(states[0], states[1]);
        case Cell::Kind::SimpleRnn:
            break;
        }
        return {activated(sum(0, "h", states[0]), m_cell.activation, "h")};
    }

private:
    NodeId gru(NodeId h)
    {
        const NodeId z = activated(sum(0, "z", h), m_cell.gateActivation, "z");
        const NodeId r = activated(sum(1, "r", h), m_cell.gateActivation, "r");
        const auto reset = [&](NodeId value) { return m_builder.setPart(m_builder.product(r, value), "reset"); };
        const NodeId fromState = m_cell.resetAfter ? reset(ofState(2, "n", h)) : ofState(2, "n", reset(h));
        const NodeId n =
            activated(m_builder.setPart(m_builder.sum(ofInput(2, "n"), fromState), "n_sum"), m_cell.activation, "n");
        const NodeId change = m_builder.setPart(m_builder.difference(h, n), "change");
        return m_builder.setPart(m_builder.sum(n, m_builder.setPart(m_builder.product(z, change), "kept")), "h");
    }

    std::vector<NodeId> lstm(NodeId h, NodeId c)
    {
        const NodeId i = activated(peeking(sum(0, "i", h), 0, c), m_cell.gateActivation, "i");
        const NodeId f = activated(peeking(sum(1, "f", h), 1, c), m_cell.gateActivation, "f");
        const NodeId g = activated(sum(2, "g", h), m_cell.activation, "g");
        const NodeId kept = m_builder.setPart(m_builder.product(f, c), "kept");
        const NodeId added = m_builder.setPart(m_builder.product(i, g), "added");
        const NodeId nextC =
            m_builder.setPart(m_builder.clamp(m_builder.sum(kept, added), -m_stateLimit, m_stateLimit), "c");
        const NodeId o = activated(peeking(sum(3, "o", h), 2, nextC), m_cell.gateActivation, "o");
        return {m_builder.setPart(m_builder.product(o, activated(nextC, m_cell.activation, "c_out")), "h"), nextC};
    }

    std::vector<float> partOf(const std::vector<float>& values, int part, int perUnit = 1) const
    {
        const std::ptrdiff_t count = std::ptrdiff_t{m_cell.units()} * perUnit;
        return values.empty() ? values
                              : std::vector(values.begin() + part * count, values.begin() + (part + 1) * count);
    }

    NodeId project(NodeId value, const Array& kernel, const std::vector<float>& bias, int gate)
    {
        const int width = kernel.shape[1];
        return m_builder.dense(value,
                               {{{m_cell.units(), width}, partOf(kernel.values, gate, width)}, partOf(bias, gate)});
    }

    NodeId ofInput(int gate, const std::string& name)
    {
        return m_builder.setPart(project(m_x, m_cell.inputKernel, m_cell.inputBias, gate), name + "_input");
    }

    NodeId ofState(int gate, const std::string& name, NodeId h)
    {
        return m_builder.setPart(project(h, m_cell.stateKernel, m_cell.stateBias, gate), name + "_state");
    }

    NodeId sum(int gate, const std::string& name, NodeId h)
    {
        const NodeId fromInput = ofInput(gate, name);
        return m_builder.setPart(m_builder.sum(fromInput, ofState(gate, name, h)), name + "_sum");
    }

    NodeId peeking(NodeId total, int peephole, NodeId c)
    {
        if (m_cell.peepholes.empty())
            return total;
        const NodeId weights = m_builder.constant({{m_cell.units()}, partOf(m_cell.peepholes, peephole)});
        return m_builder.sum(total, m_builder.product(c, weights));
    }

    NodeId activated(NodeId value, Curve curve, const std::string& name)
    {
        const NodeId result = m_builder.unary(value, curve);
        return result == value ? value : m_builder.setPart(result, name);
    }

    Builder& m_builder;
    const Cell& m_cell;
    float m_stateLimit;
    NodeId m_x;
};

std::vector<NodeId> firstStates(Builder& builder, const RecurrentOptions& options, const Shape& shape,
                                std::size_t count)
{
    if (!options.stateful && !options.initialStates.empty() && options.initialStates.size() != count)
        refuse("the cell has {} states, but {} initial ones are given", count, options.initialStates.size());
    std::vector<NodeId> states;
    for (std::size_t i = 0; i < count; ++i) {
        if (options.stateful)
            states.push_back(builder.setPart(builder.add(op::CallState{shape}, {}), i == 0 ? "h_stored" : "c_stored"));
        else
            states.push_back(
                builder.broadcast(options.initialStates.empty() ? builder.scalar(0) : options.initialStates[i], shape));
    }
    return states;
}

} // namespace

RecurrentResult recurrent(Builder& builder, NodeId x, Cell cell, const RecurrentOptions& options)
{
    const Shape input = builder.shape(x);
    checkCell(cell, input);
    const Shape stateShape{input[0], cell.units()};
    const auto shared = std::make_shared<const Cell>(std::move(cell));
    const std::optional<NodeId> mask =
        options.mask ? std::optional(builder.reshape(*options.mask, {input[0], input[1], 1})) : std::nullopt;

    const NodeId firstInner = builder.nextId();
    const std::vector<NodeId> initial =
        firstStates(builder, options, stateShape, shared->kind == Cell::Kind::Lstm ? 2 : 1);
    // Masked steps before the first real one output 0 rather than the initial state, so the output is a state too.
    const bool outputIsState =
        mask && !options.zeroMaskedOutputs && (options.stateful || !options.initialStates.empty());
    const NodeId zeros = builder.broadcast(builder.scalar(0), stateShape);

    builder.beginLoop({input[1], options.backwards, shared});
    std::vector<NodeId> states;
    for (const NodeId start : initial)
        states.push_back(
            builder.setPart(builder.add(op::LoopState{}, {start}), states.empty() ? "h_before" : "c_before"));
    const NodeId outputBefore = outputIsState ? builder.add(op::LoopState{}, {zeros}) : states[0];
    const NodeId step = builder.setPart(builder.add(op::StepInput{}, {x}), "x");
    std::vector<NodeId> next = CellStep(builder, *shared, options.stateLimit, step).nextStates(states);
    NodeId output = next[0];
    if (mask) {
        const NodeId live = builder.setPart(builder.add(op::StepInput{}, {*mask}), "mask");
        for (std::size_t i = 0; i < next.size(); ++i)
            next[i] = select(builder, live, next[i], states[i]);
        output = options.zeroMaskedOutputs ? builder.product(live, output)
                 : outputIsState           ? select(builder, live, output, outputBefore)
                                           : next[0];
    }
    RecurrentResult result{builder.add(op::StepOutput{}, {output})};
    builder.markInner(firstInner);
    builder.endLoop();

    if (outputIsState)
        builder.setNext(outputBefore, output);
    for (std::size_t i = 0; i < next.size(); ++i) {
        builder.setNext(states[i], next[i]);
        if (options.stateful)
            builder.setNext(initial[i], next[i]);
    }
    // The copies give what leaves the cell a format of its own.
    result.last = builder.add(op::Unary{}, {output});
    for (const NodeId state : next)
        result.states.push_back(state == output ? result.last
                                                : builder.setPart(builder.add(op::Unary{}, {state}),
                                                                  state == next[0] ? "h_final" : "c_final"));
    return result;
}

} // namespace binpoint
