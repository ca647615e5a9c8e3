#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace binpoint::keras {

/// Work that may crash or never end, and that is not thread-safe. It runs in a fresh start of this program: a mere
/// copy of the process could wait for ever on a lock that another thread held. Outside Unix it runs here, one at a
/// time.
class IsolatedWork {
public:
    using Function = std::string (*)(std::string_view input);

    /// Define it at namespace scope. In the process that `run` starts, it does the work and exits before `main`.
    explicit IsolatedWork(Function work) noexcept;

    /// Gives the work's result, passes on its refusal, and gives nothing if it dies or uses more processor time than
    /// allowed.
    std::optional<std::string> run(std::string_view input, int seconds) const;

private:
    Function m_work;
};

} // namespace binpoint::keras
