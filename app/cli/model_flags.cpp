#include "app/cli/model_flags.h"

#include "model/data/number_text.h"
#include "model/front_end/front_end.h"

#include <QString>
#include <charconv>
#include <cmath>

namespace binpoint::cli {
namespace {

InputShapes parseInputShapes(const std::vector<std::string>& texts)
{
    InputShapes shapes;
    for (const std::string& text : texts) {
        const std::size_t equals = text.rfind('=');
        Shape& shape = shapes[equals == std::string::npos ? "" : text.substr(0, equals)] = {};
        const char* end = text.data() + text.size();
        for (const char* next = text.data() + (equals + 1); next <= end; ++next) {
            next = std::from_chars(next, end, shape.emplace_back()).ptr;
            if (shape.back() < 1 || (next != end && *next != 'x'))
                throw UsageError(fmt::format("--input-shape {}: write the sizes as AxBxC, or NAME=AxBxC", text));
        }
    }
    return shapes;
}

std::pair<std::string, std::string> sidesOf(const char* flag, const std::string& text, const char* form)
{
    const std::size_t equals = text.rfind('=');
    if (equals == std::string::npos || equals == 0 || equals + 1 == text.size())
        throw UsageError(fmt::format("{} {}: write {}", flag, text, form));
    return {text.substr(0, equals), text.substr(equals + 1)};
}

} // namespace

Path ModelFlags::takeFile()
{
    for (std::vector<std::string>* words : {&outputs, &states, &constants})
        for (std::size_t i = 1; i < words->size(); ++i)
            if (std::error_code absent; std::filesystem::exists(pathFromText((*words)[i]), absent)) {
                Path file = pathFromText((*words)[i]);
                words->erase(words->begin() + static_cast<std::ptrdiff_t>(i));
                return file;
            }
    return {};
}

Subject ModelFlags::subjectAt(const Path& path) const
{
    ImportOptions options{.inputShapes = parseInputShapes(inputShapes), .outputs = outputs};
    for (const std::string& text : states) {
        if (text == "auto")
            options.findsState = true;
        else if (!options.states.insert(sidesOf("--state", text, "OUTPUT=INPUT, or auto")).second)
            throw UsageError(fmt::format("--state {}: that output feeds another input already", text));
    }
    for (const std::string& text : constants) {
        const auto [input, list] = sidesOf("--constant", text, "INPUT=VALUE, or INPUT=VALUE,VALUE,..");
        const std::optional<std::vector<float>> values = parseNumberList(list);
        if (!values)
            throw UsageError(
                fmt::format("--constant {}: write numbers, or true or false, with commas between them", text));
        options.constants[input] = *values;
    }
    if (!frontEnd.empty())
        options.frontEnd = readFrontEnd(frontEnd);
    options.networkAlone = networkAlone.value_or(false);
    return {path, options, reading, frontEnd, networkAlone.has_value()};
}

ImportOptions overlaid(ImportOptions saved, const Subject& subject)
{
    const ImportOptions& given = subject.importOptions;
    // The project's may have gained its preprocessing since.
    if (!given.frontEnd.empty())
        saved.frontEnd = saved.frontEnd.empty() ? given.frontEnd : withScalingOf(given.frontEnd, saved.frontEnd);
    if (subject.saysWhetherAlone)
        saved.networkAlone = given.networkAlone;
    if (!given.inputShapes.empty())
        saved.inputShapes = given.inputShapes;
    if (!given.outputs.empty())
        saved.outputs = given.outputs;
    for (const auto& [input, values] : given.constants)
        saved.constants[input] = values;
    if (given.findsState || !given.states.empty()) {
        saved.states = given.states;
        saved.findsState = given.findsState;
    }
    return saved;
}

} // namespace binpoint::cli
