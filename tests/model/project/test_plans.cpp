#include "model/passes/passes.h"
#include "model/project/named_plans.h"
#include "model/project/project_file.h"
#include "model/quant/formats.h"
#include "tests/support/example.h"
#include "tests/support/random_graph.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"

#include <QTemporaryDir>

using namespace binpoint;

class TestPlans : public QObject {
    Q_OBJECT

    test::Example m_example;

    static Project saveAndOpen(const Project& project)
    {
        const QTemporaryDir folder;
        const Path path = pathFromText(folder.filePath("p.binpoint").toStdString());
        saveProject(project, path);
        return openProject(path).project;
    }

    static void checkPinsChangeNothing(const Project& project, const std::string& where)
    {
        const Graph& graph = *project.calibration->graph;
        const std::vector<Arithmetic> before = fixedProgram(project).arithmetic;
        const auto isSame = [&](const Choices& choices) {
            return fixedProgram(replanned(project, choices)).arithmetic == before;
        };
        for (const NodeId id : graph.layers()) {
            const NodePlan& plan = project.plan.nodes[id];
            const std::string what = where + ", " + graph[id].name;
            QVERIFY2(graph[id].isIndex || isSame(withOutputFormat(project.choices, graph, graph[id].name, plan.format)),
                     what.c_str());
            QVERIFY2(!graph[id].weights() || isSame(withChannelFormats(project.choices, graph, id, plan)),
                     what.c_str());
        }
    }

private slots:
    void aPinAloneChangesNoInteger()
    {
        for (const Profile profile : {Profile::Native, Profile::Tflite, Profile::Nnom})
            checkPinsChangeNothing(m_example.quantized({{.profile = profile}}), profileNames[profile]);
        for (unsigned seed = 0; seed < 40; ++seed) {
            const Model model{.graph = std::make_shared<Graph>(deploy(test::randomGraph(seed)))};
            const Settings settings{.method = seed % 4 < 2 ? Method::Auto : Method::Mse,
                                    .profile = seed % 2 == 0 ? Profile::Native : Profile::Tflite};
            const Project project =
                calibrated({.choices = {settings}}, model, test::randomSamples(*model.graph, 16, seed));
            if (!hasErrors(project.plan.problems))
                checkPinsChangeNothing(project, fmt::format("seed {}", seed));
        }
    }

    void channelFormatsOfAPinAreSaved()
    {
        const Project automatic = m_example.quantized({{.method = Method::Mse}});
        const Graph& graph = *automatic.calibration->graph;
        const NodeId id = *graph.find("/0/Conv");
        NodePlan moved = automatic.plan.nodes[id];
        QVERIFY(std::ranges::min(moved.weights.fractions) < std::ranges::max(moved.weights.fractions));
        --moved.weights.fractions[0];
        const Project opened =
            saveAndOpen(replanned(automatic, withChannelFormats(automatic.choices, graph, id, moved)));
        QVERIFY(replanned(opened, opened.choices).plan.nodes[id].weights == moved.weights);
        QVERIFY(withWeightFormat(opened.choices, graph, "/0/Conv", {}).overrides == Overrides{});
    }

    void aPlanThatGivesNoIntegersIsStillSaved()
    {
        Project project = m_example.quantized({{.method = Method::Mse}});
        const Graph& graph = *project.calibration->graph;
        const Choices fine = withWeightFormat(project.choices, graph, "/0/Conv", QFormat{8, 60});
        project = replanned(project, withOutputFormat(fine, graph, graph.inputs[0].name, QFormat{8, 60}));
        VERIFY_REFUSED(fixedProgram(project), "no accumulator");
        QVERIFY(saveAndOpen(project).choices == project.choices);
    }

    void aKeptPlanComesBackWithItsIntegers()
    {
        const auto material = [&] {
            return Material{std::make_shared<Model>(m_example.model), std::make_shared<Dataset>(m_example.calibration)};
        };
        Project project = m_example.quantized();
        project = replanned(project,
                            withOutputFormat(project.choices, *project.calibration->graph, "/4/Conv", QFormat{16, 9}));
        const std::uint32_t kept = planHash(fixedProgram(project));
        project = withPlanKept(project, "wide");

        Request plain(project);
        plain.choices = {{.method = Method::MinMax}};
        project = saveAndOpen(revised(project, plain, material));
        QVERIFY(planHash(fixedProgram(project)) != kept);
        QCOMPARE(planHash(fixedProgram(withPlanApplied(project, keptPlan(project, "wide"), material))), kept);
        QCOMPARE(withPlanKept(project, "wide").plans.size(), 1U);
        QVERIFY(withPlanForgotten(project, "wide").plans.empty());
        VERIFY_REFUSED(keptPlan(project, "narrow"), "it has 'wide'");
    }

    void candidatesHaveTheWidthAndSignThatAreAskedFor()
    {
        const std::vector<float> values{0.1F, 0.7F, 3.2F};
        const TensorStatistics tensor{.histogram = Histogram::of(values), .candidates = {Score{{8, 6, false}}}};
        QCOMPARE(candidatesFor(tensor, 8, true)[0].format.text(), "Q2.5");
        QCOMPARE(candidatesFor(tensor, 16, false)[0].format.text(), "UQ3.13");
        QCOMPARE(candidatesFor(tensor, 16, false)[3].format.text(), "UQ0.16");
    }
};

BINPOINT_SUITE(TestPlans);
#include "test_plans.moc"
