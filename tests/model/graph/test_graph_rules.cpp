#include "model/compose/builder.h"
#include "model/graph/graph_check.h"
#include "model/graph/operation_facts.h"
#include "model/passes/passes.h"
#include "model/program/program_check.h"
#include "model/sim/simulator.h"
#include "tests/support/random_program.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"

using namespace binpoint;

namespace {

QString faultText(const std::optional<std::string>& fault)
{
    return QString::fromStdString(fault.value_or(""));
}

bool windowReads(const WindowAxis& window, int resultRow, int operandRow)
{
    for (int tap = 0; tap < window.size; ++tap)
        if (resultRow * window.stride + tap * window.dilation - window.padBefore == operandRow * window.spread)
            return true;
    return false;
}

/// Changes one row of the node's first operand, and returns the first row of the result that changes against the
/// table of operations.
std::optional<int> unannouncedRow(FloatSimulator simulator, NodeId id, int axis, const WindowAxis& window)
{
    const Graph& graph = simulator.graph();
    const NodeId operand = graph[id].inputs[0];
    const auto rowOf = [&](NodeId node, std::size_t element) {
        const Shape& shape = graph[node].shape;
        return static_cast<int>(element / elementCount({shape.begin() + axis + 1, shape.end()}) % shape[axis]);
    };
    const int changedRow = graph[operand].shape[axis] / 2;
    const std::vector<float> before(simulator.values(id).begin(), simulator.values(id).end());
    for (std::size_t i = 0; i < simulator.values(operand).size(); ++i)
        simulator.values(operand)[i] += rowOf(operand, i) == changedRow ? 1 : 0;
    std::vector<bool> only(graph.size());
    only[id] = true;
    simulator.run({}, &only);
    for (std::size_t i = 0; i < before.size(); ++i)
        if (simulator.values(id)[i] != before[i] && !windowReads(window, rowOf(id, i), changedRow))
            return rowOf(id, i);
    return std::nullopt;
}

} // namespace

class TestGraphRules : public QObject {
    Q_OBJECT

private slots:
    void everyPassLeavesASoundGraph()
    {
        QString faults;
        for (unsigned seed = 0; seed < 300; ++seed)
            deploy(seed % 3 == 0 ? test::randomExtremeGraph(seed) : test::randomGraph(seed),
                   [&](std::string_view stage, const Graph& graph) {
                       if (const auto fault = graphFault(graph))
                           faults += faultText(fmt::format("seed {}, {}: {}\n", seed, stage, *fault));
                   });
        QCOMPARE(faults, "");
    }

    void everyLoweringIsSound()
    {
        for (unsigned seed = 0; seed < 100; ++seed)
            QCOMPARE(faultText(programFault(test::randomProgram(seed))), "");
    }

    void aFaultNamesTheNodeAndTheValues()
    {
        Builder builder;
        builder.setLayer("dense");
        builder.output("y", builder.dense(builder.input("x", {1, 2}), {{{3, 2}, std::vector(6, 1.0F)}}));
        const Graph sound = deploy(std::move(builder).finish());
        Graph graph = sound;
        graph[1].shape = {1, 4};
        VERIFY_CONTAINS(faultText(graphFault(graph)), "node 1 (Dense");
        VERIFY_CONTAINS(faultText(graphFault(graph)), "the shape 1x4, but its operands give 1x3");
        graph = sound;
        graph[1].inputs = {1};
        VERIFY_CONTAINS(faultText(graphFault(graph)), "its operand 1 does not come before it");

        Program program = test::randomProgram(1);
        program.arithmetic.back().rescales.each.clear();
        VERIFY_CONTAINS(faultText(programFault(program)), "rescale");
    }

    void aResultNeedsOnlyTheRowsThatTheTableNames()
    {
        int checked = 0;
        for (unsigned seed = 0; seed < 150; ++seed) {
            const auto graph = std::make_shared<const Graph>(deploy(test::randomGraph(seed)));
            FloatSimulator simulator = floatSimulator(graph);
            setInputs(simulator, test::randomSamples(*graph, 1, seed), 0);
            simulator.run();
            for (const NodeId id : graph->layers()) {
                const Node& node = (*graph)[id];
                if (node.inputs.empty() || node.loop >= 0 || std::ranges::count(node.inputs, node.inputs[0]) > 1)
                    continue;
                for (int axis = 0; axis < std::min(node.rank(), (*graph)[node.inputs[0]].rank()); ++axis)
                    if (const std::optional<WindowAxis> window = rowsNeeded(*graph, id, 0, axis)) {
                        QVERIFY2(!unannouncedRow(simulator, id, axis, *window),
                                 fmt::format("seed {}, {}, axis {}", seed, factsOf(node).name, axis).c_str());
                        ++checked;
                    }
            }
        }
        QVERIFY(checked > 500);
    }
};

BINPOINT_SUITE(TestGraphRules);
#include "test_graph_rules.moc"
