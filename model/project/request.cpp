#include "model/project/request.h"

namespace binpoint {
namespace {

/// Only `auto` measures under the settings; the others choose from the same histograms, but `keep` reads the file.
bool measureAlike(const Settings& a, const Settings& b)
{
    if ((a.method == Method::Keep) != (b.method == Method::Keep))
        return false;
    if (a.method != Method::Auto && b.method != Method::Auto)
        return true;
    return a.method == b.method && a.profile == b.profile && a.perTensor == b.perTensor &&
           (a.weightBits == 4) == (b.weightBits == 4);
}

} // namespace

bool needsCalibration(const Project& project, const Request& request)
{
    if (request.newMaterial || !project.calibration)
        return request.newMaterial;
    return request.importOptions != project.importOptions || request.preprocessing != project.preprocessing ||
           !measureAlike(request.choices.settings, project.calibratedUnder.settings);
}

Project revised(Project project, const Request& request, const std::function<Material()>& material,
                const Progress& progress)
{
    const auto choicesFor = [&](const std::shared_ptr<const Graph>& graph) {
        return request.pin && graph ? request.pin(request.choices, *graph) : request.choices;
    };
    const bool measure = needsCalibration(project, request);
    const bool takesOtherInput = request.importOptions.frontEnd.empty() != project.importOptions.frontEnd.empty() ||
                                 request.importOptions.networkAlone != project.importOptions.networkAlone;
    project.importOptions = request.importOptions;
    project.preprocessing = request.preprocessing;
    if (!measure) {
        Choices choices = choicesFor(project.calibration ? project.calibration->graph : nullptr);
        return replanned(std::move(project), std::move(choices));
    }
    const auto [model, samples] = material();
    // A plan from the old calibration would settle the interface.
    project = withChoicesUnplanned(std::move(project), choicesFor(model->graph));
    if (takesOtherInput)
        project.choices.interface.erase(model->graph->inputs[0].name);
    return calibrated(std::move(project), *model, *samples, progress);
}

} // namespace binpoint
