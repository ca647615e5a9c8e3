#pragma once

#include "model/base/files.h"

#include <chrono>
#include <functional>

namespace binpoint::c {

using Command = std::vector<std::string>;

Command operator+(Command command, const Command& more);

/// The words of an environment variable such as CFLAGS.
Command wordsOfVariable(const char* name);

/// Refuses, naming each one's Debian package, if any of the programs is missing.
void requireTools(const std::vector<std::string>& programs);

struct ToolResult {
    bool succeeded = false;
    std::string output; ///< standard output and standard error
};

/// Called now and then while a tool runs. It returns whether the tool has got further, and may throw to stop it.
using Heartbeat = std::function<bool()>;

/// Runs a program in a folder. Refuses one that cannot start, or that gets no further for longer than the patience.
ToolResult runTool(const Command& command, const Path& folder, std::chrono::milliseconds patience,
                   const Heartbeat& heartbeat = {});

} // namespace binpoint::c
