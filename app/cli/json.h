#pragma once

#include <QJsonArray>
#include <QJsonObject>

#include <optional>

namespace binpoint::cli {

inline QJsonValue toJson(const std::string& text)
{
    return QString::fromStdString(text);
}

inline QJsonValue toJson(std::int64_t number)
{
    return static_cast<qint64>(number);
}

template <class T>
QJsonArray toJson(const std::vector<T>& values)
{
    QJsonArray array;
    for (const T& value : values)
        array.append(toJson(value));
    return array;
}

/// Null when there is none.
template <class T>
QJsonValue toJson(const std::optional<T>& value)
{
    return value ? toJson(*value) : QJsonValue();
}

} // namespace binpoint::cli
