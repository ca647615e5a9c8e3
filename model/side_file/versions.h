#pragma once

#include "model/quant/calibration.h"

/// The side file's content, between its first line and its compression. The readers check only what reading needs.
namespace binpoint::side_file {

/// A FlatBuffer of calibration.fbs.
std::string writeTables(const Calibration& calibration);
Calibration readTables(std::string_view bytes);

Calibration readVersion1(std::string_view bytes);

} // namespace binpoint::side_file
