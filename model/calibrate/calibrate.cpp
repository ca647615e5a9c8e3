#include "model/calibrate/calibrate.h"

#include "model/analysis/fidelity.h"
#include "model/base/audience.h"
#include "model/calibrate/fit_to_samples.h"
#include "model/calibrate/input_scaling.h"
#include "model/calibrate/keep.h"
#include "model/calibrate/measure.h"
#include "model/calibrate/refine.h"
#include "model/calibrate/sample_checks.h"
#include "model/data/preprocessing.h"
#include "model/data/subsets.h"
#include "model/quant/lower.h"

namespace binpoint {
namespace {

Calibration calibrateAsItIs(const std::shared_ptr<const Graph>& graph, const Dataset& samples, const Choices& choices,
                            const Progress& progress)
{
    Calibration calibration =
        choices.settings.method == Method::Auto
            ? calibrateWithRefinements(graph, samples, choices, progress)
            : Calibration{graph, samples.count,
                          measureTensors(graph, samples, progress.part(0, 1, "Measuring tensors"))};
    calibration.doubts = doubtsAbout(samples, calibration, choices.settings);
    return calibration;
}

/// How much more faithful the file's own scales are than the calibration's plan, on samples that it was not fitted to.
double gainOfKeeping(const std::shared_ptr<const Graph>& graph, const Calibration& calibration, const Dataset& samples,
                     Settings settings)
{
    constexpr int mostSamples = 256;
    const std::optional<Split> parts = splitForVerdict(samples, *graph);
    const Dataset some = thinned(parts ? parts->rest : samples, mostSamples, *graph);
    const auto sqnrOf = [&](const Calibration& tried, const Settings& under) {
        Comparator comparator(tried.graph, std::make_shared<const Dataset>(preprocessed(some, {}, *tried.graph)), 0);
        const Comparison comparison =
            comparator.compare(lower(tried, makePlan(tried, {under}), under), {.layers = false});
        return fidelityOf(comparison, outputParts(calibration)).least();
    };
    try {
        return sqnrOf(calibrateByKeeping(graph, some, {}), {Method::Keep}) -
               sqnrOf(calibration, withWidths(settings, {}));
    } catch (const Error&) { // no accumulator holds one of them
        return 0;
    }
}

Calibration calibrateOnSamples(std::shared_ptr<const Graph> graph, const Dataset& samples, const Choices& choices,
                               const Progress& progress)
{
    if (samples.count < 1)
        refuse("the method {} needs at least one sample; {}", methodNames[choices.settings.method],
               advice("give some with --calib", "drop some on the window"));
    graph = fittedToSamples(graph, samples, progress.part(0, 0.05, "Measuring tensors"));
    if (choices.settings.profile == Profile::Native)
        graph = withLimitedGates(graph, samples, progress.part(0.05, 0.05));
    // Other runtimes leave preprocessing to their callers.
    if (choices.settings.profile == Profile::Native)
        if (const std::optional<Graph> normalised = withNormalisedInputs(graph, samples, choices.overrides))
            return calibrateAsItIs(std::make_shared<const Graph>(*normalised), preprocessed(samples, {}, *normalised),
                                   choices, progress.part(0.05, 1));
    return calibrateAsItIs(graph, samples, choices, progress.part(0.05, 1));
}

} // namespace

Calibration calibrate(const std::shared_ptr<const Graph>& graph, const Dataset& samples, const Choices& choices,
                      const Progress& progress)
{
    const Settings& settings = choices.settings;
    refuseIfErrors("the model cannot be calibrated", frontEndErrors(*graph, settings.profile));
    if (settings.method == Method::Keep)
        return calibrateByKeeping(graph, samples, progress);
    Calibration calibration = calibrateOnSamples(graph, samples, choices, progress);
    if (settings.method == Method::Auto && settings.profile == Profile::Native && graph->isQuantized())
        calibration.keepingGainDb = gainOfKeeping(graph, calibration, samples, settings);
    return calibration;
}

} // namespace binpoint
