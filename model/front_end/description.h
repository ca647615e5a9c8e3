#pragma once

#include "model/front_end/libraries.h"

namespace binpoint::front_end {

/// A whole description, read.
struct Description {
    explicit Description(const QJsonObject& object);

    Arguments arguments;
    Recipe recipe;
    std::optional<int> samples;
    std::optional<double> scale;
    std::vector<double> mean;
    std::vector<double> deviation;
};

/// Refuses anything but a JSON object.
QJsonObject objectIn(std::string_view json);

} // namespace binpoint::front_end
