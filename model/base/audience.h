#pragma once

#include <string>

/// A message that tells the user what to do names a flag in one program and a control in the other.
namespace binpoint {

enum class Audience { CommandLine, Window };

/// The command line, unless the program says otherwise as it starts.
void setAudience(Audience audience);

std::string advice(const std::string& onTheCommandLine, const std::string& inTheWindow);

} // namespace binpoint
