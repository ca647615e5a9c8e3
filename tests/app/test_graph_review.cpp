#include "tests/app/made_models.h"
#include "tests/app/window_driver.h"
#include "tests/support/paths.h"

#include "model/base/units.h"
#include "model/data/numpy.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"
#include "widgets/graph/canvas.h"
#include "widgets/layer/histogram_plot.h"
#include "widgets/look/text.h"
#include "widgets/parts/table.h"

#include <QLineEdit>

namespace binpoint::ui {

class TestGraphReview : public QObject {
    Q_OBJECT

    std::optional<WindowDriver> user;

    Canvas& canvas() { return user->find<Canvas>("Graph canvas"); }
    const Diagram& shown() { return canvas().scene().diagram(); }
    const Graph& graph() { return *user->revision().graph(); }
    const Node& selected() { return graph()[user->workspace().selectedNode().value()]; }

    /// An input, and then a folded run of 50 residual blocks.
    void openDeepModel()
    {
        test::writeDeepModel(user->file("deep.onnx"), 200);
        writeFile(user->file("x.npy"), npyBytes({{4, 2}, {1, -1, 0.5F, 2, -2, 0.3F, 0, 1}}));
        user->drop({user->file("deep.onnx")});
        user->choose("Method", "minmax");
        user->drop({user->file("x.npy")});
    }

private slots:
    void init() { user.emplace(); }
    void cleanup() { user.reset(); }

    void blocksFoldAndUnfold()
    {
        openDeepModel();
        const std::size_t atFirst = shown().boxes.size();
        QVERIFY(atFirst > 2 && atFirst < 20);
        const int block = shown().boxes[1].block.value();
        const QPointF top = canvas().placeOf(1).topLeft();
        user->clickAt(canvas(), canvas().fromScene(canvas().scene().hingeOf(block)).center());
        QVERIFY(shown().boxes.size() > atFirst);
        QVERIFY(std::abs(canvas().fromScene(canvas().scene().placeOfBlock(block)).top() - top.y()) < 30);
        user->clickAt(canvas(), canvas().fromScene(canvas().scene().placeOfBlock(block)).center());
        QTest::keyClick(&canvas(), Qt::Key_Return);
        user->settle();
        QCOMPARE(shown().boxes.size(), atFirst);
        user->click("Unfold all blocks");
        QCOMPARE(shown().boxes.size(), graph().layers().size());
        user->click("Fold all blocks");
        QCOMPARE(shown().boxes.size(), 2U);
    }

    void aBlockShowsItsTotalsAndTakesOneFormat()
    {
        openDeepModel();
        user->clickAt(canvas(), canvas().placeOf(1).center());
        const std::vector<NodeId> nodes = user->workspace().selectedNodes();
        QCOMPARE(nodes.size(), shown().boxes[1].members.size());
        const Figures& figures = *user->workspace().figures();
        double worst = perfectSqnrDb;
        for (const NodeId id : nodes)
            worst = std::min(worst, figures.comparison->layers[id].sqnrDb);
        const auto products = std::ranges::count_if(nodes, [&](NodeId id) { return graph()[id].weights() != nullptr; });
        QVERIFY(totalsText(nodes, graph(), figures)
                    .startsWith(sqnrText(worst) + toQt(" · " + countText(4 * products) + " MACs")));
        VERIFY_CONTAINS(user->text("Layer figures"), sqnrText(worst));

        const int steps = user->window().document().history().count();
        user->click("16", &user->find("Output format"));
        QCOMPARE(user->project().choices.overrides.outputs.size(), nodes.size());
        QVERIFY(std::ranges::all_of(nodes, [&](NodeId id) { return user->revision().format(id)->bits == 16; }));
        QCOMPARE(user->window().document().history().count(), steps + 1);

        user->workspace().selectNode(nodes.front());
        QCOMPARE(user->find<Table>("Layer table").selectedRows().size(), 1U);
    }

    void aSavedLayerStandsForAllThatItBecame()
    {
        const Model model = importModel(test::sourcePath("tests/data/keras/attention-keras3/model.keras"));
        const Outline saved{savedDiagram(model, model.graph.get())};
        QCOMPARE(saved.nodesOf(identityOrder(static_cast<int>(model.savedLayers.size()))), model.graph->layers());
    }

    void searchReachesIntoFoldedBlocks()
    {
        openDeepModel();
        QWidget& search = user->find("Find a layer");
        user->type(search, "tanh b4", false);
        QCOMPARE(user->text("Hits"), "1 of 11");
        user->click("Previous hit");
        QCOMPARE(selected().name, "b49");
        QCOMPARE(shown().boxes[canvas().selected().at(0)].name, "b49");
        QVERIFY(QRectF(canvas().rect()).contains(canvas().placeOf(canvas().selected()[0])));
        user->click("Next hit");
        QCOMPARE(selected().name, "b4");
    }

    void searchFindsShapesAndFormats()
    {
        user->openExample();
        user->workspace().editFormats({graph().outputs[0].node}, Tensor::Output, QString("Q9.6"));
        user->settle();
        for (const char* text : {"q9.6", "16-bit pinned"}) {
            user->type(user->find("Find a layer"), text, false);
            QCOMPARE(user->text("Hits"), "1 of 1");
            QCOMPARE(selected().name, graph()[graph().outputs[0].node].name);
        }
        user->type(user->find("Find a layer"), "1x28x28", false);
        QVERIFY(selected().is<op::Input>());
    }

    void theSelectionLightsItsSourcesAndUsers()
    {
        openDeepModel();
        user->click("Unfold all blocks");
        user->workspace().selectLayer("x1");
        QStringList lit;
        const std::vector<Scene::Role> roles = canvas().scene().rolesOf(canvas().selected());
        for (std::size_t box = 0; box < roles.size(); ++box)
            if (roles[box] == Scene::Role::Source || roles[box] == Scene::Role::User)
                lit << toQt(shown().boxes[box].name) + (roles[box] == Scene::Role::Source ? " in" : " out");
        QCOMPARE(lit, (QStringList{"x0 in", "c0 in", "a1 out", "x2 out"}));
    }

    void linksLeadBetweenSavedAndDeployedLayers()
    {
        user->openExample();
        user->click("Links");
        auto& links = user->find<Table>("Links");
        VERIFY_CONTAINS(links.csv(), "fold scales");
        const auto follow = [&](const char* start) {
            const QModelIndexList rows = links.model()->match(links.model()->index(0, 1), Qt::DisplayRole, start);
            user->clickCell(links, rows.at(0).row());
        };
        follow("/1/Batch");
        QCOMPARE(shown().boxes[canvas().selected().at(0)].operation, "BatchNormalization");
        follow("/0/Conv");
        QVERIFY(!user->workspace().selectedSavedLayer() && selected().is<op::Conv>());
    }

    void weightsAreThoseThatAreExportedOrSaved()
    {
        user->openExample();
        user->choose("Method", "auto");
        const NodeId id = *graph().find("/4/Conv");
        user->workspace().selectNode(id);
        const auto exported = std::get<IntegerWeights>(fixedProgram(user->project()).arithmetic[id].rule);
        const std::size_t taps = exported.kernel.size() / exported.bias.size();
        std::vector<float> rounded;
        for (std::size_t i = 0; i < exported.kernel.size(); ++i)
            rounded.push_back(std::ldexp(static_cast<float>(exported.kernel[i]), -exported.fractions[i / taps]));
        user->click("Weights", &user->find("Layer"));
        QVERIFY(user->find<HistogramPlot>("Histogram").content().rounded->bins == Histogram::of(rounded).bins);

        user->click("Table");
        const QAbstractItemModel& table = *user->find<QTableView>("Value table").model();
        QCOMPARE(table.index(1, 2).data().toString(),
                 QString::number(selected().weights()->kernel.values[taps + 2], 'g', 5));
        user->click("Integer");
        QCOMPARE(table.index(1, 2).data().toInt(), exported.kernel[taps + 2]);

        user->click("As saved");
        const SavedLayer& saved = user->revision().model->savedLayers[user->workspace().selectedSavedLayer().value()];
        QCOMPARE(table.index(0, 0).data().toString(), QString::number(saved.tensors.at(0).second->values[0], 'g', 5));
        QVERIFY(saved.tensors[0].second->values[0] != selected().weights()->kernel.values[0]);
    }

    void theModelsPropertiesAreShown()
    {
        user->drop({user->file("lenet.onnx")});
        user->click("Model properties");
        VERIFY_CONTAINS(user->find<Table>("Properties").csv(), "producer,pytorch");
    }
};

BINPOINT_SUITE(TestGraphReview);

} // namespace binpoint::ui

#include "test_graph_review.moc"
