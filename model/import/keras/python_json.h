#pragma once

#include <QJsonValue>

#include <string>

namespace binpoint::keras {

/// Reads JSON as Python writes it, with Infinity, -Infinity and NaN. Refuses what is damaged or nested too deeply.
QJsonValue parsePythonJson(const std::string& json);

} // namespace binpoint::keras
