#include "model/analysis/caused_errors.h"

#include "model/analysis/output_parts.h"
#include "model/base/parallel.h"
#include "model/data/subsets.h"
#include "model/program/rounding.h"
#include "model/quant/integer_weights.h"
#include "model/sim/kernels.h"
#include "model/sim/run.h"

#include <numeric>

namespace binpoint {
namespace {

enum Fault { Total, OfWeights, OfActivations, OfClipping, OfRounding, FaultCount };

using Noise = std::array<double, FaultCount>;

/// Whether the node's format changes any value that it is given.
bool rounds(const Graph& graph, const Plan& plan, NodeId id)
{
    const Node& node = graph[id];
    if (node.is<op::Concat>())
        return std::ranges::any_of(node.inputs,
                                   [&](NodeId input) { return plan.nodes[input].format != plan.nodes[id].format; });
    const bool copies = keepsValues(node) || node.is<op::LoopState, op::CallState>();
    return !plan.nodes[id].format.holdsIndices &&
           !(copies && plan.nodes[node.inputs[node.is<op::LoopState>() ? 1 : 0]].format == plan.nodes[id].format);
}

/// By node: a float kernel that uses the rounded weights. Its input is exact, so its bias has no drift to cancel.
std::vector<FloatSimulator::Kernel> roundedWeightKernels(const Calibration& calibration, const Plan& plan,
                                                         Method method)
{
    Graph graph = *calibration.graph;
    const bool refined = method == Method::Auto && !calibration.refinements.empty();
    std::vector<FloatSimulator::Kernel> kernels(graph.size());
    for (NodeId id = 0; id < graph.size(); ++id) {
        Node& node = graph[id];
        if (!node.weights())
            continue;
        const QFormat input = plan.nodes[node.inputs[0]].format;
        const std::vector<double> noDrift(graph[node.inputs[0]].shape.back());
        const IntegerWeights integers =
            integerWeights(node, plan.nodes[id], input, refined ? calibration.refinements[id] : Refinement{}, noDrift);
        node.setWeights(realWeights(integers, node.weights()->kernel.shape, input));
        kernels[id] = floatKernel(graph, id);
    }
    return kernels;
}

/// Puts the fault into the node's float values. The kernel has the rounded weights.
void inject(FloatSimulator& simulator, const FloatSimulator::Kernel& kernel, QFormat format, NodeId id, Fault fault,
            std::span<float> values)
{
    if (fault == Total || fault == OfWeights)
        kernel(std::array<const float*, 1>{simulator.values(simulator.graph()[id].inputs[0]).data()}, values);
    if (fault == OfWeights)
        return;
    const Quantizer quantize(format);
    const double halfStep = format.step() / 2;
    for (float& value : values) {
        const double nearest = quantize.nearest(value);
        if (fault != (std::abs(nearest - value) > halfStep ? OfRounding : OfClipping))
            value = static_cast<float>(nearest);
    }
}

bool isTried(const Graph& graph, const ErrorQuery& query, NodeId id)
{
    return query.nodes.empty() ? !graph[id].is<op::Constant>() : query.nodes[id];
}

/// A tensor at which errors are taken.
struct Gauge {
    NodeId node = 0;
    std::vector<double> weights; ///< by element: 1 over the signal of its part, on all samples
};

std::vector<Gauge> gaugesOf(const Calibration& calibration, const Dataset& samples, bool atLogits)
{
    const auto graph = std::make_shared<Graph>(*calibration.graph);
    const OutputParts parts = outputParts(calibration);
    for (Port& port : graph->outputs)
        port.node = atLogits || (*graph)[port.node].isIndex ? logitsOf(*graph, port.node) : port.node;
    const std::vector<Array> results = run({graph}, samples);
    std::vector<double> signals(parts.parts.size());
    std::vector<Gauge> gauges;
    for (std::size_t output = 0; output < results.size(); ++output) {
        std::vector<int> partOf = parts.partOf[output];
        partOf.resize((*graph)[graph->outputs[output].node].size(), int{partOf[0]}); // the scores behind indices
        const std::vector<float>& values = results[output].values;
        for (std::size_t i = 0; i < values.size(); ++i)
            signals[partOf[i % partOf.size()]] += std::isfinite(values[i]) ? double{values[i]} * values[i] : 0;
        Gauge& gauge = gauges.emplace_back(Gauge{graph->outputs[output].node});
        for (const int part : partOf)
            gauge.weights.push_back(signals[part] > 0 ? 1 / signals[part] : 0);
    }
    return gauges;
}

/// The squared error at the gauges, each element by its weight.
double noiseAt(FloatSimulator& simulator, const std::vector<Gauge>& gauges,
               const std::vector<std::vector<float>>& reference)
{
    double noise = 0;
    for (std::size_t i = 0; i < gauges.size(); ++i) {
        const std::span<const float> values = simulator.values(gauges[i].node);
        for (std::size_t element = 0; element < values.size(); ++element)
            noise += gauges[i].weights[element] * std::pow(double{values[element]} - reference[i][element], 2);
    }
    return noise;
}

std::vector<std::vector<float>> readingsOf(FloatSimulator& simulator, const std::vector<Gauge>& gauges)
{
    std::vector<std::vector<float>> readings;
    for (const Gauge& gauge : gauges)
        readings.emplace_back(simulator.values(gauge.node).begin(), simulator.values(gauge.node).end());
    return readings;
}

bool clips(QFormat format, std::span<const float> values)
{
    const auto [min, max] = std::ranges::minmax(values);
    return min < format.lowestReal() - format.step() / 2 || max > format.highestReal() + format.step() / 2;
}

/// Each kind of one node's noise, from a function that measures any.
Noise noiseByFault(const std::function<double(Fault)>& noiseWith, bool splits, bool clipsAny, bool hasWeights)
{
    Noise noise{};
    noise[OfActivations] = noiseWith(OfActivations);
    noise[OfClipping] = splits && clipsAny ? noiseWith(OfClipping) : 0;
    noise[OfRounding] = splits && clipsAny ? noiseWith(OfRounding) : noise[OfActivations];
    noise[OfWeights] = hasWeights ? noiseWith(OfWeights) : 0;
    noise[Total] = splits && hasWeights ? noiseWith(Total) : noise[OfActivations] + noise[OfWeights];
    return noise;
}

/// One sample's float run, repeated with one fault at a time.
class Experiment {
public:
    Experiment(const Plan& plan, const std::vector<FloatSimulator::Kernel>& kernels, FloatSimulator& simulator,
               const Dataset& samples, int sample, const std::vector<Gauge>& gauges)
        : m_plan(plan), m_graph(simulator.graph()), m_kernels(kernels), m_simulator(simulator), m_samples(samples),
          m_sample(sample), m_gauges(gauges), m_only(m_graph.size(), true), m_clips(m_graph.size())
    {
        run([&](NodeId id, std::span<float> values) {
            m_clips[id] = m_clips[id] || clips(plan.nodes[id].format, values);
        });
        m_reference = readingsOf(simulator, gauges);
        m_only.assign(m_graph.size(), false);
    }

    double signal() const
    {
        double sum = 0;
        for (std::size_t i = 0; i < m_gauges.size(); ++i)
            for (std::size_t element = 0; element < m_reference[i].size(); ++element)
                sum += m_gauges[i].weights[element] * m_reference[i][element] * m_reference[i][element];
        return sum;
    }

    /// Nodes must come last to first: then all before the node still hold their float values, and need not run.
    Noise noiseFrom(NodeId id, const ErrorQuery& query)
    {
        for (NodeId first = id;
             first == id || (first >= 0 && m_graph[id].loop >= 0 && m_graph[first].loop == m_graph[id].loop); --first)
            m_only[first] = true;
        if (!isTried(m_graph, query, id) || !rounds(m_graph, m_plan, id))
            return {};
        return noiseByFault([&](Fault fault) { return noiseWith(id, fault); }, query.splits, m_clips[id],
                            m_kernels[id] != nullptr);
    }

private:
    void run(const FloatSimulator::Observer& observer)
    {
        setInputs(m_simulator, m_samples, m_sample);
        m_simulator.run(observer, &m_only);
    }

    double noiseWith(NodeId faulty, Fault fault)
    {
        run([&](NodeId id, std::span<float> values) {
            if (id == faulty)
                inject(m_simulator, m_kernels[id], m_plan.nodes[id].format, id, fault, values);
        });
        const double noise = noiseAt(m_simulator, m_gauges, m_reference);
        if (const auto* constant = m_graph[faulty].as<op::Constant>()) // no run writes it again
            std::ranges::copy(*constant->values, m_simulator.values(faulty).begin());
        // Rounding a divisor to 0 makes the float model's result no number at all.
        return std::isfinite(noise) ? noise : signal();
    }

    const Plan& m_plan;
    const Graph& m_graph;
    const std::vector<FloatSimulator::Kernel>& m_kernels;
    FloatSimulator& m_simulator;
    const Dataset& m_samples;
    int m_sample;
    const std::vector<Gauge>& m_gauges;
    std::vector<bool> m_only;
    std::vector<bool> m_clips;
    std::vector<std::vector<float>> m_reference;
};

/// By node. A fault lasts through all the calls, so that what it does to the state counts too.
std::vector<Noise> closedLoopNoise(const Calibration& calibration, const Plan& plan,
                                   const std::vector<FloatSimulator::Kernel>& kernels, const Dataset& samples,
                                   const std::vector<Gauge>& gauges, const ErrorQuery& query, const Progress& progress)
{
    const Graph& graph = *calibration.graph;
    const FloatSimulator fresh = floatSimulator(calibration.graph);
    std::vector<std::vector<std::vector<float>>> references;
    std::vector<bool> clipsAny(graph.size());
    FloatSimulator exact = fresh;
    for (int call = 0; call < samples.count; ++call) {
        setInputs(exact, samples, call);
        exact.run([&](NodeId id, std::span<float> values) {
            clipsAny[id] = clipsAny[id] || clips(plan.nodes[id].format, values);
        });
        references.push_back(readingsOf(exact, gauges));
    }
    std::vector<Noise> noise(graph.size());
    parallelFor(graph.size(), threadCount(), progress, [&](int, NodeId faulty) {
        const auto noiseWith = [&](Fault fault) {
            FloatSimulator simulator = fresh;
            double sum = 0;
            for (int call = 0; call < samples.count; ++call) {
                setInputs(simulator, samples, call);
                simulator.run([&](NodeId id, std::span<float> values) {
                    if (id == faulty)
                        inject(simulator, kernels[id], plan.nodes[id].format, id, fault, values);
                });
                sum += noiseAt(simulator, gauges, references[call]);
            }
            return std::isfinite(sum) ? sum : 1;
        };
        if (isTried(graph, query, faulty) && rounds(graph, plan, faulty))
            noise[faulty] = noiseByFault(noiseWith, query.splits, clipsAny[faulty], kernels[faulty] != nullptr);
    });
    return noise;
}

/// By node.
std::vector<Noise> noiseBySample(const Calibration& calibration, const Plan& plan,
                                 const std::vector<FloatSimulator::Kernel>& kernels, const Dataset& samples,
                                 const std::vector<Gauge>& gauges, const ErrorQuery& query, const Progress& progress)
{
    const Graph& graph = *calibration.graph;
    std::vector<FloatSimulator> simulators(threadCount(), floatSimulator(calibration.graph));
    std::vector noise(graph.size(), std::vector<Noise>(samples.count));
    parallelFor(samples.count, threadCount(), {}, [&](int worker, int sample) {
        Experiment experiment(plan, kernels, simulators[worker], samples, sample, gauges);
        if (!std::isfinite(experiment.signal()))
            return;
        for (NodeId id = graph.size() - 1; id >= 0; --id) {
            progress.report(static_cast<double>(sample) / samples.count);
            noise[id][sample] = experiment.noiseFrom(id, query);
        }
    });
    std::vector<Noise> sums(graph.size());
    for (NodeId id = 0; id < graph.size(); ++id)
        for (const Noise& one : noise[id])
            std::ranges::transform(sums[id], one, sums[id].begin(), std::plus{});
    return sums;
}

/// Its time grows only with the number of layers, not with its square: each error is taken at the layer itself, as if
/// it reached the outputs unchanged.
std::vector<CausedError> localErrors(const Calibration& calibration, const Plan& plan, Method method,
                                     const Dataset& samples, const Progress& progress)
{
    const Graph& graph = *calibration.graph;
    const std::vector<FloatSimulator::Kernel> kernels = roundedWeightKernels(calibration, plan, method);
    FloatSimulator simulator = floatSimulator(calibration.graph);
    std::vector<double> signal(graph.size());
    std::vector<Noise> noise(graph.size());
    const auto measure = [&](NodeId id, std::span<float> exact) {
        const double energy = std::inner_product(exact.begin(), exact.end(), exact.begin(), 0.0);
        if (graph[id].is<op::Constant>() || !rounds(graph, plan, id) || !std::isfinite(energy))
            return;
        signal[id] += energy;
        for (const Fault fault : {OfActivations, OfWeights}) {
            if (fault == OfWeights && !kernels[id])
                continue;
            std::vector<float> values(exact.begin(), exact.end());
            inject(simulator, kernels[id], plan.nodes[id].format, id, fault, values);
            for (std::size_t i = 0; i < values.size(); ++i)
                noise[id][fault] += std::pow(static_cast<double>(values[i]) - exact[i], 2);
        }
    };
    for (int sample = 0; sample < samples.count; ++sample) {
        progress.report(static_cast<double>(sample) / samples.count);
        setInputs(simulator, samples, sample);
        simulator.run(measure);
    }

    std::vector<CausedError> errors;
    for (NodeId id = 0; id < graph.size(); ++id) {
        const Noise& own = noise[id];
        errors.push_back({id, sqnrDb(signal[id], own[OfWeights] + own[OfActivations]),
                          sqnrDb(signal[id], own[OfWeights]), sqnrDb(signal[id], own[OfActivations])});
    }
    return errors;
}

} // namespace

int affordableSamples(const Graph& graph, const ErrorQuery& query, double budget)
{
    const double runsPerLayer = query.splits ? 3 : 2;
    constexpr double fewestCalls = 24; // a state needs some to fill
    const double whole = effort(graph);
    const bool isStateful = graph.isStateful();
    double downstream = 0;
    double total = whole;
    for (NodeId id = graph.size() - 1; id >= 0; --id) {
        downstream += effort(graph, id);
        total += isTried(graph, query, id) ? runsPerLayer * (isStateful ? whole / 2 : downstream) : 0;
    }
    return static_cast<int>(std::clamp(budget / total, isStateful ? fewestCalls : 2.0, 500.0));
}

std::vector<CausedError> causedErrors(const Calibration& calibration, const Plan& plan, Method method,
                                      const Dataset& samples, const ErrorQuery& query, const Progress& progress)
{
    const Graph& graph = *calibration.graph;
    if (graph.layers().size() > mostFollowedLayers)
        return localErrors(calibration, plan, method, samples, progress);
    const std::vector<Gauge> gauges = gaugesOf(calibration, samples, query.atLogits);
    const std::vector<FloatSimulator::Kernel> kernels = roundedWeightKernels(calibration, plan, method);
    const std::vector<Noise> noise = (graph.isStateful() ? closedLoopNoise : noiseBySample)(
        calibration, plan, kernels, samples, gauges, query, progress);
    std::vector<CausedError> errors;
    for (NodeId id = 0; id < graph.size(); ++id) {
        const auto of = [&](Fault fault) { return sqnrDb(1, noise[id][fault]); };
        errors.push_back({id, of(Total), of(OfWeights), of(OfActivations), of(OfClipping), of(OfRounding)});
    }
    return errors;
}

} // namespace binpoint
