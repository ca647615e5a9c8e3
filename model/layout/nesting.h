#pragma once

#include "model/layout/blocks.h"

namespace binpoint {

/// Collects blocks, and turns away those that do not fit with the ones that it has.
class Nesting {
public:
    explicit Nesting(const Diagram& diagram);

    /// The boxes whose arrows lead to this one, without feedback.
    const std::vector<int>& sources(int box) const { return m_sources[box]; }
    const std::vector<int>& users(int box) const { return m_users[box]; }

    void offer(std::string name, std::string kind, std::vector<int> members);
    Blocks blocks() const;

private:
    bool nestsWithOthers(const std::vector<int>& members) const;
    bool isConvex(const std::vector<int>& members) const;

    std::vector<std::vector<int>> m_sources;
    std::vector<std::vector<int>> m_users;
    std::vector<Block> m_blocks;
    std::vector<std::vector<int>> m_blocksOf; ///< by box
};

} // namespace binpoint
