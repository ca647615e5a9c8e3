#include "model/base/limits.h"
#include "model/data/number_type.h"
#include "model/import/model.h"
#include "model/sim/run.h"
#include "tests/support/model_cases.h"
#include "tests/support/paths.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"

#include <QTemporaryDir>
#include <onnx/defs/parser.h>

#include <algorithm>
#include <cmath>

using namespace binpoint;
using Values = std::vector<float>;

namespace {

/// From ONNX's own text form.
onnx::ModelProto parsed(const std::string& graph, int opset = 17)
{
    onnx::ModelProto model;
    const std::string text = fmt::format("<ir_version: 8, opset_import: [\"\": {}]> {}", opset, graph);
    if (const auto status = onnx::OnnxParser::Parse(model, text.c_str()); !status.IsOK())
        throw std::logic_error(status.ErrorMessage());
    return model;
}

onnx::ModelProto withExternalWeights(const std::string& location)
{
    onnx::ModelProto model = parsed("g (float[1,2] x) => (float[1,2] y) <float[2] w = {0, 0}> { y = Mul(x, w) }");
    onnx::TensorProto& weights = *model.mutable_graph()->mutable_initializer(0);
    weights.clear_float_data();
    weights.set_data_location(onnx::TensorProto::EXTERNAL);
    for (const auto& [key, value] : {std::pair{"location", location}, {"offset", "4"}, {"length", "8"}}) {
        auto& entry = *weights.add_external_data();
        entry.set_key(key);
        entry.set_value(value);
    }
    return model;
}

Values outputFor(const Model& model, const std::vector<Values>& inputs)
{
    refuseIfErrors("the model is refused", model.problems);
    return run({model.graph}, {1, inputs})[0].values;
}

bool isClose(const Values& got, const Values& expected)
{
    return std::ranges::equal(got, expected, [](float a, float b) { return std::abs(a - b) < 1e-5; });
}

QString problemsOf(const Model& model)
{
    QStringList lines;
    for (const Problem& problem : model.problems)
        lines << describe(problem).c_str();
    return lines.join('\n');
}

} // namespace

class TestOnnxImport : public QObject {
    Q_OBJECT

    Path inScratch(const Path& name) const { return Path(m_scratch.path().toStdString()) / name; }

    Path saved(const std::string& bytes) const
    {
        writeFile(inScratch("folder/model.onnx"), bytes);
        return inScratch("folder/model.onnx");
    }

    Model imported(const onnx::ModelProto& model, const InputShapes& shapes = {}) const
    {
        return importModel(saved(model.SerializeAsString()), {shapes});
    }

    QTemporaryDir m_scratch;

private slots:
    void oneReportListsEveryCauseAndTheGraphIsStillDescribed()
    {
        const Model model = imported(parsed(R"(g (float[1,1,4,4] x) => (float y) {
            a = Relu(x)
            b = Det(a)
            c, where = MaxPool<kernel_shape = [2, 2]>(b)
            d = Elu<sharpness = 2>(c)
            e = Add(d, where)
            y = NonZero(e)
            unused = Acosh(x)
        })"));
        QVERIFY(!model.graph);
        QCOMPARE(model.problems.size(), 4);
        VERIFY_CONTAINS(problemsOf(model), "layer 'b': the operator Det is not supported");
        VERIFY_CONTAINS(problemsOf(model), "layer 'c': MaxPool's indices");
        VERIFY_CONTAINS(problemsOf(model), "layer 'd': Elu with the option 'sharpness'");
        VERIFY_CONTAINS(problemsOf(model), "layer 'y'");
        QCOMPARE(model.savedLayers.size(), 8);
        QCOMPARE(model.savedLayers[1].shape, Shape({1, 1, 4, 4}));
        QVERIFY(model.savedLayers[5].supported && !model.savedLayers[5].shape && !model.savedLayers[2].supported);
        QCOMPARE(model.savedLayers[5].inputs, std::vector({4, 3}));
    }

    void aFreeAxisIsAskedForButTheBatchIsNot()
    {
        const auto model =
            parsed("g (float[N,T,3] x, float[2,N,4] h) => (float y, float z) { y = Relu(x) z = Relu(h) }");
        const Model open = imported(model);
        QVERIFY(!open.graph);
        QCOMPARE(open.freeInputs.size(), 1);
        QCOMPARE(open.freeInputs[0].shape, Shape({-1, 3}));
        VERIFY_CONTAINS(problemsOf(open), "--input-shape x=?x3");
        for (const InputShapes& shapes : {InputShapes{{"", {5, 3}}}, {{"x", {1, 5, 3}}}}) {
            const Graph graph = *imported(model, shapes).graph;
            QCOMPARE(graph[graph.inputs[0].node].shape, Shape({1, 5, 3}));
            QCOMPARE(graph[graph.inputs[1].node].shape, Shape({2, 1, 4}));
        }
        VERIFY_CONTAINS(problemsOf(imported(model, {{"x", {5, 4}}})), "5x4 does not fit the file's ?x?x3");
        VERIFY_CONTAINS(problemsOf(imported(model, {{"z", {5, 3}}})), "the inputs are 'x', 'h'");
    }

    void externalDataIsReadAndHashed()
    {
        writeFile(inScratch("folder/w.data"), littleEndianBytes(Values{9, 2, 3}));
        const Model model = imported(withExternalWeights("w.data"));
        QCOMPARE(outputFor(model, {{1, 10}}), Values({2, 30}));
        QCOMPARE(model.files.size(), 2);
        writeFile(inScratch("folder/w.data"), littleEndianBytes(Values{9, 2, 4}));
        QVERIFY(imported(withExternalWeights("w.data")).hash != model.hash);
        writeFile(inScratch("folder/w.data"), littleEndianBytes(Values{9, 2}));
        VERIFY_REFUSED(imported(withExternalWeights("w.data")), "'w.data' is cut short");
        VERIFY_REFUSED(imported(withExternalWeights("lost.data")), "'lost.data', which is missing");
    }

    void externalDataStaysInsideTheModelsFolder()
    {
        writeFile(inScratch("outside.data"), littleEndianBytes(Values{9, 2, 3}));
        std::filesystem::create_directories(inScratch("folder"));
        std::filesystem::create_symlink(inScratch("outside.data"), inScratch("folder/link.data"));
        for (const Path& location : {Path("../outside.data"), inScratch("outside.data"), Path("link.data")})
            VERIFY_REFUSED(imported(withExternalWeights(location.string())), "outside the model's folder");
    }

    void foreignAndTruncatedFilesAreRefusedByName()
    {
        const std::string whole = parsed("g (float[1,2] x) => (float y) { y = Relu(x) }").SerializeAsString();
        for (std::size_t size = 0; size < whole.size(); ++size)
            VERIFY_REFUSED(importModel(saved(whole.substr(0, size))), "model.onnx: ");
        VERIFY_REFUSED(importModel(saved("version https://git-lfs.github.com/spec/v1")), "git lfs pull");
        VERIFY_REFUSED(importModel(saved("\x80\x02torch")), "torch.onnx.export");
        writeFile(inScratch("exported/saved_model.pb"), "");
        VERIFY_REFUSED(importModel(inScratch("exported")), "SavedModel");
    }

    void sizesPastTheLimitsAreRefused()
    {
        VERIFY_CONTAINS(problemsOf(imported(parsed(R"(g (float[1] x) => (float y) <int64[2] s = {100000, 100000}> {
            big = ConstantOfShape(s)
            y = Add(x, big)
        })"))),
                        "past the limit");
        VERIFY_CONTAINS(problemsOf(imported(parsed(R"(g (float[1] x) => (float y) <int64 n = {9223372036854775807}> {
            y = Loop<body = b (int64 i, bool c, float[1] v) => (bool c, float[1] v) { }>(n, , x)
        })"))),
                        "which is the limit");
        VERIFY_CONTAINS(problemsOf(imported(parsed(R"(g (float[1,1,2,2] x) => (float y)
            <int64[4] s = {1, 1, 60000000, 60000000}> { y = Resize<mode = "linear">(x, , , s) })"))),
                        "1x1x60000000x60000000 is past the limit");

        // The nodes are counted before the file is parsed, which would find it cut short.
        onnx::ModelProto crowded;
        for (int i = 0; i <= limits::nodes; ++i)
            crowded.mutable_graph()->add_node();
        VERIFY_CONTAINS(test::refusal([&] { importModel(saved(crowded.SerializeAsString() + "\x42")); }),
                        "more than 100000 nodes");
    }

    void shapeArithmeticIsWhole()
    {
        const Model model = imported(parsed(R"(g (float[1,7] x) => (float y)
            <int64[1] two = {2}, int64[1] one = {1}, int64[1] end = {9223372036854775807}> {
            width = Shape<start = 1>(x)
            half = Div(width, two)
            start = Mul(half, two)
            y = Slice(x, start, end, one)
        })"));
        QCOMPARE(outputFor(model, {{0, 1, 2, 3, 4, 5, 6}}), Values({6}));
    }

    void branchesOnConstantsAndCountedLoopsAreFollowed()
    {
        const Model model = imported(parsed(R"(g (float[3] x) => (float y) <int64 three = {3}, float zero = {0}> {
            size = Size(x)
            fits = Equal(size, three)
            v = If<then_branch = t () => (float r) { r = Neg(x) }, else_branch = e () => (float r) { r = Det(x) }>(fits)
            total, y = Loop<body = b (int64 i, bool c, float sum) => (bool c, float next, float next) {
                item = Gather(v, i)
                next = Add(sum, item)
            }>(three, fits, zero)
        })"));
        QCOMPARE(outputFor(model, {{1, 2, 4}}), Values({-1, -3, -7}));
    }

    void functionsTakeTheirCallersAttributes()
    {
        const Model model = imported(parsed(R"(g (float[2] x) => (float y) { y = local.Leak<slope = 0.5>(x) }
            <domain: "local", opset_import: ["": 17]>
            Leak<slope>(a) => (b) { b = LeakyRelu<alpha: float = @slope>(a) })"));
        QCOMPARE(outputFor(model, {{-4, 4}}), Values({-2, 4}));
    }

    void quantizedModelsKeepTheReluThatTheirLimitsImply()
    {
        const Model model = imported(parsed(R"(g (float[1,2] x) => (float y)
            <int8[2,2] q = {4, 0, 0, -8}, float[2] s = {0.5, 0.25}, float step = {0.1}, int8 zero = {-128}> {
            w = DequantizeLinear(q, s)
            product = MatMul(x, w)
            integers = QuantizeLinear(product, step, zero)
            y = DequantizeLinear(integers, step, zero)
        })"));
        QVERIFY(isClose(outputFor(model, {{0.53F, 1}}), {1.06F, 0}));
        VERIFY_CONTAINS(problemsOf(model), "already quantized");
    }

    void hiddenScoresGetNothingWhateverTheirSize()
    {
        const Model model = imported(parsed(R"(g (float[1,3] x, bool[1,3] hidden) => (float y) <float zero = {0}> {
            never = Log(zero)
            scores = Where(hidden, never, x)
            y = Softmax(scores)
        })"));
        QCOMPARE(outputFor(model, {{1, 1e30F, 1}, {0, 1, 0}}), Values({0.5, 0, 0.5}));
    }

    void aChoiceDropsAnAddedMinusInfinity()
    {
        const Model model = imported(parsed(R"(g (float[1,3] x, bool[1,3] keep) => (float y)
            <float[3] seen = {1, 1, 0}, float far = {-1000000000.0}> {
            mask = Log(seen)
            causal = Add(x, mask)
            scores = Where(keep, causal, far)
            y = Softmax(scores)
        })"));
        QCOMPARE(outputFor(model, {{1, 2, 3}, {1, 0, 0}}), Values({1, 0, 0}));
    }

    void matchesOnnxRuntime_data()
    {
        QTest::addColumn<QString>("name");
        for (const char* name :
             {"onnx-function-default", "onnx-function-overload", "onnx-function-reference", "onnx-pad-wrap",
              "onnx-softmax-mask", "onnx-softmax-masked-row", "live-channel-dropped", "mask-too-weak"})
            QTest::newRow(name) << name;
    }

    void matchesOnnxRuntime()
    {
        QFETCH(QString, name);
        const Path file = test::sourcePath("tests/data/faults") / name.toStdString() / "graph.onnx";
        const auto graph = importRunnableModel(file).graph;
        QVERIFY(test::relativeError(run({graph}, test::caseInputs(file, *graph)), test::caseOutputs(file)) < 1e-5);
    }

    void nothingIsIgnored_data()
    {
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* nodes, const char* message) { QTest::newRow(nodes) << nodes << message; };
        row("y = Relu(x, x)", "Relu with an input number 2 ('x')");
        row("y = Clip<min = 0.0>(x, half)", "Clip with the option 'min'");
        row("y = Elu<alpha: float = @slope>(x)", "in no function");
        row("y = Gelu<approximate = 1>(x)", "'approximate' is not one text");
        row(R"(y = Gelu<approximate = "sigmoid">(x))", "no approximate 'sigmoid'");
        row(R"(y = Resize<nearest_mode = "up">(x, , scales))", "no nearest_mode 'up'");
        row(R"(y = Transpose<perm = ["a"]>(x))", "no list of numbers");
        row("y = Conv<kernel_shape = [2]>(x, w)", "its kernel_shape is 2");
        row("y = RNN<hidden_size = 3>(x, w, r)", "its hidden_size is 3");
        row("y, z = Split<axis = 2, num_outputs = 3>(x)", "its num_outputs is 3");
        row("y, a, b, c, d = BatchNormalization(x, one, one, one, one)", "training mode");
        row("y = Where(x, x, x)", "Where takes booleans");
        row("y = Not(x)", "Not takes booleans");
        row("y = ReduceMean(n)", "cuts off fractions");
        row("y = ReduceL2(n)", "cuts off fractions");
        row(R"(y = Resize<mode = "linear">(n, , scales))", "cuts off fractions");
        row("y = Add(n, n)", "wraps around");
        row("f = Relu(x) y = IsNaN(f)", "taken as false");
        row(R"(y = Resize<mode = "linear", coordinate_transformation_mode = "align_corners">(x, , scales))",
            "align_corners puts the corners on a length of 4.5");
    }

    void nothingIsIgnored()
    {
        QFETCH(QString, nodes);
        QFETCH(QString, message);
        const std::string head = R"(g (float[1,1,3] x, uint8[1,1,3] n) => (float y) <float half = {0.5},
            float[1] one = {1}, float[3] scales = {1, 1, 1.5}, float[1,1,3] w = {1, 2, 3}, float[1,1,1] r = {1}>)";
        VERIFY_CONTAINS(problemsOf(imported(parsed(head + "{" + nodes.toStdString() + "}", 13))), qPrintable(message));
    }

    void constantIntegersAreCutAndWrapped()
    {
        const Model model = imported(parsed(R"(g (float[2] x) => (float y) <int32[2] i = {-3, -4}, uint8[1] u = {200}> {
            mean = ReduceMean(i)
            twice = Add(u, u)
            a = Cast<to = 1>(mean)
            b = Cast<to = 1>(twice)
            both = Concat<axis = 0>(a, b)
            y = Mul(x, both)
        })"));
        QCOMPARE(outputFor(model, {{1, 1}}), Values({-3, 144}));
    }

    void indicesMayBeCastAndWrappedAsKerasDoes()
    {
        const std::string graph = R"(g (float[1,2] x) => (float y)
            <float[3] table = {{10, 20, 30}}, int32 zero = {{0}}, int32 length = {{{}}}> {{
            whole = Cast<to = 6>(x)
            negative = Less(whole, zero)
            wrapped = Add(whole, length)
            indices = Where(negative, wrapped, whole)
            y = Gather(table, indices)
        }})";
        QCOMPARE(outputFor(imported(parsed(fmt::format(fmt::runtime(graph), 3))), {{1, -1}}), Values({20, 30}));
        VERIFY_CONTAINS(problemsOf(imported(parsed(fmt::format(fmt::runtime(graph), 2)))), "computed by arithmetic");
        VERIFY_CONTAINS(problemsOf(imported(parsed("g (float[2] x) => (int64 y) { y = Cast<to = 7>(x) }"))),
                        "only supported for indices");
    }

    /// PyTorch's interpolate(scale_factor=1.5, align_corners=True) of [0, 3, 6].
    void alignedCornersFollowPyTorchInItsFiles()
    {
        onnx::ModelProto model = parsed(R"(g (float[1,1,3] x) => (float y) <float[3] scales = {1, 1, 1.5}> {
            y = Resize<mode = "linear", coordinate_transformation_mode = "align_corners">(x, , scales)
        })");
        model.set_producer_name("pytorch");
        QVERIFY(isClose(outputFor(imported(model), {{0, 3, 6}}), {0, 2, 4, 6}));
        QVERIFY(imported(model).problems.empty());
    }

    /// ONNX's test data from before opset 18 has none of these.
    void newerOperators_data()
    {
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<Values>("expected");
        const float root = 1 / std::sqrt(7.5F);
        QTest::newRow("axes as an operand") << "y = ReduceMean(x, last)" << Values{1.5, 3.5};
        QTest::newRow("uneven split")
            << "f = Flatten<axis = 0>(x) t = Tile(f, twice) a, b, y = Split<axis = 1, num_outputs = 3>(t)"
            << Values{3, 4};
        QTest::newRow("pad with axes") << R"(y = Pad<mode = "wrap">(x, twice, , last))"
                                       << Values{2, 1, 2, 1, 2, 4, 3, 4, 3, 4};
        QTest::newRow("resize with axes") << "y = Resize<axes = [1, 2]>(x, , , twice)" << Values{1, 2};
        QTest::newRow("groups") << "y = GroupNormalization<num_groups = 2, epsilon = 0.0>(x, gain, gain)"
                                << Values{0, 2, 0, 4};
        QTest::newRow("rms") << "y = RMSNormalization<axis = 1, epsilon = 0.0>(x, gain)"
                             << Values{root, 4 * root, 3 * root, 8 * root};
        QTest::newRow("causal attention")
            << "y = Attention<is_causal = 1, scale = 0.0, q_num_heads = 2, kv_num_heads = 2>(x, x, x)"
            << Values{1, 2, 2, 3};
        QTest::newRow("einsum") << R"(y = Einsum<equation = "abc,c,b->ac">(x, gain, gain))" << Values{7, 20};
    }

    void newerOperators()
    {
        QFETCH(QString, nodes);
        QFETCH(Values, expected);
        const std::string head =
            "g (float[1,2,2] x) => (float y) <int64[1] last = {-1}, int64[2] twice = {1, 2}, float[2] gain = {1, 2}>";
        QVERIFY(
            isClose(outputFor(imported(parsed(head + "{" + nodes.toStdString() + "}", 23)), {{1, 2, 3, 4}}), expected));
    }
};

BINPOINT_SUITE(TestOnnxImport);
#include "test_onnx_import.moc"
