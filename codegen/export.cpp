#include "codegen/export.h"

#include "codegen/arduino/library.h"
#include "codegen/c/files.h"
#include "codegen/nnef/export_nnef.h"
#include "codegen/nnom/files.h"
#include "codegen/onnx/export_onnx.h"
#include "codegen/tflite/files.h"
#include "model/quant/plan.h"

#include <map>

namespace binpoint {
namespace {

struct Exporter {
    Problems (*problems)(const Program&, const ExportOptions&);
    std::vector<OutputFile> (*files)(const Program&, const ExportOptions&);
};

std::vector<OutputFile> cFiles(const Program& program, const ExportOptions& options)
{
    return c::printFiles(c::makeBlueprint(program, options));
}

/// The options that decide how large the code is.
std::string codeOptions(const ExportOptions& options)
{
    return fmt::format("{} {}{}{}{}", targetNames[options.target], optimizeNames[options.optimize],
                       options.externalWeights ? " external" : "",
                       options.stream ? fmt::format(" stream {}", *options.stream) : "",
                       options.inputRows ? " rows" : "");
}

const std::map<ExportFormat, Exporter> exporters{
    {ExportFormat::C, {c::exportProblems, cFiles}},
    {ExportFormat::Arduino, {arduino::exportProblems, arduino::exportFiles}},
    {ExportFormat::Tflite, {tflite::exportProblems, tflite::exportFiles}},
    {ExportFormat::Nnom, {nnom::exportProblems, nnom::exportFiles}},
    {ExportFormat::Nnef, {nnef_export::exportProblems, nnef_export::exportFiles}},
    {ExportFormat::Onnx, {onnx_export::exportProblems, onnx_export::exportFiles}},
};

} // namespace

Problems exportProblems(const Program& program, const ExportOptions& options)
{
    const auto spectrum = std::ranges::find_if(program.graph->nodes, &Node::is<op::Spectrum>);
    if (!writesC(options.format) && spectrum != program.graph->nodes.end())
        return {{.layer = spectrum->name,
                 .text = fmt::format("the {} export has no front end; export C, or {}",
                                     exportFormatNames[options.format], networkAloneAdvice())}};
    Problems problems = exporters.at(options.format).problems(program, options);
    if (options.stream && !writesC(options.format))
        problems.push_back(warningAt("", "only the C export streams, so this one takes whole windows"));
    if (options.inputRows && !writesC(options.format))
        problems.push_back(warningAt("", "only the C export takes its input by rows, so this one takes it whole"));
    return problems;
}

std::vector<OutputFile> exportFiles(const Program& program, const ExportOptions& options)
{
    refuseIfErrors("cannot export the model", exportProblems(program, options));
    return exporters.at(options.format).files(program, options);
}

std::vector<Path> writeExport(const Program& program, const ExportOptions& options, const Path& folder,
                              const OutputGuard& guard)
{
    const std::vector<OutputFile> files = exportFiles(program, options);
    guard.write(folder, files);
    std::vector<Path> paths;
    for (const OutputFile& file : files)
        paths.push_back(folder / file.path);
    return paths;
}

std::optional<Footprint> footprintIfC(const Program& program, const ExportOptions& options,
                                      const FlashCorrection& correction)
{
    if (!writesC(options.format) || hasErrors(exportProblems(program, options)))
        return std::nullopt;
    Footprint memory = footprint(program, options);
    if (!program.isFloat() && correction.options == codeOptions(options))
        memory.flashBytes += correction.bytes;
    return memory;
}

FlashCorrection flashCorrection(const Program& program, const ExportOptions& options, std::int64_t compiledBytes)
{
    return {codeOptions(options), compiledBytes - footprint(program, options).flashBytes};
}

Problems boardProblems(const ExportOptions& options, std::int64_t flashBytes, std::int64_t ramBytes)
{
    Problems problems;
    if (const std::optional<Board>& board = options.board)
        for (const auto& [memory, needed, there] :
             {std::tuple("flash", flashBytes, board->flashBytes), {"RAM", ramBytes, board->ramBytes}})
            if (needed > there)
                problems.push_back(warningAt("", fmt::format("the model needs about {} bytes of {}, and {} has {}",
                                                             needed, memory, board->title, there)));
    return problems;
}

} // namespace binpoint
