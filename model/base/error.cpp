#include "model/base/error.h"

#include <algorithm>

namespace binpoint {

std::string describe(const Problem& problem)
{
    return problem.layer.empty() ? problem.text : fmt::format("layer '{}': {}", problem.layer, problem.text);
}

bool hasErrors(const Problems& problems)
{
    return std::ranges::count(problems, Problem::Severity::Error, &Problem::severity) > 0;
}

void refuseIfErrors(const std::string& heading, const Problems& problems)
{
    if (!hasErrors(problems))
        return;
    std::string text = heading + ":";
    for (const Problem& problem : problems)
        if (problem.severity == Problem::Severity::Error)
            text += "\n  " + describe(problem);
    throw Error(text);
}

} // namespace binpoint
