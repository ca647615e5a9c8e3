#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <vector>

namespace binpoint::c {

/// Collects statements, and indents them by their blocks.
class Code {
public:
    /// The text may have several lines.
    void add(std::string_view text);
    template <class... Args>
    void line(fmt::format_string<Args...> text, Args&&... args)
    {
        add(fmt::format(text, std::forward<Args>(args)...));
    }

    template <class... Args>
    void open(fmt::format_string<Args...> head, Args&&... args)
    {
        add(fmt::format(head, std::forward<Args>(args)...) + " {");
        ++m_depth;
    }
    /// Opens a loop that counts from 0, and returns its variable. A single pass needs no loop, and gives "0".
    std::string loop(const std::string& variable, int count);
    /// Ends an `if` block and opens its `else`.
    void otherwise();
    void close();
    int depth() const { return m_depth; }
    void closeTo(int depth);

    /// Closes what is still open.
    std::string finish();

private:
    std::string m_text;
    int m_depth = 0;
};

struct Term {
    std::string expression; ///< a number is folded into the constant
    std::int64_t factor = 1;
};

/// "y * 64 + x - 1"
std::string linear(std::vector<Term> terms, std::int64_t constant = 0);
/// "pointer + index", or the pointer alone where the index is "0".
std::string advanced(const std::string& pointer, const std::string& index);

std::string joined(const std::vector<std::string>& items, std::string_view separator);
/// "head(a, b)", broken into lines where it would be too long inside that many blocks of a function.
std::string call(const std::string& head, const std::vector<std::string>& arguments, int depth = 0);

/// The C identifiers in the text, in order.
std::vector<std::string_view> identifiersIn(std::string_view text);
bool mentions(std::string_view text, std::string_view identifier);

/// ASCII letters and digits, with one underscore for each run of anything else between them. It may be empty.
std::string identifierFrom(std::string_view text);
/// The text, unable to end a comment or to upset a compiler inside one.
std::string commentText(std::string_view text);
std::string stringLiteral(std::string_view text);

} // namespace binpoint::c
