#pragma once

#include "model/verdict/plan_trial.h"
#include "widgets/parts/controls.h"
#include "widgets/parts/view.h"

class QCheckBox;

namespace binpoint::ui {

class Table;

/// The plans that the project keeps by name, beside the current one.
class PlansView : public View {
    Q_OBJECT
public:
    explicit PlansView(Workspace& workspace);

    void focusName();

protected:
    void refresh(Workspace::Changes changes) override;

private:
    struct Entry {
        NamedPlan plan;
        std::shared_ptr<const PlanTrial> trial; ///< null while it is being tried, and if that failed
        std::optional<Footprint> memory;
        QString failure;
    };

    static std::vector<Entry> measured(const Revision& revision, const std::vector<Entry>& known,
                                       const Progress& progress);
    void measure();
    void showPlans();
    void showLayers();
    void keep();
    /// Null unless a kept plan is selected.
    const NamedPlan* chosenPlan() const;
    void enableButtons();

    QLineEdit* m_name;
    QPushButton* m_apply;
    QPushButton* m_forget;
    Table* m_plans;
    Segments* m_tensor;
    QCheckBox* m_onlyDiffering;
    Table* m_layers;
    QLabel* m_hint;
    Job m_job;
    std::shared_ptr<const Revision> m_measuredFor;
    std::vector<Entry> m_kept;
    std::shared_ptr<const std::vector<Entry>> m_shown; ///< the current plan, and then the kept ones
    std::vector<NodeId> m_nodes;
};

} // namespace binpoint::ui
