#include "model/analysis/assessment.h"

#include "model/analysis/infer_task.h"
#include "model/base/audience.h"

namespace binpoint {

std::string Assessment::taskText() const
{
    return taskNames[task] + (taskInferred ? " (inferred)" : "");
}

std::string Assessment::measureText() const
{
    if (measure.hasTruth)
        return fmt::format("{} in float, {} in fixed point", measure.text(measure.inFloat),
                           measure.text(measure.inFixed));
    return isClassifier() || task == Task::Signal ? "" : measure.text(measure.inFixed) + " against float";
}

std::optional<std::string> Assessment::agreementTitle() const
{
    if (!measure.agreementPct)
        return std::nullopt;
    return isClassifier() ? "Agreement" : task == Task::Segmentation ? "Pixels alike" : "Samples alike";
}

Assessment assess(const Evidence& evidence, std::optional<Task> task)
{
    constexpr double looseDb = 10;
    const InferredTask inferred = task ? InferredTask{*task} : inferTask(evidence);
    Assessment result{inferred.task, !task, fidelityOf(evidence.comparison, evidence.parts)};
    result.measure = measureOf(result.task, evidence, result.fidelity);

    // Decisions say nothing of a detector's boxes, nor of a regression that was taken for a classifier.
    const Comparison& comparison = evidence.comparison;
    const auto shareOf = [&](auto agrees) {
        return 100.0 * static_cast<double>(std::ranges::count_if(identityOrder(comparison.samples), agrees)) /
               comparison.samples;
    };
    const std::vector<double>& decibels = result.fidelity.sampleSqnrDb;
    if (!result.measure.agreementPct)
        result.agreementPct = shareOf([&](int sample) { return decibels[sample] >= goodSqnrDb; });
    else if (inferred.isGuess)
        result.agreementPct = shareOf([&](int sample) {
            return decibels[sample] >= looseDb && comparison.floatClasses[sample] == comparison.fixedClasses[sample];
        });
    else if (result.task == Task::Detection || result.task == Task::MultiLabel)
        result.agreementPct =
            std::min(*result.measure.agreementPct, shareOf([&](int sample) { return decibels[sample] >= looseDb; }));
    else
        result.agreementPct = *result.measure.agreementPct;
    return result;
}

std::vector<std::string> unmet(const Demands& demands, const Assessment& assessment)
{
    const Measure& measure = assessment.measure;
    const Fidelity& fidelity = assessment.fidelity;
    if (demands.maxDrop && assessment.task == Task::Signal && !measure.hasTruth)
        refuse("{} needs targets where the task is signal; give them, or use {}",
               advice("--max-drop", "a limit on the drop"), advice("--min-sqnr", "the least SQNR"));
    std::vector<std::string> failures;
    if (demands.minAgreementPct && !(assessment.agreementPct >= *demands.minAgreementPct))
        failures.push_back(fmt::format("{} is {:.2f} %, below the minimum of {}",
                                       measure.agreementPct ? "the agreement"
                                                            : "the model is no classifier, and the share of samples "
                                                              "within a tenth of float's values",
                                       assessment.agreementPct, *demands.minAgreementPct));
    for (const Closeness& part : fidelity.parts)
        if (demands.minSqnrDb && !(part.sqnrDb >= *demands.minSqnrDb))
            failures.push_back(fmt::format("the SQNR{} is {:.2f} dB, below the minimum of {}",
                                           fidelity.parts.size() > 1 ? " of " + part.name : "", part.sqnrDb,
                                           *demands.minSqnrDb));
    for (const Closeness& output : fidelity.outputs)
        if (demands.maxError && !(output.maxError <= *demands.maxError))
            failures.push_back(fmt::format("the largest error of {} is {:.4g}, above the maximum of {}", output.name,
                                           output.maxError, *demands.maxError));
    if (demands.maxDrop && !(measure.drop() <= *demands.maxDrop))
        failures.push_back(fmt::format("the {} goes from {} to {}, a loss of more than {}", measure.name,
                                       measure.text(measure.inFloat), measure.text(measure.inFixed), *demands.maxDrop));
    return failures;
}

} // namespace binpoint
