#include "model/base/limits.h"
#include "model/data/numpy.h"
#include "model/program/qformat.h"
#include "tests/cli/command_line.h"
#include "tests/support/paths.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"
#include "tests/support/tools.h"

#include <QJsonArray>
#include <QTest>

#include <cmath>

#ifdef Q_OS_UNIX
#include <sys/stat.h>
#endif

using namespace binpoint;
using test::Reply;
namespace fs = std::filesystem;

namespace {

QJsonObject layerNamed(const QJsonObject& json, const QString& name)
{
    for (const auto layer : json["layers"].toArray())
        if (layer.toObject()["name"] == name)
            return layer.toObject();
    return {};
}

} // namespace

class TestCommandLine : public QObject, test::CommandLine {
    Q_OBJECT

private slots:
    void cleanup() { m_here = m_folder; }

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
                    if (line.contains("verify") && line.contains("cortex") && !test::canRunCortexM()) {
                        qInfo("skipped for want of an emulator: %s", qPrintable(line));
                        continue;
                    }
                    const Reply reply = cli(line.section(' ', 1).section(" #", 0, 0));
                    QVERIFY2(reply.status == 0, qPrintable(line + "\n" + reply.messages));
                    ++count;
                }
        QVERIFY(count >= 10);
    }

    void inspectDumpsEveryStage()
    {
        const QString dump = cli("inspect plain.binpoint --dump --target cortex-m4").results;
        for (const char* part : {"== import\n", "== fuse clamps\n", "== program\n", "== schedule\n", "= Conv(%"})
            VERIFY_CONTAINS(dump, part);
        QVERIFY(dump != cli("inspect plain.binpoint --dump").results);
        VERIFY_CONTAINS(cli("inspect lenet.onnx --dump").results, "== schedule\n");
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
        const Reply reply = cli("compare plain.binpoint --data test.npz --min-sqnr 90 --no-diagnosis --json");
        QCOMPARE(reply.status, 3);
        QVERIFY(reply.json()["agreement_pct"].toDouble() > 95 && reply.json()["fixed_accuracy_pct"].toDouble() > 85);
        VERIFY_CONTAINS(reply.messages, "below the minimum of 90");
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

    void noOutputReplacesASource()
    {
        enter("symlinks");
        QCOMPARE(quantize().status, 0);
        fs::copy(m_here / "calib.npy", m_here / "other.npy");
        writeFile(m_here / "labels.csv", "0\n");
        fs::create_symlink("calib.npy", m_here / "soft.npy");
        fs::create_hard_link(m_here / "calib.npy", m_here / "hard.npy");
        fs::create_symlink("model.onnx", m_here / "a.binpoint");
        fs::create_symlink("p.binpoint.calib", m_here / "b.binpoint.calib");
        fs::create_symlink("other.npy", m_here / "c.binpoint.calib");
        fs::create_symlink("p.binpoint", m_here / "p.h");
        const auto sources = [this] {
            return contents("model.onnx") + contents("calib.npy") + contents("other.npy") + contents("labels.csv") +
                   contents("p.binpoint") + contents("p.binpoint.calib");
        };
        const std::string before = sources();
        QStringList commands{"run model.onnx --input calib.npy -o calib.npy",
                             "quantize model.onnx --calib calib.npy -o a.binpoint",
                             "quantize p.binpoint --bits 16 -o b.binpoint",
                             "tune p.binpoint --min-sqnr 0 --data other.npy -o c.binpoint", "export p.binpoint -o ."};
        for (const char* name : {"calib.npy", "other.npy", "soft.npy", "hard.npy", "absent/../calib.npy"})
            commands << QString("run p.binpoint --input other.npy -o ") + name;
        for (const char* name : {"model.onnx", "p.binpoint", "p.binpoint.calib", "labels.csv"})
            commands << QString("compare p.binpoint --data other.npy --labels labels.csv --report ") + name;
        for (const QString& command : commands) {
            const Reply reply = cli(command);
            QVERIFY2(reply.status == 1 && reply.messages.contains("would replace"),
                     qPrintable(command + "\n" + reply.messages));
        }
        QVERIFY(sources() == before);
    }

    void aPipeIsNeitherReplacedNorRead()
    {
#ifdef Q_OS_UNIX
        enter("symlinks");
        QCOMPARE(mkfifo((m_here / "y.csv").c_str(), 0600), 0);
        fs::create_symlink("y.csv", m_here / "p.binpoint.calib");
        VERIFY_CONTAINS(cli("run model.onnx --input calib.npy -o y.csv").messages, "it is a pipe");
        VERIFY_CONTAINS(quantize().messages, "it is a pipe");
        VERIFY_CONTAINS(cli("run model.onnx --input y.csv -o z.csv").messages, "a pipe cannot be read");
        QVERIFY(fs::is_fifo(m_here / "y.csv") && !fs::exists(m_here / "p.binpoint"));
#else
        QSKIP("needs named pipes");
#endif
    }

    void aNameThatIsNotUtf8IsCalledSo()
    {
#ifdef Q_OS_LINUX
        enter("symlinks");
        fs::copy(m_here / "model.onnx", m_here / "caf\xe9.onnx");
        VERIFY_REFUSED(contents("caf\xe9.onnx"), "encoding is not UTF-8");
        VERIFY_CONTAINS(cli("inspect caf\uFFFD.onnx").messages, "encoding is not UTF-8"); // as Qt reads that argument
        fs::remove(m_here / "caf\xe9.onnx");
#else
        QSKIP("needs a file system that takes any bytes for a name");
#endif
    }

    void droppedOverridesAreReported()
    {
        enter("symlinks");
        QCOMPARE(quantize("--set dense1=UQ4.12").status, 0);
        QVERIFY(!quantize("--set dense1=UQ5.11").messages.contains("dropped"));
        VERIFY_CONTAINS(quantize().messages, "dropped the override --set dense1=UQ5.11");
        QVERIFY(!quantize().messages.contains("dropped"));
    }

    void aLinkStandsForTheProject()
    {
        enter("symlinks");
        QCOMPARE(quantize().status, 0);
        fs::create_directory(m_here / "board");
        fs::create_symlink("../p.binpoint", m_here / "board/p.binpoint");
        QCOMPARE(cli("export p.binpoint -o direct").status, 0);
        QCOMPARE(cli("export board/p.binpoint -o linked").messages, "");
        QVERIFY(contents("linked/p.h") == contents("direct/p.h"));

        QCOMPARE(cli("quantize p.binpoint --bits 16 -o wide.binpoint").status, 0);
        QCOMPARE(cli("quantize p.binpoint --bits 16 -o board/p.binpoint").status, 0);
        QVERIFY(fs::is_symlink(m_here / "board/p.binpoint") && !fs::exists(m_here / "board/p.binpoint.calib"));
        QVERIFY(contents("p.binpoint") == contents("wide.binpoint"));
        QCOMPARE(cli("inspect p.binpoint").messages, "");
    }

    void aProjectFollowsTheLinkToItsModel()
    {
        enter("symlinks");
        for (const Path name : {"model", "retrained"}) {
            fs::create_directory(m_here / name);
            fs::copy(m_here / (Path(name) += ".onnx"), m_here / name / "net.onnx");
        }
        for (const auto& [link, ending, inside] :
             {std::tuple("current.onnx", ".onnx", ""), {"latest", "", "/net.onnx"}}) {
            fs::create_symlink(Path("model") += ending, m_here / link);
            QCOMPARE(cli(QString("quantize %1%2 --calib calib.npy -o p.binpoint").arg(link, inside)).status, 0);
            fs::remove(m_here / link);
            fs::create_symlink(Path("retrained") += ending, m_here / link);
            VERIFY_CONTAINS(cli("inspect p.binpoint").messages, "has changed");
            QCOMPARE(cli("quantize p.binpoint --bits 16 -o p.binpoint").status, 0);
            QCOMPARE(cli("run p.binpoint --input calib.npy -o y.npy").status, 0);
            QVERIFY(std::ranges::equal(readNpy(m_here / "y.npy").values,
                                       readNpy(m_here / "retrained.expected.npy").values,
                                       [](float a, float b) { return std::abs(a - b) < 0.01; }));
        }
    }

    void noGatePassesOnNan()
    {
        enter("nan-in-tune");
        QCOMPARE(quantize().status, 0);
        const Reply tuned = cli("tune p.binpoint --min-sqnr 150 --data one-negative.npy -o t.binpoint");
        QVERIFY(tuned.status == 1 && !fs::exists(m_here / "t.binpoint"));
        const Array samples = readNpy(m_here / "one-negative.npy");
        const auto negative = static_cast<int>((std::ranges::min_element(samples.values) - samples.values.begin()) *
                                               samples.shape[0] / std::ssize(samples.values));
        VERIFY_CONTAINS(tuned.messages, QString("NaN or infinity for sample %1 ").arg(negative));
        for (const QString gate : {"", "--min-agreement 100", "--min-agreement 50", "--min-sqnr 0"}) {
            const Reply compared = cli("compare p.binpoint --data one-negative.npy --json " + gate);
            QCOMPARE(compared.status, gate.isEmpty() ? 0 : 3);
            VERIFY_CONTAINS(compared.messages, "NaN");
            QCOMPARE(compared.json()["undefined_samples"].toArray(), QJsonArray{negative});
            QVERIFY(compared.json()["agreement_pct"].toDouble() < 100 && !compared.results.contains("null"));
        }
    }

    void aLogPassesOnlyWithAWholeRun()
    {
        enter("truncated-log");
        const std::string whole = contents("whole.txt");
        writeFile(m_here / "last-line.txt", whole.substr(0, whole.size() - 8));
        writeFile(m_here / "and-a-half.txt", whole + contents("cut.txt"));
        for (const QString log : {"whole.txt", "powershell.txt", "and-a-half.txt"})
            VERIFY_CONTAINS(cli("verify p.binpoint --log " + log).results, "All 4 layers in the log agree");
        for (const auto& [log, end] : {std::pair("cut.txt", "number 2 of 4"), {"last-line.txt", "number 3 of 4"}}) {
            const Reply reply = cli(QString("verify p.binpoint --log ") + log);
            QCOMPARE(reply.status, 1);
            VERIFY_CONTAINS(reply.messages, end);
        }
    }

    void aMergeConflictIsNamed()
    {
        enter("truncated-log");
        VERIFY_CONTAINS(cli("inspect pulled.binpoint").messages, "line 71 marks an unresolved merge conflict");
    }

    void savedExportSettingsServeOnlyWhenAskedFor()
    {
        enter("saved-export-settings");
        VERIFY_CONTAINS(cli("export p.binpoint -o plain").messages,
                        "--target cortex-m4 --split --name kws); add --saved");
        QVERIFY(fs::exists(m_here / "plain/p.h") && !fs::exists(m_here / "plain/p.c"));
        QCOMPARE(cli("export p.binpoint --target cortex-m4 --split --name kws -o flags").messages, "");
        QCOMPARE(cli("export p.binpoint --saved").messages, "");
        QVERIFY(contents("export/kws.c") == contents("flags/kws.c"));
        QCOMPARE(cli("export p.binpoint --saved --no-split -o one").status, 0);
        QVERIFY(fs::exists(m_here / "one/kws.h") && !fs::exists(m_here / "one/kws.c"));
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
        row("tune plain.binpoint --max-ram 1.5k -o new.binpoint", 3, "over the budget of 1536");
        row("tune plain.binpoint --max-ram lots -o new.binpoint", 2, "not a number of bytes");
        row("tune plain.binpoint --min-sqnr nan -o new.binpoint", 2, "not a number");
        row("tune plain.binpoint --min-agreement nan -o new.binpoint", 2, "not a number");
        row("compare plain.binpoint --data test.npz --min-sqnr -NaN", 2, "--min-sqnr");
        row("export plain.binpoint", 2, "--output is required");
    }

    void badInputIsNamed()
    {
        QFETCH(int, status);
        QFETCH(QString, message);
        const Reply reply = cli(QTest::currentDataTag());
        VERIFY_CONTAINS(reply.messages, message);
        QCOMPARE(reply.status, status);
        QCOMPARE(QDir(m_temporary.path()).entryList({"new*"}), QStringList());
    }
};

BINPOINT_SUITE(TestCommandLine);
#include "test_command_line.moc"
