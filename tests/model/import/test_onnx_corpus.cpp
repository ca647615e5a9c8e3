#include "model/data/numpy.h"
#include "model/import/model.h"
#include "model/sim/run.h"
#include "tests/support/model_cases.h"
#include "tests/support/paths.h"
#include "tests/support/suites.h"

#include <QDir>
#include <QTest>

using namespace binpoint;

namespace {

/// The folder's file of that stem, as .npy or as .npz.
Path numpyFile(const Path& folder, const std::string& stem)
{
    return std::filesystem::exists(folder / (stem + ".npy")) ? folder / (stem + ".npy") : folder / (stem + ".npz");
}

void addCase(const std::string& name, const Path& model, const Path& data, const Path& expected,
             double tolerance = 1e-4)
{
    const auto text = [](const Path& path) { return QString::fromStdString(path.string()); };
    QTest::newRow(name.c_str()) << text(model) << text(data) << text(expected) << tolerance;
}

} // namespace

class TestOnnxCorpus : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { SKIP_WITHOUT_CORPUS(); }

    void matchesTheFramework_data()
    {
        QTest::addColumn<QString>("modelFile");
        QTest::addColumn<QString>("dataFile");
        QTest::addColumn<QString>("expectedFile");
        QTest::addColumn<double>("tolerance");
        for (const QFileInfo& entry :
             QDir(test::corpusPath("pytorch")).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot)) {
            const Path folder = entry.filesystemFilePath();
            addCase(folder.filename().string(), folder / "model.onnx", numpyFile(folder, "input"),
                    numpyFile(folder, "expected"));
        }
        const Path fashion = test::corpusPath("fashion");
        for (const std::string name : {"lenet", "mobilenet", "gru"})
            addCase(name, fashion / (name + ".onnx"), fashion / "test.npz", fashion / (name + ".expected.npy"));
        for (const std::string name : {"kws", "resnet8", "vww", "sww", "ad"}) {
            const Path folder = test::corpusPath("mlperf-tiny") / name;
            // onnxruntime differs from Keras by 1e-4 on ad as well.
            addCase(name, folder / "model.onnx", folder / "test.npz", folder / "expected.npy",
                    name == "ad" ? 3e-4 : 1e-4);
        }
    }

    void matchesTheFramework()
    {
        QFETCH(QString, modelFile);
        QFETCH(QString, dataFile);
        QFETCH(QString, expectedFile);
        QFETCH(double, tolerance);
        const Model model = importRunnableModel(modelFile.toStdString());
        const std::vector<Array> outputs = run({model.graph}, loadDataset({{dataFile.toStdString()}}, *model.graph));

        const std::vector<NamedArray> expected =
            expectedFile.endsWith(".npz")
                ? readNpz(expectedFile.toStdString())
                : std::vector<NamedArray>{{model.graph->outputs[0].name, readNpy(expectedFile.toStdString())}};
        QCOMPARE(outputs.size(), expected.size());
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            QCOMPARE(model.graph->outputs[i].name, expected[i].name);
            QCOMPARE(outputs[i].shape, expected[i].array.shape);
            const double error = test::relativeError({outputs[i]}, {expected[i].array});
            qInfo("off by %.1e of the largest value", error);
            QVERIFY(error <= tolerance);
        }
    }
};

BINPOINT_SUITE(TestOnnxCorpus);
#include "test_onnx_corpus.moc"
