#pragma once

#include <cstdint>

/// Input past these limits is refused before anything is allocated for it.
namespace binpoint::limits {

inline constexpr std::int64_t modelBytes = std::int64_t{512} << 20; ///< a model file, or what it unpacks to
inline constexpr std::int64_t dataBytes = std::int64_t{4} << 30;    ///< a data file, or its samples as float32
inline constexpr std::int64_t jsonBytes = std::int64_t{32} << 20;   ///< a project, or a Keras model's description
inline constexpr std::int64_t picturePixels = std::int64_t{1} << 27;
inline constexpr std::int64_t tensorElements = std::int64_t{1} << 26;
inline constexpr std::int64_t soundSamples = std::int64_t{1} << 28; ///< in one file, before or after resampling
inline constexpr int folderFiles = 200'000;                         ///< recordings or logs
inline constexpr int transformLength = 16'384;
inline constexpr int bands = 1024;
inline constexpr int rank = 8;
inline constexpr int nodes = 100'000;
inline constexpr int nesting = 32; ///< models inside models

} // namespace binpoint::limits
