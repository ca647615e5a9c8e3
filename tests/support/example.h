#pragma once

#include "model/project/project.h"

namespace binpoint::test {

/// The bundled example, which every clone has.
struct Example {
    Example();

    Project quantized(const Choices& choices = {}) const;

    Model model;
    Dataset calibration; ///< a part of its calibration set, which keeps tests quick
    std::shared_ptr<const Dataset> test;
};

} // namespace binpoint::test
