#pragma once

#include "model/project/project.h"

namespace binpoint::test {

/// One of the corpus's trained models, by its short name: kws, resnet8, vww, sww, ad, lenet, mobilenet or gru.
struct TrainedModel {
    explicit TrainedModel(const std::string& name);

    /// Calibrated on its calibration set alone.
    Project quantized(const Choices& choices = {}) const;

    Path path;
    Path calibrationPath;
    Path testPath;
    Model model;
    Dataset calibration;
    std::shared_ptr<const Dataset> test;
};

} // namespace binpoint::test
