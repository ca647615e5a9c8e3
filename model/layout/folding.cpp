#include "model/layout/blocks.h"

#include <set>

namespace binpoint {
namespace {

/// A block takes the colour of what matters most in it.
LayerKind leadingKind(const Diagram& whole, const std::vector<int>& members)
{
    for (const LayerKind kind :
         {LayerKind::Unsupported, LayerKind::Recurrent, LayerKind::Weighted, LayerKind::Activation})
        if (std::ranges::any_of(members, [&](int box) { return whole.boxes[box].kind == kind; }))
            return kind;
    return whole.boxes[members.back()].kind;
}

/// By block: the outermost folded one that holds it or that it is, or -1.
std::vector<int> foldsAround(const Blocks& blocks, const std::vector<bool>& isFolded)
{
    std::vector<int> folds;
    for (int index = 0; index < std::ssize(blocks.list); ++index) {
        const int parent = blocks.list[index].parent;
        folds.push_back(parent >= 0 && folds[parent] >= 0 ? folds[parent] : isFolded[index] ? index : -1);
    }
    return folds;
}

} // namespace

std::vector<int> Blocks::around(int box) const
{
    std::vector<int> blocks;
    for (int block = blockOf[box]; block >= 0; block = list[block].parent)
        blocks.push_back(block);
    return blocks;
}

std::vector<bool> firstFolds(const Blocks& blocks)
{
    constexpr int comfortable = 24;
    constexpr int tolerable = 32;
    const int count = static_cast<int>(blocks.list.size());
    std::vector<bool> isFolded(count, true);
    std::vector<int> items(count + 1); // of the whole, and then of each block
    for (const int block : blocks.blockOf)
        ++items[block + 1];
    for (const Block& block : blocks.list)
        ++items[block.parent + 1];

    // A whole level opens at once, so that blocks of one kind look alike; else only a block that is most of the model.
    for (int shown = items[0];;) {
        std::vector<int> level;
        int more = 0;
        for (int index = 0; index < count; ++index)
            if (const int parent = blocks.list[index].parent; isFolded[index] && (parent < 0 || !isFolded[parent])) {
                level.push_back(index);
                more += items[index + 1] - 1;
            }
        if (level.empty())
            return isFolded;
        if (shown + more > comfortable) {
            level.erase(level.begin() + 1, level.end()); // the largest
            more = items[level[0] + 1] - 1;
            if (2 * blocks.list[level[0]].members.size() <= blocks.blockOf.size() || shown + more > tolerable)
                return isFolded;
        }
        for (const int index : level)
            isFolded[index] = false;
        shown += more;
    }
}

Diagram folded(const Diagram& whole, const Blocks& blocks, const std::vector<bool>& isFolded)
{
    const std::vector<int> folds = foldsAround(blocks, isFolded);
    Diagram diagram;
    std::vector<int> frameOf(blocks.list.size() + 1, -1); // by block, after one for none
    for (int index = 0; index < std::ssize(blocks.list); ++index)
        if (const Block& block = blocks.list[index]; folds[index] < 0) {
            frameOf[index + 1] = static_cast<int>(diagram.frames.size());
            diagram.frames.push_back({block.name, block.kind, index, frameOf[block.parent + 1]});
        }

    std::vector<int> shownAs(whole.boxes.size());
    for (int box = 0; box < std::ssize(whole.boxes); ++box) {
        const int inner = blocks.blockOf[box];
        const Block* fold = inner >= 0 && folds[inner] >= 0 ? &blocks.list[folds[inner]] : nullptr;
        if (fold && fold->members.back() != box)
            continue;
        Diagram::Box& shown = diagram.boxes.emplace_back(whole.boxes[box]);
        shown.members = fold ? fold->members : std::vector{box};
        shown.frame = frameOf[(fold ? fold->parent : inner) + 1];
        if (fold) {
            shown.name = fold->name;
            shown.operation = fold->kind;
            shown.kind = leadingKind(whole, fold->members);
            shown.block = folds[inner];
        }
        for (const int member : shown.members)
            shownAs[member] = static_cast<int>(diagram.boxes.size()) - 1;
    }
    std::set<std::pair<int, int>> drawn;
    for (const Diagram::Arrow& arrow : whole.arrows) {
        const int from = shownAs[arrow.from];
        const int to = shownAs[arrow.to];
        if ((from != to || !diagram.boxes[from].block) && drawn.emplace(from, to).second)
            diagram.arrows.push_back({.from = from, .to = to, .feedback = arrow.feedback});
    }
    return diagram;
}

} // namespace binpoint
