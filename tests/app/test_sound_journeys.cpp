#include "tests/app/window_driver.h"
#include "tests/support/paths.h"
#include "tests/support/refusal.h"
#include "tests/support/signal_cases.h"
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

    static Path recorded(const Path& name) { return test::corpusPath("signals") / name; }

    void openModel(const Path& name)
    {
        std::filesystem::copy(recorded(name / "model.keras"), user->file("net.keras"));
        user->drop({user->file("net.keras")});
    }

    void awaitStatus(const char* part)
    {
        user->waitUntil([&] { return user->text("Data status").contains(part); }, part);
    }

private slots:
    void init()
    {
        SKIP_WITHOUT_CORPUS();
        user.emplace();
    }
    void cleanup() { user.reset(); }

    void aFolderOfSoundAsksForItsFrontEnd()
    {
        openModel("digits-mel");
        user->drop({recorded("digits/calib")});
        awaitStatus("front end");
        user->choose("Front end", "tf.signal");
        auto& arguments = user->find<QPlainTextEdit>("Arguments");
        VERIFY_CONTAINS(arguments.toPlainText(), "8000");
        arguments.setPlainText(QString::fromStdString(readFile(recorded("digits-mel/front-end.json"), 10'000)));
        awaitStatus("150 samples with labels");
        QCOMPARE(user->find<SamplePicture>("Preview 0").look(), SamplePicture::Look::Traces);
        QCOMPARE(user->find<SamplePicture>("Preview 1").image().size(), QSize(49, 32));
        user->click("Calibrate");
        QCOMPARE(user->project().classNames.size(), 10U);
        QCOMPARE(user->revision().format(0), QFormat::parse("Q0.15"));

        writeFile(user->file("long.wav"), test::wavBytes(test::tone(440, 8000, 24000), 8000));
        user->drop({user->file("long.wav")});
        QCOMPARE(user->revision().inputs->count, 41);
        QCOMPARE_GT(user->find<ChartPlot>("Scores over time").content().x.to, 1.9);

        ExportSettings settings = ExportSettings::of(user->project());
        settings.options.format = ExportFormat::Onnx;
        user->workspace().editExportSettings(settings);
        user->press(QKeySequence("Ctrl+E"));
        user->click("Export the network alone");
        QVERIFY(!user->contents("export/net.onnx").empty());
    }

    void theUsersFeaturesPointAtTheWrongArgument()
    {
        openModel("digits-mfcc");
        const Path folder = recorded("front-ends/librosa-mel-db");
        writeFile(user->file("wrong.json"), readFile(folder / "front-end.json", 10'000).insert(1, R"("htk": true,)"));
        user->drop({recorded("digits/calib"), user->file("wrong.json")});
        user->click("Check against my features…");
        user->type(user->find<QLineEdit>("Clip"), QString::fromStdString(recorded("front-ends/clip.wav").string()),
                   false);
        user->type(user->find<QLineEdit>("Your features"), QString::fromStdString((folder / "expected.npy").string()),
                   false);
        user->waitUntil([&] { return user->text("Finding").contains("htk"); }, "the cause");
        user->click("Use those arguments");
        QVERIFY(!user->find<QPlainTextEdit>("Arguments").toPlainText().contains(R"("htk": true)"));
    }

    void aFolderOfLogsAsksForItsHop()
    {
        openModel("motion-cnn");
        user->drop({recorded("motion/test")});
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
