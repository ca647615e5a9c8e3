#pragma once

#include "widgets/state/revision.h"

namespace binpoint::ui {

struct Example {
    Path model;
    DataChoice data;
};

/// Writes the bundled example into the folder, where it can be saved and exported like any model.
Example unpackExample(const Path& folder);

} // namespace binpoint::ui
