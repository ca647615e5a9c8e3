#pragma once

#include "codegen/c/footprint.h"
#include "codegen/options/export_options.h"
#include "model/base/output_guard.h"
#include "model/project/project.h"

/// The exporters by format. They know nothing of this file.
namespace binpoint {

/// Everything that blocks or endangers this export.
Problems exportProblems(const Program& program, const ExportOptions& options);

/// The export's files, relative to its folder, the main one first. Refuses, listing every cause, what cannot be done.
std::vector<OutputFile> exportFiles(const Program& program, const ExportOptions& options);

/// Writes those files into the folder, and returns their paths.
std::vector<Path> writeExport(const Program& program, const ExportOptions& options, const Path& folder,
                              const OutputGuard& guard);

/// Nothing for another runtime's format, whose memory that runtime plans, or for a program that C cannot express.
/// The flash takes in the correction, if that was measured with these options.
std::optional<Footprint> footprintIfC(const Program& program, const ExportOptions& options,
                                      const FlashCorrection& correction);

/// From what the compiler made of a fixed-point program.
FlashCorrection flashCorrection(const Program& program, const ExportOptions& options, std::int64_t compiledBytes);

/// A warning for each of the board's memories that is too small.
Problems boardProblems(const ExportOptions& options, std::int64_t flashBytes, std::int64_t ramBytes);

} // namespace binpoint
