#include "codegen/c/schedule/timing.h"

namespace binpoint::c {

double cyclesOf(const Program& program, NodeId id, const Kernel& kernel, const Fusion::Member* member,
                const ExportOptions& options)
{
    const std::optional<FlashTiming> flash = options.board ? options.board->timing : std::nullopt;
    double cycles = 0;
    if (!kernel.isIdle()) {
        std::int64_t constantBytes = 0;
        for (const Constant& constant : kernel.constants)
            constantBytes += options.externalWeights ? 0 : std::ssize(constant.numbers->bytes);
        cycles = cyclesOf(kernel.work, constantBytes, options.target, flash) *
                 (member ? member->rows : program.graph->repeats(id));
    }
    if (member && member->owner == id) {
        const double rowWords = (*program.graph)[id].size() / 4.0 * typeBytes(tensorType(program, id)) / member->rows;
        const Work turns{{{Effort::Pixel, member->rows},
                          {Effort::Copy, rowWords * (member->rows - member->held) * (member->held - 1)}}};
        cycles += cyclesOf(turns, 0, options.target, flash);
    }
    return cycles;
}

std::vector<double> cyclesByNode(const Program& program, const Schedule& schedule, const ExportOptions& options)
{
    std::vector<double> cycles;
    for (NodeId id = 0; id < program.graph->size(); ++id) {
        const Fusion* fusion = schedule.fusionOf(id);
        cycles.push_back(cyclesOf(program, id, schedule.kernels[id], fusion ? fusion->find(id) : nullptr, options));
    }
    return cycles;
}

} // namespace binpoint::c
