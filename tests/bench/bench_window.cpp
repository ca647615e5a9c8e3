// How quickly the window answers: after an edit, while it works, and on a very large graph.
// bench_window MODEL DATA... measures the edits on that model instead.

#include "tests/app/made_models.h"
#include "tests/app/window_driver.h"
#include "tests/support/paths.h"
#include "tests/support/trained_models.h"
#include "widgets/graph/canvas.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QTest>

using namespace binpoint;
using namespace binpoint::ui;

namespace {

double millisecondsOf(const QElapsedTimer& timer)
{
    return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

/// The longest that the event loop went without a turn.
class StallWatch {
public:
    StallWatch()
    {
        QObject::connect(&m_tick, &QTimer::timeout, [this] {
            m_longest = std::max(m_longest, millisecondsOf(m_sinceTick));
            m_sinceTick.start();
        });
        m_sinceTick.start();
        m_tick.start(1);
    }

    double longest() const { return m_longest; }

private:
    QTimer m_tick;
    QElapsedTimer m_sinceTick;
    double m_longest = 0;
};

/// QTest's waiting sleeps for 10 ms at a time, which would blur these figures.
void spinUntil(const std::function<bool()>& condition)
{
    while (!condition())
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

void measureEdits(const std::string& name, const std::vector<Path>& files)
{
    WindowDriver user;
    Workspace& workspace = user.workspace();
    const auto finished = [&] { return workspace.jobs().idle(); };
    double loadingStall = 0;
    {
        const StallWatch watch;
        user.dropWithoutWaiting(files);
        spinUntil(finished);
        loadingStall = watch.longest();
    }

    const StallWatch watch;
    const std::vector<NodeId> layers = user.revision().graph()->layers();
    std::vector<double> first;
    for (const char* tab : {"Layers", "Ranges", "Task", "Samples", "Plans", "Memory", "Code", "Problems", "Errors"}) {
        user.showTab(tab);
        workspace.selectNode(layers[first.size() * layers.size() / 10]);
        // The second edit comes while the first is still being worked out on the remaining samples.
        double slower = 0;
        for (const char* keys : {"Ctrl+]", "Ctrl+["}) {
            QCoreApplication::processEvents();
            QElapsedTimer timer;
            timer.start();
            QTest::keySequence(&user.window(), QKeySequence(keys));
            spinUntil([&] { return !workspace.figuresAreStale(); });
            slower = std::max(slower, millisecondsOf(timer));
        }
        first.push_back(slower);
        spinUntil(finished);
    }
    std::ranges::sort(first);
    fmt::print("| {} | {:.0f} ms | {:.0f} ms | {:.0f} ms | {:.0f} ms |\n", name, first[first.size() / 2], first.back(),
               watch.longest(), loadingStall);
}

double panningRate(Canvas& canvas)
{
    constexpr int frames = 200;
    QTest::mousePress(&canvas, Qt::LeftButton, {}, {10, 400});
    QElapsedTimer timer;
    timer.start();
    for (int frame = 1; frame <= frames; ++frame) {
        QTest::mouseMove(&canvas, {10, 400 - 15 * frame});
        canvas.repaint();
    }
    QTest::mouseRelease(&canvas, Qt::LeftButton);
    return frames / millisecondsOf(timer) * 1000;
}

void measureLargeGraph()
{
    WindowDriver user;
    test::writeDeepModel(user.file("deep.onnx"), 2000);
    QElapsedTimer timer;
    timer.start();
    user.drop({user.file("deep.onnx")});
    auto& canvas = user.find<Canvas>("Graph canvas");
    fmt::print("\nA graph of {} nodes opens in {:.1f} s", user.revision().graph()->layers().size(),
               millisecondsOf(timer) / 1000);
    timer.start();
    user.click("Unfold all blocks");
    fmt::print(", unfolds in {:.1f} s", millisecondsOf(timer) / 1000);
    fmt::print(", and pans at {:.0f} frames a second", panningRate(canvas));
    canvas.fit();
    canvas.zoomBy(2);
    fmt::print(" ({:.0f} with half of it in sight).\n", panningRate(canvas));
}

} // namespace

int main(int argc, char** argv)
{
    if (!qEnvironmentVariableIsSet("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    fmt::print("| Model | First figures, median | Slowest | Longest stall while editing | While opening |\n"
               "|---|---|---|---|---|\n");
    if (argc > 1) {
        measureEdits(argv[1], {argv + 1, argv + argc});
        return 0;
    }
    for (const char* name : {"kws", "resnet8"}) {
        const test::TrainedModel model(name);
        measureEdits(name, {model.path, model.calibrationPath, model.testPath});
    }
    for (const char* name : {"blazeface", "okay-nabu"}) {
        const Path folder = test::corpusPath("published") / name;
        measureEdits(name, {folder / "model.tflite", folder / "calib.npz", folder / "test.npz"});
    }
    measureLargeGraph();
}
