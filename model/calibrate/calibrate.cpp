#include "model/calibrate/calibrate.h"

#include "model/calibrate/fit_to_samples.h"
#include "model/calibrate/input_scaling.h"
#include "model/calibrate/measure.h"
#include "model/calibrate/refine.h"
#include "model/calibrate/sample_checks.h"
#include "model/data/preprocessing.h"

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

} // namespace

Calibration calibrate(std::shared_ptr<const Graph> graph, const Dataset& samples, const Choices& choices,
                      const Progress& progress)
{
    if (samples.count < 1)
        refuse("calibration needs at least one sample");
    graph = fittedToSamples(graph, samples, progress.part(0, 0.05, "Measuring tensors"));
    // Other runtimes leave preprocessing to their callers.
    if (choices.settings.profile == Profile::Native)
        if (const std::optional<Graph> normalised = withNormalisedInputs(graph, samples, choices.overrides))
            return calibrateAsItIs(std::make_shared<const Graph>(*normalised), preprocessed(samples, {}, *normalised),
                                   choices, progress.part(0.05, 1));
    return calibrateAsItIs(graph, samples, choices, progress.part(0.05, 1));
}

} // namespace binpoint
