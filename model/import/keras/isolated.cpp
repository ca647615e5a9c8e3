#include "model/import/keras/isolated.h"

#include "model/base/error.h"

#include <QTemporaryFile>

#ifdef Q_OS_UNIX
#include <cerrno>
#include <csignal>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#else
#include <mutex>
#endif

namespace binpoint::keras {

#ifdef Q_OS_UNIX

namespace {

enum Outcome { Done, Refused, Failed };

[[noreturn]] void runAsChild(const std::function<std::string()>& work, int seconds, QFile& answer)
{
    // A crash here is expected, so it goes without the program's handlers, a message or a core file.
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGALRM})
        std::signal(signal, SIG_DFL);
    close(STDERR_FILENO);
    const rlimit none{0, 0};
    const rlimit time{static_cast<rlim_t>(seconds), static_cast<rlim_t>(seconds)};
    setrlimit(RLIMIT_CORE, &none);
    setrlimit(RLIMIT_CPU, &time);
    alarm(30 * seconds); // in case it waits for a lock that another thread held when it was copied

    const auto finish = [&](Outcome outcome, std::string_view text) {
        _exit(answer.write(text.data(), std::ssize(text)) == std::ssize(text) && answer.flush() ? outcome : Failed);
    };
    try {
        finish(Done, work());
    } catch (const Error& error) {
        finish(Refused, error.what());
    } catch (const std::exception&) {
    }
    _exit(Failed);
}

} // namespace

std::optional<std::string> runIsolated(const std::function<std::string()>& work, int seconds)
{
    QTemporaryFile answer;
    if (!answer.open())
        refuse("reading it needs a temporary file: {}", answer.errorString().toStdString());
    const pid_t child = fork();
    if (child < 0)
        refuse("reading it needs another process, and the system starts none");
    if (child == 0)
        runAsChild(work, seconds, answer);

    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (!WIFEXITED(status) || WEXITSTATUS(status) >= Failed)
        return std::nullopt;
    answer.seek(0);
    std::string text = answer.readAll().toStdString();
    if (WEXITSTATUS(status) == Refused)
        throw Error(text);
    return text;
}

#else

std::optional<std::string> runIsolated(const std::function<std::string()>& work, int)
{
    static std::mutex turn;
    const std::scoped_lock lock(turn);
    return work();
}

#endif

} // namespace binpoint::keras
