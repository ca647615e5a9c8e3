#pragma once

#include "model/base/error.h"
#include "model/base/files.h"
#include "model/graph/describe.h"
#include "model/import/import_options.h"
#include "model/passes/passes.h"

#include <map>

namespace binpoint {

/// A layer, or a model input, as the file holds it.
struct SavedLayer {
    std::string name; ///< unique; Node::sources refers to it
    std::string op;   ///< the format's own word, or "Input"
    Attributes attributes;
    std::vector<int> inputs;    ///< entries of Model::savedLayers; constants are left out
    std::optional<Shape> shape; ///< of its first output; unknown behind an unsupported layer
    bool supported = true;
    /// Its weights and other constants by name, in the file's own layout.
    std::vector<std::pair<std::string, std::shared_ptr<const Array>>> tensors;
    Attributes passes; ///< what each pass that touched it did
};

/// An input whose shape the file leaves open.
struct FreeInput {
    std::string name;
    Shape shape; ///< without the batch axis; -1 where free
};

struct Model {
    std::string format; ///< "ONNX opset 13"
    std::vector<SavedLayer> savedLayers;
    std::vector<FreeInput> freeInputs;  ///< those that InputShapes did not settle; each is an error in `problems` too
    Problems problems;                  ///< every unsupported layer and option, and notices
    std::shared_ptr<const Graph> graph; ///< as deployed; null if there is an error among the problems
    std::vector<Path> files;            ///< all that was read, the model file first
    std::string hash;                   ///< SHA-256 of those files, in hex
    Attributes properties;              ///< what the file says of itself, such as its producer
    StatePairs likelyStates;            ///< the outputs and inputs that look like state, and are not tied
    std::vector<std::string> suggestedCut; ///< tensors that leave out every layer that was refused, if there are such
};

/// The model's format and its own properties, then its inputs, outputs and size.
Attributes describe(const Model& model);

/// Reads an ONNX, Keras or TFLite file, told apart by content, and runs the passes. Throws Error only for a file that
/// cannot be read as a model at all: one with unsupported layers comes back without a graph, so that it can be drawn.
Model importModel(const Path& path, const ImportOptions& options = {}, const PassObserver& observe = {});

/// As importModel, but refuses a model without a graph, listing every cause.
Model importRunnableModel(const Path& path, const ImportOptions& options = {});

} // namespace binpoint
