#pragma once

#include "codegen/target/target.h"
#include "model/base/files.h"

namespace binpoint {

/// How a chip's flash answers.
struct FlashTiming {
    int waitStates = 0;
    int readBytes = 4; ///< that one read delivers
    int lineBytes = 4; ///< of a cache
    int codeLines = 1;
    int constantLines = 1;
    bool cachesPrefetch = false; ///< code that the prefetch had ready enters the cache too

    bool operator==(const FlashTiming&) const = default;
};

struct Board {
    std::string name;
    std::string title;
    Target target = Target::Portable;
    double megahertz = 0;
    std::int64_t flashBytes = 0;
    std::int64_t ramBytes = 0;
    std::optional<FlashTiming> timing; ///< only where there is a model of both its core and its flash
    bool isChecked = false;            ///< that model has been held against published measurements

    bool operator==(const Board&) const = default;
};

const std::vector<Board>& boardTable();

/// Null if the table has none of that name.
const Board* findBoard(std::string_view name);

/// Refusals name the key.
Board boardFromJson(std::string_view json);
/// Likewise, and they name the file.
Board readBoard(const Path& path);
/// On one line, as boardFromJson reads it.
std::string boardJson(const Board& board);

} // namespace binpoint
