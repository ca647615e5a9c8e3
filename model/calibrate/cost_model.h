#pragma once

#include "model/quant/plan.h"

namespace binpoint {

/// A plan's widths in bits, by node.
struct Widths {
    explicit Widths(const Plan& plan);

    std::vector<int> tensors;
    std::vector<int> weights;
};

struct Cost {
    double instructions = 0;       ///< on a Cortex-M4, where 16-bit activations are nearly free
    double vectorInstructions = 0; ///< on a Cortex-M55, where they halve the products that an instruction makes
    double ramBytes = 0;
    double flashBytes = 0;

    Cost operator+(const Cost& other) const;
    Cost operator-(const Cost& other) const;
    bool fitsWithin(const Cost& limit) const;
};

/// What wider formats may add to a plan of this cost without need.
Cost budgetFor(const Cost& narrow);

/// About what widths cost on a Cortex-M. It knows no target, since a plan serves them all, and is only meant for
/// comparing the plans of one graph.
class CostModel {
public:
    explicit CostModel(const Graph& graph);

    /// Errs towards more RAM where a tensor is wider than in `narrow`.
    Cost total(const Widths& widths, const Widths& narrow) const;
    /// Of one node's own work, result and constants.
    Cost ofNode(NodeId id, const Widths& widths) const;

private:
    Cost timeOf(NodeId id, const Widths& widths) const;

    const Graph& m_graph;
    std::vector<NodeId> m_lastUse;
    std::vector<double> m_weightSums; ///< by node: the largest sum of one channel's 8-bit weights' sizes
};

} // namespace binpoint
