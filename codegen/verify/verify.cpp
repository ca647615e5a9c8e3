#include "codegen/verify/verify.h"

#include "codegen/c/files.h"
#include "codegen/verify/harness.h"
#include "codegen/verify/reference.h"

#include <array>
#include <fstream>
#include <random>

namespace binpoint {
namespace {

using c::Reference;

/// The build without a trace shows only its outputs, so a few samples are enough for it.
constexpr int measuredSamples = 4;
/// The boards' counters wrap a little above this.
constexpr std::int64_t mostCountedInstructions = 1'200'000'000;

/// Raw samples that reach various shares of each input's range, and pass its ends.
Dataset madeUpSamples(const Program& program)
{
    constexpr std::array shares{1.0, 0.25, 1.5, 0.05};
    constexpr int indices = 16;
    const Graph& graph = *program.graph;
    Dataset samples{static_cast<int>(shares.size())};
    std::mt19937 random(1);
    for (int input = 0; input < std::ssize(graph.inputs); ++input) {
        const NodeId node = graph.inputs[input].node;
        const InputTransform transform = inputTransform(program.preprocessing, graph, input);
        const double low = program.isFloat() ? -1 : program.format(node).lowestReal();
        const double high = program.isFloat() ? 1 : program.format(node).highestReal();
        std::vector<float>& values = samples.inputs.emplace_back();
        for (const double share : shares) {
            for (int i = 0; i < graph[node].size(); ++i) {
                const double unit = static_cast<double>(random()) / std::mt19937::max();
                const std::size_t channel = i / transform.channelStride % transform.gain.size();
                const double raw =
                    share * (low + unit * (high - low)) / transform.gain[channel] + transform.offset[channel];
                values.push_back(static_cast<float>(graph[node].isIndex ? std::floor(unit * indices) : raw));
            }
        }
    }
    return samples;
}

Dataset asManyAsFit(Dataset samples, const c::Machine& machine)
{
    if (!machine.linkedInputBytes)
        return samples;
    std::int64_t bytesEach = 0;
    for (const std::vector<float>& values : samples.inputs)
        bytesEach += std::ssize(values) / samples.count * c::typeBytes(c::Type::Float);
    const auto count = static_cast<int>(
        std::clamp<std::int64_t>(*machine.linkedInputBytes / std::max<std::int64_t>(bytesEach, 1), 1, samples.count));
    for (std::vector<float>& values : samples.inputs)
        values.resize(values.size() / samples.count * count);
    return {count, std::move(samples.inputs)};
}

/// The samples one after another as one signal, for long enough to fill the window and to move it on by as much again.
std::vector<std::vector<float>> hopsThrough(const Dataset& samples, const c::Blueprint& blueprint)
{
    constexpr int fewestMore = 8;
    constexpr int mostMore = 120;
    if (!blueprint.push)
        return {};
    const c::Stream& stream = blueprint.push->stream;
    const AxisSplit split = splitAt(blueprint.graph()[blueprint.graph().inputs[0].node].shape, {stream.axis});
    std::vector<std::vector<float>> hops(stream.hopsToFill + std::clamp(stream.hopsToFill + 2, fewestMore, mostMore));
    for (int first = 0; std::vector<float> & hop : hops) {
        for (std::size_t outer = 0; std::cmp_less(outer, split.outer); ++outer)
            for (int row = first; row < first + stream.hop; ++row)
                std::ranges::copy(samples.sample(0, row / split.length % samples.count)
                                      .subspan((outer * split.length + row % split.length) * split.inner, split.inner),
                                  std::back_inserter(hop));
        first += stream.hop;
    }
    return hops;
}

std::vector<c::Numbers> asElements(const std::vector<std::vector<float>>& hops, const Program& program)
{
    const NodeId input = program.graph->inputs[0].node;
    std::vector<c::Numbers> elements;
    for (const std::vector<float>& hop : hops) {
        std::vector<std::int32_t> integers;
        for (std::size_t i = 0; i < hop.size() && !program.isFloat(); ++i)
            integers.push_back(program.format(input).quantize(hop[i]));
        elements.push_back(program.isFloat() ? c::Numbers::of(hop)
                                             : c::Numbers::of(c::tensorType(program, input), integers));
    }
    return elements;
}

struct TracedLayer {
    c::Numbers elements;
    std::int64_t instructions = 0;
};

/// Reads what the harness wrote, and holds it against the simulator.
class Judge {
public:
    /// The samples are preprocessed.
    Judge(const c::Blueprint& blueprint, const Dataset& samples, bool counts)
        : m_blueprint(blueprint), m_samples(samples), m_counts(counts)
    {
        m_verification.samples = samples.count;
        m_verification.arenaBytes = blueprint.arena.bytes;
        m_verification.selfTestPassed = true;
    }

    void judge(const Path& output, int count, const std::vector<std::vector<float>>& hops, bool traced,
               const Progress& progress)
    {
        m_file = std::ifstream(output, std::ios::binary);
        Reference reference(m_blueprint.program());
        for (int sample = 0; sample < count; ++sample) {
            progress.report(static_cast<double>(sample) / count);
            judgeSample(reference, sample, traced);
        }
        if (m_blueprint.push)
            judgePushes(hops);
        m_verification.selfTestPassed = readWord() == 0 && m_verification.selfTestPassed;
        if (const std::int64_t damage = readWord(); damage > 0)
            addMismatches(damage, fmt::format("the C wrote outside its arena, to {} of the guard bytes", damage));
    }

    Verification finish()
    {
        std::int64_t sum = 0;
        for (const auto& [node, layer] : m_layers) {
            m_verification.layers.push_back(layer);
            sum += layer.instructions.value_or(0);
        }
        if (m_verification.instructions && sum > mostCountedInstructions)
            m_verification.instructions = sum;
        return std::move(m_verification);
    }

private:
    void judgeSample(Reference& reference, int sample, bool traced)
    {
        const Graph& graph = m_blueprint.graph();
        std::vector<Reference::Values> inputs;
        for (int input = 0; input < std::ssize(graph.inputs); ++input)
            inputs.push_back(reference.elements(m_samples, input, sample));

        // Each layer is simulated on what the C gave it, so a fault shows where it is and nowhere else.
        const Reference::Observer judgeLayer = [&](NodeId id, int, Reference::Values& values) {
            const auto [actual, instructions] = readLayer(id);
            values = compare(reference, sample, id, values, actual);
            std::optional<std::int64_t>& total = layerOf(id).instructions;
            if (m_counts && sample == 0) {
                total = total.value_or(0) + (m_blueprint.schedule.kernels[id].isIdle() ? 0 : instructions);
            }
        };
        reference.run(inputs, traced ? judgeLayer : nullptr);
        for (int output = 0; output < std::ssize(graph.outputs); ++output)
            compare(reference, sample, graph.outputs[output].node, reference.output(output),
                    readTensor(graph.outputs[output].node));

        const std::int64_t instructions = readWord();
        const std::int64_t stackBytes = readWord();
        if (m_counts && !traced) {
            m_verification.instructions = m_verification.instructions.value_or(instructions);
            m_verification.stackBytes = std::max(m_verification.stackBytes.value_or(0), stackBytes);
        }
    }

    void judgePushes(const std::vector<std::vector<float>>& hops)
    {
        const Graph& graph = m_blueprint.graph();
        const c::Stream& stream = m_blueprint.push->stream;
        const Node& input = graph[graph.inputs[0].node];
        Reference reference(m_blueprint.program());
        Dataset window{1, {std::vector<float>(input.size())}};
        m_subject = "push";
        for (int push = 0; push < std::ssize(hops); ++push) {
            c::slideIn(window.inputs[0], splitAt(input.shape, {stream.axis}), hops[push]);
            const bool isNew = readWord() == 1;
            if (const std::int64_t instructions = readWord(); m_counts)
                m_verification.pushInstructions = std::max(m_verification.pushInstructions.value_or(0), instructions);
            if (isNew != (push + 1 >= stream.hopsToFill))
                addMismatches(1, fmt::format("push {} returned {:d}", push, isNew));
            if (isNew)
                reference.run({reference.elements(window, 0, 0)}, nullptr);
            for (int output = 0; isNew && output < std::ssize(graph.outputs); ++output)
                compare(reference, push, graph.outputs[output].node, reference.output(output),
                        readTensor(graph.outputs[output].node));
        }
        m_subject = "sample";
    }

    /// Returns the C's values.
    Reference::Values compare(const Reference& reference, int sample, NodeId id, const Reference::Values& expected,
                              const c::Numbers& written)
    {
        Reference::Values actual = valuesOf(written);
        const std::vector<int> wrong = reference.differences(expected, actual);
        m_verification.valuesCompared += std::ssize(expected);
        if (!wrong.empty()) {
            const int first = wrong.front();
            layerOf(id).mismatches += std::ssize(wrong);
            addMismatches(std::ssize(wrong),
                          fmt::format("{} {}, {}", m_subject, sample,
                                      reference.describe(id, first, expected[first], actual[first], "the C")));
        }
        return actual;
    }

    void addMismatches(std::int64_t count, const std::string& description)
    {
        if (m_verification.mismatches == 0)
            m_verification.firstMismatch = description;
        m_verification.mismatches += count;
    }

    LayerVerdict& layerOf(NodeId id)
    {
        const NodeId node = m_blueprint.laidOut.origin[id];
        return m_layers.try_emplace(node, LayerVerdict{node}).first->second;
    }

    c::Numbers readTensor(NodeId id, int parts = 1)
    {
        return read(c::tensorType(m_blueprint.program(), id), m_blueprint.graph()[id].size() / parts);
    }

    /// The rows of fused layers come in turns, so all of them are read with the first.
    TracedLayer readLayer(NodeId id)
    {
        const c::Fusion* fusion = m_blueprint.schedule.fusionOf(id);
        if (!fusion)
            return {readTensor(id), readWord()};
        for (int tick = 0; id == fusion->members[0].node && tick < fusion->ticks; ++tick)
            for (const c::Fusion::Member& member : fusion->members) {
                if (tick < member.delay || tick >= member.tickOf(member.rows) ||
                    (tick - member.delay) % member.period != 0)
                    continue;
                const c::Numbers row = readTensor(member.node, member.rows);
                TracedLayer& layer = m_fused.try_emplace(member.node, TracedLayer{{row.type}}).first->second;
                layer.elements.bytes += row.bytes;
                layer.instructions += readWord();
            }
        return std::move(m_fused.extract(id).mapped());
    }

    c::Numbers read(c::Type type, std::size_t count)
    {
        c::Numbers numbers{type, std::string(count * typeBytes(type), '\0')};
        if (!m_file.read(numbers.bytes.data(), std::ssize(numbers.bytes)))
            refuse("the compiled export stopped before it had written all its results");
        return numbers;
    }

    std::int64_t readWord() { return static_cast<std::uint32_t>(read(c::Type::I32, 1).integer(0)); }

    const c::Blueprint& m_blueprint;
    const Dataset& m_samples;
    bool m_counts;
    const char* m_subject = "sample";
    std::ifstream m_file;
    Verification m_verification;
    std::map<NodeId, LayerVerdict> m_layers;
    std::map<NodeId, TracedLayer> m_fused; ///< read, and yet to be judged
};

} // namespace

Verification verify(const Program& program, const ExportOptions& options, const Dataset* samples,
                    const Progress& progress)
{
    return verify(program, options, VerifySettings(), samples, progress);
}

std::int64_t compiledFlashBytes(const Program& program, const ExportOptions& options, const Progress& progress)
{
    const VerifySettings settings;
    const c::Blueprint blueprint = c::makeBlueprint(program, options);
    const c::Harness harness(blueprint, c::Machine(options, settings), settings.patience);
    harness.build(false, progress);
    return harness.flashBytes(progress);
}

Verification verify(const Program& program, const ExportOptions& options, const VerifySettings& settings,
                    const Dataset* samples, const Progress& progress)
{
    if (!writesC(options.format))
        refuse("only a C export can be verified here; the {} format needs its own runtime",
               exportFormatNames[options.format]);
    refuseIfErrors("cannot verify the model", c::exportProblems(program, options));
    const c::Blueprint blueprint = c::makeBlueprint(program, options);
    const c::Harness harness(blueprint, c::Machine(options, settings), settings.patience);
    const Dataset raw = asManyAsFit(
        samples ? blueprint.laidOut.reordered(*samples) : madeUpSamples(blueprint.program()), harness.machine());
    const Dataset inputs = preprocessed(raw, program.preprocessing, blueprint.graph());

    Judge judge(blueprint, inputs, harness.machine().counts);
    const std::vector<std::vector<float>> hops = hopsThrough(inputs, blueprint);
    const auto buildAndJudge = [&](bool traced, int count, const Progress& part) {
        harness.build(traced, part.part(0, 0.3, "Compiling"));
        const c::Harness::Run run =
            harness.run(raw, count, asElements(hops, blueprint.program()), traced, part.part(0.3, 0.8, "Running"));
        judge.judge(run.output, count, hops, traced, part.part(0.8, 1, "Comparing"));
        return run.cycles;
    };
    buildAndJudge(true, raw.count, progress.part(0, 0.7));
    const std::optional<std::int64_t> cycles =
        settings.measure ? buildAndJudge(false, std::min(raw.count, measuredSamples), progress.part(0.7, 0.95))
                         : std::nullopt;

    Verification verification = judge.finish();
    verification.ranOn = harness.machine().name;
    verification.cycles = cycles;
    if (cycles)
        verification.microseconds = static_cast<double>(*cycles) / options.board.value().megahertz;
    if (settings.measure) {
        const Progress measuring = progress.part(0.95, 1, "Measuring");
        verification.flashBytes = harness.flashBytes(measuring);
        if (const std::string compiler = harness.compilerName(measuring); !compiler.empty())
            verification.ranOn += " (" + compiler + ")";
    }
    return verification;
}

} // namespace binpoint
