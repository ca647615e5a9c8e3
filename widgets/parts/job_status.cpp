#include "widgets/parts/job_status.h"

#include <QProgressBar>

namespace binpoint::ui {
namespace {

constexpr int pollMilliseconds = 150;
constexpr int barSteps = 1000;

} // namespace

JobStatus::JobStatus(Jobs& jobs, Job* only)
    : m_jobs(jobs), m_only(only), m_text(new ShortLabel(Tone::Muted)), m_bar(named(new QProgressBar, tr("Progress")))
{
    QPushButton* cancel = button(tr("Cancel"));
    cancel->setFlat(true);
    cancel->setStyleSheet("padding: 1px 8px");
    setObjectName("jobStatus");
    m_bar->setTextVisible(false);
    m_bar->setFixedWidth(140);
    setLayout(row({m_text, m_bar, cancel}, {}, 10));
    QSizePolicy policy = sizePolicy();
    policy.setRetainSizeWhenHidden(true);
    setSizePolicy(policy);
    hide();

    m_timer.setInterval(pollMilliseconds);
    connect(&m_timer, &QTimer::timeout, this, &JobStatus::poll);
    connect(cancel, &QPushButton::clicked, this, [this] { m_only ? m_only->cancel() : m_jobs.cancelAll(); });
    connect(&jobs, &Jobs::changed, this, [this] {
        if (!shownJob())
            poll();
        else if (!m_timer.isActive())
            m_timer.start();
    });
}

Job* JobStatus::shownJob() const
{
    if (m_only)
        return m_only->running() ? m_only : nullptr;
    return m_jobs.idle() ? nullptr : m_jobs.running().front();
}

void JobStatus::poll()
{
    const Job* job = shownJob();
    setVisible(job != nullptr);
    if (!job) {
        m_timer.stop();
        return;
    }
    m_text->setText(job->status());
    m_bar->setMaximum(job->shareDone() > 0 ? barSteps : 0);
    m_bar->setValue(qRound(job->shareDone() * barSteps));
}

} // namespace binpoint::ui
