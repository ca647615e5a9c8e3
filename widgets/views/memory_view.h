#pragma once

#include "widgets/parts/view.h"

namespace binpoint::ui {

class ArenaPlot;
class NumberField;
class SchedulePane;
class Table;

/// Where the export's RAM and flash go.
class MemoryView : public View {
    Q_OBJECT
public:
    explicit MemoryView(Workspace& workspace);

protected:
    void refresh(Workspace::Changes changes) override;

private:
    class Gauge;

    void showRam(const Footprint& footprint, std::optional<std::int64_t> budget);
    void showFlash(const Footprint& footprint, std::optional<std::int64_t> budget);
    void editBudgets();

    QLabel* m_ramTotal;
    QLabel* m_peak;
    NumberField* m_ramBudget;
    ArenaPlot* m_arena;
    QLabel* m_flashTotal;
    NumberField* m_flashBudget;
    Gauge* m_gauge;
    Table* m_table;
    SchedulePane* m_schedules;
    std::vector<NodeId> m_nodes; ///< those with constants, the largest first
};

} // namespace binpoint::ui
