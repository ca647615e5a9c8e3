#include "codegen/verify/reference.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace binpoint::c {
namespace {

// Float sums differ with their order, and libraries round their curves differently.
constexpr double relativeTolerance = 2e-4;
constexpr double absoluteTolerance = 1e-5;

using AnySimulator = std::variant<FloatSimulator, FixedSimulator>;

template <class T>
void store(const Reference::Values& values, std::span<T> destination)
{
    std::ranges::transform(values, destination.begin(), [](double value) { return static_cast<T>(value); });
}

} // namespace

Reference::Reference(const Program& program)
    : m_program(program),
      m_simulator(program.isFloat() ? AnySimulator(floatSimulator(program.graph)) : fixedSimulator(program))
{
}

Reference::Values Reference::elements(const Dataset& samples, int input, int index) const
{
    const NodeId node = m_program.graph->inputs[input].node;
    Values values;
    for (const double real : samples.sample(input, index))
        values.push_back(m_program.isFloat() ? real : m_program.format(node).quantize(real));
    return values;
}

void Reference::run(const std::vector<Values>& inputs, const Observer& observer)
{
    const Graph& graph = *m_program.graph;
    std::vector<int> steps(graph.size());
    const auto observe = [&](NodeId id, auto simulated) {
        if (!observer || graph[id].is<op::Constant>())
            return;
        Values values(simulated.begin(), simulated.end());
        observer(id, graph[id].is<op::StepOutput>() ? graph.repeats(id) - 1 : steps[id]++, values);
        store(values, simulated);
    };
    std::visit(
        [&](auto& simulator) {
            for (int input = 0; input < std::ssize(inputs); ++input)
                store(inputs[input], simulator.input(input));
            simulator.run(observe);
        },
        m_simulator);
}

Reference::Values Reference::output(int index)
{
    return std::visit(
        [index](auto& simulator) { return Values(simulator.output(index).begin(), simulator.output(index).end()); },
        m_simulator);
}

std::vector<int> Reference::differences(const Values& expected, const Values& actual) const
{
    double tolerance = 0;
    if (m_program.isFloat())
        for (const double value : expected)
            if (std::isfinite(value))
                tolerance = std::max(tolerance, absoluteTolerance + relativeTolerance * std::abs(value));
    std::vector<int> elements;
    for (int i = 0; i < std::ssize(expected); ++i) {
        const bool bothOverflowed = !std::isfinite(expected[i]) && !std::isfinite(actual[i]);
        if (!bothOverflowed && !(std::abs(expected[i] - actual[i]) <= tolerance))
            elements.push_back(i);
    }
    return elements;
}

std::string Reference::describe(NodeId id, int element, double expected, double actual, std::string_view who) const
{
    const Node& node = (*m_program.graph)[id];
    const bool hasPixels = node.rank() > 2 && !node.is<op::Input>() && !m_program.graph->isOutput(id);
    return fmt::format("layer '{}', element {}{}: {} has {:.9g} and the simulator {:.9g}", node.name, element,
                       hasPixels ? fmt::format(" (channel {})", element % node.shape.back()) : "", who, actual,
                       expected);
}

Reference::Values valuesOf(const Numbers& numbers)
{
    Reference::Values values(numbers.size());
    for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = numbers.type == Type::Float ? numbers.real(i) : static_cast<double>(numbers.integer(i));
    return values;
}

} // namespace binpoint::c
