#include "model/layout/nesting.h"

namespace binpoint {

Nesting::Nesting(const Diagram& diagram)
    : m_sources(diagram.boxes.size()), m_users(diagram.boxes.size()), m_blocksOf(diagram.boxes.size())
{
    for (const Diagram::Arrow& arrow : diagram.arrows)
        if (!arrow.feedback) {
            m_sources[arrow.to].push_back(arrow.from);
            m_users[arrow.from].push_back(arrow.to);
        }
}

/// One that differs from another by a single box would only cost the user a second click.
bool Nesting::nestsWithOthers(const std::vector<int>& members) const
{
    std::map<int, std::size_t> shared;
    for (const int box : members)
        for (const int block : m_blocksOf[box])
            ++shared[block];
    return std::ranges::all_of(shared, [&](const auto& entry) {
        const auto [smaller, larger] = std::minmax({members.size(), m_blocks[entry.first].members.size()});
        return entry.second == smaller && larger > smaller + 1;
    });
}

bool Nesting::isConvex(const std::vector<int>& members) const
{
    enum State : char { Apart, Inside, Behind };
    const int first = members.front();
    std::vector<State> states(members.back() + 1 - first, Apart);
    for (const int box : members)
        states[box - first] = Inside;
    for (int box = first; box <= members.back(); ++box)
        for (const int source : m_sources[box]) {
            const State before = source < first ? Apart : states[source - first];
            State& own = states[box - first];
            if (own == Inside && before == Behind)
                return false;
            if (own == Apart && before != Apart)
                own = Behind;
        }
    return true;
}

void Nesting::offer(std::string name, std::string kind, std::vector<int> members)
{
    constexpr std::size_t fewest = 3;
    std::ranges::sort(members);
    if (members.size() < fewest || !nestsWithOthers(members) || !isConvex(members))
        return;
    for (const int box : members)
        m_blocksOf[box].push_back(static_cast<int>(m_blocks.size()));
    m_blocks.push_back({std::move(name), std::move(kind), std::move(members)});
}

Blocks Nesting::blocks() const
{
    Blocks result{m_blocks, std::vector(m_sources.size(), -1)};
    std::ranges::stable_sort(result.list, std::greater{}, [](const Block& block) { return block.members.size(); });
    for (int index = 0; index < std::ssize(result.list); ++index) {
        Block& block = result.list[index];
        block.parent = result.blockOf[block.members.front()];
        for (const int box : block.members)
            result.blockOf[box] = index;
    }
    return result;
}

} // namespace binpoint
