#include "codegen/report/report.h"

#include "codegen/export.h"
#include "codegen/report/figures.h"
#include "codegen/report/html.h"
#include "codegen/report/sections.h"
#include "model/analysis/decisions.h"
#include "model/base/audience.h"
#include "model/base/units.h"
#include "model/charts/histogram_chart.h"
#include "model/charts/task_charts.h"
#include "model/layout/blocks.h"

#include <numeric>

namespace binpoint {
namespace {

std::string sqnrText(double decibels)
{
    return decibels >= perfectSqnrDb ? "exact" : decibelText(decibels);
}

std::string verdictSection(const ReportSubject& subject, const Program& program)
{
    constexpr std::array meanings{"Fixed point can stand in for float on these samples.",
                                  "Look into the following before you rely on this plan.",
                                  "Fixed point does not follow float. Do not ship this plan."};
    const Grade grade = subject.verdict.grade();
    std::vector<std::string> items;
    for (const Problems& problems :
         {subject.verdict.warnings(), subject.project.plan.problems, exportProblems(program, subject.options)})
        for (const Problem& problem : problems)
            items.push_back(describe(problem));
    return fmt::format("<div class=\"verdict {0}\"><h2>Verdict: {0}</h2>\n{1}{2}</div>\n", gradeNames[grade],
                       html::paragraph(meanings[static_cast<int>(grade)]), items.empty() ? "" : html::list(items));
}

std::string headline(const Assessment& assessment, const Graph& graph, const std::optional<Footprint>& memory)
{
    const Measure& measure = assessment.measure;
    Attributes figures;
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
    figures.emplace_back("MACs", countText(macs(graph)));
    std::string text = "<dl>\n";
    for (const auto& [name, value] : figures)
        text += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>\n", name, value);
    return text + "</dl>\n";
}

std::string figureGrid(const std::string& figures)
{
    return "<div class=\"figures\">\n" + figures + "</div>\n";
}

std::string measureSection(const ReportSubject& subject, const std::optional<Footprint>& memory)
{
    const Calibration& calibration = *subject.project.calibration;
    const Assessment& assessment = subject.outcome.assessment;
    const OutputParts parts = outputParts(calibration);
    const Evidence evidence{*calibration.graph, parts, subject.samples, subject.outcome.comparison};
    const Measure& measure = assessment.measure;

    std::string text = html::paragraph(fmt::format(
        "The task is {}. Compared on {} samples{}.{}", assessment.taskText(), evidence.comparison.samples,
        subject.source.paths == subject.project.calibrationData.paths ? ", which also served for calibration" : "",
        measure.detail.empty() ? "" : fmt::format(" {}: {}.", measure.title(), measure.detail)));
    text += headline(assessment, evidence.graph, memory);
    const ChartSubject measured{measuredOutput(assessment.task, evidence)};
    std::vector<Chart> charts = taskCharts(assessment.task, evidence, measured);
    if (evidence.graph.isStateful())
        std::ranges::move(timeCharts(evidence, measured), std::back_inserter(charts));
    std::string figures;
    for (const Chart& chart : charts)
        figures += html::figure(chart.name.toStdString(), chartSvg(chart), chart.explanation.toStdString());
    text += figureGrid(figures);

    html::Rows rows{{"Output", "SQNR", "Largest error"}};
    for (const Closeness& part : assessment.fidelity.parts)
        rows.push_back({part.name, sqnrText(part.sqnrDb), fmt::format("{:.4g}", part.maxError)});
    text += html::table(rows, 1);
    text += html::paragraph("SQNR is the power of float's values over that of the error. 6 dB is worth one bit.");
    if (subject.project.choices.settings.profile == Profile::Tflite)
        text +=
            html::paragraph("TFLite rounds differently from Binpoint, so its results will differ a little from these.");
    return html::section("The task's measure", text);
}

std::vector<NodeId> worstLayers(const ReportSubject& subject)
{
    constexpr std::size_t mostShown = 6;
    const Graph& graph = *subject.project.calibration->graph;
    std::vector<NodeId> layers;
    if (subject.diagnosis) {
        std::ranges::transform(subject.diagnosis->layers, std::back_inserter(layers), &CausedError::node);
    } else {
        layers = graph.layers();
        std::ranges::stable_sort(layers, {}, [&](NodeId id) { return subject.outcome.comparison.layers[id].sqnrDb; });
    }
    std::erase_if(layers, [&](NodeId id) { return graph[id].isIndex; });
    layers.resize(std::min(layers.size(), mostShown));
    return layers;
}

std::string worstLayersSection(const ReportSubject& subject)
{
    const Project& project = subject.project;
    const Graph& graph = *project.calibration->graph;
    const Diagnosis* diagnosis = subject.diagnosis;
    std::string figures;
    html::Rows rows{{"Layer", "Causes", "Weights", "Activations", "Clipping", "Rounding"}};
    for (const NodeId id : worstLayers(subject)) {
        const QFormat format = project.plan.nodes[id].format;
        const LayerComparison& layer = subject.outcome.comparison.layers[id];
        const Spread spread{project.calibration->tensors[id].histogram, format};
        Chart chart = histogramChart(spread, spread.valueAxis());
        for (const double end : {format.lowestReal(), format.highestReal()})
            chart.markUpright(end);
        figures +=
            html::figure(graph[id].name, chartSvg(chart),
                         fmt::format("{} in {}, whose range is {:.4g} to {:.4g}. It carries {} and clips {}.",
                                     summary(graph[id]), format.text(), format.lowestReal(), format.highestReal(),
                                     sqnrText(layer.sqnrDb), shareText(layer.clippedShare)));
        if (!diagnosis)
            continue;
        const CausedError& error = *std::ranges::find(diagnosis->layers, id, &CausedError::node);
        rows.push_back({graph[id].name, sqnrText(error.totalDb), sqnrText(error.weightsDb),
                        sqnrText(error.activationsDb), sqnrText(error.clippingDb), sqnrText(error.roundingDb)});
    }
    if (!diagnosis)
        return html::section("The worst layers",
                             html::paragraph("Those that carry the most error, their own and all from upstream.") +
                                 figureGrid(figures));
    std::vector<std::string> suggestions;
    for (const Suggestion& suggestion : diagnosis->suggestions)
        suggestions.push_back(fmt::format("{}: {}{}", graph[suggestion.node].name, suggestion.text,
                                          advice(" (" + suggestion.flag + ")", "")));
    return html::section(
        "The worst layers",
        html::paragraph(
            fmt::format("The SQNR at the outputs with only that part quantized, on {} samples.", diagnosis->samples)) +
            html::table(rows, 1) + figureGrid(figures) +
            (suggestions.empty() ? ""
                                 : html::paragraph("Changes that helped in simulation:") + html::list(suggestions)));
}

std::string memorySection(const Graph& graph, const Footprint& memory, const ExportOptions& options)
{
    const std::vector<std::int64_t> live = liveBytes(memory, graph.size());
    const auto peak = static_cast<NodeId>(std::ranges::max_element(live) - live.begin());
    const std::int64_t constants = std::reduce(memory.constantBytes.begin(), memory.constantBytes.end());
    return html::section("Memory map",
                         html::paragraph(fmt::format(
                             "C for {} needs an arena of {} bytes, which is fullest at {}, and about {} of flash, of "
                             "which {} are constants. Tensors are blue, and working space is grey.",
                             targetNames[options.target], memory.arenaBytes, graph[peak].name,
                             bytesText(memory.flashBytes), bytesText(constants))) +
                             arenaSvg(memory, graph));
}

std::string formatsSection(const Project& project, const Comparison& comparison, const std::optional<Footprint>& memory)
{
    const Graph& graph = *project.calibration->graph;
    html::Rows rows{{"Layer", "Operation", "Shape", "Output", "Weights", "SQNR", "Clipped", "MACs", "Flash"}};
    for (const NodeId id : graph.layers()) {
        const Node& node = graph[id];
        const NodePlan& plan = project.plan.nodes[id];
        const std::int64_t count = macs(graph, id);
        const std::int64_t bytes = memory ? memory->constantBytes[id] : 0;
        rows.push_back({node.name, summary(node), describe(withoutBatch(node.shape)),
                        node.isIndex ? "index" : plan.format.text() + (plan.pinned ? " *" : ""),
                        node.weights() ? describe(plan.weights) + (plan.weightsPinned ? " *" : "") : "",
                        sqnrText(comparison.layers[id].sqnrDb), shareText(comparison.layers[id].clippedShare),
                        count > 0 ? countText(count) : "", bytes > 0 ? bytesText(bytes) : ""});
    }
    return html::section(
        "Appendix: every format",
        html::paragraph("A layer's SQNR is the error that it carries: its own and all from upstream. A star "
                        "marks a pinned format.") +
            html::table(rows, 5, "layers"));
}

std::string graphPicture(const Project& project)
{
    const Diagram whole = deployedDiagram(*project.calibration->graph);
    const Blocks blocks = findBlocks(whole);
    try {
        return diagramSvg(laidOut(folded(whole, blocks, firstFolds(blocks))), project.plan);
    } catch (const Error& error) {
        return html::paragraph(error.what());
    }
}

} // namespace

std::string htmlReport(const ReportSubject& subject)
{
    const Project& project = subject.project;
    const Program program = fixedProgram(project);
    const std::optional<Footprint> memory = footprintIfC(program, subject.options, project.flashCorrection);
    std::string body = verdictSection(subject, program);
    body += measureSection(subject, memory);
    body += interfaceSection(program, subject.options);
    body += worstLayersSection(subject);
    if (memory)
        body += memorySection(*program.graph, *memory, subject.options);
    body += reproductionSection(subject, program);
    body += formatsSection(project, subject.outcome.comparison, memory);
    body += html::section("Appendix: the graph", graphPicture(project));
    return html::page(pathToText(project.modelPath.filename()) + " in fixed point", body);
}

} // namespace binpoint
