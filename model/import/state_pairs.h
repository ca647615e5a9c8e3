#pragma once

#include "model/import/model.h"

namespace binpoint {

/// Ties the outputs and inputs that the options name or have it find, and notes in the model what else looks like
/// state. Of a model that was cut, it then drops the ports that the cut does not need. Refuses pairs that cannot be
/// tied.
void settlePorts(Graph& graph, Model& model, const ImportOptions& options);

} // namespace binpoint
