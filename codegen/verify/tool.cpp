#include "codegen/verify/tool.h"

#include "model/base/error.h"

#include <QDeadlineTimer>
#include <QDir>
#include <QProcess>
#include <QScopeGuard>
#include <QStandardPaths>
#include <map>

namespace binpoint::c {
namespace {

constexpr int heartbeatMs = 50;

std::string packageOf(const std::string& program)
{
    for (const std::string cross : {"arm-none-eabi", "riscv64-unknown-elf", "avr"})
        if (program.starts_with(cross + "-"))
            return (program.ends_with("gcc") ? "gcc-" : "binutils-") + cross;
    static const std::map<std::string, std::string> packages{{"size", "binutils"},
                                                             {"cc", "gcc"},
                                                             {"gcc", "gcc"},
                                                             {"clang", "clang"},
                                                             {"qemu-system-arm", "qemu-system-arm"},
                                                             {"qemu-system-riscv32", "qemu-system-misc"},
                                                             {"simavr", "simavr"}};
    return packages.contains(program) ? packages.at(program) : "";
}

} // namespace

Command operator+(Command command, const Command& more)
{
    command.insert(command.end(), more.begin(), more.end());
    return command;
}

Command wordsOfVariable(const char* name)
{
    Command words;
    for (const QString& word : QProcess::splitCommand(qEnvironmentVariable(name)))
        words.push_back(word.toStdString());
    return words;
}

void requireTools(const std::vector<std::string>& programs)
{
    Problems problems;
    for (const std::string& program : programs) {
        if (!QStandardPaths::findExecutable(QString::fromStdString(program)).isEmpty())
            continue;
        const std::string package = packageOf(program);
        const Problem problem{Problem::Severity::Error,
                              {},
                              package.empty()
                                  ? fmt::format("{} was not found", program)
                                  : fmt::format("{} was not found: install the package {}", program, package)};
        if (std::ranges::count(problems, problem) == 0)
            problems.push_back(problem);
    }
    refuseIfErrors("cannot build and run the export", problems);
}

ToolResult runTool(const Command& command, const Path& folder, std::chrono::milliseconds patience,
                   const Heartbeat& heartbeat)
{
    QStringList words;
    for (const std::string& word : command)
        words.append(QString::fromStdString(word));
    QProcess process;
    process.setWorkingDirectory(QDir(folder).path());
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.setStandardInputFile(QProcess::nullDevice());
    process.start(words.front(), words.mid(1));
    if (!process.waitForStarted())
        refuse("cannot start {}: {}", command.front(), process.errorString().toStdString());
    const auto stop = qScopeGuard([&process] {
        process.kill();
        process.waitForFinished();
    });

    QDeadlineTimer deadline(patience);
    while (!process.waitForFinished(heartbeatMs) && process.state() != QProcess::NotRunning) {
        if (heartbeat && heartbeat())
            deadline.setRemainingTime(patience);
        if (deadline.hasExpired())
            refuse("{} got no further in {:g} seconds, so it was stopped", command.front(),
                   std::chrono::duration<double>(patience).count());
    }
    const bool crashed = process.exitStatus() == QProcess::CrashExit;
    return {!crashed && process.exitCode() == 0, process.readAll().toStdString() + (crashed ? "It crashed.\n" : "")};
}

} // namespace binpoint::c
