#include "codegen/tflite/model.h"

#include "codegen/tflite/translation.h"
#include "model/base/overloaded.h"

#include <algorithm>

namespace binpoint::tflite {
namespace {

class Translator {
public:
    Translator(const Program& program, Problems& problems)
        : m_program(program), m_graph(*program.graph), m_problems(problems), m_values(m_graph.size())
    {
    }

    WrittenModel run() &&
    {
        for (int input = 0; input < std::ssize(m_graph.inputs); ++input)
            addInput(input);
        for (NodeId first = 0; first < m_graph.size(); first = m_graph.loopEnd(first)) {
            for (m_step = 0; m_step < m_graph.repeats(first) && (m_step == 0 || !hasErrors(m_problems)); ++m_step) {
                if (m_step > 0)
                    rememberStates(first);
                for (NodeId id = first; id < m_graph.loopEnd(first); ++id)
                    addNode(id);
            }
        }
        if (hasErrors(m_problems))
            return {};
        for (const Port& port : m_graph.outputs)
            m_writer.output(port.name, m_writer.reshaped(m_values[port.node], m_graph[port.node].shape));
        return std::move(m_writer).finish();
    }

private:
    Format formatOf(NodeId id) const
    {
        if (m_program.isFloat())
            return m_graph[id].isIndex ? Format(QFormat::index()) : Format();
        return m_program.format(id);
    }

    /// A float model takes raw values, and preprocesses them itself.
    void addInput(int input)
    {
        const Port& port = m_graph.inputs[input];
        Value x = m_writer.input(port.name, m_graph[port.node].shape, formatOf(port.node));
        const InputTransform transform = inputTransform(m_program.preprocessing, m_graph, input);
        if (!x.format && !transform.isIdentity()) {
            const int channels = static_cast<int>(transform.gain.size());
            const int stride = transform.channelStride;
            x = m_writer.reshaped(x, {m_graph[port.node].size() / channels / stride, channels, stride});
            x = arithmetic(m_writer, schema::Code::SUB, x, m_writer.constant({{channels, 1}, transform.offset}, {}),
                           {});
            x = arithmetic(m_writer, schema::Code::MUL, x, m_writer.constant({{channels, 1}, transform.gain}, {}), {});
        }
        m_values[port.node] = x;
    }

    /// Before the step's nodes replace the values of the step before.
    void rememberStates(NodeId first)
    {
        for (NodeId id = first; id < m_graph.loopEnd(first); ++id)
            if (m_graph[id].is<op::LoopState>())
                m_carried[id] = m_values[m_graph[id].inputs[1]];
    }

    void addNode(NodeId id)
    {
        const Node& node = m_graph[id];
        m_writer.setLayer(node.name);
        Site site{m_writer, m_program, id, formatOf(id)};
        for (const NodeId input : node.inputs)
            site.operands.push_back(m_values[input]);
        try {
            m_values[id] = m_writer.rescaled(translated(site), site.format);
        } catch (const Error& error) {
            m_problems.push_back({Problem::Severity::Error, node.name, error.what()});
            // Any tensor of this shape lets the nodes behind it be checked too.
            m_values[id] = m_writer.input(node.name, node.shape, site.format);
        }
    }

    Value translated(const Site& site)
    {
        const NodeId id = site.id;
        return std::visit(
            Overloaded{
                [&](const op::Input&) { return m_values[id]; },
                [&](const op::Constant& constant) {
                    return m_writer.constant({site.node().shape, *constant.values}, site.format);
                },
                [&](const op::LoopState&) { return m_step == 0 ? site.operands[0] : m_carried.at(id); },
                [&](const op::StepInput&) { return stepInput(site); },
                [&](const op::StepOutput&) { return stepOutput(site); },
                [&](const op::CallState&) -> Value {
                    refuse(
                        "a state that lasts from one call to the next cannot be exported to TFLite. Make it an input "
                        "and an output of the model, or export C");
                },
                [&](const auto& operation) { return translate(site, operation); }},
            site.node().operation);
    }

    Value stepInput(const Site& site)
    {
        const Loop& loop = m_graph.loops[site.node().loop];
        const Value sequence = site.operandAround({1});
        const int place = loop.backwards ? loop.steps - 1 - m_step : m_step;
        return sliced(m_writer, sequence, {{0, place, 0}, {1, 1, 1}, {sequence.shape[0], 1, sequence.shape[2]}});
    }

    /// Only the last step's result is the whole sequence.
    Value stepOutput(const Site& site)
    {
        const Loop& loop = m_graph.loops[site.node().loop];
        const AxisSplit split = splitAt(site.node().shape, {1});
        std::vector<Value>& steps = m_sequences[site.id];
        const Value step = m_writer.rescaled(site.operands[0], site.format);
        steps.insert(loop.backwards ? steps.begin() : steps.end(), m_writer.reshaped(step, {split.outer, split.inner}));
        return m_step + 1 < loop.steps ? step : joined(m_writer, steps, 1);
    }

    const Program& m_program;
    const Graph& m_graph;
    Problems& m_problems;
    Writer m_writer;
    std::vector<Value> m_values; ///< by node
    int m_step = 0;
    std::map<NodeId, Value> m_carried;                ///< by LoopState
    std::map<NodeId, std::vector<Value>> m_sequences; ///< by StepOutput
};

} // namespace

WrittenModel writeModel(const Program& program, Problems& problems)
{
    return Translator(program, problems).run();
}

} // namespace binpoint::tflite
