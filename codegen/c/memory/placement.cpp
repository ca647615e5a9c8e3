#include "codegen/c/memory/placement.h"

#include <algorithm>
#include <numeric>
#include <random>

namespace binpoint::c {
namespace {

/// How often a block that ends highest is moved to the front of an order, for another try.
constexpr int retries = 8;

using Neighbours = std::vector<std::vector<int>>;

template <class Key>
std::vector<int> orderBy(const std::vector<Block>& blocks, Key key)
{
    std::vector<int> order(blocks.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int index) { return key(blocks[index]); });
    return order;
}

/// For each block, those that are in use at the same time.
Neighbours neighboursOf(const std::vector<Block>& blocks)
{
    Neighbours neighbours(blocks.size());
    std::vector<int> live;
    for (const int index : orderBy(blocks, [](const Block& block) { return block.first; })) {
        std::erase_if(live, [&](int other) { return blocks[other].last < blocks[index].first; });
        neighbours[index] = live;
        for (const int other : live)
            neighbours[other].push_back(index);
        live.push_back(index);
    }
    return neighbours;
}

/// How far before `upper` the block `lower` must start, if it starts before it at all.
std::int64_t distance(const std::vector<Block>& blocks, int lower, int upper)
{
    const auto found = std::ranges::find(blocks[lower].overwrites, upper, &Block::Overwrite::block);
    return found == blocks[lower].overwrites.end() ? blocks[lower].bytes : found->lead;
}

Placement placeInOrder(const std::vector<Block>& blocks, const Neighbours& neighbours, const std::vector<int>& order)
{
    Placement placement{std::vector<std::int64_t>(blocks.size(), -1)};
    std::vector<std::pair<std::int64_t, std::int64_t>> taken; // the block cannot start strictly between these
    for (const int index : order) {
        taken.clear();
        for (const int other : neighbours[index])
            if (const std::int64_t at = placement.offsets[other]; at >= 0)
                taken.emplace_back(at - distance(blocks, index, other), at + distance(blocks, other, index));
        std::ranges::sort(taken);
        std::int64_t offset = 0;
        for (const auto& [below, above] : taken)
            if (offset > below && offset < above)
                offset = roundedUp(above, blocks[index].alignment);
        placement.offsets[index] = offset;
        placement.bytes = std::max(placement.bytes, offset + blocks[index].bytes);
    }
    return placement;
}

/// Moves one block at a time to an earlier turn, and keeps each order that is no worse. The block is the one that ends
/// highest, or one of those that push it up. The dice are seeded, so an export is always the same.
Placement improved(const std::vector<Block>& blocks, const Neighbours& neighbours, Placement best, std::int64_t goal)
{
    constexpr std::size_t effort = 30'000;
    std::minstd_rand dice; // NOLINT(cert-msc32-c,cert-msc51-cpp)
    std::vector<int> order = orderBy(blocks, [&](const Block& block) { return best.offsets[&block - blocks.data()]; });
    for (std::size_t spent = 0; spent < effort && best.bytes > goal; spent += blocks.size()) {
        int moved = std::ranges::max(order, {}, [&](int i) { return best.offsets[i] + blocks[i].bytes; });
        for (auto hops = dice() % 8; hops > 0 && !neighbours[moved].empty(); --hops)
            moved = neighbours[moved][dice() % neighbours[moved].size()];
        std::vector<int> tried = order;
        const auto from = std::ranges::find(tried, moved);
        std::rotate(tried.begin() + static_cast<int>(dice() % (from - tried.begin() + 1)) / 2, from, from + 1);
        if (Placement placement = placeInOrder(blocks, neighbours, tried); placement.bytes <= best.bytes) {
            best = std::move(placement);
            order = std::move(tried);
        }
    }
    return best;
}

} // namespace

Placement place(const std::vector<Block>& blocks, std::int64_t goal)
{
    if (blocks.empty())
        return {};
    const Neighbours neighbours = neighboursOf(blocks);
    // An output starts before the input that it overwrites, so later blocks go first, to the bottom.
    const std::vector<std::vector<int>> orders{
        orderBy(blocks, [](const Block& block) { return std::pair(-block.bytes, -block.first); }),
        orderBy(blocks, [](const Block& block) { return std::pair(-block.last, -block.bytes); }),
        orderBy(blocks, [](const Block& block) { return -block.bytes * (block.last - block.first + 1); })};

    Placement best;
    for (std::vector<int> order : orders) {
        for (int attempt = 0; attempt <= retries; ++attempt) {
            const Placement placement = placeInOrder(blocks, neighbours, order);
            if (best.offsets.empty() || placement.bytes < best.bytes)
                best = placement;
            const auto highest =
                std::ranges::max_element(order, {}, [&](int i) { return placement.offsets[i] + blocks[i].bytes; });
            std::rotate(order.begin(), highest, highest + 1);
        }
    }
    return improved(blocks, neighbours, std::move(best), goal);
}

bool isSound(const std::vector<Block>& blocks, const Placement& placement)
{
    const Neighbours neighbours = neighboursOf(blocks);
    for (int index = 0; index < std::ssize(blocks); ++index) {
        const std::int64_t offset = placement.offsets[index];
        if (offset < 0 || offset % blocks[index].alignment != 0 || offset + blocks[index].bytes > placement.bytes)
            return false;
        for (const int other : neighbours[index]) {
            const std::int64_t gap = placement.offsets[other] - offset;
            if (gap < distance(blocks, index, other) && -gap < distance(blocks, other, index))
                return false;
        }
    }
    return true;
}

} // namespace binpoint::c
