#include "codegen/c/text/code.h"

#include <algorithm>

namespace binpoint::c {
namespace {

constexpr std::size_t indentWidth = 4;
constexpr std::size_t lineLimit = 116; // leaves room for a comma and a space before an argument, and for ");"
constexpr std::size_t longestName = 200;

bool isDigit(char c)
{
    return c >= '0' && c <= '9';
}

bool isAlphanumeric(char c)
{
    return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool isPrintable(char c)
{
    return c >= ' ' && c <= '~';
}

/// Whether the expression adds or subtracts outside any brackets.
bool isSum(std::string_view expression)
{
    int depth = 0;
    for (const char c : expression) {
        depth += (c == '(' || c == '[') - (c == ')' || c == ']');
        if (depth == 0 && (c == '+' || c == '-'))
            return true;
    }
    return false;
}

} // namespace

void Code::add(std::string_view text)
{
    do {
        const std::string_view line = text.substr(0, text.find('\n'));
        if (!line.empty() && line.front() != '#')
            m_text.append(indentWidth * m_depth, ' ');
        m_text.append(line).push_back('\n');
        text.remove_prefix(std::min(line.size() + 1, text.size()));
    } while (!text.empty());
}

std::string Code::loop(const std::string& variable, int count)
{
    if (count == 1)
        return "0";
    open("for (int {0} = 0; {0} < {1}; ++{0})", variable, count);
    return variable;
}

void Code::otherwise()
{
    --m_depth;
    open("}} else");
}

void Code::close()
{
    --m_depth;
    add("}");
}

void Code::closeTo(int depth)
{
    while (m_depth > depth)
        close();
}

std::string Code::finish()
{
    closeTo(0);
    if (m_text.ends_with('\n'))
        m_text.pop_back();
    return std::move(m_text);
}

std::string linear(std::vector<Term> terms, std::int64_t constant)
{
    std::string text;
    const auto append = [&text](bool negative, const std::string& term) {
        if (text.empty())
            text = negative ? "-" + term : term;
        else
            text += (negative ? " - " : " + ") + term;
    };
    const auto isNumber = [](const Term& term) { return std::ranges::all_of(term.expression, isDigit); };
    for (const Term& term : terms)
        constant += isNumber(term) ? std::stoll(term.expression) * term.factor : 0;
    std::erase_if(terms, [&](const Term& term) { return isNumber(term) || term.factor == 0; });

    const bool constantLeads = constant > 0 && std::ranges::any_of(terms, [](const Term& t) { return t.factor < 0; });
    if (constantLeads)
        append(false, std::to_string(constant));
    for (const auto& [expression, factor] : terms) {
        const std::string operand = factor != 1 && isSum(expression) ? "(" + expression + ")" : expression;
        append(factor < 0, std::abs(factor) == 1 ? operand : fmt::format("{} * {}", operand, std::abs(factor)));
    }
    if (!constantLeads && (constant != 0 || text.empty()))
        append(constant < 0, std::to_string(std::abs(constant)));
    return text;
}

std::string advanced(const std::string& pointer, const std::string& index)
{
    if (index == "0")
        return pointer;
    // A difference goes in brackets, so that no pointer on the way lies outside its array.
    const bool subtracts = isSum(index) && index.find('-') != std::string::npos;
    return subtracts ? fmt::format("{} + ({})", pointer, index) : fmt::format("{} + {}", pointer, index);
}

std::string joined(const std::vector<std::string>& items, std::string_view separator)
{
    std::string text;
    for (std::size_t i = 0; i < items.size(); ++i)
        text.append(i > 0 ? separator : "").append(items[i]);
    return text;
}

std::string call(const std::string& head, const std::vector<std::string>& arguments, int depth)
{
    std::string text = head + "(";
    std::size_t lineStart = 0;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (i > 0 && text.size() - lineStart + arguments[i].size() + indentWidth * (depth + 1) > lineLimit) {
            text += ",\n";
            lineStart = text.size();
            text.append(head.size() + 1, ' ');
        } else if (i > 0) {
            text += ", ";
        }
        text += arguments[i];
    }
    return text + ")";
}

std::vector<std::string_view> identifiersIn(std::string_view text)
{
    std::vector<std::string_view> identifiers;
    for (std::size_t start = 0; start < text.size();) {
        std::size_t end = start;
        while (end < text.size() && (isAlphanumeric(text[end]) || text[end] == '_'))
            ++end;
        if (end > start && !isDigit(text[start]))
            identifiers.push_back(text.substr(start, end - start));
        start = end + 1;
    }
    return identifiers;
}

bool mentions(std::string_view text, std::string_view identifier)
{
    return std::ranges::count(identifiersIn(text), identifier) > 0;
}

std::string identifierFrom(std::string_view text)
{
    std::string identifier;
    for (const char c : text) {
        if (isAlphanumeric(c))
            identifier += c;
        else if (!identifier.empty() && identifier.back() != '_')
            identifier += '_';
    }
    if (identifier.ends_with('_'))
        identifier.pop_back();
    return identifier;
}

std::string commentText(std::string_view text)
{
    std::string safe;
    for (const char c : text.substr(0, longestName)) {
        const char before = safe.empty() ? '*' : safe.back();
        if ((before == '*' && c == '/') || (before == '/' && c == '*') || (before == '?' && c == '?'))
            safe += ' ';
        if (isPrintable(c) && c != '\\')
            safe += c;
        else if (before != '_')
            safe += '_';
    }
    return safe;
}

std::string stringLiteral(std::string_view text)
{
    std::string literal = "\"";
    for (const char c : text.substr(0, longestName)) {
        if (isPrintable(c) && c != '"' && c != '\\' && c != '?')
            literal += c;
        else
            literal += fmt::format("\\{:03o}", static_cast<std::uint8_t>(c));
    }
    return literal + '"';
}

} // namespace binpoint::c
