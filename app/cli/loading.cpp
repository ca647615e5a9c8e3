#include "app/cli/loading.h"

#include "app/cli/console.h"
#include "app/cli/model_flags.h"
#include "model/front_end/features.h"

namespace binpoint::cli {

Model loadModel(const Subject& subject)
{
    Model model = importRunnableModel(subject.path, subject.importOptions);
    tell(model.problems);
    return model;
}

const Project& Loaded::usableProject() const
{
    if (!opened.project.calibration)
        refuse("{}: the project has no calibration yet; give it one with `quantize --calib`", pathToText(path));
    refuseIfErrors(pathToText(path) + ": the plan cannot be used", opened.project.plan.problems);
    return opened.project;
}

Program Loaded::program(bool inFloat) const
{
    if (isProject() && !inFloat)
        return fixedProgram(usableProject());
    const bool modelServes = opened.model && (!opened.modelChanged || !opened.project.calibration);
    return floatProgram(modelServes ? opened.model->graph : usableProject().calibration->graph, opened.project);
}

OutputGuard Loaded::guard(const DataSource& data) const
{
    OutputGuard guard = guardOf(opened.project, opened.model ? &*opened.model : nullptr, isProject() ? path : Path());
    keepData(guard, data);
    guard.keep(OutputGuard::Role::Model, frontEndFile);
    return guard;
}

Loaded load(const Subject& subject)
{
    if (isProjectFile(subject.path))
        return loadProject(subject);
    Loaded loaded{subject.path, {}, subject.frontEndFile};
    loaded.opened.project.modelPath = subject.path;
    loaded.opened.project.importOptions = subject.importOptions;
    loaded.opened.model = loadModel(subject);
    return loaded;
}

Loaded loadProject(const Subject& subject)
{
    if (!isProjectFile(subject.path))
        throw UsageError(
            fmt::format("{} is not a project (NAME.binpoint); make one with `quantize`", pathToText(subject.path)));
    Loaded loaded{subject.path, openProject(subject.path, terminalProgress()), subject.frontEndFile};
    tell(loaded.opened.notices);
    const ImportOptions& saved = loaded.opened.project.importOptions;
    ImportOptions given = overlaid(saved, subject);
    given.inputShapes = saved.inputShapes;
    if (given != saved)
        refuse("{}: the project was made with another --state, --constant, --output or front end; `quantize` changes "
               "those",
               pathToText(subject.path));
    return loaded;
}

Dataset loadSamples(const DataSource& source, const Graph& graph, const std::vector<std::string>& classNames)
{
    Dataset samples = loadModelData(source, graph, classNames);
    tell(samples.notices);
    return samples;
}

Dataset loadSamples(const DataSource& source, const Project& project)
{
    const Graph& graph = *project.calibration->graph;
    return preprocessed(loadSamples(readAsUsual(source, project), graph, project.classNames), project.preprocessing,
                        graph);
}

Material loadMaterial(const Project& project, const ImportOptions& importOptions)
{
    const auto model = std::make_shared<const Model>(loadModel({project.modelPath, importOptions}));
    if (project.calibrationData.paths.empty())
        return {model, std::make_shared<const Dataset>()};
    return {model, std::make_shared<const Dataset>(
                       loadSamples(project.calibrationData, *model->graph, givenClassNames(project)))};
}

void requireProjectName(const Path& path)
{
    if (!isProjectFile(path))
        throw UsageError(fmt::format("-o {}: a project's name ends in .binpoint", pathToText(path)));
}

void save(const Project& project, const Path& path, const Loaded& loaded, const OutputGuard& guard)
{
    const Problems losses = realPath(path) == realPath(loaded.path) ? Problems() : lossesByReplacing(path, project);
    saveProject(project, path, guard);
    tell(losses);
}

DataSource readAsUsual(DataSource source, const Project& project)
{
    source.usual = project.calibrationData.reading;
    return source;
}

} // namespace binpoint::cli
