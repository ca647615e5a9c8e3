#pragma once

#include "model/base/files.h"
#include "model/base/limits.h"
#include "tests/support/paths.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>

namespace binpoint::test {

struct Reply {
    int status = -1;
    QString results;
    QString messages;

    QJsonObject json() const { return QJsonDocument::fromJson(results.toUtf8()).object(); }
};

/// Runs binpoint-cli in a folder of the test's own.
class CommandLine {
protected:
    QTemporaryDir m_temporary;
    Path m_folder = pathFromText(m_temporary.path().toStdString());
    Path m_here = m_folder; ///< where the commands run

    Reply cli(const QString& arguments) const
    {
        QProcess process;
        process.setWorkingDirectory(QDir(m_here).path());
        process.start(QString::fromStdString(buildPath("bin/binpoint-cli").string()),
                      QProcess::splitCommand(arguments));
        process.waitForFinished(-1);
        return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1, process.readAllStandardOutput(),
                process.readAllStandardError()};
    }

    /// Goes on in a copy of one folder of tests/data/faults.
    void enter(const char* fault)
    {
        m_here = m_folder / QTest::currentTestFunction();
        std::filesystem::copy(sourcePath("tests/data/faults") / fault, m_here);
    }

    Reply quantize(const QString& more = {}) const
    {
        return cli("quantize model.onnx --calib calib.npy -o p.binpoint " + more);
    }

    std::string contents(const Path& name) const { return readFile(m_here / name, limits::modelBytes); }
};

} // namespace binpoint::test
