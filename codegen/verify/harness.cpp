#include "codegen/verify/harness.h"

#include "codegen/c/files.h"
#include "codegen/c/header/printer.h"
#include "model/graph/describe.h"

#include <QDir>
#include <QRegularExpression>
#include <utility>

#include <sstream>

namespace binpoint::c {
namespace {

/// A slow emulated core still does this many multiply-accumulates in a millisecond.
constexpr int macsPerMs = 500;
constexpr std::size_t longestToolOutput = 2000;

/// Lets the user cancel a tool that has no progress to show.
Heartbeat waiting(const Progress& progress)
{
    return [&progress] {
        progress.report(0);
        return false;
    };
}

/// The value of a macro in a compiler's list of them.
std::string macroValue(const std::string& macros, const std::string& name)
{
    const std::string start = "#define " + name + " ";
    const std::size_t at = macros.find(start);
    return at == std::string::npos ? "" : macros.substr(at + start.size(), macros.find('\n', at) - at - start.size());
}

std::string bytesOfHexLines(const std::string& printed)
{
    static const QRegularExpression line("<([0-9a-f]+)>");
    std::string bytes;
    for (const auto& found : line.globalMatch(QString::fromStdString(printed)))
        bytes += QByteArray::fromHex(found.captured(1).toLatin1()).toStdString();
    return bytes;
}

} // namespace

Harness::Harness(const Blueprint& blueprint, Machine machine, std::chrono::milliseconds patience)
    : m_blueprint(blueprint), m_machine(std::move(machine)),
      m_patience(patience + std::chrono::milliseconds(macs(blueprint.graph()) / macsPerMs))
{
    if (!m_temporary.isValid())
        refuse("cannot make a temporary folder: {}", m_temporary.errorString().toStdString());
    m_folder = QDir(m_temporary.path()).filesystemPath();

    std::vector<OutputFile> files = printFiles(blueprint);
    m_header = "export/" + pathToText(files.front().path);
    m_implementation = "export/" + pathToText(files[blueprint.options.split ? 1 : 0].path);
    if (blueprint.options.externalWeights)
        m_weights = files.back().bytes;
    writeFiles(m_folder / "export", files);
    writeFiles(m_folder, m_machine.files);
    writeFile(m_folder / "harness.c", mainSource());
}

std::string Harness::mainSource() const
{
    const Graph& graph = m_blueprint.graph();
    const Prefix prefix(m_blueprint.options.name);
    Code inputs;
    int largestInput = 1;
    for (std::size_t index = 0; index < graph.inputs.size(); ++index) {
        inputs.line(
            "boardRead(values, MODEL_INPUT_SIZE{0} * sizeof(float));\nmodel_set_input{0}(&memory.arena, values);",
            portSuffix(index, graph.inputs));
        largestInput = std::max(largestInput, graph[graph.inputs[index].node].size());
    }
    Code outputs;
    for (std::size_t index = 0; index < graph.outputs.size(); ++index)
        outputs.line("boardWrite(model_output{0}(&memory.arena), MODEL_OUTPUT_SIZE{0} * sizeof(model_output{0}_t));",
                     portSuffix(index, graph.outputs));
    return filled(prefix(resourceText("boards/harness.c")), {{"header", m_header},
                                                             {"largestInput", largestInput},
                                                             {"streams", m_blueprint.push != nullptr},
                                                             {"byRows", m_blueprint.options.inputRows},
                                                             {"external", m_blueprint.options.externalWeights},
                                                             {"setInputs", prefix(inputs.finish())},
                                                             {"writeOutputs", prefix(outputs.finish())}}) +
           "\n";
}

std::string Harness::execute(const Command& command, const std::string& failure, const Heartbeat& heartbeat) const
{
    const ToolResult result = runTool(command, m_folder, m_patience, heartbeat);
    if (result.succeeded)
        return result.output;
    const QString output = QString::fromStdString(result.output);
    if (!m_machine.libraryPackage.empty() &&
        output.contains(QRegularExpression("(stdint.h|picolibc.specs)\\W+No such file")))
        refuse("{} has no C library: install the package {}", command.front(), m_machine.libraryPackage);
    if (output.contains(QRegularExpression(
            "region `\\w+' overflowed|is not within region|size of (array|variable) .* is too large")))
        refuse("the model does not fit the memory of {}; verify it for the portable target", m_machine.name);
    refuse("{}:\n{}", failure, result.output.substr(0, longestToolOutput));
}

std::string Harness::compilerName(const Progress& progress) const
{
    const std::string macros =
        runTool(m_machine.compile + Command{"-dM", "-E", "board.h"}, m_folder, m_patience, waiting(progress)).output;
    if (const std::string major = macroValue(macros, "__clang_major__"); !major.empty())
        return fmt::format("clang {}.{}", major, macroValue(macros, "__clang_minor__"));
    if (const std::string major = macroValue(macros, "__GNUC__"); !major.empty())
        return fmt::format("gcc {}.{}", major, macroValue(macros, "__GNUC_MINOR__"));
    return {};
}

void Harness::build(bool traced, const Progress& progress) const
{
    const Prefix prefix(m_blueprint.options.name);
    const Values values{{"header", m_header}, {"implementation", m_implementation}, {"traced", traced}};
    writeFile(m_folder / "model.c", filled(prefix(resourceText("boards/model.c")), values) + "\n");
    execute(m_machine.compile + Command{"-c", "model.c", "-o", "model.o"},
            m_machine.compile.front() + " could not compile the export", waiting(progress));
    link(progress);
}

void Harness::link(const Progress& progress) const
{
    execute(m_machine.link + Command{"harness.c", "model.o", "-lm", "-o", "program.exe"},
            m_machine.link.front() + " could not link the export", waiting(progress));
}

Harness::Run Harness::run(const Dataset& samples, int count, const std::vector<Numbers>& hops, bool traced,
                          const Progress& progress) const
{
    const Graph& graph = m_blueprint.graph();
    std::string input = m_weights + Numbers::of(Type::I32, std::vector{count}).bytes;
    for (int sample = 0; sample < count; ++sample)
        for (int index = 0; index < std::ssize(graph.inputs); ++index)
            input += Numbers::of(samples.sample(index, sample)).bytes;
    input += Numbers::of(Type::I32, std::vector{hops.size()}).bytes;
    for (const Numbers& hop : hops)
        input += hop.bytes;
    writeFile(m_folder / "input", std::move(input));
    if (m_machine.linkedInputBytes)
        link(progress);

    double expectedBytes = 1;
    for (const NodeId id : graph.layers())
        if (traced || graph.isOutput(id))
            expectedBytes +=
                1.0 * count * graph.repeats(id) * graph[id].size() * typeBytes(tensorType(m_blueprint.program(), id));
    Command command = m_machine.run + Command{pathToText(m_folder / "program.exe")};
    if (!traced && !m_machine.buildPlugin.empty()) {
        execute(m_machine.buildPlugin, "cannot build the estimator of time", waiting(progress));
        command = command + Command{"-plugin", "./cycles.so"};
    }
    const Path output = m_folder / "output";
    qint64 written = 0;
    const std::string printed = execute(command, "the export failed on " + m_machine.name, [&] {
        const qint64 before = std::exchange(written, QFileInfo(output).size());
        progress.report(std::min(static_cast<double>(written) / expectedBytes, 1.0));
        return written != before;
    });
    if (m_machine.linkedInputBytes)
        writeFile(output, bytesOfHexLines(printed));
    const auto cycles = QRegularExpression("^cycles (\\d+)", QRegularExpression::MultilineOption)
                            .match(QString::fromStdString(printed));
    return {output, cycles.hasMatch() ? std::optional<std::int64_t>(cycles.captured(1).toLongLong()) : std::nullopt};
}

std::int64_t Harness::flashBytes(const Progress& progress) const
{
    const Graph& graph = m_blueprint.graph();
    const bool byRows = m_blueprint.options.inputRows;
    std::vector<std::string> functions{"reset", byRows ? "run_rows" : "run"};
    if (byRows)
        functions.insert(functions.end(), {"convert_row", "convert_row_u8", "convert_row_i16"});
    if (m_blueprint.options.externalWeights)
        functions.emplace_back("set_weights");
    if (m_blueprint.push)
        functions.insert(functions.end(), {"push", "push_values"});
    for (std::size_t index = 0; index < graph.inputs.size() && !byRows; ++index)
        for (const char* name : {"input", "set_input", "set_input_u8", "set_input_i16"})
            functions.push_back(name + portSuffix(index, graph.inputs));
    for (std::size_t index = 0; index < graph.outputs.size(); ++index)
        for (const char* name : {"output", "get_output"})
            functions.push_back(name + portSuffix(index, graph.outputs));

    Command command = m_machine.linkPartly + Command{"-r", "-nostdlib", "-Wl,--gc-sections", "model.o", "-o", "used.o"};
    for (const std::string& function : functions)
        command.push_back(fmt::format("-Wl,-u,{}_{}", Prefix(m_blueprint.options.name).lower(), function));
    const std::string failure = "cannot measure the export";
    execute(command + m_machine.libraries, failure, waiting(progress));

    std::istringstream table(execute({m_machine.sizeTool, "-B", "used.o"}, failure, waiting(progress)));
    std::string heading;
    std::int64_t text = 0;
    std::int64_t data = 0;
    if (!(std::getline(table, heading) >> text >> data))
        refuse("{}: {} printed no sizes", failure, m_machine.sizeTool);
    return text + data;
}

} // namespace binpoint::c
