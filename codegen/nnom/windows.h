#pragma once

#include "codegen/nnom/network.h"
#include "model/graph/operation.h"

#include <functional>

namespace binpoint::nnom {

/// A window over an image, in NNoM's two axes.
struct Sliding {
    Window window{{}, {}};
    Shape input;  ///< height, width and channels
    Shape output; ///< likewise

    /// For a Conv or Pool between these shapes. Refuses what NNoM's windows cannot do.
    static Sliding of(const Window& window, const Shape& input, const Shape& output);

    /// "{3, 3}"
    std::string list(int WindowAxis::*setting) const;
};

/// Makes a layer from its padding type, and whether it keeps NNoM's own padding.
using WindowLayer = std::function<Layer(const std::string& paddingType, bool isCentred)>;

/// Slides the layer as the graph does, although NNoM knows only no padding and a centred one.
Tensor slide(Network& network, const Tensor& x, Sliding sliding, const WindowLayer& makeLayer);

/// How a pool makes its result.
struct Pooling {
    bool isMax = false;
    /// For an average that is not NNoM's own: the sum times 2^bits / count, and then this shift.
    struct Rescaled {
        int bits = 0;
        int shift = 0;
        int fraction = 0;
    };
    std::optional<Rescaled> rescaled;
};

Tensor pooled(Network& network, const Tensor& x, const Sliding& sliding, const Pooling& pooling);
/// Pools the middle axis whole.
Tensor reduced(Network& network, const Tensor& x, AxisSplit split, const Pooling& pooling);

} // namespace binpoint::nnom
