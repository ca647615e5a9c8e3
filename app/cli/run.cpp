#include "model/sim/run.h"
#include "app/cli/console.h"
#include "app/cli/loading.h"
#include "model/data/output_file.h"

namespace binpoint::cli {

Status execute(const Subject& subject, const RunArguments& arguments)
{
    const Path ending = arguments.output.extension();
    if (ending != ".npy" && ending != ".npz" && ending != ".csv")
        throw UsageError(fmt::format("-o {}: the name must end in .npy, .npz or .csv", arguments.output.string()));

    Program program;
    Dataset samples;
    if (isProjectFile(subject.path) && !arguments.inFloat) {
        const Project project = loadProject(subject);
        program = fixedProgram(project);
        samples = loadSamples(arguments.data, project);
    } else {
        program = loadProgram(subject, true).program;
        samples = preprocessed(loadSamples(arguments.data, *program.graph), program.preprocessing, *program.graph);
    }

    const std::vector<Array> outputs = run(program, samples, terminalProgress());
    if (ending == ".npy" && outputs.size() > 1)
        tell("notice", fmt::format("an .npy file holds only the first of the model's {} outputs; an .npz holds all",
                                   outputs.size()));
    writeFile(arguments.output, outputFileBytes(arguments.output, *program.graph, outputs));
    return Status::Done;
}

} // namespace binpoint::cli
