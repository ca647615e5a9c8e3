#pragma once

#include "model/data/csv_table.h"
#include "model/data/samples.h"

namespace binpoint {

/// By its ending: CSV or TSV.
bool isLog(const Path& path);

/// Cuts each log into windows of the input's length. A column of labels, else subfolders, else the logs' own names are
/// the classes.
Samples readLogs(const std::vector<Path>& paths, const WantedSamples& wanted);
/// The same for one that has been parsed.
Samples windowsOfLog(const CsvTable& table, const WantedSamples& wanted);

} // namespace binpoint
