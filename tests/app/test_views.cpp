#include "tests/app/window_driver.h"

#include "model/base/units.h"
#include "model/data/numpy.h"
#include "tests/support/suites.h"
#include "tests/support/tools.h"
#include "widgets/graph/canvas.h"
#include "widgets/layer/histogram_plot.h"
#include "widgets/look/text.h"
#include "widgets/parts/table.h"
#include "widgets/parts/trade_off_plot.h"
#include "widgets/parts/view.h"
#include "widgets/samples/confusion_matrix.h"
#include "widgets/views/arena_plot.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QLineEdit>
#include <QMenu>
#include <QPlainTextEdit>
#include <QProcess>
#include <QSortFilterProxyModel>
#include <QSpinBox>
#include <QTest>

namespace binpoint::ui {

class TestViews : public QObject {
    Q_OBJECT

    std::optional<WindowDriver> user;

    const Graph& graph() { return *user->revision().graph(); }
    const Comparison& comparison() { return *user->workspace().figures()->comparison; }
    NodeId selected() { return user->workspace().selectedNode().value(); }
    const NodePlan& plan() { return user->project().plan.nodes[selected()]; }

private slots:
    void init()
    {
        user.emplace();
        for (QTableView* table : user->window().findChildren<QTableView*>())
            if (auto* sorted = qobject_cast<QSortFilterProxyModel*>(table->model()))
                new QAbstractItemModelTester(sorted->sourceModel(), table);
        user->openExample();
    }

    void cleanup() { user.reset(); }

    void emptyViewsSayWhatToDo()
    {
        user->restart();
        user->drop({user->file("lenet.onnx")});
        for (const char* tab : {"Ranges", "Errors", "Task", "Samples", "Plans"}) {
            user->showTab(tab);
            QVERIFY(user->find<View>(tab).message().startsWith("Drop sample inputs"));
        }
        QVERIFY(user->find("Histogram").isVisible()); // of the weights
        user->click("Export header");
        QVERIFY(user->text("Message").contains("in float"));
        QVERIFY(user->contents("export/lenet.h").find("typedef float lenet_input_t") != std::string::npos);
    }

    void graphSelectsSearchesZoomsAndPans()
    {
        auto& canvas = user->find<Canvas>("Graph canvas");
        QTest::keyClick(&canvas, Qt::Key_Home);
        QCOMPARE(selected(), graph().inputs[0].node);
        QTest::keyClick(&canvas, Qt::Key_Down);
        QCOMPARE(selected(), graph().readers()[graph().inputs[0].node][0]);

        user->type(user->find("Find a layer"), "dense", false);
        QVERIFY(graph()[selected()].is<op::Dense>());
        const NodeId first = selected();
        QTest::keyClick(&user->find("Find a layer"), Qt::Key_Return);
        QVERIFY(selected() != first && graph()[selected()].is<op::Dense>());
        QVERIFY(QRectF(canvas.rect()).contains(canvas.placeOf(canvas.selected().front())));

        for (int step = 0; step < 3; ++step)
            user->click("Zoom in");
        user->clickAt(canvas, canvas.minimap().topLeft() + QPointF(5, 2));
        const QRectF top = canvas.placeOf(0);
        QVERIFY(top.top() > 0);
        user->drag(canvas, {20, 200}, {20, 100});
        QCOMPARE(qRound(canvas.placeOf(0).top()), qRound(top.top() - 100));
        user->click("Fit the graph");
        QVERIFY(canvas.minimap().isEmpty());
    }

    void graphShowsSavedLayersOverlaysAndPictures()
    {
        auto& canvas = user->find<Canvas>("Graph canvas");
        const QImage byKind = canvas.grab().toImage();
        for (const char* overlay : {"Error", "Clipping", "MACs", "RAM"}) {
            user->choose("Colour by", overlay);
            QVERIFY(canvas.grab().toImage() != byKind);
        }
        user->click("As saved");
        const std::vector<SavedLayer>& layers = user->revision().model->savedLayers;
        QCOMPARE(canvas.scene().diagram().boxes.size(), layers.size());
        const auto norm =
            static_cast<int>(std::ranges::find(layers, "BatchNormalization", &SavedLayer::op) - layers.begin());
        user->clickAt(canvas, canvas.placeOf(norm).center());
        QCOMPARE(user->text("Layer name"), toQt(layers[norm].name));
        QVERIFY(graph()[selected()].is<op::Conv>());

        for (const char* name : {"graph.svg", "graph.png"}) {
            user->click("Save the graph as SVG or PNG");
            user->answerFileDialog(user->file(name));
            QVERIFY(QImage(pathText(user->file(name))).height() > 500);
        }
    }

    void formatEditorEditsAndRefuses()
    {
        QWidget& editor = user->find("Output format");
        QLineEdit& text = *user->find<QComboBox>("Format", &editor).lineEdit();
        user->type(text, " uq2.6 ");
        QCOMPARE(plan().format, QFormat::parse("UQ2.6"));
        user->click("16", &editor);
        QCOMPARE(plan().format, QFormat::parse("UQ2.14"));
        user->type(text, "Q3.3");
        QVERIFY(user->text("Message").contains("Q3.3"));
        QCOMPARE(text.text(), "UQ2.14");
        user->click("Pinned", &editor);
        QVERIFY(!plan().pinned && plan().format.bits == 8);

        user->type(*user->find<QComboBox>("Format", &user->find("Weights format")).lineEdit(), "Q1.6");
        QCOMPARE(describe(plan().weights), "Q1.6");
    }

    void histogramBandDrags()
    {
        auto& plot = user->find<HistogramPlot>("Histogram");
        const QFormat before = plan().format;
        user->drag(plot, plot.handle(), {plot.positionOf({before.highestReal() / 4, 0}).x(), plot.handle().y()});
        QCOMPARE(plan().format, withPointMoved(before, -2));
        QVERIFY(comparison().layers[selected()].clippedShare > 0);
    }

    void tensorIsSaved()
    {
        QMenu& menu = *user->find<QToolButton>("Save a tensor as .npy").menu();
        menu.popup({});
        user->clickAt(menu, menu.actionGeometry(menu.actions()[3]).center());
        user->answerFileDialog(user->file("weights.npy"));
        QVERIFY(readNpy(user->file("weights.npy")) == graph()[selected()].weights()->kernel);
    }

    void layersSortEditManyAndCopy()
    {
        auto& table = user->find<Table>("Layer table");
        const int macsColumn = columnOf(table, "MACs");
        const QPointF header(table.columnViewportPosition(macsColumn) + 20, 8);
        user->clickAt(*table.horizontalHeader(), header);
        user->clickAt(*table.horizontalHeader(), header);
        user->clickCell(table, 0);
        QCOMPARE(selected(), std::ranges::max(graph().layers(), {}, [this](NodeId id) { return macs(graph(), id); }));

        user->clickCell(table, 2, columnOf(table, "Output"), Qt::ShiftModifier);
        const int steps = user->window().document().history().count();
        QTest::keyClick(&table, Qt::Key_F2);
        user->type(*table.findChild<QLineEdit*>(), "Q5.10");
        QCOMPARE(user->project().choices.overrides.outputs.size(), 3);
        QCOMPARE(user->window().document().history().count(), steps + 1);

        QTest::keySequence(&table, QKeySequence::Copy);
        QCOMPARE(QApplication::clipboard()->text().count("\tQ5.10\t"), 3);
        user->click("Automatic");
        QVERIFY(user->project().choices.overrides.outputs.empty());
        user->click("Save the table as CSV");
        user->answerFileDialog(user->file("layers.csv"));
        QCOMPARE(std::ranges::count(user->contents("layers.csv"), '\n'), std::ssize(graph().layers()) + 1);
    }

    void shapesSortByTheirSize()
    {
        auto& table = user->find<Table>("Layer table");
        table.sortByColumn(columnOf(table, "Shape"), Qt::AscendingOrder);
        QVERIFY(std::ranges::is_sorted(table.allRows(), {},
                                       [this](int row) { return graph()[graph().layers()[row]].size(); }));
    }

    void baselineShowsWhatChanged()
    {
        const QString format = toQt(plan().format.text());
        const double before = comparison().sqnrDb;
        user->press(QKeySequence("Ctrl+B"));
        user->press(QKeySequence("Ctrl+]"));
        user->press(QKeySequence("Ctrl+]"));
        auto& table = user->find<Table>("Layer table");
        const int row = table.currentIndex().row();
        QCOMPARE(cellText(table, row, "Was"), format);
        QVERIFY(cellText(table, row, "Change").startsWith("−"));
        QCOMPARE(user->text("SQNR change"), changeText(comparison().sqnrDb - before));
    }

    void rangesFollowTheKeys()
    {
        user->showTab("Ranges");
        user->click("Show weights");
        QWidget& chart = user->find("Range chart");
        WeightFormat moved = plan().weights;
        std::ranges::for_each(moved.fractions, [](int& fraction) { ++fraction; });
        QTest::keyClick(&chart, Qt::Key_Down);
        QTest::keyClick(&chart, Qt::Key_Left);
        QVERIFY(plan().weights == moved);
    }

    void samplesListFlipsAndExplain()
    {
        for (int place = 0; place < 4; ++place)
            user->press(QKeySequence("Ctrl+["));
        user->showTab("Samples");
        auto& list = user->find<Table>("Sample list");
        QCOMPARE(cellText(list, 0, "SQNR"),
                 sqnrText(std::ranges::min(user->workspace().figures()->assessment->fidelity.sampleSqnrDb)));
        user->choose("Samples to list", "Class flipped");
        QCOMPARE(list.model()->rowCount(), qRound(3 * (100 - comparison().agreementPct)));
        user->clickCell(list, 1);
        QCOMPARE(QString::number(user->workspace().selectedSample()), cellText(list, 1, "#"));

        user->click("Selected layer");
        QVERIFY(user->find<Table>("Explanation").csv().contains("saturates at 255"));
        const int worst = user->find<QSpinBox>("Element").value();
        user->clickAt(user->find("Float values"), {3, user->window().fontMetrics().height() + 6.0});
        QVERIFY(user->find<QSpinBox>("Element").value() != worst);

        user->click("Confusion");
        auto& matrix = user->find<ConfusionMatrix>("Confusion matrix");
        const int label = user->revision().inputs->labels[0];
        user->clickAt(matrix, matrix.cellRect(label, comparison().fixedClasses[0]).center());
        QCOMPARE(cellText(list, 0, "Label"), QString::number(label));
        QCOMPARE(cellText(list, list.model()->rowCount() - 1, "Fixed"), QString::number(comparison().fixedClasses[0]));
    }

    void memoryMapSelectsAndWarns()
    {
        user->showTab("Memory");
        const Footprint memory = user->workspace().figures()->footprint.value();
        QCOMPARE(user->text("RAM"), toQt(bytesText(memory.arenaBytes)));
        auto& map = user->find<ArenaPlot>("Arena map");
        const ArenaBuffer input = *std::ranges::find(memory.buffers, graph().inputs[0].node, &ArenaBuffer::node);
        user->clickAt(map, map.placeOf(input).center());
        QCOMPARE(selected(), input.node);

        user->type(user->find("Flash budget"), "1,5");
        QCOMPARE(ExportSettings::of(user->project()).maxFlashBytes, 1536);
        user->showTab("Problems");
        QVERIFY(cellText(user->find<Table>("Problem list"), 0, "Problem").contains("over the budget"));
    }

    void aClickOnTheCurvePicksASchedule()
    {
        user->showTab("Memory");
        const Footprint fastest = user->workspace().figures()->footprint.value();
        auto& curve = user->find<TradeOffPlot>("Schedules");
        user->clickAt(curve, curve.placeOf(1));
        const Footprint smaller = user->workspace().figures()->footprint.value();
        QCOMPARE_LT(smaller.arenaBytes, fastest.arenaBytes);
        QCOMPARE(ExportSettings::of(user->project()).options.maxRamBytes, smaller.arenaBytes);
        user->click("Export header");
        QVERIFY(user->contents("export/lenet.h").find(fmt::format("ARENA_BYTES {}", smaller.arenaBytes)) !=
                std::string::npos);
        QCOMPARE(user->selfTestOf("lenet"), 0);
    }

    void aBoardBringsTime()
    {
        user->choose("Target", "nucleo-l4r5zi");
        const Footprint exported = user->workspace().figures()->footprint.value();
        QCOMPARE(user->text("Est. time"), toQt(timeText(exported.microseconds.value())));
        QVERIFY(user->text("Note on the figures").startsWith("It fits"));
        user->showTab("Layers");
        QVERIFY(cellText(user->find<Table>("Layer table"), 2, "Est. time").endsWith("s"));
        user->choose("Target", "uno");
        QVERIFY(user->text("Note on the figures").startsWith("It does not fit"));
        QCOMPARE(columnOf(user->find<Table>("Layer table"), "Est. time"), -1);
    }

    void codeFollowsSelectionAndEdits()
    {
        user->showTab("Code");
        auto& listing = user->find<QTableView>("Code listing");
        const QAbstractItemModelTester tester(listing.model());
        for (const NodeId id : graph().layers()) {
            user->workspace().selectNode(id);
            if (graph()[id].weights())
                QVERIFY(listing.currentIndex().data().toString().contains(toQt(graph()[id].name)));
        }
        user->press(QKeySequence("Ctrl+]"));
        user->click("Copy the whole file");
        user->click("Export header");
        QCOMPARE(QApplication::clipboard()->text().toStdString(), user->contents("export/lenet.h"));
        user->type(user->find("Find in the code"), "LENET_ARENA_BYTES");
        QVERIFY(listing.currentIndex().data().toString().contains("LENET_ARENA_BYTES"));
    }

    void dataDialogPreviewsAndPreprocesses()
    {
        user->click("Data");
        user->type(user->find("Scale"), "half", false);
        user->waitUntil([this] { return user->text("Data status").contains("“half” is not a number"); },
                        "the complaint");
        user->type(user->find("Scale"), "4/2", false);
        user->type(user->find("Mean"), "0,5", false);
        user->waitUntil([this] { return user->find("Calibrate").isEnabled(); }, "the preview");
        QVERIFY(user->text("Data status").contains("256 samples, seen by the model as -0.5 to 1.5"));
        user->click("Calibrate");
        QVERIFY(user->project().preprocessing == (Preprocessing{2, {0.5}, {1}}));
        QVERIFY(user->revision().format(graph().inputs[0].node)->isSigned);
    }

    void tuneFindsPlansThatAClickApplies()
    {
        user->choose("Method", "auto");
        const double before = comparison().sqnrDb;
        user->click("Tune…");
        user->type(user->find("Least SQNR"), QString::number(qRound(before) + 5), false);
        user->click("Search");
        QVERIFY2(comparison().sqnrDb > before + 3, qPrintable(user->text("Tune status")));
        auto& curve = user->find<TradeOffPlot>("Trade-off curve");
        user->clickAt(curve, curve.placeOf(0));
        QVERIFY(user->project().choices.tuning == user->project().tradeOff.front().tuning);
        QVERIFY(comparison().sqnrDb < before + 3);
    }

    void verifyCountsInstructions()
    {
        SKIP_WITHOUT_CORTEX_M();
        user->choose("Target", "Cortex-M4");
        user->click("Verify");
        QCOMPARE(user->text("Verdict"), "The C code equals the simulator in every integer");
        QVERIFY(user->text("Verdict detail").contains("Cortex-M4"));
        QVERIFY(columnOf(user->find<Table>("Verified layers"), "Instructions") >= 0);
    }

    void chipLogFromAnotherPlanIsRecognised()
    {
        user->click("Export header");
        writeFile(user->file("main.c"),
                  "#include <stdio.h>\n#define LENET_TRACE_PRINT(line) puts(line)\n"
                  "#define LENET_IMPLEMENTATION\n#include \"export/lenet.h\"\nstatic lenet_arena_t arena;\n"
                  "int main(void) { puts(\"boot\"); lenet_reset(&arena); lenet_run(&arena); return 0; }\n");
        QCOMPARE(
            QProcess::execute("cc", {pathText(user->file("main.c")), "-o", pathText(user->file("firmware")), "-lm"}),
            0);
        QProcess firmware;
        firmware.start(pathText(user->file("firmware")), {});
        QVERIFY(firmware.waitForFinished());

        user->press(QKeySequence("Ctrl+]"));
        user->trigger("The chip disagrees…");
        QApplication::clipboard()->setText(firmware.readAll());
        QTest::keySequence(&user->find<QPlainTextEdit>("Serial log"), QKeySequence::Paste);
        user->click("Check");
        QVERIFY2(user->text("Cause").contains("plan"), qPrintable(user->text("Finding") + user->text("Cause")));
    }

    void exportOptionsAreKeptAndUsed()
    {
        user->click("Export options…");
        user->click("Split");
        user->type(user->find("Name"), "digits", false);
        user->type(user->find<QLineEdit>("Folder"), "firmware/model", false);
        user->click("Export");
        QVERIFY(user->contents("firmware/model/digits.c").find("digits_run") != std::string::npos);
        QCOMPARE(user->project().exportOptions.at("output"), "firmware/model");
    }

    void exportNeverReplacesTheModel()
    {
        const std::string model = user->contents("lenet.onnx");
        user->click("Export options…");
        user->choose("Export format", "ONNX");
        user->type(user->find<QLineEdit>("Folder"), ".", false);
        user->click("Export");
        QVERIFY2(user->text("Message").contains("would replace a file"), qPrintable(user->text("Message")));
        QCOMPARE(user->contents("lenet.onnx"), model);
    }

    void reportAndOutputsAreSaved()
    {
        user->trigger("Save a report…");
        user->answerFileDialog(user->file("report.html"));
        QVERIFY(user->contents("report.html").find(decibelText(comparison().sqnrDb)) != std::string::npos);
        user->trigger("Save the outputs…");
        user->answerFileDialog(user->file("outputs.npy"));
        QVERIFY(readNpy(user->file("outputs.npy")) == comparison().fixedOutputs[0]);
    }

    void noSavedFileReplacesASource()
    {
        user->trigger("Save as…");
        user->answerFileDialog(user->file("mine.binpoint"));
        for (const char* name : {"lenet.onnx", "test.npz", "mine.binpoint", "mine.binpoint.calib"}) {
            const std::string before = user->contents(name);
            user->workspace().saveFile(user->file(name), [](const Progress&) { return std::string("lost"); });
            user->settle();
            QVERIFY2(user->text("Message").contains(name), qPrintable(user->text("Message")));
            QVERIFY(user->contents(name) == before);
        }
    }

    void themeIsRemembered()
    {
        user->trigger("Dark");
        user->restart();
        QCOMPARE(currentTheme(), Theme::Dark);
        QVERIFY(user->window().grab().toImage().pixelColor(5, 300).lightness() < 60);
    }

    void everyLabelIsPlainAndEveryControlNamed()
    {
        for (const QLabel* label : user->window().centralWidget()->findChildren<QLabel*>())
            QCOMPARE(label->textFormat(), Qt::PlainText);
        for (const QAbstractButton* button : user->window().centralWidget()->findChildren<QAbstractButton*>())
            if (button->isVisible() && button->focusPolicy() != Qt::NoFocus)
                QVERIFY2(!button->accessibleName().isEmpty(), button->parent()->metaObject()->className());
        QVERIFY(user->window().minimumSizeHint().boundedTo({1366, 700}) == user->window().minimumSizeHint());
    }
};

BINPOINT_SUITE(TestViews);

} // namespace binpoint::ui

#include "test_views.moc"
