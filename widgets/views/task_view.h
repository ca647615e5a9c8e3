#pragma once

#include "widgets/parts/controls.h"
#include "widgets/parts/view.h"
#include "widgets/state/results.h"

class QSpinBox;

namespace binpoint::ui {

class ChartPlot;

/// All samples at once, in the charts that the model's task is judged by.
class TaskView : public View {
    Q_OBJECT
public:
    explicit TaskView(Workspace& workspace);

protected:
    void refresh(Workspace::Changes changes) override;

private:
    void showChoices(bool isNewModel);
    void drawCharts();

    QLabel* m_measure;
    Segments* m_kind;
    QComboBox* m_output;
    QSpinBox* m_element;
    std::array<QLabel*, 2> m_titles;
    std::array<ChartPlot*, 2> m_plots;
    std::shared_ptr<const Results> m_results;
    Job m_job;
};

} // namespace binpoint::ui
