#include "model/base/json_text.h"

#include "model/base/error.h"
#include "model/base/text.h"

#include <algorithm>

namespace binpoint {

QJsonDocument parsedJson(std::string_view bytes)
{
    const std::string text = decodedText(bytes);
    refuseMergeConflict(text);
    QJsonParseError error{};
    QJsonDocument document = QJsonDocument::fromJson(QByteArray::fromStdString(text), &error);
    if (error.error != QJsonParseError::NoError)
        refuse("line {} is not valid JSON: {}; JSON has double quotes, true, false and null, and no comments or last "
               "commas",
               1 + std::ranges::count(text.substr(0, error.offset), '\n'), error.errorString().toStdString());
    return document;
}

} // namespace binpoint
