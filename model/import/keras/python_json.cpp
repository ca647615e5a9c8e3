#include "model/import/keras/python_json.h"

#include "model/base/error.h"

#include <QJsonArray>
#include <QJsonObject>
#include <rapidjson/document.h>
#include <rapidjson/error/en.h>

#include <map>

namespace binpoint::keras {
namespace {

constexpr int jsonNesting = 1024;

QString stringOf(const rapidjson::Value& value)
{
    return QString::fromUtf8(value.GetString(), value.GetStringLength());
}

QJsonValue toQt(const rapidjson::Value& value, int depth)
{
    if (depth > jsonNesting)
        refuse("the model's description is nested more than {} deep", jsonNesting);
    if (value.IsArray()) {
        QJsonArray items;
        for (const rapidjson::Value& item : value.GetArray())
            items.append(toQt(item, depth + 1));
        return items;
    }
    if (value.IsObject()) {
        // A QJsonObject takes quadratic time for keys that come out of order.
        std::map<QString, QJsonValue> sorted;
        for (auto member = value.MemberBegin(); member != value.MemberEnd(); ++member)
            sorted[stringOf(member->name)] = toQt(member->value, depth + 1);
        QJsonObject object;
        for (const auto& [key, member] : sorted)
            object.insert(key, member);
        return object;
    }
    if (value.IsString())
        return stringOf(value);
    if (value.IsNumber())
        return value.GetDouble();
    return value.IsBool() ? QJsonValue(value.GetBool()) : QJsonValue();
}

} // namespace

QJsonValue parsePythonJson(const std::string& json)
{
    rapidjson::Document document;
    document.Parse<rapidjson::kParseNanAndInfFlag | rapidjson::kParseIterativeFlag>(json.data(), json.size());
    if (document.HasParseError())
        refuse("the model's description is damaged at byte {}: {}", document.GetErrorOffset(),
               rapidjson::GetParseError_En(document.GetParseError()));
    return toQt(document, 0);
}

} // namespace binpoint::keras
