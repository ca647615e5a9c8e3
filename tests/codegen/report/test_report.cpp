#include "codegen/report/report.h"
#include "model/base/units.h"
#include "model/compose/builder.h"
#include "model/layout/diagram.h"
#include "model/passes/passes.h"
#include "tests/support/random_graph.h"
#include "tests/support/suites.h"

#include <QTest>
#include <QXmlStreamReader>

using namespace binpoint;

class TestReport : public QObject {
    Q_OBJECT

    static constexpr const char* awkwardName = "<script>\"a\"&b</script>";

    static std::pair<std::string, Comparison> report()
    {
        Builder builder;
        const NodeId x = builder.input("x", {1, 2});
        builder.setLayer(awkwardName);
        builder.output("y", builder.dense(x, {{{2, 2}, {0.3F, -0.7F, 0.11F, 0.5F}}, {0.1F, 0}}));
        const Model model{.graph = std::make_shared<Graph>(deploy(std::move(builder).finish()))};
        const auto samples = std::make_shared<Dataset>(test::randomSamples(*model.graph, 32, 1));
        const Project project = calibrated({.modelPath = "<b>.onnx", .classNames = {"<b>", "&"}}, model, *samples);
        const Outcome outcome = outcomeOf(project, samples);
        const Diagnosis diagnosis = diagnose(*project.calibration, project.choices, project.plan, *samples);
        return {htmlReport(
                    {project, {}, *samples, {{"<b>.npy"}}, outcome, verdictOn(project, *samples, outcome), &diagnosis}),
                outcome.comparison};
    }

private slots:
    void pageIsWholeAndNamesStayText()
    {
        const auto [page, comparison] = report();
        QStringList elements;
        QStringList headings;
        QString text;
        QXmlStreamReader reader(QByteArray::fromStdString(page));
        while (!reader.atEnd()) {
            if (reader.readNext() == QXmlStreamReader::StartElement)
                elements << reader.name().toString();
            text += reader.text();
            if (!elements.empty() && elements.back() == "h2" && reader.isCharacters() && !reader.isWhitespace())
                headings << reader.text().toString();
            QVERIFY(!reader.attributes().hasAttribute("src") && !reader.attributes().hasAttribute("href"));
        }
        QVERIFY2(!reader.hasError(), qPrintable(reader.errorString()));
        QCOMPARE(headings,
                 (QStringList{"Verdict: good", "The task's measure", "Interface for the firmware", "The worst layers",
                              "Memory map", "How to reproduce it", "Appendix: every format", "Appendix: the graph"}));
        QCOMPARE(elements.count("figure"), 4); // two charts, and the histograms of both layers
        QVERIFY(!elements.contains("script") && !elements.contains("b"));
        QVERIFY(text.contains(awkwardName) && text.contains(decibelText(comparison.sqnrDb).c_str()));
    }

    void missingDotIsNamed()
    {
        const QByteArray path = qgetenv("PATH");
        qputenv("PATH", "/nowhere");
        const std::string page = report().first;
        qputenv("PATH", path);
        QVERIFY(page.find("install the package graphviz") != std::string::npos);
    }

    void boxesNeverOverlapAndArrowsPointDown()
    {
        for (unsigned seed = 0; seed < 12; ++seed) {
            const Diagram plain = deployedDiagram(deploy(test::randomGraph(seed)));
            const Diagram diagram = laidOut(plain);
            QCOMPARE(diagram.arrows.size(), plain.arrows.size());
            for (const Diagram::Box& box : diagram.boxes)
                QCOMPARE(std::ranges::count_if(diagram.boxes,
                                               [&](const auto& other) { return other.rect.intersects(box.rect); }),
                         1);
            for (const Diagram::Arrow& arrow : diagram.arrows)
                QVERIFY(arrow.feedback || diagram.boxes[arrow.from].rect.bottom() < diagram.boxes[arrow.to].rect.top());
        }
    }
};

BINPOINT_SUITE(TestReport);
#include "test_report.moc"
