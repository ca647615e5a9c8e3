#pragma once

#include "model/quant/calibration.h"

namespace binpoint {

/// The formats in which the weights of a quantized file are whole numbers again: one for all channels if there is one,
/// else one for each. Folding a batch norm keeps them so. Weights that were never quantized get 16 bits.
WeightFormat formatsOfQuantized(const Array& kernel);

} // namespace binpoint
