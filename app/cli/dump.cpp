#include "app/cli/dump.h"

#include "app/cli/console.h"
#include "app/cli/setting_flags.h"
#include "codegen/c/blueprint.h"
#include "model/graph/graph_text.h"
#include "model/program/program_text.h"

namespace binpoint::cli {
namespace {

void printStage(std::string_view title, std::string_view text)
{
    print(fmt::format("== {}\n{}", title, text));
}

void dumpPasses(const Path& model, const ImportOptions& importOptions)
{
    std::string last;
    importModel(model, importOptions, [&](std::string_view stage, const Graph& graph) {
        std::string text = graphText(graph);
        printStage(stage, text == last ? "no change\n" : text);
        last = std::move(text);
    });
}

} // namespace

void dumpStages(const Subject& subject, const SettingFlags& exported)
{
    const Loaded loaded = load(subject);
    const Project& project = loaded.opened.project;
    // A project can outlive its model, as its side file holds the graph.
    if (std::error_code ignored; std::filesystem::exists(project.modelPath, ignored))
        dumpPasses(project.modelPath, project.importOptions);
    const ExportSettings settings = settingsFor(exported, loaded);
    const Program program = loaded.program(settings.asFloat || !project.calibration);
    printStage("program", programText(program));
    printStage("schedule", c::scheduleText(c::makeBlueprint(program, settings.options)));
}

} // namespace binpoint::cli
