#include "model/base/limits.h"
#include "model/data/numpy.h"
#include "model/program/qformat.h"
#include "tests/support/paths.h"
#include "tests/support/refusal.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>

#include <cmath>

using namespace binpoint;

namespace {

struct Outcome {
    int status = -1;
    QString results;
    QString messages;

    QJsonObject json() const { return QJsonDocument::fromJson(results.toUtf8()).object(); }
};

QJsonObject layerNamed(const QJsonObject& json, const QString& name)
{
    for (const auto layer : json["layers"].toArray())
        if (layer.toObject()["name"] == name)
            return layer.toObject();
    return {};
}

} // namespace

class TestCommandLine : public QObject {
    Q_OBJECT

    QTemporaryDir m_temporary;
    Path m_folder = m_temporary.path().toStdString();

    Outcome cli(const QString& arguments) const
    {
        QProcess process;
        process.setWorkingDirectory(m_temporary.path());
        process.start(QString::fromStdString(test::buildPath("bin/binpoint-cli").string()),
                      QProcess::splitCommand(arguments));
        process.waitForFinished(-1);
        return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1, process.readAllStandardOutput(),
                process.readAllStandardError()};
    }

private slots:
    void initTestCase()
    {
        std::filesystem::copy(test::sourcePath("resources/example"), m_folder);
        QCOMPARE(cli("quantize lenet.onnx --calib calib.npz --method mse -o plain.binpoint").status, 0);
        writeFile(m_folder / "cut.onnx", readFile(m_folder / "lenet.onnx", limits::modelBytes).substr(0, 5000));
        writeFile(m_folder / "small.npy", npyBytes({{2, 5}, std::vector<float>(10)}));
        Array holed{{3, 1, 28, 28}, std::vector<float>(std::size_t{3} * 784)};
        holed.values[2 * 784 + 5] = std::nanf("");
        writeFile(m_folder / "holed.npy", npyBytes(holed));
    }

    void theDocumentedCommandsRun()
    {
        int count = 0;
        for (const char* page : {"README.md", "docs/command-line.md"})
            for (const QString& line :
                 QString::fromStdString(readFile(test::sourcePath(page), limits::modelBytes)).split('\n'))
                if (line.startsWith("binpoint-cli ") && line.contains("lenet")) {
                    const Outcome outcome = cli(line.section(' ', 1).section(" #", 0, 0));
                    QVERIFY2(outcome.status == 0, qPrintable(line + "\n" + outcome.messages));
                    ++count;
                }
        QVERIFY(count >= 10);
    }

    void inspectListsLayersAsDeployedOrAsSaved()
    {
        const QJsonObject conv = layerNamed(cli("inspect lenet.onnx --json").json(), "/0/Conv");
        QCOMPARE(conv["op"], "Conv");
        QCOMPARE(conv["shape"].toArray(), (QJsonArray{28, 28, 8}));
        QCOMPARE(conv["macs"], 28 * 28 * 8 * 25);
        QVERIFY(!conv.contains("format"));
        QVERIFY(
            layerNamed(cli("inspect plain.binpoint --json").json(), "/0/Conv")["format"].toString().startsWith("UQ"));
        QCOMPARE(layerNamed(cli("inspect lenet.onnx --as-saved --json").json(), "/2/Relu")["op"], "Relu");
    }

    void aPinGoesByAnyFusedNameAndNeedsNoData()
    {
        std::filesystem::rename(m_folder / "calib.npz", m_folder / "away.npz");
        QCOMPARE(
            cli("quantize plain.binpoint --set /2/Relu=Q5.10 --set-weights /0/Conv=Q2.5 -o pinned.binpoint").status, 0);
        const QJsonObject pinned = layerNamed(cli("inspect pinned.binpoint --json").json(), "/0/Conv");
        QCOMPARE(
            cli("quantize pinned.binpoint --set /0/Conv=auto --set-weights /0/Conv=auto -o pinned.binpoint").status, 0);
        std::filesystem::rename(m_folder / "away.npz", m_folder / "calib.npz");
        QCOMPARE(pinned["format"], "Q5.10");
        QCOMPARE(pinned["weight_format"], "Q2.5");
        QVERIFY(readFile(m_folder / "pinned.binpoint", limits::modelBytes) ==
                readFile(m_folder / "plain.binpoint", limits::modelBytes));
    }

    void aProjectRunsOnItsOutputGridAndAModelInFloat()
    {
        QCOMPARE(cli("run plain.binpoint --input test.npz -o fixed.npy").status, 0);
        QCOMPARE(cli("run plain.binpoint --float --input test.npz -o float.npz").status, 0);
        QCOMPARE(cli("run lenet.onnx --input test.npz -o model.npy").status, 0);
        const Array fixed = readNpy(m_folder / "fixed.npy");
        const Array floats = readNpy(m_folder / "model.npy");
        QVERIFY(readNpz(m_folder / "float.npz").at(0).array == floats && fixed.shape == floats.shape &&
                fixed != floats);
        const QFormat format = QFormat::parse(
            cli("inspect plain.binpoint --json").json()["outputs"][0].toObject()["format"].toString().toStdString());
        QVERIFY(std::ranges::all_of(fixed.values,
                                    [&](float value) { return format.quantize(value) * format.step() == value; }));
    }

    void compareGivesItsFiguresEvenWhenACheckFails()
    {
        const Outcome outcome = cli("compare plain.binpoint --data test.npz --min-sqnr 90 --no-diagnosis --json");
        QCOMPARE(outcome.status, 3);
        QVERIFY(outcome.json()["agreement_pct"].toDouble() > 95 &&
                outcome.json()["fixed_accuracy_pct"].toDouble() > 85);
        VERIFY_CONTAINS(outcome.messages, "below the minimum of 90");
    }

    void anExportNeverReplacesItsSources()
    {
        const std::string model = readFile(m_folder / "lenet.onnx", limits::modelBytes);
        for (const QString subject : {"lenet.onnx", "plain.binpoint", "plain.binpoint --float"})
            VERIFY_CONTAINS(cli("export " + subject + " --format onnx --name lenet -o .").messages, "would replace");
        QVERIFY(readFile(m_folder / "lenet.onnx", limits::modelBytes) == model);
    }

    void aNameNeverLeadsOutOfTheFolder()
    {
        for (const QString format : {"c", "tflite", "nnef", "onnx"})
            QCOMPARE(cli("export lenet.onnx --name ../out --format " + format + " -o inside").status, 0);
        QCOMPARE(QDir(m_temporary.path()).entryList({"out*"}), QStringList());
        QVERIFY(std::filesystem::exists(m_folder / "inside/out.onnx"));
    }

    void badInputIsNamed_data()
    {
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* command, int status, const char* message) {
            QTest::newRow(command) << status << message;
        };
        row("inspect absent.onnx", 1, "absent.onnx");
        row("inspect cut.onnx", 1, "cut.onnx");
        row("export calib.npz -o new", 1, "calib.npz");
        row("run lenet.onnx --input small.npy -o new.npy", 1, "1x28x28");
        row("quantize lenet.onnx --calib holed.npy -o new.binpoint", 1, "sample 2");
        row("quantize plain.binpoint --set nowhere=Q3.4 --set image=Q4.4 -o new.binpoint", 1, "9 bits");
        row("quantize plain.binpoint --set nowhere=Q3.4 -o new.binpoint", 1, "no layer named 'nowhere'");
        row("quantize plain.binpoint --set-weights image=Q3.4 -o new.binpoint", 1, "no weights");
        row("quantize lenet.onnx -o new.binpoint", 2, "--calib");
        row("quantize plain.binpoint --bits 12 -o new.binpoint", 2, "--bits");
        row("compare lenet.onnx --data test.npz", 2, "not a project");
        row("inspect lenet.onnx --input-shape 3xx4", 2, "AxBxC");
        row("tune plain.binpoint -o new.binpoint", 2, "goal");
        row("tune plain.binpoint --max-ram 100 -o new.binpoint", 3, "over the budget of 100");
    }

    void badInputIsNamed()
    {
        QFETCH(int, status);
        QFETCH(QString, message);
        const Outcome outcome = cli(QTest::currentDataTag());
        VERIFY_CONTAINS(outcome.messages, message);
        QCOMPARE(outcome.status, status);
        QCOMPARE(QDir(m_temporary.path()).entryList({"new*"}), QStringList());
    }
};

QTEST_GUILESS_MAIN(TestCommandLine)
#include "test_command_line.moc"
