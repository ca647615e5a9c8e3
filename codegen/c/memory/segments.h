#pragma once

#include "codegen/c/memory/arena.h"

namespace binpoint::c {

/// Every way to run each stretch of a program, with what it would need, and the fastest way through them all.
class Segmenter {
public:
    /// `plain` is the arena of the scheduler's plain schedule, and tells how long each tensor lives.
    Segmenter(const Program& program, const ExportOptions& options, Scheduler& scheduler, const Arena& plain,
              bool mayFuse);

    struct Way {
        std::vector<Segment> segments;
        std::int64_t peakBytes = 0; ///< an estimate of the arena, which has yet to be placed
        double cycles = 0;
    };

    /// Nothing if none has so low a peak.
    std::optional<Way> fastestWithin(std::int64_t bytes) const;
    std::int64_t lowestPeak() const;

private:
    struct Option {
        Segment segment;
        std::int64_t peakBytes = 0;
        double cycles = 0;
    };

    void addOptions(NodeId first, NodeId last, const Fusion* fusion);
    std::int64_t tensorBytes(NodeId first, NodeId last, const Fusion* fusion) const;
    std::int64_t overlapAlone(NodeId id, const Kernel& kernel) const;
    std::int64_t overlapFused(const Fusion& fusion, NodeId last) const;
    void keepInputOut();

    const Program& m_program;
    const Graph& m_graph;
    const ExportOptions& m_options;
    Scheduler& m_scheduler;
    std::vector<ArenaBuffer> m_buffers;    ///< by node that owns its memory; the others have no bytes
    std::vector<std::int64_t> m_liveBytes; ///< by node: of the tensors, when it runs alone
    std::vector<std::int64_t> m_bornBytes; ///< by node: of those that come to life with it
    std::vector<Option> m_choices;         ///< by their first node
};

} // namespace binpoint::c
