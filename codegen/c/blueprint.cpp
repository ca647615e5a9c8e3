#include "codegen/c/blueprint.h"

#include "codegen/c/kernels/portable.h"
#include "codegen/c/memory/placement.h"
#include "codegen/c/targets/target.h"

#include <algorithm>

namespace binpoint::c {
namespace {

/// The arena starts with room for the pointer to external weights.
constexpr int weightsPointerBytes = 8;

struct Schedule {
    std::vector<Home> homes;
    std::vector<Kernel> kernels;
    Arena arena;
};

Schedule schedule(const Program& program, const ExportOptions& options, const Tuned& tuned, bool joinConcats)
{
    Schedule result{shareMemory(program, joinConcats), std::vector<Kernel>(program.graph->size())};
    for (NodeId id = 0; id < program.graph->size(); ++id) {
        const Home& home = result.homes[id];
        if (home.isView || (*program.graph)[id].is<op::Input, op::Constant>())
            continue;
        const Layer layer{program, id, options.optimize, home.pitch, home.operandsInPlace};
        std::optional<Kernel> kernel = tuned.kernel(layer);
        result.kernels[id] = kernel ? std::move(*kernel) : portableKernel(layer);
    }
    result.arena = planArena(program, result.homes, result.kernels, options.externalWeights ? weightsPointerBytes : 0);
    return result;
}

/// Concatenations are free unless that takes more memory than copying does.
Schedule bestSchedule(const Program& program, const ExportOptions& options, const Tuned& tuned)
{
    Schedule shared = schedule(program, options, tuned, true);
    const auto joins = [](const Home& home) { return std::ranges::count(home.operandsInPlace, true) > 0; };
    if (std::ranges::none_of(shared.homes, joins))
        return shared;
    Schedule copied = schedule(program, options, tuned, false);
    return copied.arena.bytes < shared.arena.bytes ? std::move(copied) : std::move(shared);
}

/// Adds kernels and constants to a blueprint, each only once.
class Collector {
public:
    explicit Collector(Blueprint& blueprint) : m_blueprint(blueprint) {}

    /// Stores a Constant node's elements, if the node is one.
    void addTensor(NodeId id, NodeId reader)
    {
        const Program& program = m_blueprint.program();
        const auto* constant = m_blueprint.graph()[id].as<op::Constant>();
        if (!constant || m_blueprint.arrayOf.contains(id))
            return;
        Numbers numbers = program.isFloat()
                              ? Numbers::of(*constant->values)
                              : Numbers::of(tensorType(program, id), std::get<Literals>(program.steps[id].data).values);
        m_blueprint.arrayOf[id] = addArray({"values", std::move(numbers)}, reader);
    }

    Call addKernel(NodeId id, Kernel kernel)
    {
        const Layer layer{m_blueprint.program(), id};
        const std::vector<std::string_view> used = identifiersIn(kernel.body);
        Function function{{}, {}, kernel.body, kernel.hiddenCodeBytes};
        Call call;
        const auto pass = [&](const std::string& type, const std::string& name, const Argument& argument) {
            function.parameters.push_back(type + name);
            call.arguments.push_back(argument);
        };

        for (int operand = 0; operand < std::ssize(layer.node().inputs); ++operand) {
            const NodeId input = layer.node().inputs[operand];
            const Type type = layer.operandType(operand);
            if (std::ranges::count(used, layer.operandName(operand)) == 0)
                continue;
            addTensor(input, id);
            pass("const " + arenaTypeName(type) + " *", layer.operandName(operand),
                 {Argument::Kind::Tensor, input, type});
        }
        pass(arenaTypeName(layer.type()) + " *", "out", {Argument::Kind::Tensor, id, layer.type()});
        for (Constant& constant : kernel.constants) {
            const Type type = constant.numbers.type;
            const std::string name = constant.name;
            pass("const " + typeName(type) + " *", name,
                 {Argument::Kind::Array, addArray(std::move(constant), id), type});
        }
        for (std::size_t i = 0; i < kernel.scratch.size(); ++i)
            pass(arenaTypeName(kernel.scratch[i].type) + " *", kernel.scratch[i].name,
                 {Argument::Kind::Scratch, m_blueprint.arena.scratch[id][i], kernel.scratch[i].type});
        if (layer.node().loop >= 0 && std::ranges::count(used, "step") > 0)
            pass("int ", "step", {Argument::Kind::Step});

        for (std::string& text : kernel.support)
            if (std::ranges::count(m_blueprint.support, text) == 0)
                m_blueprint.support.push_back(std::move(text));
        call.function = addFunction(kernel.name, std::move(function));
        return call;
    }

private:
    int addFunction(const std::string& word, Function function)
    {
        const auto [entry, isNew] = m_functions.try_emplace(joined(function.parameters, ",") + function.body,
                                                            static_cast<int>(m_blueprint.functions.size()));
        if (isNew) {
            function.name = fmt::format("{}_{}", word, ++m_functionsNamed[word]);
            m_blueprint.functions.push_back(std::move(function));
        }
        return entry->second;
    }

    int addArray(Constant constant, NodeId reader)
    {
        std::vector<StoredArray>& arrays = m_blueprint.arrays;
        std::vector<int>& candidates = m_arraysByHash[std::hash<std::string>{}(constant.numbers.bytes)];
        for (const int index : candidates) {
            StoredArray& array = arrays[index];
            if (array.numbers.type == constant.numbers.type && array.numbers.bytes == constant.numbers.bytes) {
                array.alignment = std::max(array.alignment, constant.alignment);
                return index;
            }
        }
        candidates.push_back(static_cast<int>(arrays.size()));
        arrays.push_back({constant.name, reader, std::move(constant.numbers), constant.alignment});
        return candidates.back();
    }

    Blueprint& m_blueprint;
    std::map<std::string, int> m_functions;
    std::map<std::string, int> m_functionsNamed;
    std::map<std::size_t, std::vector<int>> m_arraysByHash;
};

} // namespace

Blueprint makeBlueprint(const Program& program, const ExportOptions& options)
{
    const Tuned tuned = tunedFor(options.target);
    Blueprint blueprint{options, planHash(program), laidOut(program, options.layout), tuned.helperFiles};
    blueprint.helperFiles.emplace_back("helpers.c");

    Schedule chosen = bestSchedule(blueprint.program(), options, tuned);
    blueprint.homes = std::move(chosen.homes);
    blueprint.arena = std::move(chosen.arena);

    Collector collector(blueprint);
    for (NodeId id = 0; id < blueprint.graph().size(); ++id) {
        Kernel& kernel = chosen.kernels[id];
        blueprint.calls.push_back(kernel.body.empty() ? Call{} : collector.addKernel(id, std::move(kernel)));
    }
    for (const Port& output : blueprint.graph().outputs)
        collector.addTensor(output.node, output.node);

    for (StoredArray& array : blueprint.arrays) {
        array.offset = roundedUp(blueprint.arrayBytes, std::max(array.alignment, typeBytes(array.numbers.type)));
        blueprint.arrayBytes = array.offset + std::ssize(array.numbers.bytes);
    }
    return blueprint;
}

} // namespace binpoint::c
