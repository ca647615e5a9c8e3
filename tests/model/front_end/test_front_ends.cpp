#include "model/data/numpy.h"
#include "model/front_end/features.h"
#include "model/front_end/front_end.h"
#include "model/sim/run.h"
#include "tests/support/model_cases.h"
#include "tests/support/paths.h"
#include "tests/support/random_program.h"
#include "tests/support/refusal.h"
#include "tests/support/signal_cases.h"
#include "tests/support/suites.h"
#include <QDir>

using namespace binpoint;
using namespace binpoint::test;

namespace {

Path libraryCase(const Path& name)
{
    return corpusPath("signals/front-ends") / name;
}

} // namespace

class TestFrontEnds : public QObject {
    Q_OBJECT

private slots:
    void eachLibraryIsMatched_data()
    {
        QTest::addColumn<QString>("name");
        for (const QString& name : QDir(libraryCase({})).entryList(QDir::Dirs | QDir::NoDotAndDotDot))
            QTest::newRow(qPrintable(name)) << name;
    }
    void eachLibraryIsMatched()
    {
        SKIP_WITHOUT_CORPUS();
        QFETCH(QString, name);
        const Path folder = libraryCase(name.toStdString());
        const Model model{.graph = frontEndGraph(readFrontEnd(folder / "front-end.json"))};
        const Dataset clip = loadDataset({{libraryCase("clip.wav")}}, *model.graph);
        const Array expected = readNpy(folder / "expected.npy");
        const std::vector<Array> features = run({model.graph}, clip);
        QCOMPARE(withoutOnes(features[0].shape), expected.shape);
        QCOMPARE_GE(sqnrOf(features, {expected}), name.startsWith("micro") ? 30 : 70);
        const Project project =
            calibrated({.choices = {{.method = Method::MinMax, .activationBits = 16}}}, model, clip);
        QCOMPARE_GE(sqnrOf(fixedOutputs(project, clip), {expected}), name.startsWith("micro") ? 30 : 50);
    }

    void eachCaseBeatsItsPeerFromRawFiles_data() { addSignalRows(); }
    void eachCaseBeatsItsPeerFromRawFiles()
    {
        SKIP_WITHOUT_CORPUS();
        QFETCH(QString, name);
        const SignalCase signal(name);
        QCOMPARE_GE(sqnrOf(run({signal.model.graph}, signal.test), {signal.expected}), 60);
        QCOMPARE_GE(sqnrOf(fixedOutputs(signal.quantized(), signal.test), {signal.expected}), signal.peerSqnrDb);
    }

    void everyKindOfSpectrumIsCloseToFloat()
    {
        for (unsigned seed = 0; seed < 80; seed += 4) {
            const Program program = randomProgramOverTime(seed, true);
            if (program.graph->size() > 2)
                continue;
            const Dataset sounds = randomSounds(*program.graph, 12, seed);
            QCOMPARE_GE(sqnrOf(run(program, sounds), run({program.graph}, sounds)), 45);
        }
    }

    void quietSoundSurvives()
    {
        const Model model{.graph =
                              frontEndGraph(R"({"like": "librosa.feature.melspectrogram", "sr": 8000, "samples": 2000,
                                                    "n_fft": 256, "hop_length": 128, "n_mels": 20, "log": 1e-12})")};
        const Dataset sounds = randomSounds(*model.graph, 6, 1);
        const Project project =
            calibrated({.choices = {{.method = Method::MinMax, .activationBits = 16}}}, model, sounds);
        const Dataset lastBit{1, {{sounds.sample(0, 5).begin(), sounds.sample(0, 5).end()}}};
        QCOMPARE_GE(sqnrOf(fixedOutputs(project, lastBit), run({model.graph}, lastBit)), 60);
    }

    void everyLibraryHasAStartThatWorks()
    {
        for (const std::string& library : frontEndLibraries()) {
            std::string description = startingFrontEnd(library, 16000);
            description.insert(1, R"("samples": 16000,)");
            QCOMPARE_GT(frontEndGraph(description)->size(), 1);
        }
    }

    void badArgumentsAreRefusedByName()
    {
        const auto make = [](const std::string& more) {
            return frontEndGraph(R"({"like": "librosa.feature.mfcc", "samples": 8000, )" + more + "}");
        };
        VERIFY_REFUSED(make(R"("n_ftt": 256)"), "n_ftt");
        VERIFY_REFUSED(make(R"("hop_length": 0)"), "hop_length");
        VERIFY_REFUSED(make(R"("n_fft": 1000000000)"), "n_fft");
        VERIFY_REFUSED(make(R"("window": "kaiser")"), "kaiser");
        VERIFY_REFUSED(frontEndGraph(R"({"like": "scipy.signal.welch"})"), "scipy.signal.welch");
    }

    void aWrongArgumentIsFound()
    {
        SKIP_WITHOUT_CORPUS();
        std::string description = readFrontEnd(libraryCase("librosa-mel-db/front-end.json"));
        const auto check = [&] {
            return checkFeatures(description, libraryCase("clip.wav"), libraryCase("librosa-mel-db/expected.npy"));
        };
        QVERIFY(check().agrees);
        description.insert(1, R"("htk": true,)");
        const FeatureCheck wrong = check();
        QVERIFY(!wrong.agrees);
        VERIFY_CONTAINS(QString::fromStdString(wrong.text), "htk");
        description = wrong.mended;
        QVERIFY(check().agrees);
    }

    void aNetworkAloneGetsItsFeaturesFromSound()
    {
        SKIP_WITHOUT_CORPUS();
        const Path folder = corpusPath("signals/inside-keras-mel");
        const Model model = importRunnableModel(folder / "model.keras", {.networkAlone = true});
        QVERIFY(std::ranges::none_of(model.graph->nodes, &Node::is<op::Spectrum>));
        const Dataset features = loadModelData({{corpusPath("signals/digits/test")}}, *model.graph);
        QCOMPARE_GE(sqnrOf(run({model.graph}, features), {readNpy(folder / "expected.npy")}), 60);
    }
};

BINPOINT_SUITE(TestFrontEnds);
#include "test_front_ends.moc"
