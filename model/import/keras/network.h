#pragma once

#include "model/import/importer.h"
#include "model/import/keras/layer.h"

namespace binpoint::keras {

/// Follows the model's calls from its inputs to its outputs, describing each and converting all that it can.
ImportedModel convertNetwork(const Layer& model, const ImportOptions& options);

} // namespace binpoint::keras
