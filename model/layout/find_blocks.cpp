#include "model/layout/nesting.h"

#include <QRegularExpression>

#include <cmath>
#include <set>
#include <span>

namespace binpoint {
namespace {

constexpr std::size_t mostItems = 30; ///< that one level can have, and still be taken in
constexpr const char* scopeKind = "Block";

/// The scopes that a layer's name lies in, the outermost first: "a/b/c" in "a" and "a/b", "block_2_conv" in "block_2".
std::vector<std::string> scopesOf(const std::string& name)
{
    constexpr std::size_t deepest = 12;
    static const QRegularExpression scopeEnd(R"((?<=.)/|(?<=\d|\d[a-z])(?<![123]d)_(?=[A-Za-z]))");
    const QString text = QString::fromStdString(name);
    std::vector<std::string> scopes;
    for (auto ends = scopeEnd.globalMatch(text); ends.hasNext() && scopes.size() < deepest;)
        scopes.push_back(text.left(ends.next().capturedStart()).toStdString());
    return scopes;
}

std::string spanName(const Diagram& diagram, const std::vector<int>& members)
{
    const auto [first, last] = std::ranges::minmax(members);
    return diagram.boxes[first].name + " … " + diagram.boxes[last].name;
}

/// A saved layer that became many deployed ones, such as a recurrent cell.
void offerLayers(const Diagram& diagram, Nesting& nesting)
{
    std::map<std::string, std::vector<int>> byLayer;
    for (int box = 0; box < std::ssize(diagram.boxes); ++box)
        if (diagram.boxes[box].kind != LayerKind::Input)
            byLayer[diagram.boxes[box].layer].push_back(box);
    for (const auto& [layer, members] : byLayer) {
        const auto isRecurrent = [&](int box) { return diagram.boxes[box].kind == LayerKind::Recurrent; };
        nesting.offer(layer, std::ranges::any_of(members, isRecurrent) ? "Cell" : "Layer", members);
    }
}

void offerScopes(const Diagram& diagram, Nesting& nesting)
{
    std::map<std::string, std::vector<int>> byScope; // an outer scope sorts before those in it
    for (int box = 0; box < std::ssize(diagram.boxes); ++box)
        if (diagram.boxes[box].kind != LayerKind::Input)
            for (const std::string& scope : scopesOf(diagram.boxes[box].layer))
                byScope[scope].push_back(box);
    // A scope round all of the model, or all but its last layer, tells nothing.
    const auto layers =
        std::ssize(diagram.boxes) - std::ranges::count(diagram.boxes, LayerKind::Input, &Diagram::Box::kind);
    for (const auto& [scope, members] : byScope)
        if (std::ssize(members) + 1 < layers)
            nesting.offer(scope, scopeKind, members);
}

/// By box: the nearest one through which every path to it leads, or -1. A side input, such as a mask, is no path.
std::vector<int> dominators(const Nesting& nesting, int count)
{
    std::vector<int> dominator(count, -1);
    for (int box = 0; box < count; ++box) {
        std::vector<int> sources = nesting.sources(box);
        if (sources.size() > 1)
            std::erase_if(sources, [&](int source) { return source > 0 && nesting.sources(source).empty(); });
        int common = sources.empty() ? -1 : sources.front();
        for (int other : sources)
            while (common != other)
                (common > other ? common : other) = dominator[std::max(common, other)];
        dominator[box] = common;
    }
    return dominator;
}

/// What lies between a fork and the box that joins it again. Nothing if a branch leaves on the way.
std::vector<int> branchesInto(int join, int fork, const Nesting& nesting)
{
    constexpr std::size_t most = 100;
    std::set<int> seen{join};
    std::vector<int> members(seen.begin(), seen.end());
    for (std::size_t next = 0; next < members.size(); ++next) {
        if (members.size() > most)
            return {};
        for (const int source : nesting.sources(members[next]))
            if (source > fork && !nesting.sources(source).empty() && seen.insert(source).second)
                members.push_back(source);
    }
    const auto staysInside = [&](int box) {
        return box == join || std::ranges::all_of(nesting.users(box), [&](int user) { return seen.contains(user); });
    };
    return std::ranges::all_of(members, staysInside) ? members : std::vector<int>();
}

void offerBranches(const Diagram& diagram, Nesting& nesting)
{
    const int count = static_cast<int>(diagram.boxes.size());
    const std::vector<int> dominator = dominators(nesting, count);
    for (int join = count - 1; join >= 0; --join) {
        const std::vector<int>& sources = nesting.sources(join);
        if (sources.size() < 2 || dominator[join] < 0)
            continue;
        const bool adds = QString::fromStdString(diagram.boxes[join].operation).startsWith("add", Qt::CaseInsensitive);
        if (const std::vector<int> members = branchesInto(join, dominator[join], nesting); !members.empty())
            nesting.offer(spanName(diagram, members), adds ? "Residual" : "Branches", members);
    }
}

/// A box or a block, as one step of the block that holds it.
struct Item {
    std::vector<int> members;
    std::string kind;
    std::size_t pattern = 0; ///< equal for equal operations
};

/// The items of the whole diagram, and then of each block.
std::vector<std::vector<Item>> levelsOf(const Diagram& diagram, const Blocks& blocks)
{
    std::vector<std::vector<Item>> levels(blocks.list.size() + 1);
    const auto add = [&](int parent, const std::vector<int>& members, const std::string& kind) {
        std::string operations;
        for (const int box : members)
            operations += diagram.boxes[box].operation + '\n';
        levels[parent + 1].push_back({members, kind, std::hash<std::string>{}(operations)});
    };
    for (int box = 0; box < std::ssize(diagram.boxes); ++box)
        if (diagram.boxes[box].kind != LayerKind::Input)
            add(blocks.blockOf[box], {box}, diagram.boxes[box].operation);
    for (const Block& block : blocks.list)
        add(block.parent, block.members, block.kind);
    for (std::vector<Item>& level : levels)
        std::ranges::sort(level, {}, [](const Item& item) { return item.members.back(); });
    return levels;
}

std::vector<int> membersOf(std::span<const Item> items)
{
    std::vector<int> members;
    for (const Item& item : items)
        members.insert(members.end(), item.members.begin(), item.members.end());
    return members;
}

/// Items that come again and again, one period after another.
struct Run {
    std::size_t start = 0;
    std::size_t period = 1;
    std::size_t length = 0;
};

Run longestRun(std::span<const Item> items)
{
    constexpr std::size_t longestPeriod = 120;
    Run best;
    for (std::size_t period = 1; period <= std::min(longestPeriod, items.size() / 2); ++period)
        for (std::size_t start = 0, i = period; i < items.size(); ++i) {
            if (items[i].pattern != items[i - period].pattern)
                start = i + 1 - period;
            else if (const std::size_t length = (i + 1 - start) / period * period;
                     length >= 2 * period && length > best.length)
                best = {start, period, length};
        }
    return best;
}

void offerRuns(const Diagram& diagram, std::span<const Item> all, Nesting& nesting)
{
    constexpr std::size_t fewestBoxes = 6;
    if (all.size() <= mostItems && std::ranges::count(all, scopeKind, &Item::kind) > 1) // the author's own are enough
        return;
    for (std::vector pending{all}; !pending.empty();) {
        const std::span<const Item> items = pending.back();
        pending.pop_back();
        const Run run = longestRun(items);
        if (run.length == 0)
            continue;
        const std::span<const Item> repeated = items.subspan(run.start, run.length);
        pending.insert(pending.end(), {items.first(run.start), items.subspan(run.start + run.length)});
        const std::vector<int> members = membersOf(repeated);
        if (members.size() < fewestBoxes)
            continue;
        const std::string unit = run.period == 1 ? repeated.front().kind : "Group";
        nesting.offer(spanName(diagram, members), fmt::format("{} × {}", run.length / run.period, unit), members);
        for (std::size_t start = 0; run.period > 1 && start < run.length; start += run.period) {
            const std::vector<int> once = membersOf(repeated.subspan(start, run.period));
            nesting.offer(spanName(diagram, once), unit, once);
        }
    }
}

/// What is still too long to take in is cut into sections of equal length.
void offerSections(const Diagram& diagram, std::span<const Item> items, Nesting& nesting)
{
    if (items.size() <= mostItems)
        return;
    const auto sections = static_cast<std::size_t>(std::sqrt(items.size()));
    for (std::size_t section = 0; section < sections; ++section) {
        const std::size_t start = section * items.size() / sections;
        const std::vector<int> members =
            membersOf(items.subspan(start, (section + 1) * items.size() / sections - start));
        nesting.offer(spanName(diagram, members), "Section", members);
    }
}

} // namespace

Blocks findBlocks(const Diagram& diagram)
{
    Nesting nesting(diagram);
    offerLayers(diagram, nesting);
    offerScopes(diagram, nesting);
    offerBranches(diagram, nesting);
    for (const auto offer : {offerRuns, offerSections})
        for (const std::vector<Item>& level : levelsOf(diagram, nesting.blocks()))
            offer(diagram, level, nesting);
    return nesting.blocks();
}

} // namespace binpoint
