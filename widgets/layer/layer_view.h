#pragma once

#include "widgets/parts/controls.h"
#include "widgets/parts/view.h"

namespace binpoint::ui {

class CandidateTable;
class FormatEditor;
class Table;
class TensorPane;

/// The selected layer or block: what it is, how its values are spread, and its formats.
class LayerView : public View {
    Q_OBJECT
public:
    explicit LayerView(Workspace& workspace);

protected:
    void refresh(Workspace::Changes changes) override;

private:
    void showTitle();
    void showFigures();
    void showAttributes();

    QLabel* m_name;
    QLabel* m_summary;
    QLabel* m_figures;
    QToolButton* m_save;
    FormatEditor* m_outputEditor;
    FormatEditor* m_weightEditor;
    TensorPane* m_pane;
    CandidateTable* m_candidates;
    Table* m_attributes;
};

} // namespace binpoint::ui
