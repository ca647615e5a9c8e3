#include "model/base/limits.h"
#include "model/data/numpy.h"
#include "model/project/project_file.h"
#include "model/sim/run.h"
#include "tests/support/paths.h"
#include "tests/support/suites.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTemporaryDir>
#include <QTest>

using namespace binpoint;

namespace {

QJsonObject jsonOf(const Path& path)
{
    return QJsonDocument::fromJson(QByteArray::fromStdString(readFile(path, limits::modelBytes))).object();
}

/// A later release may add keys to any object.
bool holdsAllOf(const QJsonValue& after, const QJsonValue& before)
{
    if (before.isArray())
        return after.isArray() && std::ranges::equal(after.toArray(), before.toArray(), holdsAllOf);
    if (!before.isObject())
        return after == before;
    return after.isObject() && std::ranges::all_of(before.toObject().keys(), [&](const QString& key) {
               return holdsAllOf(after[key], before[key]);
           });
}

} // namespace

/// The projects in tests/data/projects were saved by a release. Never save them again: add new ones.
class TestReleasedProjects : public QObject {
    Q_OBJECT

    static void addProjects()
    {
        QTest::addColumn<QString>("folder");
        const QDir projects(test::sourcePath("tests/data/projects"));
        for (const QFileInfo& folder : projects.entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot))
            QTest::newRow(qPrintable(folder.fileName())) << folder.filePath();
    }

private slots:
    void theyComputeTheSameIntegers_data() { addProjects(); }
    void theyComputeTheSameIntegers()
    {
        QFETCH(QString, folder);
        const Path path = folder.toStdString();
        const OpenedProject opened = openProject(path / "saved.binpoint");
        for (const Problem& notice : opened.notices)
            QFAIL(describe(notice).c_str());
        const Program program = fixedProgram(opened.project);
        QCOMPARE(QString::fromStdString(fmt::format("{:08x}", planHash(program))),
                 jsonOf(path / "saved.binpoint")["plan_hash"].toString());

        const Graph& graph = *program.graph;
        const auto outputs = run(
            program, preprocessed(loadDataset(opened.project.calibrationData, graph), program.preprocessing, graph));
        const std::vector<NamedArray> expected = readNpz(path / "outputs.npz");
        QCOMPARE(outputs.size(), expected.size());
        for (std::size_t i = 0; i < expected.size(); ++i)
            QVERIFY(outputs[i].values == expected[i].array.values);
    }

    void nothingIsLostWhenTheyAreSavedAgain_data() { addProjects(); }
    void nothingIsLostWhenTheyAreSavedAgain()
    {
        QFETCH(QString, folder);
        const QTemporaryDir temporary;
        const Path copy = temporary.path().toStdString();
        std::filesystem::copy(folder.toStdString(), copy);
        saveProject(openProject(copy / "saved.binpoint").project, copy / "again.binpoint");

        const QJsonObject before = jsonOf(copy / "saved.binpoint");
        const QJsonObject after = jsonOf(copy / "again.binpoint");
        for (const QString& key : before.keys())
            if (key != "binpoint" && key != "calibration_sha256")
                QVERIFY2(holdsAllOf(after[key], before[key]), qPrintable(key));
    }
};

BINPOINT_SUITE(TestReleasedProjects);
#include "test_released_projects.moc"
