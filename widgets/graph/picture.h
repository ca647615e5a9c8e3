#pragma once

#include "widgets/graph/scene.h"

namespace binpoint::ui {

/// The whole scene as the bytes of a file.
std::string svgBytes(const Scene& scene);
std::string pngBytes(const Scene& scene);

} // namespace binpoint::ui
