#pragma once

#include "codegen/options/export_options.h"

namespace binpoint::c {

/// A program whose inputs and outputs have their channels where the firmware wants them.
struct LaidOut {
    Program program;
    std::vector<NodeId> origin; ///< by node: the node of the original program that it stands for
    /// By input: its elements as a view of the original input's.
    std::vector<StridedView> inputViews;

    /// Samples in the original's layout, in this one.
    Dataset reordered(Dataset samples) const;
};

/// Transposes at the program's edges absorb the change, and often vanish by it. Without a layout, nothing changes,
/// except that an input that comes by rows has its channels last.
LaidOut laidOut(const Program& program, std::optional<Layout> layout, bool inputByRows = false);

} // namespace binpoint::c
