#include "codegen/verify/chip_log.h"

#include "codegen/c/blueprint.h"
#include "codegen/c/header/self_test.h"
#include "codegen/c/schedule/timing.h"
#include "codegen/verify/input_faults.h"
#include "codegen/verify/trace_log.h"
#include "model/base/audience.h"
#include "model/base/text.h"

#include <QtEndian>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace binpoint {
namespace {

using c::Reference;
using Elements = Reference::Values;

/// The pieces of each layer's output in one run, by node and step, and then by their first element.
using Run = std::map<std::pair<NodeId, int>, std::map<int, Elements>>;

/// Nothing if a line fits no layer.
std::optional<std::vector<Run>> splitIntoRuns(const Program& program, const std::vector<c::TraceLine>& lines)
{
    const Graph& graph = *program.graph;
    const std::vector<NodeId> layers = graph.layers();
    std::vector<Run> runs;
    for (const c::TraceLine& line : lines) {
        if (line.layer >= layers.size())
            return std::nullopt;
        const NodeId id = layers[line.layer];
        Elements elements = valuesOf(c::Numbers{c::tensorType(program, id), line.bytes});
        if (line.step >= static_cast<unsigned>(graph.repeats(id)) ||
            std::int64_t{line.firstElement} + std::ssize(elements) > graph[id].size())
            return std::nullopt;
        const std::pair key(id, static_cast<int>(line.step));
        const auto first = static_cast<int>(line.firstElement);
        if (runs.empty() || (line.layer == 0 && first == 0) || runs.back()[key].contains(first))
            runs.emplace_back();
        runs.back()[key][first] = std::move(elements);
    }
    return runs;
}

/// Puts what the log has of a layer over the values, and returns how many elements that was.
int overlay(const Run& run, NodeId id, int step, Elements& values)
{
    int count = 0;
    if (const auto pieces = run.find({id, step}); pieces != run.end()) {
        for (const auto& [first, elements] : pieces->second) {
            std::ranges::copy(elements, values.begin() + first);
            count += static_cast<int>(elements.size());
        }
    }
    return count;
}

std::string layerCause(const Node& node, const std::vector<int>& wrong)
{
    std::set<int> channels;
    for (const int element : wrong)
        channels.insert(node.weights() ? element % node.shape.back() : 0);
    if (node.weights() && channels.size() == 1)
        return fmt::format(
            "Corrupted weight: the layer's input is right and only its output channel {} differs, so a "
            "weight, bias or shift of that channel is wrong on the chip. Flash the firmware again, check "
            "where the weights are placed, and call the self-test.",
            *channels.begin());
    return fmt::format(
        "The layer's input is right, so the fault lies in the layer: {}something else writes to the arena "
        "(a stack overflow, an interrupt or DMA), or the compiler is at fault. Call the self-test on the chip.",
        node.weights() ? "its weights are corrupted, " : "");
}

class LogCheck {
public:
    LogCheck(const Program& program, const ExportOptions& options, const Dataset* samples)
        : m_laidOut(c::laidOut(program, options.layout, options.inputRows)), m_graph(*m_laidOut.program.graph),
          m_reference(m_laidOut.program), m_noise(elementsOf(c::selfTestSamples(m_laidOut.program)))
    {
        if (samples)
            m_samples = elementsOf(preprocessed(m_laidOut.reordered(*samples), program.preprocessing, m_graph));
    }

    const Program& program() const { return m_laidOut.program; }

    /// Compares all that the log has of the run, provided that it has the whole input.
    void check(const Run& run)
    {
        ++m_runs;
        std::vector<Elements> inputs;
        for (const Port& port : m_graph.inputs)
            if (overlay(run, port.node, 0, inputs.emplace_back(m_graph[port.node].size())) < m_graph[port.node].size())
                return;
        for (std::size_t input = 0; input < inputs.size(); ++input)
            checkInput(input, inputs[input]);

        m_gap.reset();
        m_reference.run(inputs, [&](NodeId id, int step, Elements& values) {
            const Elements expected = values;
            const int logged = overlay(run, id, step, values);
            if (logged < std::ssize(values) && !m_gap)
                m_gap = id;
            // A state carries what came before the log began, so it is taken as it is.
            if (logged == 0 || m_graph[id].is<op::CallState>())
                return;
            m_compared.insert(id);
            if (const std::vector<int> wrong = m_reference.differences(expected, values); !wrong.empty())
                addMismatches(id, wrong, expected, values, layerCause(m_graph[id], wrong));
        });
        m_wholeRuns += m_gap ? 0 : 1;
    }

    /// A difference counts wherever it is found, but agreement only over a whole run.
    LogVerdict finish(const c::TraceLog& trace)
    {
        m_verdict.layersCompared = static_cast<int>(m_compared.size());
        if (m_verdict.mismatches == 0) {
            requireWholeRun(trace);
            m_verdict.finding = fmt::format("All {} layers in the log agree with the simulator, over {} {}.",
                                            m_compared.size(), m_wholeRuns, m_wholeRuns == 1 ? "run" : "runs");
            if (m_runs > m_wholeRuns)
                m_verdict.finding += fmt::format(" Further runs that are incomplete: {}.", m_runs - m_wholeRuns);
        }
        if (trace.damagedLines > 0)
            m_verdict.finding += fmt::format(" Damaged lines that were left out: {}.", trace.damagedLines);
        return m_verdict;
    }

private:
    /// By input, and then by sample.
    using SampleElements = std::vector<std::vector<Elements>>;

    SampleElements elementsOf(const Dataset& samples) const
    {
        SampleElements all(m_graph.inputs.size());
        for (int input = 0; input < std::ssize(all); ++input)
            for (int sample = 0; sample < samples.count; ++sample)
                all[input].push_back(m_reference.elements(samples, input, sample));
        return all;
    }

    void requireWholeRun(const c::TraceLog& trace) const
    {
        const std::string damage =
            trace.damagedLines > 0 ? fmt::format(" (damaged or cut lines: {})", trace.damagedLines) : "";
        const std::vector<NodeId> layers = m_graph.layers();
        const std::uint32_t last = trace.lines.back().layer;
        const std::string end = fmt::format("ends at layer '{}', number {} of {}{}", m_graph[layers[last]].name,
                                            last + 1, layers.size(), damage);
        if (m_wholeRuns == 0 && !m_gap)
            refuse(
                "no run in the log has all the lines of its input, and it {}. Capture the log from the start of a run",
                end);
        if (m_wholeRuns == 0)
            refuse("the log holds no whole run: it lacks values of layer '{}', and {}. Capture one run from its first "
                   "line to its last; if the chip prints no more, it has stopped there",
                   m_graph[*m_gap].name, end);
        if (!m_samples.empty() && !m_sawOwnInput)
            refuse("the log holds only the self-test's runs, so the firmware's input cannot be checked against the "
                   "samples. Capture a run on one of them, or check the log without samples");
    }

    void checkInput(std::size_t input, const Elements& logged)
    {
        const Port& port = m_graph.inputs[input];
        const auto matches = [&](const Elements& sample) { return m_reference.differences(sample, logged).empty(); };
        const bool isSample = !m_samples.empty() && std::ranges::any_of(m_samples[input], matches);
        if (!isSample && std::ranges::any_of(m_noise[input], matches))
            return;
        m_sawOwnInput = true;
        if (m_samples.empty()) {
            if (!std::ranges::all_of(logged, [](double value) { return std::isfinite(value); }))
                m_verdict.cause = fmt::format("The firmware's input '{}' holds NaN or infinity, so agreement says "
                                              "nothing. Check the code that fills it.",
                                              port.name);
            else if (m_verdict.cause.empty())
                m_verdict.cause = c::suspectScale(program(), port, logged);
        } else if (!isSample) {
            const c::InputFault fault = c::explainInput(program(), port, logged, m_samples[input]);
            const Elements& expected = m_samples[input][fault.sample];
            addMismatches(port.node, m_reference.differences(expected, logged), expected, logged, fault.cause);
        }
    }

    void addMismatches(NodeId id, const std::vector<int>& wrong, const Elements& expected, const Elements& logged,
                       const std::string& cause)
    {
        if (m_verdict.mismatches == 0) {
            const int first = wrong.front();
            m_verdict.firstLayer = m_laidOut.origin[id];
            m_verdict.firstElement = first;
            m_verdict.finding =
                fmt::format("The first difference is in {}.",
                            m_reference.describe(id, first, expected[first], logged[first], "the chip"));
            m_verdict.cause = cause;
        }
        m_verdict.mismatches += std::ssize(wrong);
    }

    c::LaidOut m_laidOut;
    const Graph& m_graph;
    Reference m_reference;
    SampleElements m_noise; ///< the self-test's, whose runs are in the log too
    SampleElements m_samples;
    std::set<NodeId> m_compared;
    int m_runs = 0;
    int m_wholeRuns = 0;
    std::optional<NodeId> m_gap; ///< the first layer that the last compared run lacks values of
    bool m_sawOwnInput = false;  ///< as against the self-test's
    LogVerdict m_verdict;
};

/// A layer is logged once for each step or row, so its mean line counts that many times.
std::vector<LayerTime> layerTimes(const Program& program, const ExportOptions& options,
                                  const std::vector<c::TraceLine>& lines)
{
    if (lines.empty())
        return {};
    const c::Blueprint blueprint = c::makeBlueprint(program, options);
    const std::vector<NodeId> layers = blueprint.graph().layers();
    std::map<NodeId, std::vector<double>> logged;
    for (const c::TraceLine& line : lines)
        if (line.planHash == blueprint.planHash && line.layer < layers.size() && line.bytes.size() == sizeof(quint32))
            logged[layers[line.layer]].push_back(qFromBigEndian<quint32>(line.bytes.data()));
    const std::vector<double> estimates = c::cyclesByNode(blueprint.program(), blueprint.schedule, options);
    std::vector<LayerTime> times;
    for (const auto& [id, cycles] : logged) {
        if (blueprint.schedule.kernels[id].isIdle())
            continue;
        const c::Fusion* fusion = blueprint.schedule.fusionOf(id);
        const int turns = fusion                                       ? fusion->find(id)->rows
                          : blueprint.graph()[id].is<op::StepOutput>() ? 1
                                                                       : blueprint.graph().repeats(id);
        times.push_back(
            {blueprint.laidOut.origin[id],
             std::accumulate(cycles.begin(), cycles.end(), 0.0) * turns / static_cast<double>(cycles.size()),
             options.board && options.board->timing ? std::optional(estimates[id]) : std::nullopt});
    }
    return times;
}

} // namespace

LogVerdict checkLog(const Program& program, const ExportOptions& options, std::string_view log, const Dataset* samples)
{
    c::TraceLog trace = c::readTraceLog(decodedText(log));
    if (trace.lines.empty() && log.find(std::string_view("b\0p\0:", 5)) != std::string_view::npos)
        refuse("the log is UTF-16 without a byte-order mark; save it as UTF-8");
    if (trace.lines.empty())
        refuse(
            "the log has no {}trace line. Build the firmware with {}_TRACE_PRINT(line) defined as its print function, "
            "and copy the lines that begin with \"bp:\"",
            trace.damagedLines > 0 ? "undamaged " : "", c::Prefix(options.name).upper());

    // A terminal may still hold lines from before the firmware was updated, so the last line decides.
    const std::uint32_t hash = planHash(program);
    if (const std::uint32_t logged = trace.lines.back().planHash; logged != hash)
        return {0,
                1,
                std::nullopt,
                0,
                fmt::format("The log comes from plan {:08x}, and this is plan {:08x}.", logged, hash),
                "A header from another plan: export the header again, and rebuild and flash the firmware."};
    std::erase_if(trace.lines, [hash](const c::TraceLine& line) { return line.planHash != hash; });

    LogCheck check(program, options, samples);
    const std::optional<std::vector<Run>> runs = splitIntoRuns(check.program(), trace.lines);
    if (!runs)
        refuse("the log's layers are not those of this export: give the {} that the header was exported with",
               advice("--layout", "layout"));
    for (const Run& run : *runs)
        check.check(run);
    LogVerdict verdict = check.finish(trace);
    verdict.times = layerTimes(program, options, trace.timings);
    return verdict;
}

} // namespace binpoint
