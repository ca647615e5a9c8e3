#pragma once

#include "model/layout/diagram.h"

namespace binpoint {

/// Boxes that belong together, and can be shown as one.
struct Block {
    std::string name;
    std::string kind;         ///< "Block" for a scope, "Cell", "3 × Residual"
    std::vector<int> members; ///< in rising order, with those of the blocks inside it
    int parent = -1;
};

/// Any two blocks lie apart or one inside the other, and no path leaves a block and comes back.
struct Blocks {
    std::vector<Block> list;  ///< each after its parent
    std::vector<int> blockOf; ///< by box: the innermost, or -1

    /// Those that hold the box, the innermost first.
    std::vector<int> around(int box) const;
};

/// By the model's own scopes, by the layers that became many (such as recurrent cells), and by repeated structure.
Blocks findBlocks(const Diagram& diagram);

/// By block: whether to fold it at first, so that the whole model is a few screens long at most.
std::vector<bool> firstFolds(const Blocks& blocks);

/// The diagram with one box for each outermost folded block, and a frame round each open one.
Diagram folded(const Diagram& whole, const Blocks& blocks, const std::vector<bool>& isFolded);

} // namespace binpoint
