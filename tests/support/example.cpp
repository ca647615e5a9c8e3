#include "tests/support/example.h"

#include "model/data/subsets.h"
#include "tests/support/paths.h"

namespace binpoint::test {

Example::Example()
    : model(importRunnableModel(sourcePath("resources/example/lenet.onnx"))),
      calibration(thinned(loadDataset({{sourcePath("resources/example/calib.npz")}}, *model.graph), 48, *model.graph)),
      test(std::make_shared<const Dataset>(loadDataset({{sourcePath("resources/example/test.npz")}}, *model.graph)))
{
}

Project Example::quantized(const Choices& choices) const
{
    return calibrated({.modelPath = model.files[0], .choices = choices}, model, calibration);
}

} // namespace binpoint::test
