#include "model/compose/recurrent.h"
#include "model/layout/blocks.h"
#include "model/passes/passes.h"
#include "tests/support/paths.h"
#include "tests/support/random_graph.h"
#include "tests/support/suites.h"

#include <QTest>

using namespace binpoint;

class TestBlocks : public QObject {
    Q_OBJECT

    /// Each layer is "name operation", and reads the one before it. "+n" after that makes it also read the one n back.
    static Diagram chain(const QStringList& layers)
    {
        Model model{.savedLayers = {{"x", "Input"}}};
        for (const QString& layer : layers) {
            const QStringList words = layer.split(' ');
            const int index = static_cast<int>(model.savedLayers.size());
            model.savedLayers.push_back({words[0].toStdString(), words[1].toStdString(), {}, {index - 1}});
            if (words.size() > 2)
                model.savedLayers.back().inputs.push_back(index - words[2].toInt());
        }
        return savedDiagram(model, nullptr);
    }

    static QStringList described(const Blocks& blocks)
    {
        QStringList texts;
        for (const Block& block : blocks.list)
            texts << QString::fromStdString(fmt::format("{} {} {}", block.kind, block.name, block.members.size()));
        return texts;
    }

    static std::size_t boxesAtFirst(const Diagram& diagram)
    {
        const Blocks blocks = findBlocks(diagram);
        return folded(diagram, blocks, firstFolds(blocks)).boxes.size();
    }

private slots:
    void followsScopes()
    {
        const Diagram diagram =
            chain({"/net/stem Conv", "/net/a/1 Conv", "/net/a/2 Relu", "/net/a/3 Pool", "block_2_expand Conv",
                   "block_2_relu Tanh", "block_2_project Gemm", "head Softmax"});
        QCOMPARE(described(findBlocks(diagram)), (QStringList{"Block /net 4", "Block block_2 3"}));
    }

    void kerasOwnNumberingIsNoScope()
    {
        QVERIFY(findBlocks(chain({"conv2d_transpose A", "conv2d_transpose_1 B", "conv2d_transpose_2 C", "p D", "q E"}))
                    .list.empty());
    }

    void aScopeThatAPathLeavesAndEntersIsNoBlock()
    {
        QVERIFY(findBlocks(chain({"s/1 A", "s/2 B", "outside C", "s/3 D", "p E", "q F"})).list.empty());
    }

    void findsResidualsAndRepeats()
    {
        QStringList layers{"stem Conv"};
        for (const char letter : {'a', 'b', 'c'})
            layers << QString("%1x Conv").arg(letter) << QString("%1y Relu").arg(letter)
                   << QString("%1z Add +3").arg(letter);
        QCOMPARE(described(findBlocks(chain(layers))), (QStringList{"3 × Residual ax … cz 9", "Residual cx … cz 3",
                                                                    "Residual bx … bz 3", "Residual ax … az 3"}));
    }

    void foldsARecurrentCell()
    {
        Builder builder;
        const NodeId x = builder.input("x", {1, 3, 1});
        builder.setLayer("gru");
        const Array kernel{{3, 1}, {0.5F, -0.3F, 0.2F}};
        builder.output("y", recurrent(builder, x, {Cell::Kind::Gru, kernel, kernel}, {}).sequence);
        const Diagram diagram = deployedDiagram(deploy(std::move(builder).finish()));
        const Blocks blocks = findBlocks(diagram);
        QCOMPARE(blocks.list.at(0).kind, "Cell");
        const Diagram shut = folded(diagram, blocks, std::vector(blocks.list.size(), true));
        QCOMPARE(shut.boxes.size(), 2U);
        QCOMPARE(shut.arrows.size(), 1U);
    }

    void aLongChainWithoutAnyPatternIsCutIntoSections()
    {
        QStringList layers;
        for (int index = 0; index < 400; ++index)
            layers << QString("l%1 Op%1").arg(index);
        QCOMPARE(boxesAtFirst(chain(layers)), 21U);
    }

    void publishedModelsOpenReadable()
    {
        SKIP_WITHOUT_CORPUS();
        for (const char* file : {"gtcrn/model.onnx", "blazeface/model.tflite", "okay-nabu/model.tflite"}) {
            const Model model = importRunnableModel(test::corpusPath("published") / file);
            for (const Diagram& diagram : {deployedDiagram(*model.graph), savedDiagram(model, model.graph.get())})
                QVERIFY2(boxesAtFirst(diagram) >= 8 && boxesAtFirst(diagram) <= 36, file);
        }
    }

    void anyFoldingShowsEachLayerOnceAndInItsFrame()
    {
        for (unsigned seed = 0; seed < 20; ++seed) {
            const Diagram whole = deployedDiagram(deploy(test::randomGraph(seed)));
            const Blocks blocks = findBlocks(whole);
            std::vector<bool> folds;
            while (folds.size() < blocks.list.size())
                folds.push_back((seed >> folds.size() % 4 & 1) != 0);
            const Diagram shown = laidOut(folded(whole, blocks, folds));
            std::vector<int> members;
            for (const Diagram::Box& box : shown.boxes) {
                members.insert(members.end(), box.members.begin(), box.members.end());
                for (const Diagram::Frame& frame : shown.frames)
                    QCOMPARE(frame.rect.intersects(box.rect),
                             std::ranges::binary_search(blocks.list[frame.block].members, box.members.front()));
            }
            std::ranges::sort(members);
            QCOMPARE(members, identityOrder(static_cast<int>(whole.boxes.size())));
        }
    }
};

BINPOINT_SUITE(TestBlocks);
#include "test_blocks.moc"
