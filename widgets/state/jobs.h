#pragma once

#include "model/base/progress.h"

#include <QObject>
#include <QThreadPool>

#include <memory>
#include <vector>

namespace binpoint::ui {

class Job;

/// The threads that one window's jobs run on. It outlives the jobs, and waits for their work when it goes.
class Jobs : public QObject {
    Q_OBJECT
public:
    Jobs();
    ~Jobs() override;

    /// In the order that they started.
    const std::vector<Job*>& running() const { return m_running; }
    bool idle() const { return m_running.empty(); }
    void cancelAll();

signals:
    void changed();

private:
    friend class Job;
    QThreadPool m_pool;
    std::vector<Job*> m_running;
};

/// One kind of background work, in which the latest request wins: the one before it is stopped and its result dropped.
class Job : public QObject {
    Q_OBJECT
public:
    explicit Job(Jobs& jobs) : m_jobs(jobs) {}
    ~Job() override;

    /// Calls work(progress) on another thread, then done(result) on this one. The work must own all that it reads.
    template <class Work, class Done>
    void start(const QString& title, Work work, Done done)
    {
        launch(title, [work = std::move(work), done = std::move(done)](const Progress& progress) -> Delivery {
            return [done, result = work(progress)]() mutable { done(std::move(result)); };
        });
    }

    /// Drops the running request without a signal.
    void drop();
    /// Drops it at the user's wish.
    void cancel();

    bool running() const { return m_request != nullptr; }
    /// The title, and the stage that the work last reported.
    QString status() const;
    /// From 0 to 1.
    double shareDone() const;

signals:
    void failed(const QString& message);
    void cancelled();

private:
    struct Request;
    using Delivery = std::function<void()>;

    void launch(const QString& title, std::function<Delivery(const Progress&)> work);
    void deliver(const Delivery& delivery);

    Jobs& m_jobs;
    std::shared_ptr<Request> m_request;
};

/// What to tell the user about an exception: a refusal as it stands, anything else as Binpoint's own fault.
QString failureText(const std::exception& exception);

} // namespace binpoint::ui
