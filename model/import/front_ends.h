#pragma once

#include "model/import/model.h"

namespace binpoint {

/// Puts the front end that the options describe before the graph's input. Where they want the network alone, that or
/// the model's own front end stands beside the graph instead, in the input's port.
void settleFrontEnd(Graph& graph, Model& model, const ImportOptions& options);

} // namespace binpoint
