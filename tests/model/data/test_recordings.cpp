#include "model/compose/builder.h"
#include "model/data/preprocessing.h"
#include "model/front_end/features.h"
#include "model/sim/run.h"
#include "tests/support/model_cases.h"
#include "tests/support/paths.h"
#include "tests/support/refusal.h"
#include "tests/support/signal_cases.h"
#include "tests/support/suites.h"
#include <QDir>
#include <QTemporaryDir>

using namespace binpoint;
using namespace binpoint::test;

namespace {

/// A classifier of two classes.
Graph classifierOf(const Shape& shape, int channelAxis = -1)
{
    Builder builder;
    builder.input("x", shape);
    builder.output("scores", builder.broadcast(builder.scalar(0), {1, 2}));
    Graph graph = std::move(builder).finish();
    graph.inputs[0].channelAxis = channelAxis;
    return graph;
}

QString noticesOf(const Dataset& samples)
{
    QString text;
    for (const Problem& notice : samples.notices)
        text += QString::fromStdString(describe(notice)) + '\n';
    return text;
}

} // namespace

class TestRecordings : public QObject {
    Q_OBJECT

    QTemporaryDir m_scratch;
    std::shared_ptr<const Graph> m_listener = frontEndGraph(
        R"({"like": "librosa.feature.melspectrogram", "sr": 8000, "samples": 800, "n_fft": 64, "n_mels": 4})");

    Path folder() const { return QDir(m_scratch.path()).filesystemPath() / QTest::currentTestFunction(); }

    Path saved(const Path& name, const std::string& bytes) const
    {
        std::filesystem::create_directories((folder() / name).parent_path());
        writeFile(folder() / name, bytes);
        return folder() / name;
    }

    Dataset heard(const std::string& bytes, const Reading& reading = {}) const
    {
        return loadDataset({.paths = {saved("clip.wav", bytes)}, .reading = reading}, *m_listener);
    }

    static double sqnrAgainst(const Dataset& samples, const std::vector<float>& wanted)
    {
        return sqnrOf({{{800}, samples.inputs[0]}}, {{{800}, wanted}});
    }

private slots:
    void everySampleFormatGivesTheSameSound()
    {
        const std::vector<float> sound = tone(440, 8000, 800);
        for (const int bits : {8, 16, 24, 32})
            QCOMPARE_GE(sqnrAgainst(heard(wavBytes(sound, 8000, 1, bits)), sound), std::min(bits, 16) * 6 - 6);
    }

    void stereoIsMixedAndAnotherRateResampled()
    {
        std::vector<float> stereo;
        for (const float sample : tone(440, 44100, 8000))
            stereo.insert(stereo.end(), {sample, 0});
        const Dataset samples = heard(wavBytes(stereo, 44100, 2));
        QCOMPARE_GE(sqnrAgainst(samples, tone(440, 8000, 800, 0.25)), 40);
        VERIFY_CONTAINS(noticesOf(samples), "mixed down");
        VERIFY_CONTAINS(noticesOf(samples), "from 44100 to 8000 Hz");
    }

    void aClipIsFilledAndALongRecordingCut()
    {
        const Dataset filled = heard(wavBytes({0.5, -0.25}, 8000));
        QCOMPARE(filled.inputs[0][1], -0.25F);
        QCOMPARE(std::ranges::count(filled.inputs[0], 0.0F), 798);
        const std::string recording = wavBytes(tone(333, 8000, 2050), 8000);
        QCOMPARE(heard(recording).count, 1);
        const Dataset windows = heard(recording, {.hop = 400});
        QCOMPARE(windows.count, 4);
        QCOMPARE(windows.sample(0, 1)[3], windows.sample(0, 0)[403]);
        QCOMPARE(windows.secondsApart, 0.05);
    }

    void aDamagedFileIsNamed()
    {
        const std::string whole = wavBytes(tone(440, 8000, 800), 8000);
        saved("yes/1.wav", whole);
        for (const std::string& bytes : {std::string(), std::string("not sound"), whole.substr(0, 30),
                                         wavBytes({}, 8000), wavBytes({0}, 2'000'000)}) {
            saved("no/bad.wav", bytes);
            VERIFY_REFUSED(loadDataset({{folder()}}, *m_listener), "no/bad.wav");
        }
        saved("no/bad.wav", whole.substr(0, 500));
        VERIFY_CONTAINS(noticesOf(loadDataset({{folder()}}, *m_listener)), "may be damaged (no/bad.wav)");
    }

    void soundForAModelOfFeaturesAsksForTheFrontEnd()
    {
        VERIFY_REFUSED(loadDataset({{saved("a.wav", wavBytes({0}, 8000))}}, classifierOf({1, 49, 10})), "front end");
    }

    void logsAreCutIntoWindowsInTheModelsLayout()
    {
        saved("walk.csv", "time,x,y\n0,1,10\n1,2,20\n2,3,30\n3,4,40\n");
        saved("sit.csv", "\xEF\xBB\xBFy;x;time\r\n50,0;5,0;0\r\n60,0;6,0;1\r\n70,0;7,0;2\r\n");
        const DataSource source{.paths = {folder()}, .reading = {.hop = 1, .columns = {"x", "y"}}};
        const std::vector<float> byRow{5, 50, 6, 60, 7, 70, 1, 10, 2, 20, 3, 30, 2, 20, 3, 30, 4, 40};
        const Dataset windows = loadDataset(source, classifierOf({1, 3, 2}));
        QCOMPARE(windows.inputs[0], byRow);
        QCOMPARE(windows.labels, std::vector({0, 1, 1}));
        QCOMPARE(windows.classNames, std::vector<std::string>({"sit", "walk"}));
        QCOMPARE(loadDataset(source, classifierOf({1, 6})).inputs[0], byRow);
        QCOMPARE(loadDataset(source, classifierOf({1, 2, 3}, 1)).sample(0, 0)[1], 6.0F);
    }

    void aShortLogIsSkippedAndAMissingColumnNamed()
    {
        saved("a/long.csv", "x,y\n1,2\n3,4\n5,6\n");
        saved("b/short.csv", "x,y\n1,2\n");
        const Graph graph = classifierOf({1, 3, 2});
        VERIFY_CONTAINS(noticesOf(loadDataset({{folder()}}, graph)), "skipped (b/short.csv)");
        VERIFY_REFUSED(loadDataset({.paths = {folder()}, .reading = {.columns = {"x", "z"}}}, graph), "no column 'z'");
        saved("b/empty.csv", "");
        VERIFY_REFUSED(loadDataset({{folder()}}, graph), "b/empty.csv");
    }

    void aFlatInputTakesLogsAsItsFirmwareDoes()
    {
        SKIP_WITHOUT_CORPUS();
        const Path file = corpusPath("../faults/imu-flat-input/model.tflite");
        const Model model = importCase(file);
        const Preprocessing scaling{1, {-4, -4, -4, -2000, -2000, -2000}, {8, 8, 8, 4000, 4000, 4000}};
        const Dataset logs = loadDataset({{file.parent_path() / "recordings"}}, *model.graph);
        const Project project = calibrated({.preprocessing = scaling}, model, logs);
        QCOMPARE_GE(sqnrOf(fixedOutputs(project, caseInputs(file, *model.graph)), caseOutputs(file)), 40);
    }
};

BINPOINT_SUITE(TestRecordings);
#include "test_recordings.moc"
