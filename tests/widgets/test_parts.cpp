#include "tests/support/suites.h"
#include "widgets/dialogs/data_dialog.h"
#include "widgets/graph/overlay.h"
#include "widgets/look/text.h"
#include "widgets/parts/table_model.h"

#include <QSemaphore>
#include <QSignalSpy>
#include <QTest>

namespace binpoint::ui {

class TestParts : public QObject {
    Q_OBJECT

private slots:
    void latestRequestWins()
    {
        QSemaphore gate;
        std::vector<int> results;
        Jobs jobs;
        Job job(jobs);
        const auto keep = [&](int result) { results.push_back(result); };
        job.start(
            "slow", [&](const Progress&) { return gate.acquire(), 1; }, keep);
        job.start(
            "quick", [](const Progress&) { return 2; }, keep);
        QTRY_VERIFY(jobs.idle());
        gate.release();
        QTest::qWait(20);
        QCOMPARE(results, std::vector{2});
    }

    void jobReportsRefusalsAndOutlivesNothing()
    {
        Jobs jobs;
        auto job = std::make_unique<Job>(jobs);
        QSignalSpy failures(job.get(), &Job::failed);
        job->start(
            "refusing", [](const Progress&) -> int { refuse("no {}", "way"); }, [](int) { QFAIL("delivered"); });
        QVERIFY(failures.wait());
        QCOMPARE(failures.front().front(), "no way");

        job->start(
            "orphan", [](const Progress&) { return 1; }, [](int) { QFAIL("delivered"); });
        job.reset();
        QVERIFY(jobs.idle());
        QTest::qWait(20);
    }

    void csvKeepsNamesAsText()
    {
        TableModel model;
        const QStringList names{"=cmd()", "a,\"b\"", "plain"};
        model.setContent(3, {{"Layer", Column::Name, 0, [=](int row) { return Cell{names[row]}; }},
                             {"SQNR", Column::Number, 0, [](int row) {
                                  return Cell{"shown", -1.5 * row - 1};
                              }}});
        QCOMPARE(model.delimitedText({2, 0, 1}, ','), "Layer,SQNR\nplain,-4\n'=cmd(),-1\n\"a,\"\"b\"\"\",-2.5\n");
    }

    void toolTipsShowMarkupAsText() { QVERIFY(plainToolTip("<img src=x>").contains("&lt;img src=x&gt;")); }

    void numbersAreReadAsTyped()
    {
        using Numbers = std::vector<double>;
        QCOMPARE(parseNumbers("Mean", "0.485, 0.456,0.406"), (Numbers{0.485, 0.456, 0.406}));
        QCOMPARE(parseNumbers("Mean", "123,117,104"), (Numbers{123, 117, 104}));
        QCOMPARE(parseNumbers("Mean", "0,5; 0,25"), (Numbers{0.5, 0.25}));
        QCOMPARE(parseNumbers("Scale", " 1 / 255"), Numbers{1.0 / 255});
        for (const char* text : {"", "abc", "1/0", "nan"})
            QVERIFY_THROWS_EXCEPTION(Error, parseNumbers("Scale", text));
    }

    void exportSettingsAreStoredPortably()
    {
        const Project fresh{.modelPath = "/projects/net/kws.onnx"};
        ExportSettings settings = ExportSettings::of(fresh);
        QVERIFY(settings.storedIn(fresh).exportOptions.empty());
        settings.options = {ExportFormat::Nnom, Target::CortexM0, "other", true, true, Optimize::Size, Layout::Chw};
        settings.folder = "/projects/firmware";
        settings.options.maxRamBytes = 4096;
        const Project stored = settings.storedIn(fresh);
        QVERIFY(ExportSettings::of(stored) == settings);
        QCOMPARE(stored.exportOptions.at("output"), "../firmware");
        QVERIFY(savedSettingProblems(stored).empty());
        QCOMPARE(savedSettingProblems({.exportOptions = {{"target", "z80"}, {"speed", "1"}}}).size(), 2);
    }

    void aBoardIsStoredWithItsBudgets()
    {
        const Project fresh{.modelPath = "/projects/net/kws.onnx"};
        Board own = *findBoard("nucleo-f401re");
        own.megahertz = 48;
        for (const Board& board : {*findBoard("uno"), own}) {
            ExportSettings settings = ExportSettings::of(fresh);
            settings.setBoard(board);
            QVERIFY(settings.options.target == board.target && settings.options.maxRamBytes == board.ramBytes);
            settings.maxFlashBytes = 20'000;
            QVERIFY(ExportSettings::of(settings.storedIn(fresh)) == settings);
            settings.setTarget(Target::Simd);
            QVERIFY(!settings.options.board);
        }
    }

    void overlappingBuffersCountOnce()
    {
        const Footprint memory{.buffers = {{.offset = 20, .bytes = 100, .firstUse = 0, .lastUse = 1},
                                           {.offset = 0, .bytes = 80, .firstUse = 1, .lastUse = 2}}};
        QCOMPARE(liveBytes(memory, 3), (std::vector<std::int64_t>{100, 120, 80}));
    }
};

BINPOINT_SUITE(TestParts);

} // namespace binpoint::ui

#include "test_parts.moc"
