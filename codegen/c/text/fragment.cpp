#include "codegen/c/text/fragment.h"

#include "codegen/c/text/c_type.h"
#include "codegen/c/text/code.h"
#include "codegen/c/text/flash_reads.h"

#include <QFile>

#include <algorithm>
#include <cctype>
#include <stdexcept>

namespace binpoint::c {
namespace {

using Sections = std::map<std::string, std::string, std::less<>>;

std::vector<std::string_view> split(std::string_view text, char separator)
{
    std::vector<std::string_view> parts;
    while (!text.empty()) {
        parts.push_back(text.substr(0, text.find(separator)));
        text.remove_prefix(std::min(parts.back().size() + 1, text.size()));
    }
    return parts;
}

std::string withoutFinalNewlines(std::string text)
{
    text.erase(text.find_last_not_of('\n') + 1);
    return text;
}

Sections sectionsOf(const std::string& file)
{
    const std::string text = resourceText("c/" + file);
    Sections sections;
    std::vector<std::string_view> names;
    for (const std::string_view line : split(text, '\n')) {
        if (line.starts_with("//@ "))
            names = split(line.substr(4), ' ');
        else
            for (const std::string_view name : names)
                sections[std::string(name)].append(line).push_back('\n');
    }
    return sections;
}

const Value& valueOf(const Values& values, std::string_view name)
{
    const auto found = values.find(name);
    if (found == values.end())
        throw std::logic_error(fmt::format("a C fragment needs a value for '{}'", name));
    return found->second;
}

/// Appends one line with its values put in. A line that held only an empty value is left out.
void appendFilled(std::string& text, std::string_view line, const Values& values)
{
    const std::string_view indent = line.substr(0, line.find_first_not_of(' '));
    const std::size_t start = text.size();
    const bool blank = line.empty();
    for (std::size_t mark = line.find('$'); mark != std::string_view::npos; mark = line.find('$')) {
        text.append(line.substr(0, mark));
        const bool braced = line[mark + 1] == '{';
        line.remove_prefix(mark + (braced ? 2 : 1));
        const std::string_view name = identifiersIn(line).front();
        line.remove_prefix(name.size() + (braced ? 1 : 0));

        const std::vector<std::string_view> lines = split(valueOf(values, name).text, '\n');
        for (std::size_t i = 0; i < lines.size(); ++i) {
            if (i > 0)
                text.append("\n").append(lines[i].empty() || lines[i].front() == '#' ? "" : indent);
            text.append(lines[i]);
        }
    }
    text.append(line);
    if (!blank && text.size() - start <= indent.size())
        text.resize(start);
    else
        text.push_back('\n');
}

Values typeValues(Type type)
{
    const QFormat format = formatOf(type);
    Values values{{"T", typeTag(type)},          {"type", arenaTypeName(type)},
                  {"bits", format.bits},         {"lowest", integerLiteral(format.lowest())},
                  {"highest", format.highest()}, {"signed", format.isSigned},
                  {"byte", format.bits == 8}};
    for (const Type other : {Type::I8, Type::U8, Type::I16, Type::U16, Type::I32, Type::I64, Type::Float})
        values[typeTag(other)] = other == type;
    return values;
}

} // namespace

std::string resourceText(const std::string& path)
{
    QFile file(QString::fromStdString(":/" + path));
    if (!file.open(QIODevice::ReadOnly | QIODevice::Text))
        throw std::logic_error("the resource " + path + " is missing");
    return file.readAll().toStdString();
}

std::string section(const std::string& file, const std::string& name)
{
    return sectionsOf(file).at(name);
}

std::string filled(std::string_view text, const Values& values)
{
    std::string result;
    std::vector<bool> conditions;
    for (const std::string_view line : split(text, '\n')) {
        const bool kept = std::ranges::count(conditions, false) == 0;
        if (line.starts_with("//@if !"))
            conditions.push_back(kept && !valueOf(values, line.substr(7)).isSet());
        else if (line.starts_with("//@if "))
            conditions.push_back(kept && valueOf(values, line.substr(6)).isSet());
        else if (line == "//@else")
            conditions.back().flip();
        else if (line == "//@end")
            conditions.pop_back();
        else if (kept)
            appendFilled(result, line, values);
    }
    return withoutFinalNewlines(std::move(result));
}

Prefix::Prefix(std::string_view name) : m_lower(identifierFrom(name))
{
    if (m_lower.empty())
        m_lower = "model";
    else if (std::isdigit(m_lower.front()))
        m_lower = "model_" + m_lower;
    for (const char c : m_lower)
        m_upper += c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
}

std::string Prefix::operator()(std::string_view text) const
{
    constexpr std::size_t length = std::string_view("model").size();
    std::string renamed;
    const char* copied = text.data();
    for (const std::string_view identifier : identifiersIn(text)) {
        if (identifier.starts_with("model_") || identifier.starts_with("MODEL_")) {
            renamed.append(copied, identifier.data()).append(identifier.front() == 'm' ? m_lower : m_upper);
            copied = identifier.data() + length;
        }
    }
    return renamed.append(copied, text.data() + text.size());
}

Helpers::Helpers(const std::vector<std::string>& files, bool readsFlashApart) : m_readsFlashApart(readsFlashApart)
{
    for (const std::string& file : files)
        m_files.push_back(sectionsOf(file));
}

std::string Helpers::definition(std::string_view identifier) const
{
    Values values;
    std::string generic;
    for (const Type type : {Type::I8, Type::U8, Type::I16, Type::U16, Type::I32, Type::I64, Type::Float}) {
        if (const std::string tag = typeTag(type); identifier.ends_with("_" + tag)) {
            generic = std::string(identifier.substr(0, identifier.size() - tag.size())) + "$T";
            values = typeValues(type);
        }
    }
    std::string text;
    for (auto file = m_files.rbegin(); file != m_files.rend(); ++file) {
        auto found = file->find(identifier);
        if (found == file->end())
            found = file->find(generic);
        if (found != file->end()) {
            values["portable"] = text;
            text = filled(found->second, values);
        }
    }
    return m_readsFlashApart && !text.empty() ? helperWithFlashReads(text) : text;
}

void Helpers::addFor(std::string_view code)
{
    for (const std::string_view identifier : identifiersIn(code)) {
        if (m_seen.contains(identifier))
            continue;
        m_seen.emplace(identifier);
        const std::string text = definition(identifier);
        if (text.starts_with("#include")) {
            m_includes.insert(text);
        } else if (!text.empty()) {
            addFor(text);
            if (std::ranges::count(m_definitions, text) == 0)
                m_definitions.push_back(text);
        }
    }
}

std::string Helpers::text() const
{
    std::vector<std::string> blocks = m_definitions;
    if (!m_includes.empty())
        blocks.insert(blocks.begin(), joined({m_includes.begin(), m_includes.end()}, "\n"));
    return joined(blocks, "\n\n");
}

} // namespace binpoint::c
