#pragma once

#include "codegen/c/blueprint.h"
#include "codegen/c/text/fragment.h"

#include <set>

namespace binpoint::c {

/// What the parts of a header share: the names of things, and the helpers that they have used so far.
class Printer {
public:
    explicit Printer(const Blueprint& plan);
    /// For the push of the other's export, with which it shares its names and helpers.
    Printer(const Printer& whole, const Blueprint& push)
        : blueprint(push), prefix(whole.prefix), m_shared(whole.m_shared)
    {
    }

    const Blueprint& blueprint;
    const Prefix prefix;

    /// Code that holds nothing of the user's, with the export's own names. The helpers that it names are noted.
    std::string code(std::string_view text);
    /// A section of header.c. Its values must have the export's names already, and may hold the user's text.
    std::string part(const std::string& name, const Values& values = {});
    std::string helpers() const { return prefix(m_shared->helpers.text()); }

    const std::string& arrayName(int index) const { return m_shared->arrayNames[index]; }
    // Pointers, in a function that has `arena`.
    /// The offset gets a name, from the node's and the role.
    std::string arenaPointer(std::int64_t offset, Type type, NodeId id, const std::string& role = {});
    std::string arrayPointer(int index) const;
    std::string tensorPointer(NodeId id);
    /// Not a pointer: how far the node has slid along its ring.
    std::string cursor(NodeId id);
    /// Those that the arena must offer to the code so far.
    std::set<Type> arenaTypes() const;
    /// The definitions of the offsets that it has named so far.
    std::string offsets() const { return joined(m_shared->offsets, "\n"); }

    /// "25x5x64, UQ3.5"
    std::string describeTensor(NodeId id) const;

private:
    struct Shared {
        Helpers helpers;
        std::vector<std::string> arrayNames;
        std::set<Type> arenaTypes;
        std::map<std::tuple<const Blueprint*, NodeId, std::string>, std::string> offsetNames;
        std::set<std::string> takenNames;
        std::vector<std::string> offsets;
    };

    std::shared_ptr<Shared> m_shared;
};

/// The numbers between the braces of an array's definition, in lines.
std::string initializer(const Numbers& numbers);

/// "_1" for port 1 of several, and nothing for the only one.
std::string portSuffix(std::size_t index, const std::vector<Port>& ports);

struct PortText {
    std::string declarations;
    std::string definitions;
};

PortText printPorts(Printer& printer);

/// The statements that fill `input` from raw `values`.
std::string inputSetter(const Program& program, int input, Type raw);

} // namespace binpoint::c
