#pragma once

#include <map>
#include <string>

namespace binpoint {

/// Hands out names, none twice.
class UniqueNames {
public:
    /// The wish itself, or if that is taken, the wish with "_2", "_3" and so on.
    std::string take(const std::string& wish)
    {
        std::string name = wish;
        while (!m_lastSuffix.emplace(name, 1).second)
            name = wish + "_" + std::to_string(++m_lastSuffix[wish]);
        return name;
    }

private:
    std::map<std::string, int> m_lastSuffix;
};

} // namespace binpoint
