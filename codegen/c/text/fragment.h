#pragma once

#include <concepts>
#include <map>
#include <set>
#include <string>
#include <vector>

// The files in resources/c are C with a few marks:
//
//   //@ NAME...                  starts a section, which goes by each of the names
//   //@if NAME, //@else, //@end  keep lines by whether the value is set; `//@if !NAME` turns that round
//   $NAME or ${NAME}             stands for a value, whose further lines are indented like the first
//
// Identifiers that begin with model_ or MODEL_ get the export's own name instead.

namespace binpoint::c {

/// Text for a fragment. False, zero and empty text count as not set.
struct Value {
    std::string text;

    Value() = default;
    Value(std::string value) : text(std::move(value)) {}
    Value(const char* value) : text(value) {}
    Value(std::integral auto value) : text(std::to_string(value)) {}

    bool isSet() const { return !text.empty() && text != "0"; }
};

using Values = std::map<std::string, Value, std::less<>>;

/// A file below resources/.
std::string resourceText(const std::string& path);

/// A section of a file in resources/c, as it stands there.
std::string section(const std::string& file, const std::string& name);
std::string filled(std::string_view text, const Values& values);

inline std::string fragment(const std::string& file, const std::string& name, const Values& values = {})
{
    return filled(section(file, name), values);
}

/// The name that starts an export's identifiers.
class Prefix {
public:
    /// Any text will do.
    explicit Prefix(std::string_view name);

    const std::string& lower() const { return m_lower; }
    const std::string& upper() const { return m_upper; }
    /// Renames what begins with model_ or MODEL_. The text must hold nothing that a user wrote.
    std::string operator()(std::string_view text) const;

private:
    std::string m_lower;
    std::string m_upper;
};

/// Finds the definitions that code needs, among sections that are named after what they define.
///
/// A section named NAME_$T serves every type, as NAME_u8 and so on. It sees $T, $type, $bits, $lowest and $highest,
/// the flags `signed` and `byte`, and a flag named like the type's tag. A section that hides one of a later file can
/// include it as $portable.
class Helpers {
public:
    /// Earlier files win.
    Helpers(const std::vector<std::string>& files, bool readsFlashApart);

    /// Adds what the code needs, and what that needs in turn.
    void addFor(std::string_view code);
    bool hasSeen(std::string_view identifier) const { return m_seen.contains(identifier); }
    /// The #include lines, and then every definition after those that it uses.
    std::string text() const;

private:
    std::string definition(std::string_view identifier) const;

    std::vector<std::map<std::string, std::string, std::less<>>> m_files;
    std::set<std::string, std::less<>> m_seen;
    std::set<std::string> m_includes;
    std::vector<std::string> m_definitions;
    bool m_readsFlashApart;
};

} // namespace binpoint::c
