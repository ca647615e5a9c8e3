#include "model/front_end/description.h"

#include "model/base/json_text.h"
#include "model/front_end/front_end.h"

#include <QJsonDocument>
#include <fmt/ranges.h>

namespace binpoint::front_end {
namespace {

std::vector<double> numbersUnder(Arguments& arguments, const char* name)
{
    const QJsonValue given = arguments.value(name, {});
    std::vector<double> numbers;
    for (const auto& item : given.isArray() ? given.toArray() : given.isNull() ? QJsonArray() : QJsonArray{given}) {
        if (!item.isDouble())
            refuse("\"{}\" should be a number, or a list with one for each band", name);
        numbers.push_back(item.toDouble());
    }
    return numbers;
}

} // namespace

Description::Description(const QJsonObject& object) : arguments(object)
{
    const std::string name = object["like"].toString().toStdString();
    const auto library = std::ranges::find(libraries(), name, &Library::name);
    if (library == libraries().end())
        refuse("\"like\" names the function that the model was trained with{}; there are {}",
               name.empty() ? "" : ", and '" + name + "' is not known", fmt::join(frontEndLibraries(), ", "));
    arguments.ignore("like");
    recipe = library->read(arguments);
    if (recipe.spectrum.hop < 1)
        refuse("the frames must lie at least a sample apart");
    const double gain = arguments.number("gain", 1, {32768, 0x1p-15});
    for (float& value : recipe.spectrum.window)
        value = static_cast<float>(value * gain);
    recipe.bandsFirst = recipe.bandsFirst != arguments.flag("transpose", false);
    if (arguments.has("samples"))
        samples = arguments.count("samples", {});
    arguments.ignore("samples");
    if (arguments.has("scale"))
        scale = arguments.number("scale", 1);
    arguments.ignore("scale");
    mean = numbersUnder(arguments, "mean");
    deviation = numbersUnder(arguments, "std");
    if (std::ranges::count(deviation, 0.0) > 0)
        refuse("\"std\" cannot be 0");
    arguments.refuseUnread();
}

QJsonObject objectIn(std::string_view json)
{
    const QJsonDocument document = parsedJson(json);
    if (!document.isObject())
        refuse("a front end is a JSON object, such as {{\"like\": \"librosa.feature.mfcc\", \"sr\": 16000}}");
    return document.object();
}

} // namespace binpoint::front_end
