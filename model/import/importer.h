#pragma once

#include "model/compose/builder.h"
#include "model/import/model.h"

#include <string_view>

/// What the readers of the model formats have in common.
namespace binpoint {

/// A reader fills in the model's format, savedLayers, freeInputs and problems, and puts in `files` any file that it
/// read besides the model's own. importModel does the rest.
struct ImportedModel {
    Model model;
    Graph graph; ///< not yet deployed; unused if there is an error among the problems
};

/// These throw Error only for bytes that are no model at all. importModel puts the file's name before the text.
ImportedModel importOnnx(const Path& path, std::string_view bytes, const ImportOptions& options);
ImportedModel importKeras(const Path& path, std::string_view bytes, const ImportOptions& options);
ImportedModel importTflite(const Path& path, std::string_view bytes, const ImportOptions& options);

/// A model input as its file declares it.
struct DeclaredInput {
    std::string name;
    std::optional<Shape> shape; ///< with the batch axis, and -1 where free; nothing if even the rank is open
    bool anyBatch = false;      ///< the model takes batches of other sizes than the one in its shape
};

/// Each input's shape for one call. A free first axis becomes 1, and other free axes come from the given shapes.
/// An input that stays open gets nothing, and goes into the model's freeInputs and problems; so does, into the
/// problems, a given shape that names no input or contradicts the file.
std::vector<std::optional<Shape>> resolveInputShapes(const std::vector<DeclaredInput>& inputs,
                                                     const ImportOptions& options, Model& model);

/// The input's node, which is a constant if the options fix it.
NodeId addInput(Builder& builder, const std::string& name, const Shape& shape, const ImportOptions& options);

/// A result of a saved layer.
struct SavedTensor {
    std::string name;
    int layer = 0;              ///< its entry in Model::savedLayers
    std::optional<NodeId> node; ///< none behind a layer that could not be converted
    std::string output;         ///< the name of the model's output that it is, if any
};

/// A reader's last step. It cuts the model where the options say, forgetting the problems of the layers behind the
/// cut, or else calls `addOutputs`. Where layers are refused, it names the cut or the constant that would help.
ImportedModel finishImport(Model model, Builder& builder, const std::vector<SavedTensor>& tensors,
                           const ImportOptions& options, const std::function<void(Problems&)>& addOutputs);

} // namespace binpoint
