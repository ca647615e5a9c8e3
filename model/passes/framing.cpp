#include "model/passes/framing.h"

#include "model/graph/shape_rules.h"
#include "model/passes/editor.h"
#include "model/sim/kernels.h"

#include <algorithm>
#include <utility>

namespace binpoint::passes {
namespace {

/// A tensor whose every element is one of a source's times a factor, or a zero.
struct Picks {
    NodeId source = 0;
    std::vector<float> places; ///< from 1, and 0 for a zero
    std::vector<float> factors;
    bool onlyReshapes = true;
};

/// Follows at most so many nodes back, by running them on the places themselves.
Picks picksOf(const Graph& graph, NodeId id, int depth)
{
    const Node& node = graph[id];
    const auto itself = [&] {
        const std::vector<int> places = countFrom(1, node.size());
        return Picks{id, {places.begin(), places.end()}, std::vector<float>(places.size(), 1)};
    };
    const auto* constant = node.inputs.size() == 2 ? graph[node.inputs[1]].as<op::Constant>() : nullptr;
    const bool weighs = constant && node.is<op::Binary>() &&
                        node.as<op::Binary>()->kind == op::Binary::Kind::Multiply && !node.clamp.active() &&
                        graph[node.inputs[0]].shape == node.shape;
    const bool moves = node.is<op::Reshape, op::Transpose, op::Slice, op::Concat>() ||
                       (node.is<op::Pad>() && keepsValues(node)) || (constant && node.is<op::Gather>());
    if (depth == 0 || node.loop >= 0 || (!weighs && !moves))
        return itself();
    std::vector<Picks> operands;
    for (const NodeId input : node.is<op::Concat>() ? node.inputs : std::vector{node.inputs[0]})
        operands.push_back(picksOf(graph, input, node.is<op::Concat>() ? std::min(depth - 1, 2) : depth - 1));
    if (std::ranges::count(operands, operands[0].source, &Picks::source) != std::ssize(operands))
        return itself();
    const auto computed = [&](std::vector<float> Picks::*list) {
        std::vector<const float*> pointers;
        for (const Picks& operand : operands)
            pointers.push_back((operand.*list).data());
        if (pointers.size() < node.inputs.size())
            pointers.push_back(constant->values->data());
        std::vector<float> values(node.size());
        floatKernel(graph, id)(pointers, values);
        return values;
    };
    return {operands[0].source, weighs ? operands[0].places : computed(&Picks::places), computed(&Picks::factors),
            operands[0].onlyReshapes && node.is<op::Reshape>()};
}

class FrameFinder {
public:
    FrameFinder(const Graph& graph, NodeId id, Picks picks)
        : m_old(*graph[id].as<op::Spectrum>()), m_picks(std::move(picks)),
          m_rowLength(graph[graph[id].inputs[0]].shape[1]), m_framesOfRow(graph[id].shape[1]),
          m_frames(graph[id].shape[0] * m_framesOfRow), m_samples(graph[m_picks.source].size())
    {
    }

    std::optional<op::Spectrum> spectrum() const
    {
        using enum op::Spectrum::Border;
        op::Spectrum found = m_old;
        std::vector<bool> isUsed(found.window.size());
        for (int tap = 0; tap < std::ssize(isUsed); ++tap) {
            int frame = 0;
            while (frame < m_frames && placeAt(frame, tap) < 0)
                ++frame;
            isUsed[tap] = frame < m_frames;
            found.window[tap] *= isUsed[tap] ? m_picks.factors[elementAt(frame, tap)] : 0;
        }
        while (isUsed.size() > 1 && !isUsed.back())
            isUsed.pop_back();
        found.window.resize(isUsed.size());
        const int size = static_cast<int>(isUsed.size());
        const int middle = m_frames / 2;
        const int tap = (size + static_cast<int>(std::ranges::find(isUsed, true) - isUsed.begin())) / 2 % size;
        found.hop = m_frames > 1 ? placeAt(middle, tap) - placeAt(middle - 1, tap) : m_old.hop;
        if (found.hop < 1 || std::int64_t{found.hop} * (m_frames - 1) > 2 * std::int64_t{m_samples})
            return std::nullopt;
        found.padBefore = middle * found.hop + tap - placeAt(middle, tap);
        found.padAfter = (m_frames - 1) * found.hop + size - found.padBefore - m_samples;
        for (const op::Spectrum::Border border : {Zeros, Reflect, Symmetric})
            if (found.border = border;
                (border == Zeros || std::max(found.padBefore, found.padAfter) < m_samples) && matches(found, isUsed))
                return found;
        return std::nullopt;
    }

private:
    std::size_t elementAt(int frame, int tap) const
    {
        return frame / m_framesOfRow * m_rowLength + frame % m_framesOfRow * m_old.hop + tap;
    }
    int placeAt(int frame, int tap) const { return static_cast<int>(m_picks.places[elementAt(frame, tap)]) - 1; }

    bool matches(const op::Spectrum& found, const std::vector<bool>& isUsed) const
    {
        for (int frame = 0; frame < m_frames; ++frame)
            for (int tap = 0; tap < std::ssize(isUsed); ++tap)
                if (const int place = placeAt(frame, tap);
                    isUsed[tap] &&
                    (place != found.sampleAt(frame * found.hop + tap - found.padBefore, m_samples) ||
                     (place >= 0 && m_old.window[tap] * m_picks.factors[elementAt(frame, tap)] != found.window[tap])))
                    return false;
        return true;
    }

    const op::Spectrum& m_old;
    Picks m_picks;
    int m_rowLength;
    int m_framesOfRow;
    int m_frames;
    int m_samples;
};

} // namespace

bool absorbFraming(Graph& graph, NodeId id)
{
    constexpr int deepest = 12;
    constexpr int mostExact = 1 << 24; // places are floats
    const auto* old = graph[id].as<op::Spectrum>();
    if (!old || graph[id].loop >= 0 || old->padBefore != 0 || old->padAfter != 0 || old->emphasis != 0 ||
        old->removesMean || old->roundingNoise != 0)
        return false;
    for (int depth = deepest; depth > 0; --depth) {
        Picks picks = picksOf(graph, graph[id].inputs[0], depth);
        const NodeId source = picks.source;
        const int samples = graph[source].size();
        // One row that is only reshaped has nothing left to absorb, but many are frames that do not overlap.
        if ((picks.onlyReshapes && graph[id].shape[0] == 1) || samples >= mostExact ||
            (picks.onlyReshapes && graph[id].shape[1] > 1))
            return false;
        if (const std::optional<op::Spectrum> found = FrameFinder(graph, id, std::move(picks)).spectrum()) {
            Node spectrum = graph[id];
            spectrum.operation = *found;
            spectrum.shape[1] *= std::exchange(spectrum.shape[0], 1);
            const Node row{.operation = op::Reshape{{1, samples}},
                           .inputs = {source},
                           .shape = {1, samples},
                           .sources = spectrum.sources};
            replaceByChain(graph, id, {row, spectrum});
            return true;
        }
    }
    return false;
}

} // namespace binpoint::passes
