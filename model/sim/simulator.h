#pragma once

#include "model/program/program.h"

#include <functional>
#include <span>

namespace binpoint {

/// Runs a graph one call at a time, keeping every node's values. T is float, or int32_t for fixed point.
/// A copy shares the prepared kernels and has values of its own, so each thread takes one.
template <class T>
class Simulator {
public:
    /// Computes a node's values from its operands'.
    using Kernel = std::function<void(std::span<const T* const> operands, std::span<T> result)>;
    /// Called after each node has run, so once per step in a loop (a StepOutput: after its last step only).
    /// It may change the values.
    using Observer = std::function<void(NodeId, std::span<T>)>;
    /// By node: the values of one call, with a loop's steps one after another in the order that they ran.
    using Trace = std::vector<std::vector<T>>;

    Simulator(std::shared_ptr<const Graph> graph, std::vector<Kernel> kernels);

    const Graph& graph() const { return *m_graph; }
    std::span<T> values(NodeId id) { return m_values[id]; }
    std::span<T> input(int index) { return values(m_graph->inputs[index].node); }
    std::span<T> output(int index) { return values(m_graph->outputs[index].node); }

    /// Clears the state that a stateful model keeps between calls.
    void reset();
    /// Runs on what input() holds. If `only` is given, nodes that it does not mark keep the values that they have.
    void run(const Observer& observer = {}, const std::vector<bool>* only = nullptr);
    Trace trace();

private:
    void runNode(NodeId id, int step);

    std::shared_ptr<const Graph> m_graph;
    std::shared_ptr<const std::vector<Kernel>> m_kernels;
    std::vector<std::vector<T>> m_values;
    std::vector<const T*> m_operands;
    bool m_firstCall = true;
};

using FloatSimulator = Simulator<float>;
using FixedSimulator = Simulator<std::int32_t>;

FloatSimulator floatSimulator(std::shared_ptr<const Graph> graph);
FixedSimulator fixedSimulator(const Program& program);

/// Puts one preprocessed sample into the simulator's inputs.
void setInputs(FloatSimulator& simulator, const Dataset& samples, int index);
void setInputs(FixedSimulator& simulator, const Program& program, const Dataset& samples, int index);

} // namespace binpoint
