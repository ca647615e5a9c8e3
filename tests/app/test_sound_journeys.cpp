#include "tests/app/window_driver.h"
#include "tests/support/paths.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"
#include "widgets/parts/chart_plot.h"
#include "widgets/samples/sample_picture.h"

#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSpinBox>

namespace binpoint::ui {

class TestSoundJourneys : public QObject {
    Q_OBJECT

    std::optional<WindowDriver> user;

    Path example(const Path& name) const { return user->file("kws") / name; }

    void awaitStatus(const char* part)
    {
        user->waitUntil([&] { return user->text("Data status").contains(part); }, part);
    }

private slots:
    void init()
    {
        user.emplace();
        std::filesystem::copy(test::sourcePath("examples/keyword-spotter"), example({}),
                              std::filesystem::copy_options::recursive);
    }
    void cleanup() { user.reset(); }

    void aFolderOfSoundAsksForItsFrontEnd()
    {
        user->drop({example("model.keras"), example("recordings")});
        awaitStatus("front end");
        user->choose("Front end", "tf.signal");
        auto& arguments = user->find<QPlainTextEdit>("Arguments");
        VERIFY_CONTAINS(arguments.toPlainText(), "8000");
        arguments.setPlainText(QString::fromStdString(readFile(example("front-end.json"), 10'000)));
        awaitStatus("24 samples with labels");
        QCOMPARE(user->find<SamplePicture>("Preview 0").look(), SamplePicture::Look::Traces);
        QCOMPARE(user->find<SamplePicture>("Preview 1").image().size(), QSize(37, 24));
        user->click("Calibrate");
        QCOMPARE(user->project().classNames.size(), 4U);
        QCOMPARE(user->revision().format(0), QFormat::parse("Q0.15"));

        user->drop({example("said.wav")});
        const Chart& scores = user->find<ChartPlot>("Scores over time").content();
        QCOMPARE_GT(scores.x.to, 3);
        QCOMPARE(scores.series.back().tag, "yes");

        ExportSettings settings = ExportSettings::of(user->project());
        settings.options.format = ExportFormat::Onnx;
        user->workspace().editExportSettings(settings);
        user->press(QKeySequence("Ctrl+E"));
        user->click("Export the network alone");
        QVERIFY(!user->contents("kws/export/model.onnx").empty());
    }

    void theUsersFeaturesPointAtTheWrongArgument()
    {
        QString wrong = QString::fromStdString(readFile(example("front-end.json"), 10'000));
        writeFile(example("wrong.json"), wrong.replace(R"("power": 1)", R"("power": 2)").toStdString());
        user->drop({example("model.keras"), example("recordings"), example("wrong.json")});
        user->click("Check against my features…");
        user->type(user->find<QLineEdit>("Clip"), "recordings/yes/1.wav", false);
        user->type(user->find<QLineEdit>("Your features"), "yes-1.npy", false);
        user->waitUntil([&] { return user->text("Finding").contains("power"); }, "the cause");
        user->click("Use those arguments");
        VERIFY_CONTAINS(user->find<QPlainTextEdit>("Arguments").toPlainText(), R"("power": 1)");
    }

    void aFolderOfLogsAsksForItsHop()
    {
        SKIP_WITHOUT_CORPUS();
        user->drop({test::corpusPath("signals/motion-cnn/model.keras"), test::corpusPath("signals/motion/test")});
        user->find<QSpinBox>("Hop").setValue(32);
        awaitStatus("703 samples");
        user->click("Calibrate");
        QCOMPARE(user->project().calibrationData.reading.hop, 32);
        QVERIFY(user->revision().isMeasured());
    }
};

BINPOINT_SUITE(TestSoundJourneys);

} // namespace binpoint::ui

#include "test_sound_journeys.moc"
