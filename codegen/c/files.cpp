#include "codegen/c/files.h"

#include "codegen/c/header/functions.h"
#include "codegen/c/header/self_test.h"
#include "codegen/c/kernel_sets/kernel_set.h"
#include "codegen/c/text/file_stem.h"
#include "model/base/audience.h"

#include <algorithm>

namespace binpoint::c {
namespace {

std::string weightsFile(const Blueprint& blueprint)
{
    std::string bytes(blueprint.arrayBytes, '\0');
    for (const StoredArray& array : blueprint.arrays)
        std::ranges::copy(array.numbers->bytes, bytes.begin() + array.offset);
    return bytes;
}

/// FNV-1a, as model_set_weights computes it.
std::uint32_t weightsChecksum(const std::string& bytes)
{
    std::uint32_t checksum = 2166136261;
    for (const char byte : bytes)
        checksum = (checksum ^ static_cast<std::uint8_t>(byte)) * 16777619;
    return checksum;
}

int weightsAlignment(const Blueprint& blueprint)
{
    const auto isLong = [](const StoredArray& array) { return array.numbers->type == Type::I64; };
    return std::ranges::any_of(blueprint.arrays, isLong) ? 8 : 4;
}

std::string printArrays(Printer& printer)
{
    std::vector<std::string> texts;
    for (int index = 0; index < std::ssize(printer.blueprint.arrays); ++index) {
        const StoredArray& array = printer.blueprint.arrays[index];
        const std::string numbers = initializer(*array.numbers);
        if (array.numbers->type == Type::Float && numbers.find("INFINITY") != std::string::npos)
            printer.code("INFINITY");
        texts.push_back(printer.part(
            "array", {{"type", typeName(array.numbers->type)},
                      {"name", printer.arrayName(index)},
                      {"size", array.numbers->size()},
                      {"alignment", array.alignment > typeBytes(array.numbers->type) ? array.alignment : 0},
                      {"numbers", numbers}}));
    }
    return joined(texts, "\n\n");
}

/// A view of the arena for each type that it holds. Call it when all pointers have been printed.
void addArenaValues(Values& values, Printer& printer)
{
    std::vector<std::string> members;
    std::vector<std::string> typedefs;
    for (const Type type : printer.arenaTypes()) {
        members.push_back(fmt::format("{} {}[MODEL_ARENA_BYTES{}];", arenaTypeName(type), typeTag(type),
                                      typeBytes(type) > 1 ? fmt::format(" / {}", typeBytes(type)) : ""));
        if (arenaTypeName(type) != typeName(type))
            typedefs.push_back(printer.part("arena_type", {{"type", typeName(type)}, {"T", typeTag(type)}}));
    }
    values["members"] = printer.prefix(joined(members, "\n"));
    values["typedefs"] = joined(typedefs, "\n");
}

/// The most elements that any loop or index in the code counts.
std::int64_t largestCount(const Blueprint& blueprint)
{
    std::int64_t count = 0;
    for (const Node& node : blueprint.graph().nodes)
        count = std::max<std::int64_t>(count, node.size());
    if (blueprint.push) // a ring is twice its cache
        for (const Node& node : blueprint.push->blueprint.graph().nodes)
            count = std::max<std::int64_t>(count, std::int64_t{node.size()} * (node.is<op::Concat>() ? 2 : 1));
    for (const StoredArray& array : blueprint.arrays)
        count = std::max(count, static_cast<std::int64_t>(array.numbers->size()));
    return count;
}

std::string descriptionOf(const Blueprint& blueprint)
{
    return fmt::format("a neural network in {}, for the {} target",
                       blueprint.program().isFloat() ? "float" : "fixed point", targetNames[blueprint.options.target]);
}

Problems avrProblems(const Program& program, const ExportOptions& options)
{
    // Pointers have 16 bits, and the vectors and the firmware's own constants come first.
    constexpr std::int64_t mostConstantBytes = 60'000;
    constexpr std::int64_t mostObjectBytes = 32'767;
    const Blueprint blueprint = makeBlueprint(program, options);
    Problems problems;
    const auto refuseIf = [&](bool holds, std::string text) {
        if (holds)
            problems.push_back({.text = std::move(text)});
    };
    refuseIf(options.externalWeights, "an AVR reads its weights from flash, so they cannot be external");
    refuseIf(blueprint.arrayBytes > mostConstantBytes,
             fmt::format("the constants take {} bytes, and an AVR can point to {}", blueprint.arrayBytes,
                         mostConstantBytes));
    std::int64_t largest = blueprint.arena.bytes;
    for (const StoredArray& array : blueprint.arrays)
        largest = std::max(largest, std::ssize(array.numbers->bytes));
    refuseIf(largest > mostObjectBytes,
             fmt::format("the arena or a layer's weights take {} bytes, and on an AVR no array has more than {}",
                         largest, mostObjectBytes));
    for (const Port& port : blueprint.graph().outputs)
        refuseIf(blueprint.arrayOf.contains(port.node),
                 fmt::format("output '{}' is a constant, to which an AVR's firmware could not point", port.name));
    return problems;
}

Problems inputRowProblems(const Program& program, const ExportOptions& options)
{
    const Graph& graph = *program.graph;
    const Node& input = graph[graph.inputs[0].node];
    const auto refusal = [](const std::string& cause) {
        return Problems{{.text = "the input cannot come by rows: " + cause}};
    };
    if (graph.inputs.size() > 1)
        return refusal(fmt::format("the model has {} inputs", graph.inputs.size()));
    if (input.rank() < 3 || input.shape[0] != 1 || input.isIndex)
        return refusal(fmt::format("it is {}, and not a picture or a sequence with channels",
                                   describe(withoutBatch(input.shape))));
    if (options.stream)
        return refusal("a push takes it by steps of time already");
    if (options.layout == Layout::Chw)
        return refusal("rows have their channels last, so the layout cannot be CHW");
    ExportOptions fastest = options;
    fastest.maxRamBytes.reset();
    fastest.optimize = Optimize::Speed;
    const Blueprint blueprint = makeBlueprint(program, fastest);
    if (const Fusion* fusion = blueprint.schedule.fusionOf(0); fusion && !fusion->members[0].isWhole())
        return {};
    return {
        warningAt(input.name, "a layer needs all of this input at once, so its rows are still gathered in the arena")};
}

} // namespace

Problems exportProblems(const Program& program, const ExportOptions& options)
{
    if (program.profile == Profile::Nnom)
        return {{Problem::Severity::Error,
                 {},
                 "this project computes as NNoM does, and C needs the native profile; " +
                     advice("quantize it with --profile native, or export it with --format nnom",
                            "set Profile to native, or choose NNoM under Export options")}};
    Problems problems;
    const auto note = [&](const std::string& text) { problems.push_back({Problem::Severity::Notice, {}, text}); };
    if (program.isFloat() && factsOf(options.target).instructions != InstructionSet::Any &&
        options.target != Target::Avr && !kernelSetFor(options.target).hasFloatKernels)
        note(fmt::format("the tuned code for {} is fixed point, so a float export gets the portable code",
                         targetNames[options.target]));

    if (const std::string stem = headerStem(options.name); stem != fileStem(options.name))
        note(fmt::format("the header is called {}.h, since {}.h would hide the C library's", stem, options.name));

    const Graph& graph = *program.graph;
    const auto hasChannels = [&](const Port& port) { return graph[port.node].rank() >= 3; };
    if (options.layout && std::ranges::none_of(graph.inputs, hasChannels) &&
        std::ranges::none_of(graph.outputs, hasChannels))
        note("the layout changes nothing, because no input or output has both channels and a spatial axis");
    try {
        if (options.stream)
            std::ranges::copy(streamed(laidOut(program, options.layout).program, *options.stream).notices,
                              std::back_inserter(problems));
    } catch (const Error& error) {
        problems.push_back({.text = error.what()});
    }
    if (options.inputRows)
        std::ranges::move(inputRowProblems(program, options), std::back_inserter(problems));
    if (options.target == Target::Avr && !hasErrors(problems))
        std::ranges::move(avrProblems(program, options), std::back_inserter(problems));
    return problems;
}

std::vector<OutputFile> printFiles(const Blueprint& blueprint)
{
    const ExportOptions& options = blueprint.options;
    if (std::max(blueprint.arena.bytes, blueprint.arrayBytes) > std::numeric_limits<std::int32_t>::max())
        refuse("the model needs an arena of {} bytes and {} bytes of weights, and neither may pass 2 GB",
               blueprint.arena.bytes, blueprint.arrayBytes);
    const std::string stem = headerStem(options.name);
    const std::string weights = options.externalWeights ? weightsFile(blueprint) : "";

    Printer printer(blueprint);
    const Functions functions(blueprint);
    PortText ports = printPorts(printer);
    if (const PortText push = printPush(printer, functions); blueprint.push)
        ports = {ports.declarations + "\n\n" + push.declarations, ports.definitions + "\n\n" + push.definitions};
    const std::int64_t count = largestCount(blueprint);
    Values values{{"file", stem},
                  {"title", commentText(stem)},
                  {"description", descriptionOf(blueprint)},
                  {"version", BINPOINT_VERSION},
                  {"split", options.split},
                  {"byRows", options.inputRows},
                  {"hash", fmt::format("0x{:08x}u", blueprint.planHash)},
                  {"arenaBytes", blueprint.arena.bytes},
                  {"largestCount", count > std::numeric_limits<std::int16_t>::max() ? count : 0},
                  {"external", options.externalWeights},
                  {"flashApart", kernelSetFor(options.target).readsFlashApart},
                  {"weightsBytes", blueprint.arrayBytes},
                  {"weightsAlignment", weightsAlignment(blueprint)},
                  {"weightsChecksum", fmt::format("0x{:08x}u", weightsChecksum(weights))},
                  {"declarations", ports.declarations},
                  {"definitions", ports.definitions},
                  {"arrays", options.externalWeights ? "" : printArrays(printer)},
                  {"kernels", functions.print(printer)},
                  {"run", printRun(printer, functions)},
                  {"selfTest", printSelfTest(printer)}};
    addArenaValues(values, printer);
    values["offsets"] = printer.offsets();
    values["code"] = printer.part("code", values);
    values["helpers"] = printer.helpers();
    values["implementation"] = printer.part("implementation", values);

    std::vector<OutputFile> files{{stem + ".h", printer.part("header", values) + "\n"}};
    if (options.split)
        files.push_back({stem + ".c", printer.part("source", values) + "\n"});
    if (options.externalWeights)
        files.push_back({stem + ".bin", weights});
    return files;
}

} // namespace binpoint::c
