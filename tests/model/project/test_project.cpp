#include "model/base/limits.h"
#include "model/calibrate/calibrate.h"
#include "model/graph/describe.h"
#include "model/graph/graph_check.h"
#include "model/graph/graph_text.h"
#include "model/passes/passes.h"
#include "model/project/project_file.h"
#include "model/side_file/side_file.h"
#include "model/sim/run.h"
#include "tests/support/example.h"
#include "tests/support/paths.h"
#include "tests/support/random_graph.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"

#include <QTemporaryDir>
#include <QTest>

#ifdef Q_OS_UNIX
#include <QtEndian>
#include <csignal>
#include <sys/resource.h>
#endif

using namespace binpoint;
namespace fs = std::filesystem;

namespace {

QString noticesOf(const Problems& problems)
{
    QString text;
    for (const Problem& problem : problems)
        text += QString::fromStdString(describe(problem) + "\n");
    return text;
}

void replaceIn(const Path& path, const std::string& old, const std::string& replacement)
{
    std::string bytes = readFile(path, limits::modelBytes);
    writeFile(path, bytes.replace(bytes.find(old), old.size(), replacement));
}

} // namespace

class TestProject : public QObject {
    Q_OBJECT

    test::Example m_example;
    std::optional<QTemporaryDir> m_temporary;
    Path m_folder;
    Path m_path;
    Project m_project;

    bool exportsTheSame(const Project& project) const
    {
        return fixedProgram(project).arithmetic == fixedProgram(m_project).arithmetic;
    }

private slots:
    void init()
    {
        m_folder = Path(m_temporary.emplace().path().toStdString()) / "mö dels";
        fs::copy(test::sourcePath("resources/example"), m_folder);
        m_path = m_folder / "lenet.binpoint";
        const Project fresh{.modelPath = m_folder / "lenet.onnx",
                            .calibrationData = {{m_folder / "calib.npz"}},
                            .preprocessing = {2, {0.5}, {0.25}},
                            .choices = {{Method::Kld}}};
        m_project = calibrated(fresh, m_example.model, loadDataset(fresh.calibrationData, *m_example.model.graph));
        m_project = replanned(
            m_project, withOutputFormat(m_project.choices, *m_example.model.graph, "/4/Conv", QFormat::parse("Q7.8")));
        saveProject(m_project, m_path);
    }

    void aMovedProjectOpensWhole()
    {
        const Path moved = m_folder.parent_path() / "elsewhere";
        fs::rename(m_folder, moved);
        const OpenedProject opened = openProject(moved / "lenet.binpoint");
        QCOMPARE(noticesOf(opened.notices), "");
        QCOMPARE(opened.project.modelPath, moved / "lenet.onnx");
        QVERIFY(opened.project.choices == m_project.choices && opened.project.preprocessing == m_project.preprocessing);
        QVERIFY(opened.project.plan == m_project.plan && exportsTheSame(opened.project));
    }

    void itNeedsNeitherModelNorData()
    {
        fs::remove(m_folder / "lenet.onnx");
        fs::remove(m_folder / "calib.npz");
        const OpenedProject opened = openProject(m_path);
        VERIFY_CONTAINS(noticesOf(opened.notices), "lenet.onnx");
        QVERIFY(exportsTheSame(opened.project));
    }

    void aLostOrDamagedSideFileIsRebuilt()
    {
        const std::string saved = readFile(sideFilePath(m_path), limits::modelBytes);
        fs::remove(sideFilePath(m_path));
        VERIFY_CONTAINS(noticesOf(openProject(m_path).notices), "nothing changed");
        writeFile(sideFilePath(m_path), saved.substr(0, 100));
        QVERIFY(exportsTheSame(openProject(m_path).project));
        QVERIFY(readFile(sideFilePath(m_path), limits::modelBytes) == saved);

        fs::remove(sideFilePath(m_path));
        fs::remove(m_folder / "calib.npz");
        VERIFY_CONTAINS(test::refusal([&] { openProject(m_path); }), "calib.npz");
    }

    void savedFormatsStandEvenIfThePlannerWouldNowDiffer()
    {
        replaceIn(m_path, "\"bits\": 8,\n        \"bits_given\"", "\"bits\": 16,\n        \"bits_given\"");
        const OpenedProject opened = openProject(m_path);
        QCOMPARE(opened.project.choices.settings.activationBits, 16);
        QVERIFY(exportsTheSame(opened.project));
    }

    void badProjectsAreRefusedWithTheirCause()
    {
        const auto refusalAfter = [&](const std::string& old, const std::string& replacement) {
            saveProject(m_project, m_path);
            replaceIn(m_path, old, replacement);
            return test::refusal([&] { openProject(m_path); });
        };
        VERIFY_CONTAINS(refusalAfter("\"binpoint\": 3", "\"binpoint\": 4"), "newer Binpoint");
        VERIFY_CONTAINS(refusalAfter("\"binpoint\": 3", "\"other\": 1"), "not a Binpoint project");
        VERIFY_CONTAINS(refusalAfter("\"binpoint\": 3,", "<<<<<<< HEAD"), "line 2");
        VERIFY_CONTAINS(refusalAfter("\"lowering\": ", "\"lowering\": 9"), "newer Binpoint");
        VERIFY_CONTAINS(refusalAfter("\"kld\"", "\"best\""), "settings.method\" should be one of auto");
    }

    void anOverrideThatNoLongerMatchesIsKeptAndReported()
    {
        m_project.choices.overrides.outputs["gone"] = QFormat::parse("Q3.4");
        const Project again = calibrated(m_project, m_example.model, m_example.calibration);
        VERIFY_CONTAINS(noticesOf(again.plan.problems), "layer 'gone': the override Q3.4 matches no layer");
        QCOMPARE(again.choices.overrides.outputs.size(), 2U);
        QCOMPARE(withOutputFormat(again.choices, *m_example.model.graph, "gone", {}).overrides.outputs.size(), 1U);
    }

    void theInterfaceStaysUntilTheUserAsks()
    {
        Dataset louder = m_example.calibration;
        for (float& value : louder.inputs[0])
            value *= 8;
        const Project again = calibrated(m_project, m_example.model, louder);
        QCOMPARE(again.plan.nodes[0].format, m_project.plan.nodes[0].format);
        VERIFY_CONTAINS(noticesOf(again.plan.problems), "no longer fits");
        const Project released = replanned(again, withOutputFormat(again.choices, *m_example.model.graph, "image", {}));
        QVERIFY(released.plan.nodes[0].format.fraction < m_project.plan.nodes[0].format.fraction);
        QCOMPARE(dataProblems(m_project, preprocessed(louder, m_project.preprocessing, *m_example.model.graph)).size(),
                 1U);
    }

    void columnsInAnotherOrderAreReported()
    {
        const Graph& graph = *m_example.model.graph;
        const auto table = [&](const std::string& firstHeadings) {
            std::string header = firstHeadings;
            std::string row = "0,1";
            for (int column = 2; column < 28; ++column) {
                header += fmt::format(",c{}", column);
                row += ",0.5";
            }
            for (int line = 0; line < 28; ++line)
                header += "\n" + row;
            writeFile(m_folder / "table.csv", header);
            return loadDataset({{m_folder / "table.csv"}}, graph);
        };
        m_project.preprocessing = {};
        saveProject(calibrated(m_project, m_example.model, table("left,right")), m_path);
        const Project project = openProject(m_path).project;
        QCOMPARE(noticesOf(dataProblems(project, table("left,right"))), "");
        QCOMPARE(noticesOf(dataProblems(project, table("links,rechts"))), "");
        VERIFY_CONTAINS(noticesOf(dataProblems(project, table("right,left"))),
                        "the column 'right' where the calibration data had 'left'");
    }

    void theSideFileHoldsEveryOperation()
    {
        for (unsigned seed = 0; seed < 100; ++seed) {
            const auto graph = std::make_shared<const Graph>(deploy(test::randomGraph(seed)));
            const Dataset samples = test::randomSamples(*graph, 2, seed);
            const Calibration made = calibrate(graph, samples, {{Method::Mse}});
            const std::string bytes = sideFileBytes(made);
            const Calibration read = parseSideFile(bytes);
            QVERIFY2(run({read.graph}, samples) == run({made.graph}, samples), qPrintable(QString::number(seed)));
            QCOMPARE(graphText(*read.graph), graphText(*made.graph));
            QVERIFY(read.tensors.back().histogram.bins == made.tensors.back().histogram.bins);
            QVERIFY(sideFileBytes(read) == bytes);
        }
    }

    void theMostNodesFitTheSideFile()
    {
        const std::string bytes = sideFileBytes(*m_project.calibration);
        const Graph& graph = *m_project.calibration->graph;
        // The unpacked size follows the first line. Weights do not grow with the nodes of a model of limited size.
        std::int64_t size = qFromBigEndian<quint32>(bytes.data() + bytes.find('\n') + 1);
        for (const NodeId id : graph.layers())
            size -= parameterCount(graph, id) * std::int64_t{sizeof(float)};
        QVERIFY(size / graph.size() * limits::nodes < 2 * limits::modelBytes);
    }

    void aDamagedSideFileIsRefusedOrSound()
    {
        const auto graph = std::make_shared<const Graph>(deploy(test::randomGraph(3)));
        const std::string bytes = sideFileBytes(calibrate(graph, test::randomSamples(*graph, 2, 3), {{Method::Mse}}));
        const std::size_t start = bytes.find('\n') + 1;
        const QByteArray content = qUncompress(QByteArray::fromStdString(bytes.substr(start)));
        int refused = 0;
        for (qsizetype at = 0; at < content.size(); at += content.size() / 200 + 1) {
            QByteArray damaged = content;
            damaged[at] = static_cast<char>(~damaged[at]);
            try {
                QVERIFY(
                    !graphFault(*parseSideFile(bytes.substr(0, start) + qCompress(damaged, 0).toStdString()).graph));
            } catch (const Error&) {
                ++refused;
            }
        }
        QVERIFY(refused > 20);
    }

    void aFullDiskIsNamedAndLeavesTheOldFiles()
    {
#ifdef Q_OS_UNIX
        const Project other = m_example.quantized({{ Method::Mse }});
        rlimit before{};
        getrlimit(RLIMIT_FSIZE, &before);
        const rlimit small{10'000, before.rlim_max};
        std::signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &small);
        const QString refusal = test::refusal([&] { saveProject(other, m_path); });
        setrlimit(RLIMIT_FSIZE, &before);
        VERIFY_CONTAINS(refusal, "lenet.binpoint.calib: cannot be written: File too large");
        const OpenedProject opened = openProject(m_path);
        QVERIFY(opened.notices.empty() && exportsTheSame(opened.project));
#else
        QSKIP("needs a limit on the size of files");
#endif
    }

    void aFailedSaveLeavesTheOldFiles()
    {
        const std::string side = readFile(sideFilePath(m_path), limits::modelBytes);
        fs::remove(m_path);
        fs::create_directory(m_path);
        VERIFY_CONTAINS(test::refusal([&] { saveProject(m_example.quantized({{Method::Mse}}), m_path); }),
                        "cannot be written");
        QVERIFY(readFile(sideFilePath(m_path), limits::modelBytes) == side);
    }
};

BINPOINT_SUITE(TestProject);
#include "test_project.moc"
