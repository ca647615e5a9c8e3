#include "model/base/context.h"
#include "model/base/limits.h"
#include "model/import/tflite/operator_call.h"
#include "model/import/tflite/tensor_types.h"

#include <algorithm>
#include <set>

namespace binpoint::tflite {
namespace {

// A converter writes a recurrent layer as a WHILE over counters, states and lists. The counters are worked out here, so
// that reading a list at the counter becomes a StepInput, and writing one a StepOutput.

constexpr const char* howToAvoidLoops =
    "If this is a recurrent layer, open the Keras model instead, or convert it with unroll=True";

/// The condition or the body.
class Routine {
public:
    Routine(const TfliteFile& main, int index)
        : file(main.within(index)), inputs(listOf(main.subgraph(index).inputs())),
          outputs(listOf(main.subgraph(index).outputs())), steps(listOf(main.subgraph(index).operators()))
    {
        for (std::size_t step = 0; step < steps.size(); ++step) {
            if (const schema::Code code = file.code(*steps[step]);
                code == schema::Code::WHILE || steps.size() > limits::nodes)
                refuse("loops inside loops are not supported. {}", howToAvoidLoops);
            for (const int output : listOf(steps[step]->outputs()))
                m_makers[output] = step;
        }
    }

    const schema::Operator* makerOf(int tensor) const
    {
        return m_makers.contains(tensor) ? steps[m_makers.at(tensor)] : nullptr;
    }

    bool isMadeBy(int tensor, schema::Code code) const
    {
        return makerOf(tensor) && file.code(*makerOf(tensor)) == code;
    }

    /// The operators that the tensors need, in running order. `operandsOf` says which operands count.
    std::vector<const schema::Operator*>
    stepsFor(std::vector<int> pending, const std::function<std::vector<int>(const schema::Operator&)>& operandsOf) const
    {
        std::set<std::size_t> needed;
        while (!pending.empty()) {
            const auto maker = m_makers.find(pending.back());
            pending.pop_back();
            if (maker != m_makers.end() && needed.insert(maker->second).second)
                std::ranges::copy(operandsOf(*steps[maker->second]), std::back_inserter(pending));
        }
        std::vector<const schema::Operator*> ordered;
        for (const std::size_t step : needed)
            ordered.push_back(steps[step]);
        return ordered;
    }

    std::vector<const schema::Operator*> stepsFor(int tensor) const
    {
        return stepsFor({tensor}, [](const schema::Operator& op) { return listOf(op.inputs()); });
    }

    void convert(Conversion& conversion, const schema::Operator& op) const
    {
        if (!operators().contains(file.code(op)))
            refuse("inside it, the operator {} is not supported. {}", file.operatorName(op), howToAvoidLoops);
        const Results results = concerning("inside it, " + file.operatorName(op), [&] {
            return OperatorCall(conversion, op).convertWith(operators().at(file.code(op)));
        });
        for (std::size_t i = 0; i < std::min<std::size_t>(results.size(), flatbuffers::VectorLength(op.outputs())); ++i)
            conversion.nodes[op.outputs()->Get(i)] = results[i];
    }

    static NodeId nodeOf(Conversion& conversion, int tensor)
    {
        if (!conversion.nodes.contains(tensor))
            conversion.nodes[tensor] =
                conversion.builder.constant(conversion.file.values(conversion.file.tensor(tensor)));
        return conversion.nodes.at(tensor);
    }

    const TfliteFile file;
    const std::vector<int> inputs;
    const std::vector<int> outputs;
    const std::vector<const schema::Operator*> steps;

private:
    std::map<int, std::size_t> m_makers;
};

/// By the loop's operand: the counters' values in one round.
using Counters = std::map<std::size_t, Array>;

/// Nothing if the tensor depends on more than counters and constants.
std::optional<Array> countedValue(const Routine& routine, int tensor, const Counters& counters)
{
    Builder builder;
    Conversion conversion{routine.file, builder};
    for (const auto& [position, value] : counters)
        conversion.nodes[routine.inputs[position]] = builder.constant(value);
    const auto isUnknown = [&](int operand) {
        return !conversion.nodes.contains(operand) && std::ranges::count(routine.inputs, operand) > 0;
    };
    for (const schema::Operator* op : routine.stepsFor(tensor)) {
        if (std::ranges::any_of(listOf(op->inputs()), isUnknown))
            return std::nullopt;
        routine.convert(conversion, *op);
    }
    return isUnknown(tensor) ? std::nullopt : std::optional(builder.array(Routine::nodeOf(conversion, tensor)));
}

class LoopConverter {
public:
    explicit LoopConverter(const OperatorCall& call)
        : m_builder(call.builder), m_operands(call.inputs()),
          m_condition(call.conversion.file, call.options<schema::While>().condition),
          m_body(call.conversion.file, call.options<schema::While>().body), m_inside{m_body.file, m_builder}
    {
        if (m_condition.inputs.size() != m_operands.size() || m_condition.outputs.size() != 1 ||
            m_body.inputs.size() != m_operands.size() || m_body.outputs.size() != m_operands.size())
            refuse("its condition and its body do not fit its operands");
    }

    Results convert() &&
    {
        countRounds();
        std::vector<int> wanted;
        for (std::size_t i = 0; i < m_operands.size(); ++i) {
            if (m_body.outputs[i] == m_body.inputs[i])
                m_inside.nodes[m_body.inputs[i]] = m_operands[i];
            else if (const std::optional<int> item = itemWrittenTo(i))
                wanted.push_back(m_lists[i] = *item);
            else if (!m_rounds.front().contains(i))
                wanted.push_back(m_body.outputs[m_states.emplace_back(i)]);
        }
        const auto steps = m_body.stepsFor(wanted, [&](const schema::Operator& op) {
            return readsAtCounter(op) ? std::vector<int>() : listOf(op.inputs());
        });
        const NodeId first = m_builder.nextId();
        runBody(steps, sequencesFor(steps));
        for (NodeId id = first; id < m_builder.nextId(); ++id)
            if (m_builder[id].loop >= 0 && !m_builder[id].is<op::StepOutput>())
                m_builder.setInner(id);
        return results();
    }

private:
    int roundCount() const { return static_cast<int>(m_rounds.size()) - 1; }

    void countRounds()
    {
        constexpr int mostRounds = 10'000;
        Counters counters;
        for (std::size_t i = 0; i < m_operands.size(); ++i)
            if (m_builder.isConstant(m_operands[i]) && holdsIntegers(m_body.file.tensor(m_body.inputs[i])))
                counters[i] = m_builder.array(m_operands[i]);
        while (true) {
            const std::optional<Array> goesOn =
                countedValue(m_condition, m_condition.outputs[0], m_rounds.emplace_back(counters));
            if (!goesOn || roundCount() > mostRounds)
                refuse("a loop must have a fixed number of rounds, {} at most. {}", mostRounds, howToAvoidLoops);
            if (goesOn->values.at(0) == 0)
                break;
            for (auto& [position, value] : counters) {
                const std::optional<Array> next = countedValue(m_body, m_body.outputs[position], m_rounds.back());
                if (!next)
                    refuse("a counter that depends on the data is not supported. {}", howToAvoidLoops);
                value = *next;
            }
        }
        if (roundCount() == 0)
            refuse("a loop that never runs is not supported");
    }

    /// Whether the tensor's first element is, in each round, the number of that round plus the offset.
    bool countsRounds(int tensor, int offset = 0) const
    {
        return std::ranges::all_of(identityOrder(roundCount()), [&](int round) {
            const std::optional<Array> value = countedValue(m_body, tensor, m_rounds[round]);
            return value && value->values.at(0) == static_cast<float>(round + offset);
        });
    }

    bool readsAtCounter(const schema::Operator& op) const
    {
        const std::vector<int> operands = listOf(op.inputs());
        if (m_body.file.code(op) != schema::Code::GATHER || operands.size() != 2 ||
            !m_inside.nodes.contains(operands[0]))
            return false;
        const auto* options = op.options_as_Gather();
        const Shape list = m_builder.shape(m_inside.nodes.at(operands[0]));
        return (!options || (options->axis() == 0 && options->batch_axes() == 0)) && !list.empty() &&
               list[0] >= roundCount() && listOf(m_body.file.tensor(operands[1]).shape()).empty() &&
               countsRounds(operands[1]);
    }

    /// The tensor that each round puts at its own place in the list, if the operand is such a list.
    std::optional<int> itemWrittenTo(std::size_t position) const
    {
        using enum schema::Code;
        const int list = m_body.inputs[position];
        const int written = m_body.outputs[position];
        const Shape shape = m_builder.shape(m_operands[position]);
        if (!m_body.makerOf(written) || shape.empty() || shape[0] != roundCount())
            return std::nullopt;
        const std::vector<int> parts = listOf(m_body.makerOf(written)->inputs());
        if (parts.size() != 3)
            return std::nullopt;
        if (m_body.isMadeBy(written, DYNAMIC_UPDATE_SLICE))
            return parts[0] == list && countsRounds(parts[2]) ? std::optional(parts[1]) : std::nullopt;
        // The rows before the item, the item, and the rows after it. A SLICE takes its starts and then its lengths.
        const auto isRows = [&](int part, int operand, int offset) {
            const std::vector<int> operands =
                m_body.isMadeBy(part, SLICE) ? listOf(m_body.makerOf(part)->inputs()) : std::vector<int>();
            return operands.size() == 3 && operands[0] == list && countsRounds(operands[operand], offset);
        };
        return m_body.isMadeBy(written, CONCATENATION) && isRows(parts[0], 2, 0) && isRows(parts[2], 1, 1)
                   ? std::optional(parts[1])
                   : std::nullopt;
    }

    /// The lists that are read at the counter, with their rounds on axis 1.
    std::map<const schema::Operator*, NodeId> sequencesFor(const std::vector<const schema::Operator*>& steps)
    {
        std::map<const schema::Operator*, NodeId> sequences;
        for (const schema::Operator* op : steps)
            if (readsAtCounter(*op)) {
                const NodeId list = m_builder.slice(m_inside.nodes.at(op->inputs()->Get(0)), 0, 0, roundCount());
                sequences[op] = m_builder.reshape(list, concatenated({{1}, m_builder.shape(list)}));
            }
        return sequences;
    }

    void runBody(const std::vector<const schema::Operator*>& steps,
                 const std::map<const schema::Operator*, NodeId>& sequences)
    {
        m_builder.beginLoop({roundCount()});
        for (const std::size_t i : m_states)
            m_inside.nodes[m_body.inputs[i]] =
                m_builder.setPart(m_builder.add(op::LoopState{}, {m_operands[i]}), "before");
        for (const schema::Operator* op : steps) {
            if (const auto sequence = sequences.find(op); sequence != sequences.end()) {
                const NodeId row = m_builder.setPart(m_builder.add(op::StepInput{}, {sequence->second}), "x");
                const Shape shape = m_builder.shape(row);
                m_inside.nodes[op->outputs()->Get(0)] = m_builder.reshape(row, {shape.begin() + 1, shape.end()});
                continue;
            }
            for (const int operand : listOf(op->inputs()))
                if (!m_inside.nodes.contains(operand) && std::ranges::count(m_body.inputs, operand) > 0)
                    refuse("it uses its counter or its list in a way that is not supported. {}", howToAvoidLoops);
            m_body.convert(m_inside, *op);
        }
        for (const std::size_t i : m_states) {
            NodeId next =
                m_builder.reshape(Routine::nodeOf(m_inside, m_body.outputs[i]), m_builder.shape(m_operands[i]));
            if (m_builder[next].is<op::Constant>())
                refuse("a state that becomes constant is not supported. {}", howToAvoidLoops);
            if (m_builder[next].loop < 0 || m_builder[next].is<op::LoopState>())
                next = m_builder.add(op::Unary{}, {next});
            m_builder.setNext(m_inside.nodes.at(m_body.inputs[i]), m_last[i] = next);
        }
        for (const auto& [i, item] : m_lists) {
            Shape row = m_builder.shape(m_operands[i]);
            row[0] = 1;
            m_last[i] = m_builder.add(op::StepOutput{}, {m_builder.reshape(Routine::nodeOf(m_inside, item), row)});
        }
        m_builder.endLoop();
    }

    Results results()
    {
        Results all = m_operands;
        for (const auto& [i, value] : m_rounds.back())
            all[i] = m_builder.constant(value);
        // The copies give what leaves the loop a format of its own.
        for (const auto& [i, last] : m_last)
            all[i] = m_lists.contains(i) ? m_builder.reshape(last, m_builder.shape(m_operands[i]))
                                         : m_builder.add(op::Unary{}, {last});
        return all;
    }

    Builder& m_builder;
    std::vector<NodeId> m_operands;
    Routine m_condition;
    Routine m_body;
    Conversion m_inside;
    std::vector<Counters> m_rounds; ///< before each round, and after the last
    // These go by the loop's operand.
    std::vector<std::size_t> m_states;
    std::map<std::size_t, int> m_lists; ///< the item that a round writes
    std::map<std::size_t, NodeId> m_last;
};

} // namespace

Results whileLoop(const OperatorCall& call)
{
    return LoopConverter(call).convert();
}

} // namespace binpoint::tflite
