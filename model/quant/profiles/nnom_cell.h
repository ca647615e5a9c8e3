#pragma once

#include "model/graph/graph.h"

namespace binpoint::nnom {

/// A loop that one of NNoM's recurrent cells computes, with the roles of its nodes.
struct WholeCell {
    Cell::Kind kind = Cell::Kind::SimpleRnn;
    NodeId first = 0;
    NodeId end = 0;
    NodeId input = 0;  ///< the StepInput
    NodeId before = 0; ///< h of the step before
    NodeId h = 0;
    std::vector<NodeId> ofInput; ///< each gate's Dense
    std::vector<NodeId> ofState;
    std::vector<NodeId> stored; ///< the CallStates of a stateful layer
    std::vector<NodeId> exits;  ///< the StepOutput, and the copies of the last h
    std::string obstacle;       ///< why NNoM cannot compute the loop; the roles hold only if this is empty
};

/// The loop that starts at this node.
WholeCell cellAt(const Graph& graph, NodeId first);

/// Those without an obstacle.
std::vector<WholeCell> wholeCells(const Graph& graph);

} // namespace binpoint::nnom
