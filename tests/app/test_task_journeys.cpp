#include "tests/app/made_models.h"
#include "tests/app/window_driver.h"

#include "model/base/units.h"
#include "model/data/numpy.h"
#include "tests/support/paths.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"
#include "widgets/look/text.h"
#include "widgets/parts/chart_plot.h"
#include "widgets/parts/table.h"
#include "widgets/samples/sample_picture.h"

#include <random>

namespace binpoint::ui {

/// Models that are no classifiers, from the drop to a header that passes its self-test.
class TestTaskJourneys : public QObject {
    Q_OBJECT

    std::optional<WindowDriver> user;

    const Comparison& comparison() { return *user->workspace().figures()->comparison; }

    static Array noise(const Shape& shape, unsigned seed)
    {
        std::mt19937 random(seed);
        Array array{shape, std::vector<float>(elementCount(shape))};
        std::ranges::generate(array.values, [&] { return static_cast<float>(random() % 2001) / 1000 - 1; });
        return array;
    }

    /// Writes "name.onnx" with 100 samples to calibrate on and 60 to test on, and drops all three.
    void dropModel(const std::string& name, const std::string& graph, const Shape& sample,
                   const std::function<Array(const Array&)>& targetsOf = {})
    {
        test::writeOnnxModel(user->file(name + ".onnx"), graph);
        writeFile(user->file("calib.npz"), npzBytes({{"x", noise(concatenated({{100}, sample}), 1)}}));
        std::vector<NamedArray> arrays{{"x", noise(concatenated({{60}, sample}), 2)}};
        if (targetsOf)
            arrays.push_back({"y", targetsOf(arrays[0].array)});
        writeFile(user->file("test.npz"), npzBytes(arrays));
        user->drop({user->file(name + ".onnx"), user->file("calib.npz"), user->file("test.npz")});
    }

    void exportAndRun(const QString& name)
    {
        QCOMPARE(user->text("Plan verdict"), "Good");
        user->click("Export header");
        QCOMPARE(user->selfTestOf(name), 0);
    }

private slots:
    void init() { user.emplace(); }
    void cleanup() { user.reset(); }

    void regression()
    {
        dropModel("load", R"(g (float[1, 3] x) => (float[1, 1] y) <float[3, 1] w = {20, -7, 3}> { y = MatMul(x, w) })",
                  {3},
                  [](const Array& x) { // the model is always 0.5 too low
                      Array y{{x.shape[0], 1}};
                      for (std::size_t i = 0; i < x.values.size(); i += 3)
                          y.values.push_back(20 * x.values[i] - 7 * x.values[i + 1] + 3 * x.values[i + 2] + 0.5F);
                      return y;
                  });
        QVERIFY(user->text("RMSE").startsWith("0.5 →"));
        user->showTab("Task");
        for (const QPointF& point : user->find<ChartPlot>("Residuals").content().series.at(1).points)
            QVERIFY(std::abs(point.y() + 0.5) < 1e-4);

        auto& plot = user->find<ChartPlot>("Predicted against true");
        const QPointF highest = std::ranges::max(plot.content().series.back().points, {}, &QPointF::x);
        user->clickAt(plot, plot.positionOf(highest));
        user->showTab("Samples");
        auto& list = user->find<Table>("Sample list");
        QCOMPARE(cellText(list, list.currentIndex().row(), "True"), QString::number(highest.x(), 'g', 4));
        QCOMPARE(user->find<SamplePicture>("Input picture").look(), SamplePicture::Look::Bars);
        exportAndRun("load");
    }

    void segmentation()
    {
        dropModel("soil", R"(g (float[1, 1, 12, 16] x) => (float[1, 3, 12, 16] y)
                             <float[3, 1, 1, 1] w = {-4, 0, 4}, float[3] b = {-2, 0, -2}>
                             { z = Conv(x, w, b) y = Softmax <axis = 1> (z) })",
                  {1, 12, 16}, [](Array x) {
                      std::ranges::transform(x.values, x.values.begin(), [](float v) {
                          return v <= -0.5 ? 0 : v <= 0.5 ? 1 : 2;
                      });
                      return Array{{x.shape[0], 12, 16}, x.values};
                  });
        writeFile(user->file("labels.txt"), "dry\nmoist\nwet\n");
        user->drop({user->file("labels.txt")});
        QVERIFY(user->text("Mean IoU").startsWith("1.0000 →"));
        user->showTab("Task");
        QCOMPARE(user->find<ChartPlot>("IoU by class").content().x.names, (QStringList{"dry", "moist", "wet"}));

        user->workspace().editFormats({user->revision().graph()->inputs[0].node}, Tensor::Output, QString("Q5.2"));
        user->showTab("Samples");
        const QImage inFloat = user->find<SamplePicture>("Float output").image();
        const QImage inFixed = user->find<SamplePicture>("Fixed output").image();
        const QImage difference = user->find<SamplePicture>("Output difference").image();
        QCOMPARE(inFloat.size(), QSize(16, 12));
        QCOMPARE(user->find<SamplePicture>("True output").image(), inFloat);
        int differing = 0;
        for (int pixel = 0; pixel < 16 * 12; ++pixel) {
            const QPoint at(pixel % 16, pixel / 16);
            QCOMPARE(difference.pixelColor(at) == Colors::current().bad, inFloat.pixel(at) != inFixed.pixel(at));
            differing += inFloat.pixel(at) != inFixed.pixel(at) ? 1 : 0;
        }
        QVERIFY(differing > 0);
        auto& list = user->find<Table>("Sample list");
        QCOMPARE(cellText(list, list.currentIndex().row(), "Differing"), toQt(shareText(differing / 192.0)));

        user->press(QKeySequence::Undo);
        exportAndRun("soil");
        QVERIFY(user->contents("export/soil.h").find("#define SOIL_CLASS_COUNT 3") != std::string::npos);
    }

    void twoOutputs()
    {
        dropModel("finder", R"(g (float[1, 20, 3] x) => (float[1, 20, 4] boxes, float[1, 20, 1] scores)
                               <float[3, 4] a = {90, -20, 5, 40, 10, 70, -30, 8, -15, 25, 60, 50}, float[3, 1] b = {3, -2, 1}>
                               { boxes = MatMul(x, a) z = MatMul(x, b) scores = Sigmoid(z) })",
                  {20, 3});
        user->showTab("Task");
        VERIFY_CONTAINS(user->text("Task and measure"), "Detection");
        QCOMPARE(user->find<QComboBox>("Charted output").currentText(), "scores");
        VERIFY_CONTAINS(user->find<ChartPlot>("Misses and false alarms").content().explanation, "threshold, 0.5");
        user->choose("Charted output", "boxes");
        QVERIFY(user->find<ChartPlot>("Fixed against float").content().x.to > 100);

        // The scores are tiny beside the boxes, and their error must still rank the samples.
        user->workspace().editFormats({user->revision().graph()->outputs[1].node}, Tensor::Output, QString("Q5.2"));
        user->showTab("Samples");
        QVERIFY(cellText(user->find<Table>("Sample list"), 0, "SQNR").section(' ', 0, 0).toDouble() <
                comparison().sqnrDb - 10);
        QCOMPARE(user->find<SamplePicture>("Input picture").look(), SamplePicture::Look::Traces);
        user->choose("Draw as", "Spectrogram");
        QCOMPARE(user->find<SamplePicture>("Input picture").image().size(), QSize(20, 3));

        user->press(QKeySequence::Undo);
        exportAndRun("finder");
        QVERIFY(user->contents("export/finder.h").find("finder_get_output_1") != std::string::npos);
    }

    void aStatefulModelOpensOverTime()
    {
        user->drop({test::sourcePath("tests/data/keras/stateful-lstm/model.keras")});
        const Graph& graph = *user->revision().graph();
        writeFile(user->file("calls.npy"), npyBytes(noise(concatenated({{40}, graph[graph.inputs[0].node].shape}), 1)));
        user->drop({user->file("calls.npy")});
        user->showTab("Task");
        QCOMPARE(user->find<ChartPlot>("Output over time").content().series.back().points.size(), 40);
    }

    void anAnomalyDetectorShowsItsScores()
    {
        dropModel("hum", R"(g (float[1, 32] x) => (float[1, 32] y) { y = Tanh(x) })", {32}, [](const Array& x) {
            Array labels{{x.shape[0]}, std::vector<float>(x.shape[0])};
            std::fill_n(labels.values.begin(), 10, 1);
            return labels;
        });
        user->showTab("Task");
        QCOMPARE(user->find<ChartPlot>("Score distribution").content().series.back().name, "Anomaly");
    }
};

BINPOINT_SUITE(TestTaskJourneys);

} // namespace binpoint::ui

#include "test_task_journeys.moc"
