#pragma once

#include "widgets/state/workspace.h"

namespace binpoint::ui {

/// Keeps the workspace's figures up to date: first on a few samples, so that an edit is answered at once, then on all,
/// and last the verdict.
class Evaluator : public QObject {
    Q_OBJECT
public:
    explicit Evaluator(Workspace& workspace);

    /// Happens by itself after every edit. Call it to go on after a cancellation.
    void evaluate();

private:
    /// Shows the figures, and starts on what they still lack.
    void adopt(const Figures& figures);

    Workspace& m_workspace;
    Job m_job;
    std::shared_ptr<const Revision> m_evaluated; ///< the one that the workspace's figures belong to
    std::shared_ptr<const Revision> m_cached;    ///< one with the comparator's graph and samples
    std::shared_ptr<Comparator> m_comparator;
};

} // namespace binpoint::ui
