#include "tests/support/model_cases.h"

#include "model/data/numpy.h"
#include "model/quant/decibels.h"
#include "model/sim/run.h"
#include "tests/support/paths.h"

#include <QJsonDocument>
#include <QTest>

#include <cmath>
#include <set>

namespace binpoint::test {
namespace {

Path arraysIn(const Path& folder, const std::string& stem)
{
    return exists(folder / (stem + ".npy")) ? folder / (stem + ".npy") : folder / (stem + ".npz");
}

ImportOptions optionsOf(const QJsonObject& facts)
{
    ImportOptions options;
    for (const auto& [output, input] : facts["state"].toVariant().toMap().toStdMap())
        options.states[output.toStdString()] = input.toString().toStdString();
    for (const auto& [input, value] : facts["constants"].toVariant().toMap().toStdMap())
        options.constants[input.toStdString()] = {value.toFloat()};
    for (const auto& [input, shape] : facts["input_shapes"].toVariant().toMap().toStdMap())
        for (const QString& length : shape.toString().split('x'))
            options.inputShapes[input.toStdString()].push_back(length.toInt());
    for (const QString& output : facts["outputs"].toVariant().toStringList())
        options.outputs.push_back(output.toStdString());
    return options;
}

} // namespace

void addModelRows(const Path& folder)
{
    std::set<Path> models;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
        if (const Path& file = entry.path(); file.stem().string().starts_with("model") && file.extension() != ".data" &&
                                             exists(arraysIn(file.parent_path(), "expected")))
            models.insert(file);
    for (const Path& model : models)
        QTest::newRow(model.lexically_relative(folder).generic_string().c_str())
            << QString::fromStdString(model.string());
}

void addHardCaseRows()
{
    QTest::addColumn<QString>("path");
    for (const char* model : {"yolo-scores-zero/model.onnx", "mixed-units/model.keras", "log-mel-collapse/model.onnx",
                              "layer-norm-moments/model.onnx", "layer-norm-tflite/model.tflite",
                              "hand-written-cell/model.onnx", "dead-layer-no-warning/model.onnx"})
        QTest::newRow(model) << QString::fromStdString((sourcePath("tests/data/faults") / model).string());
}

void addPublishedRows()
{
    QTest::addColumn<QString>("path");
    for (const char* model :
         {"okay-nabu/model.tflite", "micro-speech/model.tflite", "tflm-dtln/model.tflite", "silero-vad/model.onnx",
          "gtcrn/model.onnx", "dtln-1/model.onnx", "go1-policy/model.onnx", "blazeface/model.tflite"})
        QTest::newRow(model) << QString::fromStdString((corpusPath("published") / model).string());
}

QJsonObject caseFacts(const Path& modelFile)
{
    const Path file = modelFile.parent_path() / "case.json";
    return exists(file) ? QJsonDocument::fromJson(QByteArray::fromStdString(readFile(file, 1 << 20))).object()
                        : QJsonObject();
}

Model importCase(const Path& modelFile)
{
    ImportOptions options = optionsOf(caseFacts(modelFile));
    // Their expected outputs are those of an interpreter whose variables were never reset.
    options.findsState = std::set<Path>{"tflm-dtln", "tflite-lstm-state"}.contains(modelFile.parent_path().filename());
    Model model = importModel(modelFile, options);
    if (model.freeInputs.empty())
        return model;
    for (const auto& [name, array] : readNpz(modelFile.parent_path() / "input.npz"))
        options.inputShapes[name] = {array.shape.begin() + 1, array.shape.end()};
    return importModel(modelFile, options);
}

Dataset caseInputs(const Path& modelFile, const Graph& graph)
{
    const Path file = arraysIn(modelFile.parent_path(), "input");
    return loadDataset({{exists(file) ? file : modelFile.parent_path() / "test.npz"}}, graph);
}

std::vector<Array> caseOutputs(const Path& modelFile)
{
    const Path file = arraysIn(modelFile.parent_path(), "expected");
    if (file.extension() == ".npy")
        return {readNpy(file)};
    std::vector<Array> arrays;
    for (NamedArray& named : readNpz(file))
        arrays.push_back(std::move(named.array));
    return arrays;
}

Project quantizedCase(const Path& modelFile, const Choices& choices)
{
    const Model model = importCase(modelFile);
    refuseIfErrors("the case cannot be run", model.problems);
    return calibrated({.choices = choices}, model,
                      loadDataset({{arraysIn(modelFile.parent_path(), "calib")}}, *model.graph));
}

double relativeError(const std::vector<Array>& outputs, const std::vector<Array>& expected)
{
    if (outputs.size() != expected.size())
        return unbounded;
    double worst = 0;
    for (std::size_t output = 0; output < outputs.size(); ++output) {
        const std::vector<float>& found = outputs[output].values;
        const std::vector<float>& wanted = expected[output].values;
        if (found.size() != wanted.size())
            return unbounded;
        double error = 0;
        double largest = 1e-30;
        for (std::size_t i = 0; i < found.size(); ++i) {
            error = std::max<double>(error, std::isnan(found[i]) ? unbounded : std::abs(found[i] - wanted[i]));
            largest = std::max<double>(largest, std::abs(wanted[i]));
        }
        worst = std::max(worst, error / largest);
    }
    return worst;
}

double sqnrOf(const std::vector<Array>& outputs, const std::vector<Array>& reference)
{
    double signal = 0;
    double noise = 0;
    for (std::size_t output = 0; output < reference.size(); ++output)
        for (std::size_t i = 0; i < reference[output].values.size(); ++i) {
            signal += std::pow(reference[output].values[i], 2);
            noise += std::pow(reference[output].values[i] - outputs.at(output).values.at(i), 2);
        }
    return sqnrDb(signal, noise);
}

double worstSqnr(const std::vector<Array>& outputs, const std::vector<Array>& reference)
{
    double worst = perfectSqnrDb;
    for (std::size_t output = 0; output < reference.size(); ++output)
        worst = std::min(worst, sqnrOf({outputs.at(output)}, {reference[output]}));
    return worst;
}

std::vector<Array> fixedOutputs(const Project& project, const Dataset& raw)
{
    return run(fixedProgram(project), preprocessed(raw, project.preprocessing, *project.calibration->graph));
}

} // namespace binpoint::test
