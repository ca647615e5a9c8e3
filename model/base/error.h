#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace binpoint {

/// Input that Binpoint refuses. The text names the cause and what to do about it.
/// Binpoint's own faults are std::logic_error instead.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> text, Args&&... args)
{
    throw Error(fmt::format(text, std::forward<Args>(args)...));
}

/// Something that blocks or endangers a result.
struct Problem {
    enum class Severity { Notice, Warning, Error };

    Severity severity = Severity::Error;
    std::string layer; ///< empty when no one layer is at fault
    std::string text;

    bool operator==(const Problem&) const = default;
};

inline Problem warningAt(const std::string& layer, const std::string& text)
{
    return {Problem::Severity::Warning, layer, text};
}

using Problems = std::vector<Problem>;

/// "layer 'conv': text"
std::string describe(const Problem& problem);

bool hasErrors(const Problems& problems);

/// Throws one Error that lists every error among the problems under the heading, if there is any.
void refuseIfErrors(const std::string& heading, const Problems& problems);

} // namespace binpoint
