#include "app/cli/console.h"
#include "app/cli/json.h"
#include "app/cli/judgement.h"
#include "app/cli/loading.h"
#include "app/cli/rivals.h"
#include "codegen/report/report.h"
#include "model/analysis/diagnosis.h"

namespace binpoint::cli {
namespace {

struct Findings {
    const Project& project;
    const Graph& graph;
    const Plan& plan;
    Outcome outcome;
    Verdict verdict;
    Diagnosis diagnosis;
    std::vector<PlanTrial> rivals;

    const CausedError* causedBy(NodeId id) const
    {
        const auto found = std::ranges::find(diagnosis.layers, id, &CausedError::node);
        return found == diagnosis.layers.end() ? nullptr : &*found;
    }
};

std::string decibels(double value)
{
    return value >= perfectSqnrDb ? "-" : fmt::format("{:.1f}", value);
}

QJsonArray layersJson(const Findings& findings)
{
    QJsonArray layers;
    for (const NodeId id : findings.graph.layers()) {
        const LayerComparison& figures = findings.outcome.comparison.layers[id];
        QJsonObject layer{{"name", toJson(findings.graph[id].name)},
                          {"op", toJson(operationName(findings.graph[id]))},
                          {"format", toJson(findings.plan.nodes[id].format.text())},
                          {"sqnr_db", figures.sqnrDb},
                          {"clipped_pct", 100 * figures.clippedShare}};
        if (const CausedError* caused = findings.causedBy(id))
            layer["caused_sqnr_db"] = caused->totalDb;
        layers.append(layer);
    }
    return layers;
}

void showJson(const Findings& findings)
{
    const Comparison& comparison = findings.outcome.comparison;
    QJsonObject json{{"samples", comparison.samples},
                     {"sqnr_db", comparison.sqnrDb},
                     {"logit_sqnr_db", comparison.logitSqnrDb},
                     {"undefined_samples", toJson(std::vector<std::int64_t>(comparison.undefinedSamples.begin(),
                                                                            comparison.undefinedSamples.end()))},
                     {"layers", layersJson(findings)}};
    addOutcome(json, findings.outcome, findings.verdict);
    QJsonArray diagnosis;
    for (const CausedError& error : findings.diagnosis.layers)
        diagnosis.append(QJsonObject{{"name", toJson(findings.graph[error.node].name)},
                                     {"caused_sqnr_db", error.totalDb},
                                     {"weights_sqnr_db", error.weightsDb},
                                     {"activations_sqnr_db", error.activationsDb},
                                     {"clipping_sqnr_db", error.clippingDb},
                                     {"rounding_sqnr_db", error.roundingDb}});
    QJsonArray suggestions;
    for (const Suggestion& suggestion : findings.diagnosis.suggestions)
        suggestions.append(QJsonObject{{"layer", toJson(findings.graph[suggestion.node].name)},
                                       {"text", toJson(suggestion.text)},
                                       {"arguments", toJson(suggestion.arguments)},
                                       {"gain_db", suggestion.gainDb},
                                       {"extra_bytes", toJson(suggestion.extraBytes)}});
    json["diagnosis"] = diagnosis;
    json["suggestions"] = suggestions;
    if (!findings.rivals.empty())
        json["against"] = rivalsJson(findings.rivals);
    print(json);
}

void showDiagnosis(const Findings& findings)
{
    constexpr std::size_t mostShown = 5;
    const Diagnosis& diagnosis = findings.diagnosis;
    std::vector<std::vector<std::string>> rows{{"layer", "total", "weights", "activations", "clipping", "rounding"}};
    for (const CausedError& error : std::span(diagnosis.layers).first(std::min(mostShown, diagnosis.layers.size())))
        rows.push_back({findings.graph[error.node].name, decibels(error.totalDb), decibels(error.weightsDb),
                        decibels(error.activationsDb), decibels(error.clippingDb), decibels(error.roundingDb)});
    print(fmt::format("\nWhere the error arises: the worst output's SQNR in dB with only this quantized, on {} "
                      "samples, the worst first",
                      diagnosis.samples));
    printTable(rows, 1);
    print(diagnosis.suggestions.empty() ? "\nNo single change was found to help."
                                        : "\nSuggestions, each simulated; apply one with `quantize`");
    for (const Suggestion& suggestion :
         std::span(diagnosis.suggestions).first(std::min(mostShown, diagnosis.suggestions.size())))
        print(
            fmt::format("  {}: {}\n      {}", findings.graph[suggestion.node].name, suggestion.text, suggestion.flag));
}

void showText(const Findings& findings)
{
    const Comparison& comparison = findings.outcome.comparison;
    showOutcome(findings.outcome);
    showVerdict(findings.verdict);
    print();

    std::vector<std::vector<std::string>> rows{{"layer", "format", "clipped %", "carries dB", "causes dB"}};
    for (const NodeId id : findings.graph.layers()) {
        const CausedError* caused = findings.causedBy(id);
        rows.push_back({findings.graph[id].name, findings.plan.nodes[id].format.text(),
                        fmt::format("{:.2f}", 100 * comparison.layers[id].clippedShare),
                        decibels(comparison.layers[id].sqnrDb), caused ? decibels(caused->totalDb) : ""});
    }
    printTable(rows, 2);
    if (!findings.diagnosis.layers.empty())
        showDiagnosis(findings);
    if (!findings.rivals.empty())
        showRivals({"(project)", findings.project, findings.outcome}, findings.rivals);
}

bool passes(const CompareArguments& arguments, const Findings& findings)
{
    std::vector<std::string> failures = unmet(arguments.demands, findings.outcome.assessment);
    if (const auto undefined = undefinedSamplesText(findings.outcome.comparison); undefined && arguments.demands.any())
        failures.push_back(*undefined);
    for (const std::string& failure : failures)
        tell("failed", failure);
    return satisfies(findings.verdict, arguments.strict) && failures.empty();
}

} // namespace

Status execute(const Subject& subject, const CompareArguments& arguments)
{
    const Loaded loaded = loadProject(subject);
    Project project = loaded.usableProject();
    project.task = arguments.task.value_or(project.task);
    const OutputGuard guard = loaded.guard(arguments.data);
    if (!arguments.report.empty())
        guard.check(arguments.report);
    const Calibration& calibration = *project.calibration;
    Dataset raw = loadSamples(readAsUsual(arguments.data, project), *calibration.graph, project.classNames);
    const auto samples = std::make_shared<const Dataset>(preprocessed(
        arguments.against.empty() ? std::exchange(raw, {}) : Dataset(raw), project.preprocessing, *calibration.graph));
    const Progress progress = terminalProgress();
    Findings findings{project, *calibration.graph, project.plan,
                      outcomeOf(project, samples, progress.part(0, 0.4, "Comparing"))};
    findings.verdict = verdictOn(project, *samples, findings.outcome, progress.part(0.4, 0.5));
    if (!arguments.skipDiagnosis)
        findings.diagnosis = diagnose(calibration, project.choices, project.plan, *samples, progress.part(0.5, 1));
    for (const std::string& name : arguments.against)
        findings.rivals.push_back(tryPlan(
            project, keptPlan(project, name), [&] { return loadMaterial(project, project.importOptions); }, raw,
            progress));
    if (!arguments.report.empty()) {
        DataSource source = arguments.data;
        std::ranges::transform(source.paths, source.paths.begin(), absolutePath);
        guard.write(arguments.report, htmlReport({project,
                                                  subject.path,
                                                  *samples,
                                                  source,
                                                  findings.outcome,
                                                  findings.verdict,
                                                  arguments.skipDiagnosis ? nullptr : &findings.diagnosis,
                                                  {.name = pathToText(subject.path.stem())}}));
    }
    if (project.choices.settings.profile == Profile::Tflite)
        tell("notice",
             "these figures use Binpoint's rounding; TFLite rounds differently, so its integers can differ by a step");
    (arguments.json ? showJson : showText)(findings);
    tell(findings.verdict.warnings());
    return passes(arguments, findings) ? Status::Done : Status::CheckFailed;
}

} // namespace binpoint::cli
