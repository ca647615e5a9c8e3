#include "codegen/tflite/files.h"

#include "codegen/c/text/file_stem.h"
#include "codegen/c/text/fragment.h"
#include "codegen/tflite/model.h"
#include "codegen/tflite/operator_facts.h"
#include "model/base/audience.h"

#include <algorithm>

namespace binpoint::tflite {
namespace {

std::string byteRows(std::string_view bytes)
{
    constexpr std::size_t perRow = 16;
    std::string text;
    for (std::size_t i = 0; i < bytes.size(); ++i)
        text += fmt::format("{}0x{:02x},",
                            i == 0            ? ""
                            : i % perRow == 0 ? "\n"
                                              : " ",
                            static_cast<unsigned char>(bytes[i]));
    return text;
}

std::string arrayHeader(const WrittenModel& model, const std::string& name)
{
    std::vector<std::string> calls;
    for (const schema::Code code : model.operators)
        calls.push_back(fmt::format("(resolver).Add{}(); \\", factsOf(code).resolverName));
    std::ranges::sort(calls);
    std::string lines;
    for (const std::string& call : calls)
        lines += (lines.empty() ? "" : "\n") + call;
    return c::filled(
        c::Prefix(name)(c::resourceText("c/tflite_array.c")),
        {{"count", calls.size()}, {"calls", lines}, {"size", model.bytes.size()}, {"bytes", byteRows(model.bytes)}});
}

} // namespace

Problems exportProblems(const Program& program, const ExportOptions&)
{
    if (!program.isFloat() && program.profile != Profile::Tflite)
        return {{.text = fmt::format("TFLite cannot express the formats of the {} profile. {}",
                                     profileNames[program.profile],
                                     advice("Quantize with --profile tflite, or export with --float",
                                            "Set Profile to tflite, or choose float under Export options"))}};
    Problems problems;
    const WrittenModel model = writeModel(program, problems);
    const auto notice = [&](const std::string& text) { problems.push_back({Problem::Severity::Notice, {}, text}); };
    for (const schema::Code code : model.operators)
        if (!factsOf(code).isInArduino)
            notice(fmt::format("the model needs {}, which TFLite Micro has but its Arduino library lacks",
                               schema::EnumNameCode(code)));
    if (!program.graph->loops.empty())
        notice("recurrent layers are unrolled into TFLite operators for each step, which share their weights");
    if (!program.isFloat())
        notice("TFLite rounds differently from Binpoint, so its results will differ a little from the simulated ones");
    if (!program.isFloat() && program.preprocessing != Preprocessing{})
        notice("the int8 inputs take preprocessed values: apply the project's scale, mean and deviation before "
               "quantizing");
    return problems;
}

std::vector<OutputFile> exportFiles(const Program& program, const ExportOptions& options)
{
    Problems problems;
    const WrittenModel model = writeModel(program, problems);
    const std::string stem = fileStem(options.name);
    return {{stem + ".tflite", model.bytes}, {stem + "_tflite.h", arrayHeader(model, options.name)}};
}

} // namespace binpoint::tflite
