#include "model/program/rescale.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace binpoint {

Rescale Rescale::scaling(double unit, QFormat to, int bits)
{
    const double ratio = unit / to.step();
    int shift = std::clamp(bits - 1 - std::ilogb(ratio), 0, mostScaledShift);
    if (shift > 0 && std::round(std::ldexp(ratio, shift)) >= std::ldexp(1.0, bits))
        --shift;
    const double multiplier = std::clamp<double>(std::round(std::ldexp(ratio, shift)), 1, INT32_MAX);
    return {shift, Rounding::Nearest, static_cast<std::int32_t>(multiplier), to.zeroPoint};
}

Rescale Rescale::reduced() const
{
    Rescale least = *this;
    for (; least.shift > 0 && least.multiplier % 2 == 0; --least.shift)
        least.multiplier /= 2;
    return least;
}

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

bool Rescales::arePlain() const
{
    return std::ranges::all_of(each, &Rescale::isPlain);
}

const Rescale& Rescales::pick(By wanted, int index) const
{
    if (by != wanted && by != By::Node)
        throw std::logic_error("a node's rescales were picked by the wrong key");
    return each.at(by == By::Node ? 0 : index);
}

} // namespace binpoint
