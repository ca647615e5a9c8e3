#include "model/sim/run.h"
#include "app/cli/console.h"
#include "app/cli/loading.h"
#include "model/data/output_file.h"

namespace binpoint::cli {

Status execute(const Subject& subject, const RunArguments& arguments)
{
    const Path ending = arguments.output.extension();
    if (ending != ".npy" && ending != ".npz" && ending != ".csv")
        throw UsageError(fmt::format("-o {}: the name must end in .npy, .npz or .csv", pathToText(arguments.output)));

    const Loaded loaded = load(subject);
    const OutputGuard guard = loaded.guard(arguments.data);
    guard.check(arguments.output);
    const Program program = loaded.program(arguments.inFloat);
    const Graph& graph = *program.graph;
    const Dataset samples = program.isFloat()
                                ? preprocessed(loadSamples(readAsUsual(arguments.data, loaded.opened.project), graph),
                                               program.preprocessing, graph)
                                : loadSamples(arguments.data, loaded.usableProject());
    if (!program.isFloat())
        tell(dataProblems(loaded.usableProject(), samples));

    const std::vector<Array> outputs = run(program, samples, terminalProgress());
    if (ending == ".npy" && outputs.size() > 1)
        tell("notice", fmt::format("an .npy file holds only the first of the model's {} outputs; an .npz holds all",
                                   outputs.size()));
    guard.write(arguments.output, outputFileBytes(arguments.output, graph, outputs));
    return Status::Done;
}

} // namespace binpoint::cli
