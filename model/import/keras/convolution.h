#pragma once

#include "model/import/keras/call.h"

namespace binpoint::keras {

/// The window that the layer's options slide over x [N, spatial..., C].
Window convolutionWindow(const Call& call, NodeId x);

/// The layer's next weights, [window..., C, O] in the file, as [O, window..., C].
Array convolutionKernel(Call& call, const Window& window);

} // namespace binpoint::keras
