#include "codegen/report/report.h"

#include "codegen/export.h"
#include "codegen/report/figures.h"
#include "codegen/report/html.h"
#include "model/base/units.h"

namespace binpoint {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string paragraph(const std::string& text)
{
    return fmt::format("<p>{}</p>\n", html::escaped(text));
}

std::string sqnrText(double decibels)
{
    return decibels >= perfectSqnrDb ? "exact" : decibelText(decibels);
}

std::string headline(const Project& project, const Program& program, const Outcome& outcome, Grade grade,
                     const std::optional<Footprint>& memory)
{
    const Assessment& assessment = outcome.assessment;
    const Measure& measure = assessment.measure;
    const Settings& settings = project.choices.settings;
    std::string text =
        paragraph(fmt::format("Task {}, method {}, profile {}, {}-bit activations and {}-bit weights. Calibrated on {} "
                              "samples and compared on {}. "
                              "Plan {:08x}, Binpoint {}.",
                              assessment.taskText(), methodNames[settings.method], profileNames[settings.profile],
                              settings.activationBits, settings.weightBits, project.calibration->samples,
                              outcome.comparison.samples, planHash(program), BINPOINT_VERSION));

    Attributes figures{{"Verdict", gradeNames[grade]}};
    if (measure.hasTruth)
        figures.emplace_back(measure.title() + ", float → fixed",
                             measure.text(measure.inFloat) + " → " + measure.text(measure.inFixed));
    else if (!assessment.measureText().empty())
        figures.emplace_back(measure.title() + " against float", measure.text(measure.inFixed));
    if (const std::optional<std::string> title = assessment.agreementTitle())
        figures.emplace_back(*title, percentText(assessment.agreementPct));
    figures.emplace_back("SQNR", sqnrText(assessment.fidelity.least()));
    if (memory) {
        figures.emplace_back("Flash", bytesText(memory->flashBytes));
        figures.emplace_back("RAM", bytesText(memory->arenaBytes));
    }
    figures.emplace_back("MACs", countText(macs(*program.graph)));
    text += "<dl>\n";
    for (const auto& [name, value] : figures)
        text += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>\n", name, value);
    text += "</dl>\n";
    Rows parts{{"Output", "SQNR", "Largest error"}};
    for (const Closeness& part : assessment.fidelity.parts)
        parts.push_back({part.name, sqnrText(part.sqnrDb), fmt::format("{:.4g}", part.maxError)});
    text += html::table(parts, 1);
    if (settings.profile == Profile::Tflite)
        text += paragraph("TFLite rounds differently from Binpoint, so its results will differ a little from these.");
    return text;
}

std::string problemsSection(const Project& project, const Verdict& verdict, const Program& program,
                            const ExportOptions& options)
{
    std::vector<std::string> items;
    for (const Problems& problems : {project.plan.problems, verdict.warnings(), exportProblems(program, options)})
        for (const Problem& problem : problems)
            items.push_back(describe(problem));
    return items.empty() ? "" : "<h2>Problems</h2>\n" + html::list(items);
}

std::string formatsSection(const Project& project, const Comparison& comparison, const std::optional<Footprint>& memory)
{
    const Graph& graph = *project.calibration->graph;
    const bool measured = !comparison.layers.empty();
    Rows rows{{"Layer", "Operation", "Shape", "Output", "Weights", "SQNR", "Clipped", "MACs", "Flash"}};
    for (const NodeId id : graph.layers()) {
        const Node& node = graph[id];
        const NodePlan& plan = project.plan.nodes[id];
        rows.push_back({node.name, summary(node), describe(withoutBatch(node.shape)),
                        node.isIndex ? "index" : plan.format.text() + (plan.pinned ? " (pinned)" : ""),
                        node.weights() ? describe(plan.weights) + (plan.weightsPinned ? " (pinned)" : "") : "",
                        measured ? sqnrText(comparison.layers[id].sqnrDb) : "",
                        measured ? shareText(comparison.layers[id].clippedShare) : "", countText(macs(graph, id)),
                        memory ? bytesText(memory->constantBytes[id]) : ""});
    }
    return "<h2>Formats</h2>\n" +
           paragraph("A layer's SQNR is the error that it carries: its own and all from upstream.") +
           html::table(rows, 5);
}

std::string errorsSection(const Graph& graph, const Diagnosis& diagnosis)
{
    Rows rows{{"Layer", "Causes", "Weights", "Activations", "Clipping", "Rounding"}};
    for (const CausedError& error : diagnosis.layers)
        rows.push_back({graph[error.node].name, sqnrText(error.totalDb), sqnrText(error.weightsDb),
                        sqnrText(error.activationsDb), sqnrText(error.clippingDb), sqnrText(error.roundingDb)});
    std::string text = "<h2>Errors</h2>\n";
    text += paragraph(fmt::format(
        "The SQNR at the outputs with only that layer quantized, on {} samples, the worst first.", diagnosis.samples));
    text += html::table(rows, 1);

    std::vector<std::string> suggestions;
    for (const Suggestion& suggestion : diagnosis.suggestions)
        suggestions.push_back(
            fmt::format("{}: {} ({})", graph[suggestion.node].name, suggestion.text, suggestion.flag));
    return suggestions.empty() ? text : text + "<h2>Suggestions</h2>\n" + html::list(suggestions);
}

std::string memorySection(const Graph& graph, const Footprint& memory, const ExportOptions& options)
{
    return "<h2>Memory</h2>\n" +
           paragraph(fmt::format("C for {} needs an arena of {} bytes and about {} of flash.",
                                 targetNames[options.target], memory.arenaBytes, bytesText(memory.flashBytes))) +
           arenaSvg(memory, graph);
}

std::string graphSection(const Project& project)
{
    const std::string heading = "<h2>Graph</h2>\n";
    try {
        return heading + diagramSvg(laidOut(deployedDiagram(*project.calibration->graph)), project.plan);
    } catch (const Error& error) {
        return heading + paragraph(error.what());
    }
}

} // namespace

std::string htmlReport(const Project& project, const Outcome& outcome, const Verdict& verdict,
                       const Diagnosis* diagnosis, const ExportOptions& options)
{
    const Program program = fixedProgram(project);
    const std::optional<Footprint> memory = footprintIfC(program, options);
    std::string body = headline(project, program, outcome, verdict.grade(), memory);
    body += problemsSection(project, verdict, program, options);
    body += formatsSection(project, outcome.comparison, memory);
    if (diagnosis)
        body += errorsSection(*program.graph, *diagnosis);
    if (memory)
        body += memorySection(*program.graph, *memory, options);
    body += graphSection(project);
    return html::page(pathToText(project.modelPath.filename()) + " in fixed point", body);
}

} // namespace binpoint
