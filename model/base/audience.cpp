#include "model/base/audience.h"

#include <atomic>

namespace binpoint {
namespace {

std::atomic<Audience> programsAudience = Audience::CommandLine;

} // namespace

void setAudience(Audience audience)
{
    programsAudience = audience;
}

std::string advice(const std::string& onTheCommandLine, const std::string& inTheWindow)
{
    return programsAudience == Audience::Window ? inTheWindow : onTheCommandLine;
}

} // namespace binpoint
