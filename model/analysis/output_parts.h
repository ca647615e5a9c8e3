#pragma once

#include "model/quant/calibration.h"

namespace binpoint {

/// Elements of one output that have about one scale. An output that joins boxes and scores has two such parts, and the
/// error of the small one would vanish in a figure for both.
struct OutputPart {
    int output = 0;
    std::string name; ///< the output's, with the elements in brackets unless they are all
    bool isProbability = false;
    bool isIndex = false; ///< then it is judged by the scores that it ranks
};

struct OutputParts {
    std::vector<OutputPart> parts;
    std::vector<std::string> outputNames;
    std::vector<std::vector<int>> partOf; ///< by output, then by element
};

/// Tells them by the layers that make them and by those layers' ranges, so all samples get the same parts.
OutputParts outputParts(const Graph& graph, const std::vector<TensorStatistics>& tensors);

inline OutputParts outputParts(const Calibration& calibration)
{
    return outputParts(*calibration.graph, calibration.tensors);
}

} // namespace binpoint
