#include "model/sim/simulator.h"

#include "model/program/rounding.h"
#include "model/sim/kernels.h"
#include "model/sim/runtime_rules.h"

namespace binpoint {

template <class T>
Simulator<T>::Simulator(std::shared_ptr<const Graph> graph, std::vector<Kernel> kernels)
    : m_graph(std::move(graph)), m_kernels(std::make_shared<const std::vector<Kernel>>(std::move(kernels)))
{
    for (NodeId id = 0; id < m_graph->size(); ++id) {
        const Node& node = (*m_graph)[id];
        m_values.emplace_back(node.size());
        if (node.is<op::Constant>())
            (*m_kernels)[id]({}, m_values[id]);
    }
}

template <class T>
void Simulator<T>::reset()
{
    m_firstCall = true;
}

template <class T>
void Simulator<T>::run(const Observer& observer, const std::vector<bool>* only)
{
    const Graph& graph = *m_graph;
    for (NodeId first = 0, end = 0; first < graph.size(); first = end) {
        end = graph.loopEnd(first);
        const int steps = graph.repeats(first);
        for (int step = 0; step < steps; ++step)
            for (NodeId id = first; id < end; ++id) {
                if (only && !(*only)[id])
                    continue;
                runNode(id, step);
                if (observer && (step == steps - 1 || !graph[id].is<op::StepOutput>()))
                    observer(id, m_values[id]);
            }
    }
    m_firstCall = false;
}

template <class T>
void Simulator<T>::runNode(NodeId id, int step)
{
    const Node& node = (*m_graph)[id];
    if (node.is<op::Input, op::Constant>())
        return;
    std::vector<T>& result = m_values[id];
    m_operands.clear();
    for (const NodeId input : node.inputs)
        m_operands.push_back(m_values[input].data());

    // Steps and states are copied here. Their kernel, if any, then rescales the copy in place, and can tell by the
    // operand that is not null where it came from.
    if (node.is<op::StepInput, op::StepOutput>()) {
        const Loop& loop = m_graph->loops[node.loop];
        const bool reads = node.is<op::StepInput>();
        const AxisSplit split = splitAt(reads ? (*m_graph)[node.inputs[0]].shape : node.shape, {1});
        for (int row = 0; row < split.outer; ++row) {
            const int inSequence = (row * loop.steps + (loop.backwards ? loop.steps - 1 - step : step)) * split.inner;
            const int inStep = row * split.inner;
            std::copy_n(m_operands[0] + (reads ? inSequence : inStep), split.inner,
                        &result[reads ? inStep : inSequence]);
        }
        if (!reads && step + 1 < loop.steps)
            return;
    } else if (node.is<op::LoopState>()) {
        std::copy_n(m_operands[step == 0 ? 0 : 1], result.size(), result.begin());
        m_operands[step == 0 ? 1 : 0] = nullptr;
    } else if (node.is<op::CallState>()) {
        if (m_firstCall) {
            std::ranges::fill(result, T{0});
            m_operands[0] = nullptr;
        } else {
            std::copy_n(m_operands[0], result.size(), result.begin());
        }
    }
    if (const Kernel& kernel = (*m_kernels)[id])
        kernel(m_operands, result);
}

template <class T>
typename Simulator<T>::Trace Simulator<T>::trace()
{
    Trace result(m_values.size());
    run([&](NodeId id, std::span<T> values) { result[id].insert(result[id].end(), values.begin(), values.end()); });
    return result;
}

template class Simulator<float>;
template class Simulator<std::int32_t>;

FloatSimulator floatSimulator(std::shared_ptr<const Graph> graph)
{
    std::vector<FloatSimulator::Kernel> kernels;
    for (NodeId id = 0; id < graph->size(); ++id)
        kernels.push_back(floatKernel(*graph, id));
    return {std::move(graph), std::move(kernels)};
}

FixedSimulator fixedSimulator(const Program& program)
{
    std::vector<FixedSimulator::Kernel> kernels;
    for (NodeId id = 0; id < program.graph->size(); ++id)
        kernels.push_back(fixedKernel(program, id));
    return {graphWithRuleOperands(program), std::move(kernels)};
}

void setInputs(FloatSimulator& simulator, const Dataset& samples, int index)
{
    for (int input = 0; input < std::ssize(samples.inputs); ++input)
        std::ranges::copy(samples.sample(input, index), simulator.input(input).begin());
}

void setInputs(FixedSimulator& simulator, const Program& program, const Dataset& samples, int index)
{
    for (int input = 0; input < std::ssize(samples.inputs); ++input) {
        const Quantizer quantize(program.format(program.graph->inputs[input].node));
        std::ranges::transform(samples.sample(input, index), simulator.input(input).begin(), quantize);
    }
}

} // namespace binpoint
