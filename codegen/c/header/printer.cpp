#include "codegen/c/header/printer.h"
#include "codegen/c/kernel_sets/kernel_set.h"

#include <QString>
#include <algorithm>

namespace binpoint::c {
namespace {

constexpr std::size_t longestLayerName = 28;
constexpr std::size_t initializerWidth = 112;

/// Exporters put a layer's whole path in its name, of which the end says most.
std::string shortName(const std::string& name)
{
    const std::string identifier = identifierFrom(name);
    if (identifier.size() <= longestLayerName)
        return identifier.empty() ? "layer" : identifier;
    const std::string end = identifier.substr(identifier.size() - longestLayerName);
    return end.substr(end.find('_') + 1);
}

std::vector<std::string> helperFilesFor(Target target)
{
    std::vector<std::string> files = kernelSetFor(target).helperFiles;
    files.insert(files.end(), {"spectrum.c", "helpers.c"});
    return files;
}

} // namespace

Printer::Printer(const Blueprint& plan)
    : blueprint(plan), prefix(plan.options.name),
      m_shared(std::make_shared<Shared>(
          Shared{Helpers(helperFilesFor(plan.options.target), kernelSetFor(plan.options.target).readsFlashApart)}))
{
    std::map<std::string, int> uses{{"set_weights", 1}};
    for (const StoredArray& array : blueprint.arrays) {
        const std::string name = shortName(blueprint.graph()[array.firstReader].name) + "_" + array.role;
        const int use = ++uses[name];
        m_shared->arrayNames.push_back(
            fmt::format("{}_{}{}", prefix.lower(), name, use > 1 ? std::to_string(use) : ""));
    }
}

std::string Printer::code(std::string_view text)
{
    m_shared->helpers.addFor(text);
    return prefix(text);
}

std::set<Type> Printer::arenaTypes() const
{
    std::set<Type> types = m_shared->arenaTypes;
    types.insert(Type::U8);
    for (const Type type : {Type::I32, Type::I64})
        if (m_shared->helpers.hasSeen(arenaTypeName(type)))
            types.insert(type);
    return types;
}

std::string Printer::part(const std::string& name, const Values& values)
{
    const std::string text = section("header.c", name);
    Values flags = values;
    for (auto& [key, value] : flags)
        value = value.isSet();
    m_shared->helpers.addFor(filled(text, flags));
    return filled(prefix(text), values);
}

std::string Printer::arenaPointer(std::int64_t offset, Type type, NodeId id, const std::string& role)
{
    m_shared->arenaTypes.insert(type);
    std::string& name = m_shared->offsetNames[{&blueprint, id, role}];
    if (name.empty()) {
        const std::string words = shortName(blueprint.graph()[id].name) + (role.empty() ? "" : "_" + role);
        const std::string stem = prefix.upper() + "_AT_" + QString::fromStdString(words).toUpper().toStdString();
        name = stem;
        for (int use = 2; !m_shared->takenNames.insert(name).second; ++use)
            name = fmt::format("{}_{}", stem, use);
        m_shared->offsets.push_back(fmt::format("#define {} {}", name, offset));
    }
    return fmt::format("arena->{} + {}{}", typeTag(type), name,
                       typeBytes(type) > 1 ? fmt::format(" / {}", typeBytes(type)) : "");
}

std::string Printer::arrayPointer(int index) const
{
    if (!blueprint.options.externalWeights)
        return m_shared->arrayNames[index];
    const StoredArray& array = blueprint.arrays[index];
    return advanced(fmt::format("(const {} *)arena->weights", typeName(array.numbers->type)),
                    std::to_string(array.offset / typeBytes(array.numbers->type)));
}

std::string Printer::tensorPointer(NodeId id)
{
    if (const auto array = blueprint.arrayOf.find(id); array != blueprint.arrayOf.end())
        return arrayPointer(array->second);
    const std::string home = arenaPointer(blueprint.arena.tensors[id], tensorType(blueprint.program(), id), id);
    return blueprint.arena.cursors[id] < 0 ? home : home + " + " + cursor(id);
}

std::string Printer::cursor(NodeId id)
{
    return fmt::format(
        "*({})", arenaPointer(blueprint.arena.cursors[id], Type::I32, blueprint.schedule.homes[id].owner, "cursor"));
}

std::string Printer::describeTensor(NodeId id) const
{
    const Node& node = blueprint.graph()[id];
    std::string shape = node.size() == 1 ? "1" : describe(withoutBatch(node.shape));
    if (blueprint.program().isFloat())
        return shape;
    return shape + ", " + (node.isIndex ? "indices" : blueprint.program().format(id).text());
}

std::string initializer(const Numbers& numbers)
{
    std::string text;
    std::size_t lineStart = 0;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        const std::string literal = numbers.literal(i);
        if (i > 0 && text.size() - lineStart + literal.size() > initializerWidth) {
            text += ",\n";
            lineStart = text.size();
        } else if (i > 0) {
            text += ", ";
        }
        text += literal;
    }
    return text;
}

std::string portSuffix(std::size_t index, const std::vector<Port>& ports)
{
    return ports.size() == 1 ? "" : fmt::format("_{}", index);
}

} // namespace binpoint::c
