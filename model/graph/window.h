#pragma once

#include <vector>

namespace binpoint {

/// How a window slides along one spatial axis. Tap t of output o reads position
/// p = o * stride + t * dilation - padBefore, which is input element p / spread if spread divides p and that element
/// exists. Any other tap is padding.
struct WindowAxis {
    int size = 1;
    int stride = 1;
    int dilation = 1;
    int padBefore = 0; ///< negative only where spread > 1
    int padAfter = 0;  ///< likewise
    int spread = 1;    ///< a transposed convolution's stride

    int outputLength(int inputLength) const;
    bool operator==(const WindowAxis&) const = default;
};

using Window = std::vector<WindowAxis>;

/// One setting of each axis of a window.
std::vector<int> perAxis(const Window& window, int WindowAxis::*setting);

bool isTransposed(const Window& window);
bool isPadded(const Window& window);

} // namespace binpoint
