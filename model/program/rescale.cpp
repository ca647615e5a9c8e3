#include "model/program/rescale.h"

#include <algorithm>
#include <stdexcept>

namespace binpoint {

const Rescale* Rescales::common() const
{
    return std::ranges::count(each, each.front()) == std::ssize(each) ? &each.front() : nullptr;
}

std::vector<int> Rescales::shifts() const
{
    std::vector<int> result(each.size());
    std::ranges::transform(each, result.begin(), &Rescale::shift);
    return result;
}

bool Rescales::shiftsLeft() const
{
    return std::ranges::any_of(each, [](const Rescale& one) { return one.shift < 0; });
}

const Rescale& Rescales::pick(By wanted, int index) const
{
    if (by != wanted && by != By::Node)
        throw std::logic_error("a node's rescales were picked by the wrong key");
    return each.at(by == By::Node ? 0 : index);
}

} // namespace binpoint
