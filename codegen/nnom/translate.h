#pragma once

#include "codegen/nnom/network.h"
#include "model/base/error.h"
#include "model/program/program.h"

namespace binpoint::nnom {

struct Translation {
    Network network;
    std::map<NodeId, std::string> names; ///< the C identifier of each layer outside the recurrent cells
    Problems problems;                   ///< with an error among them, the network is incomplete
};

/// Takes a program of the nnom profile.
Translation translate(const Program& program, bool chw);

/// Whether the model has this port's channels first, where NNoM's buffer has them last.
bool isTurned(const Graph& graph, const Port& port);
Shape bufferShape(const Graph& graph, const Port& port);
/// "nnom_output_data", "nnom_output_data1"
std::string outputBuffer(int index);

} // namespace binpoint::nnom
