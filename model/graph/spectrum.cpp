#include "model/graph/spectrum.h"

#include <algorithm>
#include <cmath>

namespace binpoint::op {

float Spectrum::windowPeak() const
{
    const auto [least, most] = std::ranges::minmax(window);
    return std::max(-least, most) > 0 ? std::max(-least, most) : 1;
}

WindowAxis Spectrum::reach() const
{
    const int before = emphasisSpansFrames ? 1 : 0;
    return {.size = static_cast<int>(window.size()) + before,
            .stride = hop,
            .padBefore = padBefore + before,
            .padAfter = padAfter};
}

int Spectrum::sampleAt(int place, int samples) const
{
    if (place >= 0 && place < samples)
        return place;
    const int repeats = border == Border::Symmetric ? 1 : 0;
    return border == Border::Zeros ? -1 : place < 0 ? -place - repeats : 2 * samples - 2 + repeats - place;
}

} // namespace binpoint::op
