#include "app/dropped_files.h"
#include "tests/support/suites.h"

#include <QTest>

namespace binpoint::ui {

class TestDroppedFiles : public QObject {
    Q_OBJECT

    static Revision withInputs(int count, const Path& calibration = {})
    {
        Graph graph;
        graph.inputs.resize(count);
        Revision revision;
        revision.model = std::make_shared<Model>(Model{.graph = std::make_shared<Graph>(graph)});
        if (!calibration.empty()) {
            revision.project.calibrationData = {{calibration}};
            revision.calibrationSamples = std::make_shared<Dataset>();
        }
        return revision;
    }

    static void expect(const DataChoice& data, const DataSource& calibration, const DataSource& test)
    {
        QVERIFY(data.calibration == calibration);
        QVERIFY(data.test == test);
    }

private slots:
    void firstSetCalibratesAndNextTests()
    {
        expect(withDroppedData(withInputs(1), {"a.npy"}), {{"a.npy"}}, {});
        expect(withDroppedData(withInputs(1, "a.npy"), {"b.npy"}), {{"a.npy"}}, {{"b.npy"}});
        expect(withDroppedData(withInputs(1), {"latest.npy", "b.npy"}), {{"latest.npy"}}, {{"b.npy"}});
    }

    void namesOverruleTheOrder()
    {
        expect(withDroppedData(withInputs(1), {"x_test.npy", "b.npy"}), {{"b.npy"}}, {{"x_test.npy"}});
        expect(withDroppedData(withInputs(1, "test.npz"), {"calib.npy"}), {{"calib.npy"}}, {{"test.npz"}});
    }

    void labelsGoWithTheirSet()
    {
        expect(withDroppedData(withInputs(1), {"y.npy", "x.npy"}), {{"x.npy"}, "y.npy"}, {});
        expect(withDroppedData(withInputs(1, "a.npy"), {"x_test.npy", "y_test.npy"}), {{"a.npy"}},
               {{"x_test.npy"}, "y_test.npy"});
    }

    void oneFileForEachInputIsOneSet()
    {
        expect(withDroppedData(withInputs(2), {"a.npy", "b.npy"}), {{"a.npy", "b.npy"}}, {});
        expect(withDroppedData(withInputs(2), {"calib.npz", "test.npz"}), {{"calib.npz"}}, {{"test.npz"}});
    }

    void modelsAreNotData()
    {
        QVERIFY(isDataPath("samples.CSV") && isDataPath("input_0.pb"));
        QVERIFY(!isDataPath("net.onnx") && !isDataPath("export/saved_model.pb"));
    }
};

BINPOINT_SUITE(TestDroppedFiles);

} // namespace binpoint::ui

#include "test_dropped_files.moc"
