#include "tests/app/made_models.h"
#include "tests/app/window_driver.h"

#include "model/base/limits.h"
#include "model/project/project_file.h"
#include "tests/support/paths.h"
#include "tests/support/suites.h"
#include "widgets/graph/canvas.h"
#include "widgets/look/text.h"
#include "widgets/parts/table.h"
#include "widgets/views/range_chart.h"

#include <QMessageBox>
#include <QProcess>
#include <QSpinBox>
#include <QTest>

#include <thread>

namespace binpoint::ui {

class TestJourneys : public QObject {
    Q_OBJECT

    std::optional<WindowDriver> user;

    double sqnr() { return user->workspace().figures()->comparison->sqnrDb; }
    NodeId selected() { return user->workspace().selectedNode().value(); }
    QFormat selectedFormat() { return user->revision().format(selected()).value(); }

private slots:
    void init() { user.emplace(); }
    void cleanup() { user.reset(); }

    void dropModelDropDataExport()
    {
        user->drop({user->file("lenet.onnx")});
        QCOMPARE(user->text("SQNR"), "–");
        user->drop({user->file("calib.npz")});
        QCOMPARE(user->text("Basis of the figures"), "On 256 calibration samples");
        QVERIFY(sqnr() > 30);
        user->click("Export header");
        const Path header = user->file("export/lenet.h");
        QVERIFY(user->text("Message").contains(pathText(header)));
        QCOMPARE(readFile(header, limits::modelBytes),
                 exportFiles(fixedProgram(user->project()), {.name = "lenet"})[0].bytes);
        QCOMPARE(user->selfTestOf("lenet"), 0);
    }

    void aPoorPlanIsCalledSoAndMendedByOneClick()
    {
        std::filesystem::copy(test::sourcePath("tests/data/faults/yolo-scores-zero"), user->file("yolo"));
        user->drop({user->file("yolo/model.onnx")});
        user->drop({user->file("yolo/calib.npy")});
        QCOMPARE(user->text("Plan verdict"), "Good");
        QCOMPARE(user->text("Accuracy"), "");
        const NodeId output = user->revision().graph()->outputs[0].node;
        user->workspace().editFormats({output}, Tensor::Output, "UQ10.-2");
        user->settle();
        QCOMPARE(user->text("Plan verdict"), "Bad");
        user->click("Fix the plan");
        QCOMPARE(user->text("Plan verdict"), "Good");
        user->press(QKeySequence::Undo);
        user->showTab("Problems");
        user->click("Fix the problem");
        QCOMPARE(user->text("Plan verdict"), "Good");
    }

    void exportWaitsForTheDataThatWasDroppedBeforeIt()
    {
        user->drop({user->file("lenet.onnx")});
        user->choose("Method", "minmax");
        user->dropWithoutWaiting({user->file("calib.npz")});
        user->click("Export header");
        QCOMPARE(readFile(user->file("export/lenet.h"), limits::modelBytes),
                 exportFiles(fixedProgram(user->project()), {.name = "lenet"})[0].bytes);
    }

    void clickCandidateUndoExport()
    {
        user->openExample();
        auto& canvas = user->find<Canvas>("Graph canvas");
        user->clickAt(canvas, canvas.placeOf(4).center());
        QCOMPARE(selected(), canvas.scene().diagram().boxes[4].node);
        const QString before = user->text("SQNR");
        const QFormat format = selectedFormat();

        user->clickCell(user->find<Table>("Candidates"), 3);
        QCOMPARE(selectedFormat(), user->project().calibration->tensors[selected()].candidates[3].format);
        QVERIFY(user->text("SQNR") != before);
        QVERIFY(user->text("SQNR change").startsWith("−"));

        user->press(QKeySequence::Undo);
        QCOMPARE(selectedFormat(), format);
        QCOMPARE(user->text("SQNR"), before);
        user->press(QKeySequence("Ctrl+E"));
        QCOMPARE(user->selfTestOf("lenet"), 0);
    }

    void damageFindInErrorsApply()
    {
        user->openExample();
        const double healthy = sqnr();
        const QString damaged = user->text("Layer name");
        for (int place = 0; place < 3; ++place)
            user->press(QKeySequence("Ctrl+["));
        QVERIFY(sqnr() < healthy - 10);

        user->showTab("Errors");
        QCOMPARE(user->find<Table>("Errors by layer").model()->index(0, 0).data().toString(), damaged);
        user->click("Apply");
        QVERIFY(sqnr() > healthy - 1);
    }

    void dragBandUndoRedo()
    {
        user->openExample();
        user->showTab("Ranges");
        auto& chart = user->find<RangeChart>("Range chart");
        const Plan before = user->project().plan;
        const QPointF grip = chart.bandOf(2).center();
        user->drag(chart, grip, grip + QPointF(2 * chart.octaveWidth(), 0));
        const QFormat moved = withPointMoved(before.nodes[selected()].format, 2);
        QCOMPARE(selected(), user->revision().graph()->layers()[2]);
        QCOMPARE(selectedFormat(), moved);

        user->press(QKeySequence::Undo);
        QVERIFY(user->project().plan == before);
        user->press(QKeySequence("Ctrl+Shift+Z"));
        QCOMPARE(selectedFormat(), moved);
    }

    void saveAndReopen()
    {
        user->openExample();
        user->press(QKeySequence("Ctrl+]"));
        user->choose("Target", "Cortex-M55");
        user->showTab("Memory");
        user->type(user->find("RAM budget"), "32");
        user->press(QKeySequence::Save);
        user->answerFileDialog(user->file("mine"));
        QVERIFY(!user->window().isWindowModified());
        const Project saved = user->project();
        const double savedSqnr = sqnr();
        QVERIFY(user->window().close());

        user->restart();
        user->click("mine.binpoint");
        QVERIFY(user->project().plan == saved.plan && user->project().choices == saved.choices);
        QVERIFY(user->project().testData == saved.testData);
        QCOMPARE(sqnr(), savedSqnr);
        QCOMPARE(user->find<QComboBox>("Target").currentText(), "Cortex-M55");
        QCOMPARE(user->find<QAbstractSpinBox>("RAM budget").text(), "32 KB");
        QVERIFY(!user->window().isWindowModified());
    }

    void projectOutlivesItsModelAndData()
    {
        user->openExample();
        saveProject(user->project(), user->file("mine.binpoint"));
        user->restart();
        for (const char* name : {"lenet.onnx", "calib.npz", "test.npz"})
            std::filesystem::remove(user->file(name));
        user->drop({user->file("mine.binpoint")});
        for (const char* tab : {"Errors", "Samples", "Problems"})
            user->showTab(tab);
        QVERIFY(user->find<Table>("Problem list").csv().contains("calib.npz"));
        user->click("Export header");
        QCOMPARE(user->selfTestOf("lenet"), 0);
    }

    void reloadKeepsOverrides()
    {
        user->openExample();
        user->press(QKeySequence("Ctrl+]"));
        const Project before = user->project();
        const QFormat pinned = selectedFormat();

        test::retrain(user->file("lenet.onnx"));
        user->waitUntil([this] { return user->text("Offer").contains("changed on disk"); }, "the offer to reload");
        user->click("Reload");
        QVERIFY(user->project().modelHash != before.modelHash);
        QVERIFY(user->project().choices.overrides == before.choices.overrides);
        QCOMPARE(selectedFormat(), pinned);
        user->press(QKeySequence::Undo);
        QCOMPARE(user->project().modelHash, before.modelHash);
    }

    void interfaceIsKeptOnceExported()
    {
        user->openExample();
        const FormatMap narrow = user->project().choices.interface;
        user->choose("Method", "auto");
        QVERIFY(user->project().choices.interface != narrow); // auto widens the output

        const FormatMap exported = user->project().choices.interface;
        user->click("Export header");
        user->choose("Method", "mse");
        QVERIFY(user->project().choices.interface == exported);
    }

    void cancelCalibration()
    {
        user->drop({user->file("lenet.onnx")});
        // Work that only ends when cancelled keeps the button on show, however quick the machine is.
        Job endless(user->workspace().jobs());
        endless.start(
            "Waiting",
            [](const Progress& progress) -> int {
                for (;; std::this_thread::sleep_for(std::chrono::milliseconds(5)))
                    progress.report(0);
            },
            [](int) {});
        user->waitUntil([this] { return user->window().findChild<QWidget*>("jobStatus")->isVisible(); },
                        "the progress bar");
        user->dropWithoutWaiting({user->file("calib.npz")});
        QVERIFY(user->window().document().isBusy());
        user->click("Cancel");
        QVERIFY(!user->revision().isCalibrated());
        QVERIFY(!user->window().isWindowModified());

        user->choose("Method", "mse");
        user->drop({user->file("calib.npz")});
        QVERIFY(user->revision().isCalibrated());
    }

    void editDuringCalibrationIsKept()
    {
        user->openExample();
        user->dropWithoutWaiting({user->file("test.npz"), user->file("calib.npz")});
        const QFormat wanted = withPointMoved(selectedFormat(), 1);
        QVERIFY(user->window().document().isBusy());
        user->workspace().editFormats({selected()}, Tensor::Output, wanted);
        user->settle();
        QCOMPARE(user->window().document().history().undoText(), "data change");
        QCOMPARE(selectedFormat(), wanted);
    }

    void closeDuringJob()
    {
        user->drop({user->file("lenet.onnx")});
        user->dropWithoutWaiting({user->file("calib.npz")});
        QVERIFY(user->window().document().isBusy());
        QVERIFY(user->window().close());
        QVERIFY(user->workspace().jobs().idle());
        user->restart();
        QVERIFY(!user->revision().isOpen());
    }

    void closingAsksAboutUnsavedWork()
    {
        user->openExample();
        user->window().close();
        user->answerQuestion(QMessageBox::Cancel);
        QVERIFY(user->window().isVisible());
        user->window().close();
        user->answerQuestion(QMessageBox::Save);
        user->answerFileDialog(user->file("kept.binpoint"));
        QVERIFY(!user->window().isVisible());
        QVERIFY(openProject(user->file("kept.binpoint")).project.plan == user->project().plan);
    }

    void recoverAutosave()
    {
        namespace fs = std::filesystem;
        user->openExample();
        user->press(QKeySequence("Ctrl+]"));
        const Plan plan = user->project().plan;
        const Path root = user->file("data/autosave");
        const auto autosave = [&] { return fs::directory_iterator(root)->path(); };
        user->waitUntil(
            [&] {
                return user->workspace().jobs().idle() && fs::exists(root) &&
                       fs::exists(autosave() / "unsaved.binpoint") &&
                       openProject(autosave() / "unsaved.binpoint").project.plan == plan;
            },
            "the autosave");
        // What a crash leaves: the same files, with nobody holding their lock.
        fs::copy(autosave(), user->file("crashed"));
        fs::remove(user->file("crashed/lock"));
        user->restart();
        QVERIFY(fs::is_empty(root) && user->text("Offer").isEmpty());
        fs::rename(user->file("crashed"), root / "crashed");

        user->restart();
        QVERIFY(user->text("Offer").contains("lenet.onnx"));
        user->click("Recover");
        QVERIFY(user->project().plan == plan);
        QVERIFY(user->window().isWindowModified() && user->text("Offer").isEmpty());
        user->press(QKeySequence::Save);
        user->answerFileDialog(user->file("recovered.binpoint"));
        QVERIFY(fs::is_empty(root));
    }

    void badFilesLeaveTheDocumentAlone()
    {
        user->openExample();
        const auto before = user->workspace().revision();
        writeFile(user->file("wrong.csv"), "1,2,3\n4,5,6\n");
        user->drop({user->file("wrong.csv")});
        QVERIFY(user->text("Message").contains("wrong.csv"));

        writeFile(user->file("cut.onnx"), readFile(user->file("lenet.onnx"), limits::modelBytes).substr(0, 5000));
        user->drop({user->file("cut.onnx")});
        user->answerQuestion(QMessageBox::Discard);
        QVERIFY(user->text("Message").contains("cut.onnx"));
        QVERIFY(user->workspace().revision() == before && user->window().isWindowModified());
    }

    void unsupportedModelIsDrawn()
    {
        test::writeOnnxModel(user->file("odd.onnx"),
                             "odd (float[1, 4] x) => (float[1, 4] z) { y = NonZero(x) z = Relu(y) }");
        user->drop({user->file("odd.onnx")});
        const auto& boxes = user->find<Canvas>("Graph canvas").scene().diagram().boxes;
        QCOMPARE(boxes.size(), 3);
        QCOMPARE(boxes[1].kind, LayerKind::Unsupported);
        user->clickCell(user->find<Table>("Problem list"), 0);
        QCOMPARE(user->text("Layer name"), "y");
        QVERIFY(!user->find("Export header").isEnabled());
    }

    void freeInputShapeIsAskedFor()
    {
        test::writeOnnxModel(user->file("free.onnx"), "free (float[N, T, 3] x) => (float[N, T, 3] y) { y = Tanh(x) }");
        user->drop({user->file("free.onnx")});
        QVERIFY(!user->find("Apply").isEnabled());
        user->type(user->find("x, axis 0"), "20", false);
        user->click("Apply");
        const Graph& graph = *user->revision().graph();
        QCOMPARE(graph[graph.inputs[0].node].shape, (Shape{1, 20, 3}));
    }
};

BINPOINT_SUITE(TestJourneys);

} // namespace binpoint::ui

#include "test_journeys.moc"
