#include "codegen/verify/verify.h"
#include "app/cli/console.h"
#include "app/cli/json.h"
#include "app/cli/setting_flags.h"
#include "codegen/export.h"
#include "codegen/verify/chip_log.h"
#include "model/base/limits.h"

#include <cmath>

namespace binpoint::cli {
namespace {

void showVerificationAsJson(const Verification& verification, const Graph& graph)
{
    QJsonArray layers;
    for (const LayerVerdict& layer : verification.layers) {
        QJsonObject object{{"name", toJson(graph[layer.node].name)}, {"mismatches", toJson(layer.mismatches)}};
        if (layer.instructions)
            object["instructions"] = toJson(layer.instructions);
        layers.append(object);
    }
    QJsonObject json{{"passed", verification.passed()},
                     {"ran_on", toJson(verification.ranOn)},
                     {"samples", verification.samples},
                     {"values_compared", toJson(verification.valuesCompared)},
                     {"mismatches", toJson(verification.mismatches)},
                     {"self_test_passed", verification.selfTestPassed},
                     {"flash_bytes", toJson(verification.flashBytes)},
                     {"arena_bytes", toJson(verification.arenaBytes)},
                     {"layers", layers}};
    if (verification.instructions) {
        json["instructions"] = toJson(verification.instructions);
        json["stack_bytes"] = toJson(verification.stackBytes);
    }
    if (verification.pushInstructions)
        json["push_instructions"] = toJson(verification.pushInstructions);
    if (verification.cycles) {
        json["cycles"] = toJson(verification.cycles);
        json["microseconds"] = *verification.microseconds;
    }
    print(json);
}

void showVerificationAsText(const Verification& verification, const Graph& graph)
{
    std::vector<std::vector<std::string>> rows{
        {"layer", "op", "mismatches", verification.instructions ? "instructions" : ""}};
    for (const LayerVerdict& layer : verification.layers)
        rows.push_back({graph[layer.node].name, summary(graph[layer.node]), std::to_string(layer.mismatches),
                        layer.instructions ? std::to_string(*layer.instructions) : ""});
    printTable(rows, 2);
    print(fmt::format("\nRan {} samples on {}: {} of {} values differ from the simulator's, and the self-test {}.",
                      verification.samples, verification.ranOn, verification.mismatches, verification.valuesCompared,
                      verification.selfTestPassed ? "passed" : "failed"));
    print(fmt::format("Flash         {} bytes\nArena         {} bytes", verification.flashBytes,
                      verification.arenaBytes));
    if (verification.instructions && verification.stackBytes)
        print(fmt::format("Stack         {} bytes\nInstructions  {} (emulated; not cycles)", *verification.stackBytes,
                          *verification.instructions));
    if (verification.pushInstructions)
        print(fmt::format("In a push     {} at most", *verification.pushInstructions));
    if (verification.cycles)
        print(fmt::format("Time          {:.2f} ms for {} cycles (an estimate)", *verification.microseconds / 1000,
                          *verification.cycles));
}

void show(const LogVerdict& verdict, const Graph& graph, bool json)
{
    if (!json) {
        std::vector<std::vector<std::string>> rows{{"layer", "measured cycles", "estimate"}};
        for (const LayerTime& time : verdict.times)
            rows.push_back({graph[time.node].name, fmt::format("{:.0f}", time.cycles),
                            time.estimatedCycles ? fmt::format("{:.0f}", *time.estimatedCycles) : "-"});
        if (!verdict.times.empty())
            printTable(rows, 1);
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
    QJsonArray layers;
    for (const LayerTime& time : verdict.times) {
        QJsonObject layer{{"name", toJson(graph[time.node].name)}, {"cycles", std::round(time.cycles)}};
        if (time.estimatedCycles)
            layer["estimated_cycles"] = std::round(*time.estimatedCycles);
        layers.append(layer);
    }
    if (!layers.empty())
        object["layers"] = layers;
    print(object);
}

} // namespace

Status execute(const Subject& subject, const VerifyArguments& arguments)
{
    const Loaded loaded = load(subject);
    const ExportSettings settings = settingsFor(arguments.exported, loaded);
    const ExportOptions& options = settings.options;
    const Program program = loaded.program(settings.asFloat);
    const Dataset given = arguments.data.paths.empty()
                              ? Dataset{}
                              : loadSamples(readAsUsual(arguments.data, loaded.opened.project), *program.graph);
    const Dataset* samples = given.count > 0 ? &given : nullptr;
    if (!arguments.log.empty()) {
        const LogVerdict verdict = checkLog(program, options, readFile(arguments.log, limits::modelBytes), samples);
        show(verdict, *program.graph, arguments.json);
        return verdict.passed() ? Status::Done : Status::CheckFailed;
    }
    if (!checkRam(arguments.exported, program, options))
        return Status::CheckFailed;
    const Verification verification = verify(program, options, samples, terminalProgress());
    (arguments.json ? showVerificationAsJson : showVerificationAsText)(verification, *program.graph);
    tell(
        boardProblems(options, verification.flashBytes, verification.arenaBytes + verification.stackBytes.value_or(0)));
    if (options.board && !options.board->timing)
        tell("notice", "there is no model of this board's core and flash, so there is no estimate of time");
    if (!verification.passed())
        tell("failed",
             verification.mismatches > 0 ? verification.firstMismatch : "the header's self-test does not pass");
    return verification.passed() ? Status::Done : Status::CheckFailed;
}

} // namespace binpoint::cli
