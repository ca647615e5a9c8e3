#pragma once

#include "model/base/files.h"
#include "model/data/samples.h"

namespace binpoint {

/// Reads samples in any format that Binpoint knows, for each of the wanted inputs. Only an .npz can serve several.
/// Refusals name the file.
std::vector<Samples> readSampleFile(const Path& path, const std::vector<WantedSamples>& wanted,
                                    const std::string& rawType);

/// Sound, a folder of logs, or several logs, all for one input. Nothing if the paths hold anything else.
std::optional<Samples> readRecordings(const std::vector<Path>& paths, const WantedSamples& wanted);

/// Reads labels or targets from NumPy, ONNX or text. The number of samples tells a row of labels from a one-hot row.
Labels readLabelFile(const Path& path, int sampleCount, int targetSize);

} // namespace binpoint
