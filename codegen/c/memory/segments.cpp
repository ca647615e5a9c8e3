#include "codegen/c/memory/segments.h"

#include "codegen/c/schedule/timing.h"

#include <algorithm>
#include <cmath>

namespace binpoint::c {
namespace {

/// In a longer fusion the line buffers outweigh what it saves.
constexpr int mostFusedLayers = 48;

std::int64_t scratchBytes(const Kernel& kernel)
{
    std::int64_t bytes = 0;
    for (const Scratch& scratch : kernel.scratch)
        bytes += roundedUp(std::int64_t{scratch.count} * typeBytes(scratch.type), 4);
    return bytes;
}

} // namespace

Segmenter::Segmenter(const Program& program, const ExportOptions& options, Scheduler& scheduler, const Arena& plain,
                     bool mayFuse)
    : m_program(program), m_graph(*program.graph), m_options(options), m_scheduler(scheduler),
      m_buffers(m_graph.size()), m_liveBytes(m_graph.size()), m_bornBytes(m_graph.size())
{
    for (const ArenaBuffer& buffer : plain.buffers) {
        if (buffer.scratch)
            continue;
        m_buffers[buffer.node] = buffer;
        m_bornBytes[buffer.firstUse] += buffer.bytes;
        for (NodeId id = buffer.firstUse; id <= buffer.lastUse; ++id)
            m_liveBytes[id] += buffer.bytes;
    }
    const Fuser& fuser = scheduler.fuser();
    for (NodeId first = 0; first < m_graph.size(); ++first) {
        addOptions(first, first, nullptr);
        for (NodeId last = first, layers = 0;
             mayFuse && fuser.useOf(first) && last < m_graph.size() && layers < mostFusedLayers; ++last) {
            if (m_graph[last].is<op::Constant>())
                continue;
            if (!fuser.useOf(last))
                break;
            if (++layers > 1)
                if (const std::optional<Fusion> fusion = fuser.fuse(first, last))
                    addOptions(first, last, &*fusion);
        }
    }
    if (options.inputRows)
        keepInputOut();
}

void Segmenter::keepInputOut()
{
    const auto holdsInput = [&](const Option& option) {
        const Segment& segment = option.segment;
        return segment.first == 0 &&
               (!segment.isFused || m_scheduler.fuser().fuse(0, segment.last).value().members[0].isWhole());
    };
    if (std::ranges::any_of(m_choices,
                            [&](const Option& option) { return option.segment.first == 0 && !holdsInput(option); }))
        std::erase_if(m_choices, holdsInput);
}

void Segmenter::addOptions(NodeId first, NodeId last, const Fusion* fusion)
{
    const std::int64_t tensors = tensorBytes(first, last, fusion) - (fusion ? overlapFused(*fusion, last) : 0);
    for (const bool isLean : {false, true}) {
        Option option{{first, last, fusion != nullptr, isLean}};
        for (NodeId id = first; id <= last; ++id) {
            const Kernel& kernel = m_scheduler.kernel(id, option.segment);
            option.peakBytes =
                std::max(option.peakBytes, tensors + scratchBytes(kernel) - (fusion ? 0 : overlapAlone(id, kernel)));
            const double alone = cyclesOf(m_program, id, m_scheduler.kernel(id, {}), nullptr, m_options);
            // A gain from fusing or from a lean kernel would only be the estimate's error.
            option.cycles +=
                fusion || isLean
                    ? std::max(cyclesOf(m_program, id, kernel, fusion ? fusion->find(id) : nullptr, m_options),
                               alone + 1)
                    : alone;
        }
        if (!isLean || option.peakBytes < m_choices.back().peakBytes)
            m_choices.push_back(option);
    }
}

std::int64_t Segmenter::tensorBytes(NodeId first, NodeId last, const Fusion* fusion) const
{
    std::int64_t bytes = m_liveBytes[first];
    for (NodeId id = first + 1; id <= last; ++id)
        bytes += m_bornBytes[id];
    if (fusion)
        for (const Fusion::Member& member : fusion->members)
            bytes -= std::int64_t{m_buffers[member.node].bytes} / member.rows * (member.rows - member.held);
    return bytes;
}

std::int64_t Segmenter::overlapAlone(NodeId id, const Kernel& kernel) const
{
    std::int64_t overlap = 0;
    for (std::size_t operand = 0; operand < kernel.operands.size() && m_buffers[id].firstUse == id; ++operand) {
        const ArenaBuffer& read = m_buffers[m_scheduler.homes()[m_graph[id].inputs[operand]].owner];
        if (const std::optional<std::int64_t> lead = kernel.operands[operand].lead; lead && read.lastUse == id)
            overlap = std::max(overlap, std::min<std::int64_t>(m_buffers[id].bytes - *lead, read.bytes));
    }
    return overlap;
}

std::int64_t Segmenter::overlapFused(const Fusion& fusion, NodeId last) const
{
    std::int64_t overlap = 0;
    for (const Fusion::Member& reader : fusion.members)
        for (const NodeId operand : m_graph[reader.node].inputs) {
            const ArenaBuffer& read = m_buffers[m_scheduler.homes()[operand].owner];
            if (fusion.writerOf(operand) || read.bytes == 0 || read.lastUse > last)
                continue;
            for (const Fusion::Member& result : fusion.members)
                if (result.owner == result.node && result.isWhole())
                    overlap = std::max(overlap, std::min<std::int64_t>(m_buffers[result.node].bytes -
                                                                           leadOver(m_program, m_scheduler.homes(),
                                                                                    fusion, result, read.node),
                                                                       read.bytes));
        }
    return overlap;
}

std::optional<Segmenter::Way> Segmenter::fastestWithin(std::int64_t bytes) const
{
    // By node: the fewest cycles for all before it, and the last option on that way.
    std::vector<std::pair<double, const Option*>> best(m_graph.size() + 1, {HUGE_VAL, nullptr});
    best[0].first = 0;
    for (const Option& option : m_choices)
        if (const double cycles = best[option.segment.first].first + option.cycles;
            option.peakBytes <= bytes && cycles < best[option.segment.last + 1].first)
            best[option.segment.last + 1] = {cycles, &option};
    if (!best.back().second)
        return std::nullopt;
    Way way{.cycles = best.back().first};
    for (const Option* option = best.back().second; option; option = best[option->segment.first].second) {
        way.segments.push_back(option->segment);
        way.peakBytes = std::max(way.peakBytes, option->peakBytes);
    }
    return way;
}

std::int64_t Segmenter::lowestPeak() const
{
    std::vector<std::int64_t> lowest(m_graph.size() + 1, INT64_MAX);
    lowest[0] = 0;
    for (const Option& option : m_choices)
        lowest[option.segment.last + 1] =
            std::min(lowest[option.segment.last + 1], std::max(lowest[option.segment.first], option.peakBytes));
    return lowest.back();
}

} // namespace binpoint::c
