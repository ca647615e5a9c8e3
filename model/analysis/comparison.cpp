#include "model/analysis/comparison.h"

#include "model/base/parallel.h"
#include "model/graph/outputs.h"
#include "model/sim/run.h"
#include "model/sim/simulator.h"

#include <mutex>

namespace binpoint {
namespace {

using Snapshot = std::shared_ptr<const std::vector<Arithmetic>>;

struct Sums {
    double signal = 0;
    double noise = 0;
    double clipped = 0;

    bool isDefined() const { return std::isfinite(signal); }

    void operator+=(const Sums& other)
    {
        *this = {signal + other.signal, noise + other.noise, clipped + other.clipped};
    }
};

/// What is known of one sample.
struct Record {
    /// Of the outputs and logits; of every node once layers were asked for, if the cache has room.
    FloatSimulator::Trace floats;
    bool hasAllFloats = false;

    Snapshot arithmetic; ///< of the program that the rest belongs to
    std::vector<std::vector<std::int32_t>> integers;
    std::vector<Sums> layers;
};

Sums compareValues(const float* floats, std::span<const std::int32_t> integers, QFormat format)
{
    const double step = format.step();
    const double middle = (format.lowestReal() + format.highestReal()) / 2;
    const double reach = format.highestReal() - middle + step / 2;
    // Sums by lane let the compiler vectorise without reordering any addition.
    constexpr std::size_t lanes = 4;
    std::array<double, lanes> signal{};
    std::array<double, lanes> noise{};
    std::array<double, lanes> clipped{};
    const auto add = [&](std::size_t i, std::size_t lane) {
        const double value = floats[i];
        const double error = value - (integers[i] - format.zeroPoint) * step;
        signal[lane] += value * value;
        noise[lane] += error * error;
        clipped[lane] += std::abs(value - middle) > reach ? 1.0 : 0.0;
    };
    std::size_t i = 0;
    for (; i + lanes <= integers.size(); i += lanes)
        for (std::size_t lane = 0; lane < lanes; ++lane)
            add(i + lane, lane);
    for (; i < integers.size(); ++i)
        add(i, 0);
    Sums sums;
    for (std::size_t lane = 0; lane < lanes; ++lane)
        sums += {signal[lane], noise[lane], clipped[lane]};
    return sums;
}

/// The nodes that can differ between two programs: those whose step does, and all downstream.
std::vector<bool> changedNodes(const Graph& graph, const std::vector<Arithmetic>& before,
                               const std::vector<Arithmetic>& after)
{
    std::vector<bool> changed(graph.size());
    for (NodeId first = 0, end = 0; first < graph.size(); first = end) {
        end = graph.loopEnd(first);
        bool any = false;
        for (NodeId id = first; id < end; ++id)
            any = any || before[id] != after[id] ||
                  std::ranges::any_of(graph[id].inputs, [&](NodeId input) { return changed[input]; });
        std::fill(changed.begin() + first, changed.begin() + end, any);
    }
    return changed;
}

std::vector<int> classesOf(const Graph& graph, const std::vector<Array>& outputs, int samples)
{
    const Array& output = outputs[decidingOutput(graph)];
    const bool areIndices = graph[graph.outputs[decidingOutput(graph)].node].isIndex;
    const std::size_t size = output.values.size() / samples;
    const bool isProbability = givesProbabilities(graph[computingNode(graph, graph.outputs[0].node)]);
    std::vector<int> classes;
    for (int sample = 0; sample < samples; ++sample) {
        const std::span values(&output.values[sample * size], size);
        classes.push_back(areIndices  ? static_cast<int>(std::clamp(values[0], 0.0F, 1e6F))
                          : size == 1 ? (values[0] >= (isProbability ? 0.5 : 0) ? 1 : 0)
                                      : static_cast<int>(std::ranges::max_element(values) - values.begin()));
    }
    return classes;
}

/// The samples in `wrong`, which is sorted, never match.
double matchingPct(const std::vector<int>& classes, const std::vector<int>& wanted, const std::vector<int>& wrong)
{
    int matches = 0;
    for (int i = 0; i < std::ssize(classes); ++i)
        matches += classes[i] == wanted[i] && !std::ranges::binary_search(wrong, i) ? 1 : 0;
    return 100.0 * matches / static_cast<double>(classes.size());
}

/// Over the samples for which the float values are numbers.
struct DefinedSums {
    Sums sums;
    int samples = 0;

    void add(const Sums& sample)
    {
        if (!sample.isDefined())
            return;
        sums += sample;
        ++samples;
    }

    double decibels() const { return samples > 0 ? sqnrDb(sums.signal, sums.noise) : -perfectSqnrDb; }
};

} // namespace

LayerComparison worstOf(const Comparison& comparison, const std::vector<NodeId>& nodes)
{
    LayerComparison worst;
    for (const NodeId id : nodes)
        worst = {std::min(worst.sqnrDb, comparison.layers[id].sqnrDb),
                 std::max(worst.clippedShare, comparison.layers[id].clippedShare)};
    return worst;
}

std::optional<std::string> undefinedSamplesText(const Comparison& comparison)
{
    const std::vector<int>& samples = comparison.undefinedSamples;
    if (samples.empty())
        return std::nullopt;
    return fmt::format("the float model gives NaN or infinity for sample {} (counted from 0){}, so fixed point cannot "
                       "be judged there; correct or remove such samples",
                       samples.front(), samples.size() > 1 ? fmt::format(" and {} more", samples.size() - 1) : "");
}

struct Comparator::Cache {
    std::shared_ptr<const Graph> graph;
    std::shared_ptr<const Dataset> samples;
    std::vector<Record> records;
    std::vector<bool> isResult; ///< by node: an output, or its logits
    int roomFor = 0;            ///< how many samples keep their activations
    std::vector<FloatSimulator> floatSimulators;
    std::mutex turn;

    /// One comparison in progress.
    struct Pass {
        const Program& program;
        const CompareOptions& options;
        Snapshot arithmetic;
        std::map<Snapshot, std::vector<bool>> changedSince;
        std::vector<std::vector<Sums>> sums; ///< by sample, then by node
        Comparison result;
    };

    void runFloat(int worker, int sample, bool allNodes)
    {
        Record& record = records[sample];
        record.floats.assign(graph->size(), {});
        record.hasAllFloats = allNodes;
        setInputs(floatSimulators[worker], *samples, sample);
        floatSimulators[worker].run([&](NodeId id, std::span<float> values) {
            if (isResult[id] || allNodes)
                record.floats[id].insert(record.floats[id].end(), values.begin(), values.end());
        });
    }

    /// Puts the remembered values that are still right into the simulator, and gives the nodes that have to run.
    const std::vector<bool>* restore(FixedSimulator& simulator, const Record& record, const Pass& pass) const
    {
        if (!record.arithmetic || (pass.options.layers && record.layers.empty()))
            return nullptr;
        const std::vector<bool>& changed = pass.changedSince.at(record.arithmetic);
        std::vector<bool> needed = isResult;
        for (NodeId id = 0; id < graph->size(); ++id)
            for (const NodeId input : (*graph)[id].inputs)
                needed[input] = needed[input] || changed[id];
        for (NodeId id = 0; id < graph->size(); ++id)
            if (needed[id] && !changed[id])
                std::ranges::copy(record.integers[id], simulator.values(id).begin());
        return &changed;
    }

    void compareSample(FixedSimulator& simulator, int worker, int sample, Pass& pass)
    {
        Record& record = records[sample];
        const bool layers = pass.options.layers;
        if (record.floats.empty() || (layers && !record.hasAllFloats) || graph->isStateful())
            runFloat(worker, sample, layers);
        const std::vector<bool>* only = restore(simulator, record, pass);
        std::vector<Sums>& sums = pass.sums[sample] = only && layers ? record.layers : std::vector<Sums>(graph->size());
        std::vector<std::size_t> done(graph->size());
        const auto measure = [&](NodeId id, std::span<std::int32_t> values) {
            if (done[id] == 0)
                sums[id] = {};
            sums[id] += compareValues(&record.floats[id][done[id]], values, pass.program.format(id));
            done[id] += values.size();
        };
        setInputs(simulator, pass.program, *samples, sample);
        simulator.run(layers ? FixedSimulator::Observer(measure) : nullptr, only);
        for (NodeId id = 0; id < graph->size() && !layers; ++id)
            if (isResult[id])
                measure(id, simulator.values(id));

        for (std::size_t i = 0; i < graph->outputs.size(); ++i) {
            const NodeId id = graph->outputs[i].node;
            const std::size_t start = sample * simulator.values(id).size();
            std::ranges::copy(record.floats[id], &pass.result.floatOutputs[i].values[start]);
            std::ranges::transform(simulator.values(id), &pass.result.fixedOutputs[i].values[start],
                                   [step = pass.program.format(id).step(), zero = pass.program.format(id).zeroPoint](
                                       std::int32_t value) { return static_cast<float>((value - zero) * step); });
        }
        if (sample >= roomFor)
            forgetLayers(record);
        else if (pass.options.remember)
            remember(record, simulator, only, pass, layers ? sums : std::vector<Sums>{});
    }

    void forgetLayers(Record& record) const
    {
        for (NodeId id = 0; id < graph->size(); ++id)
            if (!isResult[id])
                record.floats[id] = std::vector<float>();
        record.hasAllFloats = false;
    }

    void remember(Record& record, FixedSimulator& simulator, const std::vector<bool>* only, const Pass& pass,
                  std::vector<Sums> layers) const
    {
        record.integers.resize(graph->size());
        for (NodeId id = 0; id < graph->size(); ++id)
            if ((!only || (*only)[id]) && !(*graph)[id].is<op::Input, op::Constant>())
                record.integers[id].assign(simulator.values(id).begin(), simulator.values(id).end());
        record.layers = std::move(layers);
        record.arithmetic = pass.arithmetic;
    }

    void summarise(Pass& pass) const
    {
        Comparison& result = pass.result;
        std::vector<DefinedSums> totals(graph->size());
        DefinedSums outputs;
        DefinedSums logits;
        for (int sample = 0; sample < result.samples; ++sample) {
            const std::vector<Sums>& sums = pass.sums[sample];
            Sums ofOutputs;
            Sums ofLogits;
            for (const Port& port : graph->outputs) {
                ofOutputs += sums[(*graph)[port.node].isIndex ? logitsOf(*graph, port.node) : port.node];
                ofLogits += sums[logitsOf(*graph, port.node)];
            }
            if (!ofOutputs.isDefined()) {
                result.undefinedSamples.push_back(sample);
                continue;
            }
            outputs.add(ofOutputs);
            logits.add(ofLogits.isDefined() ? ofLogits : ofOutputs); // a softmax may take minus infinity
            for (NodeId id = 0; id < graph->size(); ++id)
                totals[id].add(sums[id]);
        }
        result.sqnrDb = outputs.decibels();
        result.logitSqnrDb = logits.decibels();
        for (const Port& port : graph->outputs) {
            const NodeId id = logitsOf(*graph, port.node);
            const bool isKnown = id != port.node && totals[id].samples > 0;
            result.beforeSoftmaxDb.push_back(isKnown ? std::optional(totals[id].decibels()) : std::nullopt);
        }
        for (NodeId id = 0; id < graph->size() && pass.options.layers; ++id)
            result.layers.push_back({totals[id].decibels(), totals[id].sums.clipped / std::max(totals[id].samples, 1) /
                                                                static_cast<double>(tracedSize(id))});

        result.floatClasses = classesOf(*graph, result.floatOutputs, result.samples);
        result.fixedClasses = classesOf(*graph, result.fixedOutputs, result.samples);
        result.agreementPct = matchingPct(result.fixedClasses, result.floatClasses, result.undefinedSamples);
        if (!samples->labels.empty()) {
            result.floatAccuracyPct = matchingPct(result.floatClasses, samples->labels, result.undefinedSamples);
            result.fixedAccuracyPct = matchingPct(result.fixedClasses, samples->labels, result.undefinedSamples);
        }
    }

    std::int64_t tracedSize(NodeId id) const
    {
        return std::int64_t{(*graph)[id].size()} * ((*graph)[id].is<op::StepOutput>() ? 1 : graph->repeats(id));
    }
};

Comparator::Comparator(std::shared_ptr<const Graph> graph, std::shared_ptr<const Dataset> samples,
                       std::int64_t cacheBytes)
    : m_cache(new Cache{std::move(graph), std::move(samples)})
{
    Cache& cache = *m_cache;
    cache.records.resize(cache.samples->count);
    cache.isResult.resize(cache.graph->size());
    for (const Port& port : cache.graph->outputs)
        cache.isResult[port.node] = cache.isResult[logitsOf(*cache.graph, port.node)] = true;

    constexpr std::int64_t perNode = 128;
    std::int64_t perSample = 0;
    for (NodeId id = 0; id < cache.graph->size(); ++id)
        perSample += perNode + 4 * cache.tracedSize(id) + std::int64_t{4} * (*cache.graph)[id].size();
    // A stateful model's values depend on the calls before.
    if (!cache.graph->isStateful())
        cache.roomFor = static_cast<int>(std::min<std::int64_t>(cacheBytes / perSample, cache.samples->count));
}

Comparator::~Comparator() = default;

Comparison Comparator::compare(const Program& program, const CompareOptions& options, const Progress& progress)
{
    Cache& cache = *m_cache;
    const std::scoped_lock lock(cache.turn);
    const Graph& graph = *cache.graph;
    const int count = std::min(options.sampleLimit, cache.samples->count);
    if (count < 1)
        refuse("there are no samples to compare on");
    if (cache.floatSimulators.empty())
        cache.floatSimulators.assign(workersFor(graph), floatSimulator(cache.graph));
    cache.floatSimulators[0].reset();

    Cache::Pass pass{program, options, std::make_shared<const std::vector<Arithmetic>>(program.arithmetic)};
    pass.sums.resize(count);
    pass.result.samples = count;
    pass.result.floatOutputs = pass.result.fixedOutputs = emptyOutputs(graph, count);
    for (const Record& record : cache.records)
        if (record.arithmetic && !pass.changedSince.contains(record.arithmetic))
            pass.changedSince[record.arithmetic] = changedNodes(graph, *record.arithmetic, program.arithmetic);

    std::vector<FixedSimulator> simulators(cache.floatSimulators.size(), fixedSimulator(program));
    parallelFor(count, static_cast<int>(simulators.size()), progress,
                [&](int worker, int sample) { cache.compareSample(simulators[worker], worker, sample, pass); });
    cache.summarise(pass);
    return std::move(pass.result);
}

} // namespace binpoint
