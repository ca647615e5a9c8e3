#include "model/graph/window.h"

#include "model/base/limits.h"

#include <algorithm>

namespace binpoint {

int WindowAxis::outputLength(int inputLength) const
{
    const std::int64_t room =
        std::int64_t{inputLength - 1} * spread + padBefore + padAfter - std::int64_t{size - 1} * dilation;
    return room < 0 ? 0 : static_cast<int>(std::min(room / stride, limits::tensorElements) + 1);
}

std::vector<int> perAxis(const Window& window, int WindowAxis::*setting)
{
    std::vector<int> list;
    for (const WindowAxis& axis : window)
        list.push_back(axis.*setting);
    return list;
}

bool isPadded(const Window& window)
{
    return std::ranges::any_of(window, [](const WindowAxis& axis) { return axis.padBefore > 0 || axis.padAfter > 0; });
}

bool isTransposed(const Window& window)
{
    return std::ranges::any_of(window, [](const WindowAxis& axis) { return axis.spread > 1; });
}

} // namespace binpoint
