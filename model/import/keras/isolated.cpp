#include "model/import/keras/isolated.h"

#include "model/base/error.h"

#include <QCoreApplication>
#include <QFile>
#include <QProcess>

#ifdef Q_OS_UNIX
#include <sys/resource.h>
#include <unistd.h>
#else
#include <mutex>
#endif

namespace binpoint::keras {

#ifdef Q_OS_UNIX

namespace {

/// Set only for the child: the seconds that it may take.
constexpr const char* childVariable = "BINPOINT_ISOLATED_SECONDS";

/// The child's exit status. A sanitizer exits with 1.
enum Outcome { Done, Failed, Refused };

[[noreturn]] void runAsChild(IsolatedWork::Function work, rlim_t seconds)
{
    const rlimit none{0, 0}; // a crash here is expected, and leaves no core file
    const rlimit time{seconds, seconds};
    setrlimit(RLIMIT_CORE, &none);
    setrlimit(RLIMIT_CPU, &time);

    QFile input;
    QFile answer;
    if (!input.open(STDIN_FILENO, QFile::ReadOnly) || !answer.open(STDOUT_FILENO, QFile::WriteOnly))
        _exit(Failed);
    const auto finish = [&](Outcome outcome, std::string_view text) {
        _exit(answer.write(text.data(), std::ssize(text)) == std::ssize(text) && answer.flush() ? outcome : Failed);
    };
    try {
        const QByteArray bytes = input.readAll();
        finish(Done, work({bytes.begin(), bytes.end()}));
    } catch (const Error& error) {
        finish(Refused, error.what());
    } catch (const std::exception&) {
    }
    _exit(Failed);
}

} // namespace

IsolatedWork::IsolatedWork(Function work) noexcept : m_work(work)
{
    if (const int seconds = qEnvironmentVariableIntValue(childVariable); seconds > 0)
        runAsChild(m_work, seconds);
}

std::optional<std::string> IsolatedWork::run(std::string_view input, int seconds) const
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert(childVariable, QString::number(seconds));
    QProcess child;
    child.setProcessEnvironment(environment);
    child.start(QCoreApplication::applicationFilePath(), {});
    if (!child.waitForStarted())
        refuse("reading it needs another process: {}", child.errorString().toStdString());
    child.write(input.data(), std::ssize(input));
    child.closeWriteChannel();
    child.waitForFinished(-1);

    const int outcome = child.exitStatus() == QProcess::NormalExit ? child.exitCode() : Failed;
    if (outcome == Refused)
        throw Error(child.readAllStandardOutput().toStdString());
    if (outcome != Done)
        return std::nullopt;
    return child.readAllStandardOutput().toStdString();
}

#else

IsolatedWork::IsolatedWork(Function work) noexcept : m_work(work) {}

std::optional<std::string> IsolatedWork::run(std::string_view input, int) const
{
    static std::mutex turn;
    const std::scoped_lock lock(turn);
    return m_work(input);
}

#endif

} // namespace binpoint::keras
