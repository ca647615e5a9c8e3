#pragma once

#include <functional>
#include <optional>
#include <string>

namespace binpoint::keras {

/// Runs work that may crash or never end, and that is not thread-safe, in a copy of this process. Gives what it
/// returns, passes on its refusal, and gives nothing if it dies or uses more processor time than allowed.
/// Where processes cannot be copied, the work runs here, one at a time.
std::optional<std::string> runIsolated(const std::function<std::string()>& work, int seconds);

} // namespace binpoint::keras
