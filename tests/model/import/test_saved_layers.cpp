#include "model/analysis/stored_tensors.h"
#include "tests/support/paths.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"

using namespace binpoint;

class TestSavedLayers : public QObject {
    Q_OBJECT

    static QString lines(const Attributes& attributes)
    {
        QString text;
        for (const auto& [name, value] : attributes)
            text += QString::fromStdString(name + ": " + value + "\n");
        return text;
    }

    static const SavedLayer& first(const Model& model, const char* op)
    {
        return model.savedLayers.at(std::ranges::find(model.savedLayers, op, &SavedLayer::op) -
                                    model.savedLayers.begin());
    }

private slots:
    void passesSayWhatTheyDid()
    {
        const Model model = importModel(test::sourcePath("resources/example/lenet.onnx"));
        VERIFY_CONTAINS(lines(first(model, "BatchNormalization").passes), "fold scales: ");
        VERIFY_CONTAINS(lines(first(model, "BatchNormalization").passes), "merged with /0/Conv");
        VERIFY_CONTAINS(lines(first(model, "Conv").passes), "fuse clamps: Conv 5x5 → Conv 5x5 + ReLU");
    }

    void tensorsAndPropertiesAreTheFilesOwn()
    {
        const Model onnx = importModel(test::sourcePath("resources/example/lenet.onnx"));
        QCOMPARE(storedTensors(first(onnx, "Conv")).at(0).reals->shape, (Shape{8, 1, 5, 5}));
        QCOMPARE(storedTensors(first(onnx, "BatchNormalization")).size(), 4U);
        VERIFY_CONTAINS(lines(describe(onnx)), "producer: pytorch");

        const Model keras = importModel(test::sourcePath("tests/data/keras/batchnorm-after-conv/model.keras"));
        QCOMPARE(storedTensors(first(keras, "Conv2D")).at(0).reals->shape.back(), first(keras, "Conv2D").shape->back());
        VERIFY_CONTAINS(lines(describe(keras)), "Keras version: 3.");
    }

    void tfliteWeightsComeThroughTheirDequantization()
    {
        SKIP_WITHOUT_CORPUS();
        const Model model = importModel(test::corpusPath("published/blazeface/model.tflite"));
        QCOMPARE(storedTensors(first(model, "CONV_2D")).at(0).reals->shape, (Shape{24, 5, 5, 3}));
        VERIFY_CONTAINS(lines(describe(model)), "schema version: 3");
    }
};

BINPOINT_SUITE(TestSavedLayers);
#include "test_saved_layers.moc"
