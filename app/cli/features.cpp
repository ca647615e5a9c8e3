#include "model/front_end/features.h"
#include "app/cli/console.h"
#include "app/cli/loading.h"
#include "model/base/context.h"
#include "model/data/output_file.h"
#include "model/data/sounds.h"
#include "model/front_end/front_end.h"
#include "model/project/sources.h"
#include "model/sim/run.h"

namespace binpoint::cli {

Status execute(const Subject& subject, const FeaturesArguments& arguments)
{
    const Path ending = arguments.output.extension();
    if (arguments.output.empty() ? arguments.against.empty() : ending != ".npy" && ending != ".npz" && ending != ".csv")
        throw UsageError("give -o a name that ends in .npy, .npz or .csv, or compare with --against");
    const std::string description = readFrontEnd(subject.path);
    if (!arguments.output.empty()) {
        OutputGuard guard;
        keepData(guard, arguments.data);
        guard.keep(OutputGuard::Role::Model, subject.path);
        guard.keep(OutputGuard::Role::Data, arguments.against);
        guard.check(arguments.output);
        const auto graph = concerning(pathToText(subject.path), [&] { return frontEndGraph(description); });
        Dataset sounds = loadDataset(arguments.data, *graph);
        tell(sounds.notices);
        guard.write(arguments.output,
                    outputFileBytes(arguments.output, *graph, run({graph}, sounds, terminalProgress())));
    }
    if (arguments.against.empty())
        return Status::Done;
    if (arguments.data.paths.size() != 1 || !isSound(arguments.data.paths[0]))
        throw UsageError("--against needs one WAV file as --input");
    const FeatureCheck check =
        checkFeatures(description, arguments.data.paths[0], arguments.against, terminalProgress());
    print(check.text);
    return check.agrees ? Status::Done : Status::CheckFailed;
}

} // namespace binpoint::cli
