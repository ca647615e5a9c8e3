#include "tests/app/window_driver.h"

#include "tests/support/refusal.h"
#include "tests/support/suites.h"
#include "widgets/layer/histogram_plot.h"
#include "widgets/look/text.h"
#include "widgets/parts/table.h"

#include <QApplication>
#include <QLineEdit>

namespace binpoint::ui {

/// Changing a plan, and trying others.
class TestEditing : public QObject {
    Q_OBJECT

    std::optional<WindowDriver> user;

    const NodePlan& plan() { return user->project().plan.nodes[user->workspace().selectedNode().value()]; }
    double sqnr() { return user->workspace().figures()->comparison->sqnrDb; }
    QLineEdit& formatField() { return *user->find<QComboBox>("Format", &user->find("Output format")).lineEdit(); }

    /// Each key goes where the focus then is, as a keyboard's does.
    void typeOnKeyboard(const QString& text)
    {
        for (const QChar letter : text)
            QTest::keyClicks(QApplication::focusWidget(), letter);
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Return);
        user->settle();
    }

private slots:
    void init()
    {
        user.emplace();
        user->openExample();
        user->activate(user->window());
    }

    void cleanup() { user.reset(); }

    void candidatesFitTheProfileAndTheWidth()
    {
        auto& candidates = user->find<Table>("Candidates");
        user->click("16", &user->find("Output format"));
        for (int row = 0; row < 4; ++row)
            QCOMPARE(QFormat::parse(cellText(candidates, row, "Candidate").toStdString()).bits, 16);
        user->press(QKeySequence::Undo);
        user->choose("Profile", "nnom");
        QVERIFY(!candidates.csv().contains("UQ"));
        user->clickCell(candidates, 1);
        QVERIFY(plan().pinned && !hasErrors(user->project().plan.problems));
    }

    void aCandidateIsPreviewedUnderThePointer()
    {
        auto& candidates = user->find<Table>("Candidates");
        const auto& histogram = user->find<HistogramPlot>("Histogram");
        const QFormat before = plan().format;
        QTest::mouseMove(candidates.viewport(), candidates.visualRect(candidates.model()->index(3, 1)).center());
        user->waitUntil([&] { return !histogram.note().isEmpty(); }, "the preview");
        QCOMPARE(toQt(histogram.shownFormat()->text()), cellText(candidates, 3, "Candidate"));
        QCOMPARE(plan().format, before);
        const QString effect = histogram.note();
        QEvent leave(QEvent::Leave);
        QApplication::sendEvent(candidates.viewport(), &leave);
        QCOMPARE(histogram.shownFormat(), before);

        // With the calibration samples for a test set, pinning it must give what the preview said.
        user->window().document().changeData(
            [](const Revision& now) { return DataChoice{now.project.calibrationData}; });
        user->settle();
        user->clickCell(candidates, 3);
        VERIFY_CONTAINS(effect, "→ " + user->text("SQNR"));
    }

    void pinningWeightsKeepsTheirChannels()
    {
        const WeightFormat before = plan().weights;
        const std::uint32_t hash = planHash(fixedProgram(user->project()));
        user->click("Pinned", &user->find("Weights format"));
        QVERIFY(plan().weightsPinned && plan().weights == before);
        QCOMPARE(planHash(fixedProgram(user->project())), hash);
        user->click("16", &user->find("Weights format"));
        QVERIFY(std::ranges::equal(plan().weights.fractions, before.fractions,
                                   [](int wide, int narrow) { return wide == narrow + 8; }));
    }

    void undoWorksRightAfterTyping()
    {
        const QFormat before = plan().format;
        user->type(formatField(), "q15");
        QCOMPARE(plan().format, (QFormat{16, 15}));
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(plan().format, before);

        user->showTab("Memory");
        user->type(user->find("RAM budget"), "20");
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Z, Qt::ControlModifier);
        QVERIFY(!ExportSettings::of(user->project()).options.maxRamBytes);
    }

    void typingReachesAllSelectedRowsFromAnyColumn()
    {
        auto& table = user->find<Table>("Layer table");
        const auto pinnedTo = [&](const char* text) {
            return std::ranges::count(user->project().plan.nodes, QFormat::parse(text), &NodePlan::format);
        };
        user->clickCell(table, 2);
        user->clickCell(table, 5, 0, Qt::ShiftModifier);
        user->clickCell(table, 5, 0, Qt::ControlModifier); // the selected layer is now outside the selection
        typeOnKeyboard("Q7");
        QCOMPARE(user->project().choices.overrides.outputs.size(), 3U);
        QCOMPARE(table.selectedRows(), (std::vector{2, 3, 4}));

        const QPoint output = table.visualRect(table.model()->index(3, columnOf(table, "Output"))).center();
        user->clickAt(table, output);
        QTest::mouseDClick(table.viewport(), Qt::LeftButton, {}, output);
        typeOnKeyboard("Q9.6");
        QVERIFY(pinnedTo("Q9.6") >= 3);
        QVERIFY(std::ranges::all_of(user->project().choices.overrides.outputs,
                                    [](const auto& pin) { return pin.second.text() == "Q9.6"; }));
    }

    void onlyWeightsAreOfferedFourBits()
    {
        auto& table = user->find<Table>("Layer table");
        user->clickCell(table, 4);
        QVERIFY_THROWS_EXCEPTION(std::exception, user->find("4 bits"));
        user->click("Weights", table.parentWidget());
        QVERIFY_THROWS_EXCEPTION(std::exception, user->find("32 bits"));
        user->click("4 bits");
        QCOMPARE(plan().weights.bits, 4);
    }

    void plansAreKeptComparedAppliedAndSaved()
    {
        const double first = sqnr();
        const QString format = toQt(plan().format.text());
        user->press(QKeySequence("Ctrl+K"));
        typeOnKeyboard("plain");
        user->press(QKeySequence("Ctrl+["));
        user->click("Only where they differ");
        auto& layers = user->find<Table>("Plans by layer");
        QCOMPARE(cellText(layers, 0, "Layer"), "/0/Conv");
        QCOMPARE(cellText(layers, 0, "plain"), format);
        QCOMPARE(cellText(layers, 0, "Current"), toQt(plan().format.text()));

        user->choose("Method", "auto");
        user->trigger("Save as…");
        user->answerFileDialog(user->file("tried.binpoint"));
        user->restart();
        user->drop({user->file("tried.binpoint")});
        user->showTab("Plans");
        auto& plans = user->find<Table>("Kept plans");
        QCOMPARE(cellText(plans, 1, "SQNR"), sqnrText(first));
        user->clickCell(plans, 1);
        user->click("Apply");
        QCOMPARE(sqnr(), first);
        QCOMPARE(cellText(plans, 1, "Flash"), user->text("Flash"));
        user->click("Forget");
        QVERIFY(user->project().plans.empty());
    }

    void tuneAndTheStripAgreeOnFlash()
    {
        const auto flashOfThePlanInUse = [&] {
            auto& table = user->find<Table>("Plans");
            return cellText(table, table.currentIndex().row(), "Flash");
        };
        user->click("Tune…");
        user->type(user->find("Most flash"), "200", false);
        user->click("Search");
        QCOMPARE(flashOfThePlanInUse(), user->text("Flash"));
        user->clickCell(user->find<Table>("Plans"), 0);
        QCOMPARE(flashOfThePlanInUse(), user->text("Flash"));
        user->click("Close");
        user->choose("Target", "Cortex-M4");
        user->click("Tune…");
        QCOMPARE(flashOfThePlanInUse(), user->text("Flash"));
    }
};

BINPOINT_SUITE(TestEditing);

} // namespace binpoint::ui

#include "test_editing.moc"
