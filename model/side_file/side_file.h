#pragma once

#include "model/quant/calibration.h"

namespace binpoint {

/// The calibration with its whole graph, so that a project exports the same integers whatever later passes would make
/// of its model.
std::string sideFileBytes(const Calibration& calibration);

/// Refuses bytes that are damaged or from a newer version.
Calibration parseSideFile(std::string_view bytes);

} // namespace binpoint
