#pragma once

#include "model/import/model.h"
#include "model/program/program.h"

namespace binpoint {

/// A layer's weights, bias or constant, as rows along its first axis.
struct StoredTensor {
    std::string name;
    std::shared_ptr<const Array> reals;
    std::vector<std::int64_t> integers; ///< those that are exported; none in float
    std::vector<QFormat> formats;       ///< by row, where there are integers
    int bits = 0;                       ///< 0 for a bias, which has its accumulator's width

    int rows() const { return reals->shape.empty() ? 1 : reals->shape.front(); }
    int columns() const { return static_cast<int>(reals->values.size()) / rows(); }
    /// The reals that the integers stand for.
    Array rounded() const;
};

/// Of a deployed layer. A Conv's or Dense's weights come first.
std::vector<StoredTensor> storedTensors(const Program& program, NodeId id);

/// Of a layer as its file holds them.
std::vector<StoredTensor> storedTensors(const SavedLayer& layer);

} // namespace binpoint
