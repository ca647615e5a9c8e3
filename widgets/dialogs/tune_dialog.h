#pragma once

#include "codegen/tune_for_export.h"
#include "widgets/dialogs/dialog.h"

namespace binpoint::ui {

class NumberField;
class Table;
class TradeOffPlot;

/// Searches for a plan that meets a goal, and offers every plan on the curve that it finds.
class TuneDialog : public Dialog {
    Q_OBJECT
public:
    TuneDialog(Workspace& workspace, QWidget* parent);

private:
    void search();
    void adopt(const ExportTuning& result, const TuneGoal& goal);
    void apply(int point);
    void showCurve();

    NumberField* m_agreement;
    NumberField* m_sqnr;
    NumberField* m_error;
    NumberField* m_drop;
    bool m_hasDecisions;
    NumberField* m_flash;
    NumberField* m_ram;
    NumberField* m_time;
    Segments* m_size;
    Segments* m_quality;
    TradeOffPlot* m_plot;
    Table* m_table;
    QLabel* m_status;
    std::vector<TunePoint> m_curve;
    Job m_job;
};

} // namespace binpoint::ui
