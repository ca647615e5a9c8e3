#include "widgets/views/schedule_pane.h"

#include "codegen/c/blueprint.h"

namespace binpoint::ui {

SchedulePane::SchedulePane(Workspace& workspace)
    : TradeOffPlot(tr("Schedules"),
                   tr("Each point is a way to run the layers, all with the same results. The filled one is in use. "
                      "Click one to make its RAM the budget."),
                   tr("Planning…")),
      m_workspace(workspace), m_job(workspace.jobs())
{
    connect(this, &TradeOffPlot::pointChosen, this, &SchedulePane::choose);
}

void SchedulePane::refresh()
{
    const auto revision = m_workspace.revision();
    ExportSettings settings = ExportSettings::of(revision->project);
    settings.options.maxRamBytes.reset();
    settings.maxFlashBytes.reset();
    if (!m_revision || m_revision->graph() != revision->graph() || !haveSameResults(*m_revision, *revision) ||
        settings != m_settings) {
        m_revision = revision;
        m_settings = settings;
        m_schedules.clear();
        m_job.start(
            tr("Planning the memory"),
            [revision, settings](const Progress&) {
                return c::scheduleCurve(exportedProgram(*revision), settings.options);
            },
            [this](std::vector<SchedulePoint> schedules) {
                m_schedules = std::move(schedules);
                showPoints();
            });
    }
    showPoints();
}

void SchedulePane::showPoints()
{
    const std::optional<Board>& board = m_settings.options.board;
    const bool hasTime = board && board->timing;
    const std::optional<Footprint>& footprint = m_workspace.figures()->footprint;
    QList<QPointF> points;
    std::optional<int> current;
    for (const SchedulePoint& schedule : m_schedules) {
        if (footprint && footprint->arenaBytes == schedule.arenaBytes)
            current = static_cast<int>(points.size());
        points << QPointF(static_cast<double>(schedule.arenaBytes) / 1024,
                          hasTime ? schedule.cycles / board->megahertz / 1000
                                  : 100 * schedule.cycles / std::max(m_schedules.front().cycles, 1.0));
    }
    setPoints(points, tr("RAM (KB)"), hasTime ? tr("Est. time (ms)") : tr("Est. time (%)"), current);
}

void SchedulePane::choose(int point)
{
    ExportSettings settings = ExportSettings::of(m_workspace.revision()->project);
    settings.options.maxRamBytes = m_schedules[point].arenaBytes;
    if (settings.options.optimize == Optimize::Ram)
        settings.options.optimize = Optimize::Speed;
    m_workspace.editExportSettings(settings);
}

} // namespace binpoint::ui
