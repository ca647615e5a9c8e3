#pragma once

#include "codegen/c/footprint.h"
#include "widgets/parts/trade_off_plot.h"
#include "widgets/state/workspace.h"

namespace binpoint::ui {

/// The schedules as a curve of time against RAM. A click makes one's arena the budget.
class SchedulePane : public TradeOffPlot {
    Q_OBJECT
public:
    explicit SchedulePane(Workspace& workspace);

    /// For the workspace's figures, which must have a footprint and not be stale.
    void refresh();

private:
    void showPoints();
    void choose(int point);

    Workspace& m_workspace;
    Job m_job;
    std::vector<SchedulePoint> m_schedules;
    // What they are for. The options have no budget.
    std::shared_ptr<const Revision> m_revision;
    ExportSettings m_settings;
};

} // namespace binpoint::ui
