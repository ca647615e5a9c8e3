#include "model/sim/run.h"

#include "model/base/parallel.h"
#include "model/sim/simulator.h"

#include <algorithm>

namespace binpoint {
namespace {

template <class T>
void runAll(const Simulator<T>& prototype, const Program& program, const Dataset& samples, std::vector<Array>& outputs,
            const Progress& progress)
{
    std::vector<Simulator<T>> simulators(workersFor(*program.graph), prototype);
    parallelFor(samples.count, static_cast<int>(simulators.size()), progress, [&](int worker, int sample) {
        Simulator<T>& simulator = simulators[worker];
        if constexpr (std::is_same_v<T, float>)
            setInputs(simulator, samples, sample);
        else
            setInputs(simulator, program, samples, sample);
        simulator.run();
        for (int i = 0; i < std::ssize(outputs); ++i) {
            const std::span<const T> values = simulator.output(i);
            const QFormat format =
                program.isFloat() ? QFormat::index() : program.format(program.graph->outputs[i].node);
            const double step = format.step();
            std::ranges::transform(values, &outputs[i].values[sample * values.size()], [=](T value) {
                return static_cast<float>((value - static_cast<T>(format.zeroPoint)) * step);
            });
        }
    });
}

} // namespace

int workersFor(const Graph& graph)
{
    return graph.isStateful() ? 1 : threadCount();
}

std::vector<Array> emptyOutputs(const Graph& graph, int samples)
{
    const bool batched = std::ranges::all_of(
        graph.inputs, [&](const Port& port) { return graph[port.node].rank() > 0 && graph[port.node].shape[0] == 1; });
    std::vector<Array> outputs;
    for (const Port& port : graph.outputs) {
        Shape shape = graph[port.node].shape;
        if (!shape.empty() && shape[0] == 1)
            shape[0] = samples;
        else if (batched || samples != 1)
            shape.insert(shape.begin(), samples);
        outputs.push_back({shape, std::vector<float>(static_cast<std::size_t>(samples) * graph[port.node].size())});
    }
    return outputs;
}

std::vector<Array> run(const Program& program, const Dataset& samples, const Progress& progress)
{
    std::vector<Array> outputs = emptyOutputs(*program.graph, samples.count);
    if (program.isFloat())
        runAll(floatSimulator(program.graph), program, samples, outputs, progress);
    else
        runAll(fixedSimulator(program), program, samples, outputs, progress);
    return outputs;
}

} // namespace binpoint
