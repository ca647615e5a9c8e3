#pragma once

#include "model/program/program.h"

namespace binpoint {

SpectrumRule spectrumRule(const op::Spectrum& spectrum, QFormat input, QFormat output);

} // namespace binpoint
