#include "model/calibrate/calibrate.h"

#include "model/calibrate/fit_to_samples.h"
#include "model/calibrate/measure.h"
#include "model/calibrate/refine.h"

namespace binpoint {

Calibration calibrate(std::shared_ptr<const Graph> graph, const Dataset& samples, const Choices& choices,
                      const Progress& progress)
{
    if (samples.count < 1)
        refuse("calibration needs at least one sample");
    graph = fittedToSamples(graph, samples, progress.part(0, 0.05, "Measuring tensors"));
    if (choices.settings.method == Method::Auto)
        return calibrateWithRefinements(graph, samples, choices, progress.part(0.05, 1));
    return {graph, samples.count, measureTensors(graph, samples, progress.part(0.05, 1, "Measuring tensors"))};
}

} // namespace binpoint
