#include "codegen/arduino/library.h"

#include "codegen/c/files.h"
#include "codegen/c/text/file_stem.h"
#include "codegen/c/text/fragment.h"

namespace binpoint::arduino {
namespace {

/// The tools compile a library's source files themselves, and take only plain names.
ExportOptions optionsForC(const Program& program, ExportOptions options)
{
    options.split = true;
    options.name = c::Prefix(options.name).lower();
    // AVR's code is the portable code anywhere else, so it lets one library serve every board.
    ExportOptions forAvr = options;
    forAvr.target = Target::Avr;
    return options.target == Target::Portable && !hasErrors(c::exportProblems(program, forAvr)) ? forAvr : options;
}

} // namespace

Problems exportProblems(const Program& program, const ExportOptions& options)
{
    if (options.externalWeights)
        return {{.text = "an Arduino library holds its weights, so they cannot be external"}};
    return c::exportProblems(program, optionsForC(program, options));
}

std::vector<OutputFile> exportFiles(const Program& program, const ExportOptions& options)
{
    const ExportOptions forC = optionsForC(program, options);
    const c::Prefix prefix(forC.name);
    const Path folder = forC.name;
    std::vector<OutputFile> files = c::printFiles(c::makeBlueprint(program, forC));
    for (OutputFile& file : files)
        file.path = folder / "src" / file.path;
    const c::Values values{{"name", forC.name},
                           {"header", headerStem(forC.name) + ".h"},
                           {"version", BINPOINT_VERSION},
                           {"byRows", options.inputRows},
                           {"streams", options.stream.has_value()}};
    const auto part = [&](const char* name) { return c::filled(prefix(c::section("arduino.c", name)), values) + "\n"; };
    files.push_back({folder / "library.properties", part("properties")});
    files.push_back({folder / "examples/Inference/Inference.ino", part("sketch")});
    return files;
}

} // namespace binpoint::arduino
