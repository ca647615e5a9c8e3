#pragma once

#include <numeric>
#include <vector>

namespace binpoint {

/// The numbers from 0 to count - 1, in sets that can be joined.
class DisjointSets {
public:
    explicit DisjointSets(int count) : m_parents(count) { std::iota(m_parents.begin(), m_parents.end(), 0); }

    void join(int a, int b) { m_parents[rootOf(b)] = rootOf(a); }

    /// Each set's members, in rising order.
    std::vector<std::vector<int>> all()
    {
        std::vector<std::vector<int>> sets(m_parents.size());
        for (int member = 0; member < std::ssize(m_parents); ++member)
            sets[rootOf(member)].push_back(member);
        std::erase(sets, std::vector<int>{});
        return sets;
    }

private:
    int rootOf(int member)
    {
        while (m_parents[member] != member)
            member = m_parents[member] = m_parents[m_parents[member]];
        return member;
    }

    std::vector<int> m_parents;
};

} // namespace binpoint
