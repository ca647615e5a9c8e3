#include "model/base/limits.h"
#include "model/base/zip_archive.h"
#include "model/import/keras/network.h"
#include "model/import/keras/weights.h"

#include <QJsonDocument>

namespace binpoint {
namespace {

constexpr const char* howToSave = "Load it in Keras and call model.save(\"model.keras\")";

struct KerasFile {
    keras::Layer model;
    std::string format;
    std::string version;
    std::string date;
};

/// The generations agree on little, not even on what hard_sigmoid means.
keras::Layer parseDescription(const std::string& json, const std::string& version)
{
    if (version.starts_with("0.") || version.starts_with("1."))
        refuse("the file comes from Keras {}, and Binpoint reads Keras 2 and 3. {}", version, howToSave);
    if (std::ssize(json) > limits::jsonBytes)
        refuse("the model's description has {} MB, and the limit is {} MB", json.size() >> 20, limits::jsonBytes >> 20);
    const bool keras3 =
        version.empty() ? json.find("\"batch_shape\"") != std::string::npos : !version.starts_with("2.");
    return keras::parseModel(json, keras3);
}

KerasFile readH5(std::string_view bytes)
{
    const keras::Hdf5Contents file = keras::readHdf5(bytes);
    const auto description = file.texts({}, "model_config");
    if (description.empty())
        refuse("this HDF5 file does not describe a model: it holds only weights or data. Build the model in Keras, "
               "load the weights into it, and call model.save(\"model.keras\") rather than save_weights");
    const auto versions = file.texts({}, "keras_version");
    const std::string version = versions.empty() ? "" : versions.front();
    keras::Layer model = parseDescription(description.front(), version);
    keras::assignListedWeights(model, file);
    return {std::move(model), "HDF5", version};
}

KerasFile readArchive(std::string_view bytes)
{
    const ZipArchive archive(bytes);
    if (!archive.contains("config.json"))
        refuse("this ZIP archive is not a .keras model: it has no config.json");
    if (!archive.contains("model.weights.h5"))
        refuse("the archive has no model.weights.h5. {}, without weights_format or max_shard_size", howToSave);
    const auto json = [&](const char* name) { return archive.read(name, limits::jsonBytes); };
    const QJsonDocument metadata = QJsonDocument::fromJson(
        QByteArray::fromStdString(archive.contains("metadata.json") ? json("metadata.json") : ""));
    const std::string version = metadata["keras_version"].toString().toStdString();
    keras::Layer model = parseDescription(json("config.json"), version);
    keras::assignArchivedWeights(model, keras::readHdf5(archive.read("model.weights.h5", limits::modelBytes)));
    return {std::move(model), "archive", version, metadata["date_saved"].toString().toStdString()};
}

} // namespace

ImportedModel importKeras(const Path&, std::string_view bytes, const ImportOptions& options)
{
    const KerasFile file = keras::isHdf5(bytes) ? readH5(bytes) : readArchive(bytes);
    ImportedModel imported = keras::convertNetwork(file.model, options);
    imported.model.format = fmt::format("Keras {} {}", file.model.keras3 ? 3 : 2, file.format);
    imported.model.properties = {{"name", file.model.name},
                                 {"class", file.model.className},
                                 {"Keras version", file.version},
                                 {"saved", file.date}};
    return imported;
}

} // namespace binpoint
