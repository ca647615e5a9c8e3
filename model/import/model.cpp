#include "model/import/model.h"

#include "model/base/context.h"
#include "model/base/limits.h"
#include "model/base/units.h"
#include "model/data/numpy.h"
#include "model/import/front_ends.h"
#include "model/import/importer.h"
#include "model/import/keras/hdf5.h"
#include "model/import/pass_history.h"
#include "model/import/state_pairs.h"

#include <QCryptographicHash>

namespace binpoint {
namespace {

/// Files that people take for a model, and what to do instead.
void refuseLookalikes(const Path& path, std::string_view bytes)
{
    if (bytes.empty())
        refuse("the file is empty");
    if (bytes.starts_with("version https://git-lfs"))
        refuse("this is only a Git LFS pointer; fetch the model with `git lfs pull`");
    const bool isPickle = bytes.starts_with('\x80');
    const bool isTorchArchive = isZip(bytes) && bytes.substr(0, 256).find("/data.pkl") != std::string_view::npos;
    if (isPickle || isTorchArchive)
        refuse("this is a Python pickle, such as a PyTorch checkpoint, which only Python can open; export the model "
               "with torch.onnx.export");
    if (isNpy(bytes) || path.extension() == ".npz")
        refuse("this is NumPy data, not a model");
}

ImportedModel readAnyFormat(const Path& path, std::string_view bytes, const ImportOptions& options)
{
    refuseLookalikes(path, bytes);
    if (keras::isHdf5(bytes) || isZip(bytes))
        return importKeras(path, bytes, options);
    if (bytes.size() >= 8 && bytes.substr(4, 4) == "TFL3")
        return importTflite(path, bytes, options);
    return importOnnx(path, bytes, options);
}

std::string hashOf(std::string_view modelBytes, const std::vector<Path>& otherFiles)
{
    QCryptographicHash hash(QCryptographicHash::Sha256);
    hash.addData(QByteArrayView(modelBytes));
    for (const Path& path : otherFiles)
        hash.addData(QByteArrayView(readFile(path, limits::modelBytes)));
    return hash.result().toHex().toStdString();
}

void refuseFolders(const Path& path)
{
    std::error_code ignored;
    if (path.filename() == "saved_model.pb" || std::filesystem::exists(path / "saved_model.pb", ignored))
        refuse("{}: a TensorFlow SavedModel cannot be read; save the model with model.save(\"model.keras\"), or "
               "convert it to TFLite or ONNX",
               pathToText(path));
    if (std::filesystem::is_directory(path, ignored))
        refuse("{}: this is a folder; open an .onnx, .keras, .h5 or .tflite file", pathToText(path));
}

} // namespace

Attributes describe(const Model& model)
{
    Attributes all{{"format", model.format}};
    all.insert(all.end(), model.properties.begin(), model.properties.end());
    all.emplace_back("saved layers", std::to_string(model.savedLayers.size()));
    if (const Graph* graph = model.graph.get()) {
        all.emplace_back("deployed layers", std::to_string(graph->layers().size()));
        all.emplace_back("parameters", countText(parameterCount(*graph)));
        all.emplace_back("MACs", countText(macs(*graph)));
        for (const auto* ports : {&graph->inputs, &graph->outputs})
            for (const Port& port : *ports)
                all.emplace_back(ports == &graph->inputs ? "input" : "output",
                                 port.name + ": " + describe(withoutBatch((*graph)[port.node].shape)));
    }
    all.emplace_back("SHA-256", model.hash);
    return all;
}

Model importModel(const Path& path, const ImportOptions& options, const PassObserver& observe)
{
    refuseFolders(path);
    const std::string bytes = readFile(path, limits::modelBytes);
    auto [model, graph] = concerning(pathToText(path), [&] { return readAnyFormat(path, bytes, options); });
    model.hash = hashOf(bytes, model.files);
    model.files.insert(model.files.begin(), path);
    std::erase_if(model.properties, [](const auto& property) { return property.second.empty(); });
    try {
        if (!hasErrors(model.problems)) {
            settlePorts(graph, model, options);
            settleFrontEnd(graph, model, options);
            PassHistory history(model.savedLayers);
            const auto record = [&](std::string_view stage, const Graph& staged) {
                history.observe(stage, staged);
                if (observe)
                    observe(stage, staged);
            };
            model.graph = std::make_shared<const Graph>(deploy(std::move(graph), record));
            if (model.graph->isQuantized())
                model.problems.push_back(
                    {Problem::Severity::Notice,
                     {},
                     "the model is already quantized. The method keep takes its scales, and needs no data. In float, "
                     "its weights are the reals that they stand for, and its tensors keep their limits but not their "
                     "steps"});
        }
    } catch (const Error& error) {
        model.problems.push_back({.text = error.what()});
    }
    return std::move(model);
}

Model importRunnableModel(const Path& path, const ImportOptions& options)
{
    Model model = importModel(path, options);
    refuseIfErrors(pathToText(path) + " cannot be used", model.problems);
    return model;
}

} // namespace binpoint
