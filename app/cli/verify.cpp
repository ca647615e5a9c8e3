#include "codegen/verify/verify.h"
#include "app/cli/console.h"
#include "app/cli/json.h"
#include "app/cli/setting_flags.h"
#include "codegen/verify/chip_log.h"
#include "model/base/limits.h"

namespace binpoint::cli {
namespace {

void showVerdictAsJson(const Verdict& verdict, const Graph& graph)
{
    QJsonArray layers;
    for (const LayerVerdict& layer : verdict.layers) {
        QJsonObject object{{"name", toJson(graph[layer.node].name)}, {"mismatches", toJson(layer.mismatches)}};
        if (layer.instructions)
            object["instructions"] = toJson(layer.instructions);
        layers.append(object);
    }
    QJsonObject json{{"passed", verdict.passed()},
                     {"ran_on", toJson(verdict.ranOn)},
                     {"samples", verdict.samples},
                     {"values_compared", toJson(verdict.valuesCompared)},
                     {"mismatches", toJson(verdict.mismatches)},
                     {"self_test_passed", verdict.selfTestPassed},
                     {"flash_bytes", toJson(verdict.flashBytes)},
                     {"arena_bytes", toJson(verdict.arenaBytes)},
                     {"layers", layers}};
    if (verdict.instructions) {
        json["instructions"] = toJson(verdict.instructions);
        json["stack_bytes"] = toJson(verdict.stackBytes);
    }
    print(json);
}

void showVerdictAsText(const Verdict& verdict, const Graph& graph)
{
    std::vector<std::vector<std::string>> rows{
        {"layer", "op", "mismatches", verdict.instructions ? "instructions" : ""}};
    for (const LayerVerdict& layer : verdict.layers)
        rows.push_back({graph[layer.node].name, summary(graph[layer.node]), std::to_string(layer.mismatches),
                        layer.instructions ? std::to_string(*layer.instructions) : ""});
    printTable(rows, 2);
    print(fmt::format("\nRan {} samples on {}: {} of {} values differ from the simulator's, and the self-test {}.",
                      verdict.samples, verdict.ranOn, verdict.mismatches, verdict.valuesCompared,
                      verdict.selfTestPassed ? "passed" : "failed"));
    print(fmt::format("Flash         {} bytes\nArena         {} bytes", verdict.flashBytes, verdict.arenaBytes));
    if (verdict.instructions && verdict.stackBytes)
        print(fmt::format("Stack         {} bytes\nInstructions  {} (emulated; not cycles)", *verdict.stackBytes,
                          *verdict.instructions));
}

void show(const LogVerdict& verdict, const Graph& graph, bool json)
{
    if (!json) {
        print(verdict.cause.empty() ? verdict.finding : verdict.finding + "\n" + verdict.cause);
        return;
    }
    QJsonObject object{{"layers_compared", verdict.layersCompared},
                       {"mismatches", toJson(verdict.mismatches)},
                       {"finding", toJson(verdict.finding)},
                       {"cause", toJson(verdict.cause)}};
    if (verdict.firstLayer) {
        object["first_layer"] = toJson(graph[*verdict.firstLayer].name);
        object["first_element"] = verdict.firstElement;
    }
    print(object);
}

} // namespace

Status execute(const Subject& subject, const VerifyArguments& arguments)
{
    const Loaded loaded = load(subject);
    const ExportSettings settings = settingsFor(arguments.exported, loaded);
    const ExportOptions& options = settings.options;
    const Program program = loaded.program(settings.asFloat);
    const Dataset given = arguments.data.paths.empty() ? Dataset{} : loadSamples(arguments.data, *program.graph);
    const Dataset* samples = given.count > 0 ? &given : nullptr;
    if (!arguments.log.empty()) {
        const LogVerdict verdict = checkLog(program, options, readFile(arguments.log, limits::modelBytes), samples);
        show(verdict, *program.graph, arguments.json);
        return verdict.passed() ? Status::Done : Status::CheckFailed;
    }
    const Verdict verdict = verify(program, options, samples, terminalProgress());
    (arguments.json ? showVerdictAsJson : showVerdictAsText)(verdict, *program.graph);
    if (!verdict.passed())
        tell("failed", verdict.mismatches > 0 ? verdict.firstMismatch : "the header's self-test does not pass");
    return verdict.passed() ? Status::Done : Status::CheckFailed;
}

} // namespace binpoint::cli
