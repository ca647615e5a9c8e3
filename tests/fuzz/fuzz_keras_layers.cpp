#include "model/base/limits.h"
#include "model/base/zip_archive.h"
#include "model/import/keras/network.h"
#include "model/import/keras/weights.h"
#include "tests/fuzz/fuzz.h"

/// Takes the path of a .keras file on one line, and then a description to use with its weights. Changes to a whole file
/// seldom reach the layers: they spoil its checksum, or fall among the weights.
void binpoint::fuzz::read(std::string_view bytes)
{
    static std::map<std::string, keras::Hdf5Contents> weights;
    const std::string path(bytes.substr(0, bytes.find('\n')));
    if (!weights.contains(path)) {
        if (!path.starts_with("tests/data/keras/") || !path.ends_with("/model.keras"))
            return;
        const std::string file = readFile(path, limits::modelBytes);
        weights.emplace(path, keras::readHdf5(ZipArchive(file).read("model.weights.h5", limits::modelBytes)));
    }
    keras::Layer model =
        keras::parseModel(std::string(bytes.substr(path.size())), path.find("keras2") == std::string::npos);
    keras::assignArchivedWeights(model, weights.at(path));
    deployIfAccepted(keras::convertNetwork(model, {}));
}
