#include "codegen/c/memory/fitting.h"

#include "codegen/c/memory/segments.h"
#include "codegen/c/schedule/timing.h"

#include <algorithm>
#include <cmath>
#include <list>
#include <numeric>

namespace binpoint::c {
namespace {

class Fitter {
public:
    Fitter(const Program& program, const ExportOptions& options, int reserved, bool mayFuse)
        : m_program(program), m_options(options), m_reserved(reserved), m_mayFuse(mayFuse)
    {
        addSchedulers(options.optimize == Optimize::Size ? Optimize::Size : Optimize::Speed);
    }

    /// Concatenations are free unless that takes more memory than copying does.
    Fit fastest()
    {
        std::optional<Fit> best;
        for (Scheduler& scheduler : m_schedulers) {
            Fit fit = placed(scheduler, {});
            if (m_options.inputRows)
                fit = placed(scheduler, Segmenter(m_program, m_options, scheduler, fit.arena, m_mayFuse)
                                            .fastestWithin(INT64_MAX)
                                            .value()
                                            .segments);
            if (!best || fit.arena.bytes < best->arena.bytes)
                best = std::move(fit);
        }
        return std::move(best).value();
    }

    /// Shows `take` ever slower schedules that are smaller than all before, until it returns false.
    void search(std::int64_t below, const std::function<bool(Fit&&)>& take)
    {
        if (std::ranges::any_of(m_schedulers.front().homes(), [](const Home& home) { return home.ring.has_value(); }))
            addSchedulers(Optimize::Size);
        std::vector<std::pair<Segmenter::Way, Scheduler*>> ways;
        for (Scheduler& scheduler : m_schedulers)
            for (Segmenter::Way& way : waysOf(scheduler))
                ways.emplace_back(std::move(way), &scheduler);
        std::ranges::stable_sort(ways, {}, [](const auto& entry) { return entry.first.cycles; });
        for (const auto& [way, scheduler] : ways) {
            Fit fit = placed(*scheduler, way.segments, way.peakBytes);
            if (fit.arena.bytes >= below)
                continue;
            below = fit.arena.bytes;
            if (!take(std::move(fit)))
                return;
        }
    }

private:
    void addSchedulers(Optimize sharing)
    {
        const auto joins = [](const Home& home) { return std::ranges::count(home.operandsInPlace, true) > 0; };
        if (std::ranges::any_of(m_schedulers.emplace_back(m_program, m_options, sharing, true).homes(), joins))
            m_schedulers.emplace_back(m_program, m_options, sharing, false);
    }

    Fit placed(Scheduler& scheduler, const std::vector<Segment>& segments, std::int64_t goal = INT64_MAX) const
    {
        Fit fit{scheduler.schedule(segments)};
        fit.arena = planArena(m_program, fit.schedule, m_reserved, goal);
        return fit;
    }

    /// They do not depend on the budget, so that the least arena that is named can be asked for.
    std::vector<Segmenter::Way> waysOf(Scheduler& scheduler) const
    {
        constexpr int finestStep = 50; // each way is smaller than the last by that part of it
        const Segmenter segmenter(m_program, m_options, scheduler, placed(scheduler, {}).arena, m_mayFuse);
        const std::int64_t lowest = segmenter.lowestPeak();
        std::vector<Segmenter::Way> ways{segmenter.fastestWithin(INT64_MAX).value()};
        while (ways.back().peakBytes > lowest) {
            const std::int64_t peak = ways.back().peakBytes;
            ways.push_back(segmenter.fastestWithin(std::max(peak - peak / finestStep - 1, lowest)).value());
        }
        // Placing can take more than the peak, and then less scratch everywhere may still help.
        for (Segmenter::Way way : {ways.front(), ways.back()}) {
            for (Segment& segment : way.segments)
                segment.isLean = true;
            way.cycles = HUGE_VAL;
            ways.push_back(std::move(way));
        }
        return ways;
    }

    const Program& m_program;
    const ExportOptions& m_options;
    int m_reserved;
    bool m_mayFuse;
    std::list<Scheduler> m_schedulers;
};

} // namespace

Fit fitSchedule(const Program& program, const ExportOptions& options, int reserved, bool mayFuse)
{
    const std::int64_t budget = options.optimize == Optimize::Ram ? 0 : options.maxRamBytes.value_or(INT64_MAX);
    Fitter fitter(program, options, reserved, mayFuse);
    Fit best = fitter.fastest();
    if (best.arena.bytes > budget)
        fitter.search(best.arena.bytes, [&](Fit&& fit) {
            best = std::move(fit);
            return best.arena.bytes > budget;
        });
    return best;
}

std::vector<SchedulePoint> schedulePoints(const Program& program, const ExportOptions& options, int reserved)
{
    std::vector<SchedulePoint> points;
    const auto add = [&](Fit&& fit) {
        const std::vector<double> cycles = cyclesByNode(program, fit.schedule, options);
        points.push_back({fit.arena.bytes, std::accumulate(cycles.begin(), cycles.end(), 0.0)});
        return true;
    };
    Fitter fitter(program, options, reserved, true);
    add(fitter.fastest());
    fitter.search(points.front().arenaBytes, add);
    return points;
}

} // namespace binpoint::c
