#pragma once

#include "model/quant/calibration.h"

namespace binpoint::side_file {

/// Refuses the file as damaged unless the condition holds.
void require(bool condition);

/// Everything later trusts a calibration's indices, shapes and sizes, so this refuses one that cannot be trusted.
void requireSound(const Calibration& calibration);

} // namespace binpoint::side_file
