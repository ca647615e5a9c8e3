#pragma once

#include "widgets/parts/view.h"

namespace binpoint::ui {

class FixButton;
class Table;

/// Everything that blocks or endangers the chosen export.
class ProblemsView : public View {
    Q_OBJECT
public:
    explicit ProblemsView(Workspace& workspace);

protected:
    void refresh(Workspace::Changes changes) override;

private:
    Table* m_table;
    QLabel* m_verdict;
    FixButton* m_fix;
    QWidget* m_verdictBar;
    Problems m_problems;
};

/// Fills a table with problems, wrapping their text.
void showProblems(Table& table, const Problems& problems);

} // namespace binpoint::ui
