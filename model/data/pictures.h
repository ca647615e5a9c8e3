#pragma once

#include "model/base/files.h"
#include "model/data/samples.h"

namespace binpoint {

/// By its ending: PNG, JPEG or BMP.
bool isPicture(const Path& path);

/// The pictures below a folder, in no order. Hidden files and folders are left out.
std::vector<Path> picturesIn(const Path& folder);

/// One picture, or all below a folder in the order of their paths, as values from 0 to 255 in the input's size and
/// layout. Where every picture lies in a subfolder, those are the classes.
Samples readPictures(const Path& path, const WantedSamples& wanted);

} // namespace binpoint
