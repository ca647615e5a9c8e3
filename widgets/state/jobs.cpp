#include "widgets/state/jobs.h"

#include "model/base/error.h"

#include <atomic>
#include <mutex>

namespace binpoint::ui {

struct Job::Request {
    QString title;
    std::atomic<bool> dropped = false;
    std::mutex mutex;
    std::string stage;
    double done = 0;

    bool report(const std::string& newStage, double newDone)
    {
        const std::scoped_lock lock(mutex);
        stage = newStage;
        done = newDone;
        return !dropped;
    }
};

Jobs::Jobs()
{
    // Each job spreads over the cores by itself. These threads only keep a short job from waiting behind a long one.
    m_pool.setMaxThreadCount(16);
}

Jobs::~Jobs()
{
    m_pool.waitForDone();
}

void Jobs::cancelAll()
{
    for (Job* job : std::vector(m_running))
        job->cancel();
}

Job::~Job()
{
    drop();
}

void Job::launch(const QString& title, std::function<Delivery(const Progress&)> work)
{
    drop();
    m_request = std::make_shared<Request>();
    m_request->title = title;
    m_jobs.m_running.push_back(this);
    // `this` may be gone when the work ends, but then the request has been dropped.
    m_jobs.m_pool.start([this, jobs = &m_jobs, request = m_request, work = std::move(work)] {
        Delivery delivery;
        try {
            const Progress progress(std::bind_front(&Request::report, request.get()));
            progress.report(0);
            delivery = work(progress);
        } catch (const std::exception& exception) {
            delivery = [this, text = failureText(exception)] { emit failed(text); };
        }
        QMetaObject::invokeMethod(jobs, [this, request, delivery = std::move(delivery)] {
            if (!request->dropped)
                deliver(delivery);
        });
    });
    emit m_jobs.changed();
}

void Job::deliver(const Delivery& delivery)
{
    drop();
    delivery();
}

void Job::drop()
{
    if (!m_request)
        return;
    m_request->dropped = true;
    m_request.reset();
    std::erase(m_jobs.m_running, this);
    QMetaObject::invokeMethod(&m_jobs, &Jobs::changed, Qt::QueuedConnection); // by then a successor may have started
}

void Job::cancel()
{
    if (!running())
        return;
    drop();
    emit cancelled();
}

QString Job::status() const
{
    if (!m_request)
        return {};
    const std::scoped_lock lock(m_request->mutex);
    const QString stage = QString::fromStdString(m_request->stage);
    const bool addsNothing = stage.isEmpty() || m_request->title.startsWith(stage, Qt::CaseInsensitive);
    return addsNothing ? m_request->title : m_request->title + ": " + stage;
}

double Job::shareDone() const
{
    if (!m_request)
        return 0;
    const std::scoped_lock lock(m_request->mutex);
    return m_request->done;
}

QString failureText(const std::exception& exception)
{
    if (dynamic_cast<const Error*>(&exception))
        return QString::fromUtf8(exception.what());
    if (dynamic_cast<const std::bad_alloc*>(&exception))
        return "There is not enough memory for this.";
    return QString("Binpoint has a fault, which is worth reporting: %1").arg(QString::fromUtf8(exception.what()));
}

} // namespace binpoint::ui
