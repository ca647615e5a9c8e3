#pragma once

#include <QJsonDocument>
#include <string_view>

namespace binpoint {

/// A file's bytes, as people save them. Refusals name the line.
QJsonDocument parsedJson(std::string_view bytes);

} // namespace binpoint
