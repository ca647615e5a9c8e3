#include "app/cli/loading.h"

#include "app/cli/console.h"

namespace binpoint::cli {
namespace {

OpenedProject open(const Subject& subject)
{
    if (!isProjectFile(subject.path))
        throw UsageError(
            fmt::format("{} is not a project (NAME.binpoint); make one with `quantize`", subject.path.string()));
    OpenedProject opened = openProject(subject.path, terminalProgress());
    tell(opened.notices);
    return opened;
}

Project usable(Project project, const Subject& subject)
{
    if (!project.calibration)
        refuse("{}: the project has no calibration yet; give it one with `quantize --calib`", subject.path.string());
    refuseIfErrors(subject.path.string() + ": the plan cannot be used", project.plan.problems);
    return project;
}

} // namespace

Model loadModel(const Subject& subject)
{
    Model model = importRunnableModel(subject.path, subject.inputShapes);
    tell(model.problems);
    return model;
}

Project loadProject(const Subject& subject)
{
    return usable(open(subject).project, subject);
}

LoadedProgram loadProgram(const Subject& subject, bool inFloat)
{
    if (!isProjectFile(subject.path)) {
        const Model model = loadModel(subject);
        return {floatProgram(model.graph), model.files};
    }
    const OpenedProject opened = open(subject);
    const Project& project = opened.project;
    const std::vector<Path> sources = sourceFiles(project, opened.model ? &*opened.model : nullptr);
    if (!inFloat)
        return {fixedProgram(usable(project, subject)), sources};
    const bool modelServes = opened.model && (!opened.modelChanged || !project.calibration);
    const auto graph = modelServes ? opened.model->graph : usable(project, subject).calibration->graph;
    return {floatProgram(graph, project.preprocessing), sources};
}

Dataset loadSamples(const DataSource& source, const Graph& graph)
{
    Dataset samples = loadDataset(source, graph);
    tell(samples.notices);
    return samples;
}

Dataset loadSamples(const DataSource& source, const Project& project)
{
    const Graph& graph = *project.calibration->graph;
    Dataset samples = preprocessed(loadSamples(source, graph), project.preprocessing, graph);
    tell(dataProblems(project, samples));
    return samples;
}

ExportOptions withDefaultName(ExportOptions options, const Subject& subject)
{
    if (options.name.empty())
        options.name = subject.path.stem().string();
    return options;
}

void requireProjectName(const Path& path)
{
    if (!isProjectFile(path))
        throw UsageError(fmt::format("-o {}: a project's name ends in .binpoint", path.string()));
}

} // namespace binpoint::cli
