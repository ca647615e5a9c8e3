#pragma once

#include "widgets/parts/controls.h"
#include "widgets/state/jobs.h"

#include <QTimer>

class QProgressBar;

namespace binpoint::ui {

/// What is running, how far it is, and Cancel. It stays hidden for work that ends at once.
class JobStatus : public QWidget {
public:
    /// For all jobs, or only for the one given.
    explicit JobStatus(Jobs& jobs, Job* only = nullptr);

private:
    Job* shownJob() const;
    void poll();

    Jobs& m_jobs;
    Job* m_only;
    QLabel* m_text;
    QProgressBar* m_bar;
    QTimer m_timer;
};

} // namespace binpoint::ui
