#pragma once

#include "widgets/parts/table.h"
#include "widgets/state/workspace.h"

namespace binpoint::ui {

/// Four formats for the selected layer's output. A click pins one, and the one under the pointer is tried on the model.
class CandidateTable : public Table {
    Q_OBJECT
public:
    explicit CandidateTable(Workspace& workspace);

    /// Hides itself if the selection has no one format.
    void refresh();

signals:
    /// With nothing when the pointer leaves.
    void previewed(std::optional<binpoint::QFormat> format, const QString& effect);

private:
    class Trials;

    void preview(std::optional<int> row);

    Workspace& m_workspace;
    std::array<Score, 4> m_scores;
    std::shared_ptr<Trials> m_trials; ///< for the revision on show
    Job m_job;
};

} // namespace binpoint::ui
