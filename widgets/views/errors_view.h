#pragma once

#include "model/analysis/diagnosis.h"
#include "widgets/parts/view.h"

class QScrollArea;

namespace binpoint::ui {

class Table;

/// Where the accuracy went, and what would bring it back.
class ErrorsView : public View {
    Q_OBJECT
public:
    explicit ErrorsView(Workspace& workspace);

protected:
    void refresh(Workspace::Changes changes) override;

private:
    void diagnoseRevision();
    void showLayers();
    void showSuggestions();
    QLayout* suggestionRow(const Suggestion& suggestion);

    Table* m_table;
    QScrollArea* m_suggestions;
    Job m_job;
    std::shared_ptr<const Revision> m_diagnosed;
    std::shared_ptr<const Diagnosis> m_diagnosis;
    std::vector<NodeId> m_nodes;
};

} // namespace binpoint::ui
