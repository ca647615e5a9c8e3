#include "tests/cli/command_line.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"

#include <QCryptographicHash>
#include <QJsonArray>

using namespace binpoint;

class TestReviewCommands : public QObject, test::CommandLine {
    Q_OBJECT

    QString planHashOf(const QString& project) const
    {
        return QJsonDocument::fromJson(contents(project.toStdString()).c_str())["plan_hash"].toString();
    }

private slots:
    void initTestCase()
    {
        std::filesystem::copy(test::sourcePath("resources/example"), m_folder);
        QCOMPARE(cli("quantize lenet.onnx --calib calib.npz --method mse --keep-as first -o p.binpoint").status, 0);
    }

    void plansAreKeptComparedAndRestored()
    {
        QCOMPARE(cli("quantize p.binpoint --set /4/Conv=Q15 -o q.binpoint").status, 0);
        QCOMPARE(cli("inspect q.binpoint --json").json()["plans"].toArray(), QJsonArray{"first"});
        const QString options = " --data test.npz --no-diagnosis";
        QCOMPARE(cli("compare q.binpoint --against first --json" + options)
                     .json()["against"]
                     .toArray()
                     .at(0)["sqnr_db"]
                     .toDouble(),
                 cli("compare p.binpoint --json" + options).json()["sqnr_db"].toDouble());
        QVERIFY(cli("compare q.binpoint --against first" + options)
                    .results.contains(QRegularExpression("/4/Conv +Q0.15 .* UQ")));
        QCOMPARE(cli("quantize q.binpoint --plan first --forget-plan first -o q.binpoint").status, 0);
        QCOMPARE(planHashOf("q.binpoint"), planHashOf("p.binpoint"));
        VERIFY_CONTAINS(cli("quantize q.binpoint --plan first -o q.binpoint").messages, "no plan named 'first'");
    }

    void currentPinsWhatStands()
    {
        QCOMPARE(cli("quantize p.binpoint --set /0/Conv=current --set-weights /0/Conv=current -o q.binpoint").status,
                 0);
        QCOMPARE(planHashOf("q.binpoint"), planHashOf("p.binpoint"));
        QCOMPARE(cli("inspect q.binpoint").results.count(" pinned"), 2);
    }

    void weightsArePrintedAsFloatsAndIntegers()
    {
        const QStringList cells = cli("inspect p.binpoint --weights /0/Conv").results.section('\n', 1, 1).split(',');
        QCOMPARE(cells.mid(0, 3), (QStringList{"weights", "0", "0"}));
        QCOMPARE(qRound(std::ldexp(cells[3].toDouble(), cells[5].toInt())), cells[4].toInt());
        const QString saved = cli("inspect p.binpoint --as-saved --weights /0/Conv").results.section('\n', 1, 1);
        QVERIFY(saved.endsWith(",,") && saved.section(',', 3, 3) != cells[3]);
    }

    void classNamesReachTheHeaderAndTheReport()
    {
        writeFile(m_here / "names.txt", "a\nb\nc\nd\ne\nf\ng\nh\ni\nankle boot\n");
        QCOMPARE(cli("quantize p.binpoint --classes names.txt -o q.binpoint").status, 0);
        QCOMPARE(cli("export q.binpoint --float -o .").status, 0);
        QVERIFY(contents("q.h").find("\"ankle boot\"") != std::string::npos);
        QCOMPARE(cli("compare q.binpoint --data test.npz --no-diagnosis --report r.html").status, 0);
        const QString report = contents("r.html").c_str();
        QVERIFY(report.contains("9 ankle boot"));
        QVERIFY(report.contains(
            QCryptographicHash::hash(QByteArrayView(contents("test.npz")), QCryptographicHash::Sha256).toHex()));
        QVERIFY(report.contains("binpoint-cli export q.binpoint --name q -o export"));
    }

    void noHeaderHidesTheLibrarys()
    {
        const test::Reply reply = cli("export p.binpoint --name float --split -o .");
        VERIFY_CONTAINS(reply.messages, "float_model.h");
        QVERIFY(!std::filesystem::exists(m_here / "float.h"));
        QVERIFY(contents("float_model.c").find("#include \"float_model.h\"") != std::string::npos);
        QVERIFY(contents("float_model.h").find("void float_run(") != std::string::npos);
    }
};

BINPOINT_SUITE(TestReviewCommands);
#include "test_review_commands.moc"
