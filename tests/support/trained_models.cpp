#include "tests/support/trained_models.h"

#include "tests/support/paths.h"

namespace binpoint::test {

TrainedModel::TrainedModel(const std::string& name)
{
    const bool isFashion = std::filesystem::exists(corpusPath("fashion") / (name + ".onnx"));
    const Path folder = isFashion ? corpusPath("fashion") : corpusPath("mlperf-tiny") / name;
    path = folder / (isFashion ? name + ".onnx" : "model.onnx");
    calibrationPath = folder / "calib.npy";
    testPath = folder / "test.npz";
    model = importRunnableModel(path);
    calibration = loadDataset({{calibrationPath}}, *model.graph);
    test = std::make_shared<const Dataset>(loadDataset({{testPath}}, *model.graph));
}

Project TrainedModel::quantized(const Choices& choices) const
{
    return calibrated({.modelPath = path, .calibrationData = {{calibrationPath}}, .choices = choices}, model,
                      calibration);
}

} // namespace binpoint::test
