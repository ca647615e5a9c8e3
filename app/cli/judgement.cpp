#include "app/cli/judgement.h"

#include "app/cli/console.h"
#include "app/cli/json.h"

namespace binpoint::cli {
namespace {

constexpr std::size_t narrowestTitle = 9;

std::vector<Closeness> partsOf(const Closeness& output, const Fidelity& fidelity)
{
    std::vector<Closeness> parts;
    std::ranges::copy_if(fidelity.parts, std::back_inserter(parts),
                         [&](const Closeness& part) { return part.output == output.output; });
    return parts.size() > 1 ? parts : std::vector<Closeness>();
}

void showOutputs(const Fidelity& fidelity)
{
    std::vector<std::vector<std::string>> rows{{"output", "SQNR dB", "largest error"}};
    const auto addRow = [&](const std::string& indent, const Closeness& each) {
        rows.push_back({indent + each.name, fmt::format("{:.1f}", each.sqnrDb), fmt::format("{:.4g}", each.maxError)});
    };
    for (const Closeness& output : fidelity.outputs) {
        addRow("", output);
        for (const Closeness& part : partsOf(output, fidelity))
            addRow("  ", part);
    }
    print();
    printTable(rows, 1);
}

QJsonObject closenessJson(const Closeness& each)
{
    return {{"name", toJson(each.name)}, {"sqnr_db", each.sqnrDb}, {"max_error", each.maxError}};
}

} // namespace

void showOutcome(const Outcome& outcome)
{
    const Assessment& assessment = outcome.assessment;
    const Fidelity& fidelity = assessment.fidelity;
    std::vector<std::pair<std::string, std::string>> figures{{"Samples", std::to_string(outcome.comparison.samples)},
                                                             {"Task", assessment.taskText()}};
    if (const std::string measured = assessment.measureText(); !measured.empty())
        figures.emplace_back(assessment.measure.title(), measured);
    if (!assessment.measure.detail.empty())
        figures.emplace_back("", assessment.measure.detail);
    if (const std::optional<std::string> title = assessment.agreementTitle())
        figures.emplace_back(*title, fmt::format("{:.2f} %", assessment.agreementPct));
    const bool hasParts = fidelity.parts.size() > 1;
    figures.emplace_back("SQNR", fmt::format("{:.1f} dB{}", fidelity.least(), hasParts ? " at worst" : ""));
    if (!hasParts)
        figures.emplace_back("Max error", fmt::format("{:.4g}", fidelity.maxError()));

    std::size_t width = narrowestTitle;
    for (const auto& [title, text] : figures)
        width = std::max(width, title.size());
    for (const auto& [title, text] : figures)
        print(fmt::format("{:<{}}  {}", title, width, text));
    if (hasParts)
        showOutputs(fidelity);
}

void addOutcome(QJsonObject& json, const Outcome& outcome, const Verdict& verdict)
{
    const Assessment& assessment = outcome.assessment;
    const Measure& measure = assessment.measure;
    json["task"] = toJson(taskNames[assessment.task]);
    json["agreement_pct"] = assessment.agreementPct;
    json["metric"] =
        QJsonObject{{"name", toJson(measure.name)}, {"float", measure.inFloat}, {"fixed", measure.inFixed}};
    if (assessment.isClassifier() && measure.hasTruth) {
        json["float_accuracy_pct"] = measure.inFloat;
        json["fixed_accuracy_pct"] = measure.inFixed;
    }

    QJsonArray outputs;
    for (const Closeness& output : assessment.fidelity.outputs) {
        QJsonArray parts;
        for (const Closeness& part : partsOf(output, assessment.fidelity))
            parts.append(closenessJson(part));
        QJsonObject entry = closenessJson(output);
        entry["parts"] = parts;
        outputs.append(entry);
    }
    json["outputs"] = outputs;

    QJsonArray warnings;
    for (const Problem& warning : verdict.warnings())
        warnings.append(toJson(describe(warning)));
    json["warnings"] = warnings;
    json["verdict"] = toJson(gradeNames[verdict.grade()]);
}

void showVerdict(const Verdict& verdict)
{
    print(fmt::format("{:<{}}  {}", "Verdict", narrowestTitle, gradeNames[verdict.grade()]));
}

bool satisfies(const Verdict& verdict, bool strict)
{
    const bool content = !strict || verdict.grade() == Grade::Good;
    if (!content)
        tell("failed", fmt::format("the verdict is {}, and --strict asks for good", gradeNames[verdict.grade()]));
    return content;
}

} // namespace binpoint::cli
