#include "model/data/numpy.h"
#include "tests/cli/command_line.h"
#include "tests/support/model_cases.h"
#include "tests/support/paths.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"

using namespace binpoint;
using namespace binpoint::test;

class TestSoundCommands : public QObject, CommandLine {
    Q_OBJECT

    void enterSignals()
    {
        m_here = m_folder / QTest::currentTestFunction();
        std::filesystem::create_directory(m_here);
        std::filesystem::create_directory_symlink(std::filesystem::absolute(corpusPath()), m_here / "corpus");
        std::filesystem::create_directory_symlink(m_here / "corpus/signals", m_here / "s");
    }

private slots:
    void featuresAreWrittenAndChecked()
    {
        SKIP_WITHOUT_CORPUS();
        enterSignals();
        QCOMPARE(cli("features s/digits-mfcc/front-end.json --input s/digits/calib -o f.npy").status, 0);
        QCOMPARE_GE(sqnrOf({readNpy(m_here / "f.npy")}, {readNpy(m_here / "s/digits-mfcc/calib-features.npy")}), 70);
        const QString check =
            "features s/front-ends/kaldi-fbank/front-end.json --input s/front-ends/clip.wav --against s/front-ends/";
        QCOMPARE(cli(check + "kaldi-fbank/expected.npy").status, 0);
        QCOMPARE(cli(check + "tf-signal-log-mel/expected.npy").status, 3);
    }

    void theProjectKeepsItsFrontEndAndOffersTheNetworkAlone()
    {
        SKIP_WITHOUT_CORPUS();
        enterSignals();
        std::filesystem::copy(m_here / "s/digits-mel/front-end.json", m_here / "f.json");
        QCOMPARE(cli("quantize s/digits-mel/model.keras --front-end f.json --calib s/digits/calib --method mse -o "
                     "p.binpoint")
                     .status,
                 0);
        std::filesystem::remove(m_here / "f.json");
        QCOMPARE(cli("run p.binpoint --input s/digits/test -o y.npy").status, 0);
        QCOMPARE_GE(sqnrOf({readNpy(m_here / "y.npy")}, {readNpy(m_here / "s/digits-mel/expected.npy")}), 25);
        QCOMPARE(cli("export p.binpoint --stream 160 -o .").status, 0);
        VERIFY_CONTAINS(QString::fromStdString(contents("p.h")), "#define P_HOP_SIZE 160");
        VERIFY_CONTAINS(cli("export p.binpoint --format onnx -o .").messages, "--network-alone");
        QCOMPARE(cli("quantize p.binpoint --network-alone -o q.binpoint").status, 0);
        QCOMPARE(cli("export q.binpoint --format onnx -o .").status, 0);
    }

    void theProjectKeepsItsHopAndColumns()
    {
        SKIP_WITHOUT_CORPUS();
        enterSignals();
        QCOMPARE(cli("quantize s/motion-cnn/model.keras --calib s/motion/calib --hop 32 --columns x,y,z --method mse "
                     "-o p.binpoint")
                     .status,
                 0);
        QCOMPARE(cli("run p.binpoint --input s/motion/test -o y.npy").status, 0);
        QCOMPARE(readNpy(m_here / "y.npy").shape[0], 703);
    }

    void aWakeWordModelRunsFromSound()
    {
        SKIP_WITHOUT_CORPUS();
        enterSignals();
        const QString model = "corpus/published/okay-nabu/model.tflite --front-end "
                              "s/front-ends/microfrontend-micro-wake-word/front-end.json";
        QCOMPARE(cli("run " + model + " --input s/front-ends/clip.wav -o heard.npy").status, 0);
        // The same from the operator's own features, three frames to a call.
        Array features = readNpy(m_here / "s/front-ends/microfrontend-micro-wake-word/expected.npy");
        features.shape = {32, 3, 40};
        features.values.resize(elementCount(features.shape));
        std::ranges::for_each(features.values, [](float& value) { value /= 25.6F; });
        writeFile(m_here / "features.npy", npyBytes(features));
        QCOMPARE(cli("run corpus/published/okay-nabu/model.tflite --input features.npy -o fed.npy").status, 0);
        QCOMPARE_GE(sqnrOf({readNpy(m_here / "heard.npy")}, {readNpy(m_here / "fed.npy")}), 20);
    }
};

BINPOINT_SUITE(TestSoundCommands);
#include "test_sound_commands.moc"
