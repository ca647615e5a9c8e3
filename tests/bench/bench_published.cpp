// The corpus's published models, taken as they are, and MLPerf Tiny's int8 files with their scales kept.
//
// It exits with 1 if an export differs from the simulator.

#include "codegen/verify/verify.h"
#include "model/sim/run.h"
#include "tests/support/export_cases.h"
#include "tests/support/model_cases.h"
#include "tests/support/paths.h"

#include <QCoreApplication>

using namespace binpoint;
using namespace binpoint::test;

namespace {

/// The last three cells of a row.
std::string costOnM4(const Project& project, const Dataset& raw)
{
    const Program program = fixedProgram(project);
    const Dataset calls = preprocessed(firstSamples(raw, 20), {}, *program.graph);
    const Verification verification = verify(program, {.target = Target::CortexM4}, &calls);
    if (!verification.passed())
        refuse("not exact: {}", verification.firstMismatch);
    return fmt::format("{} | {} | {} |", *verification.instructions, verification.flashBytes, verification.arenaBytes);
}

void printQuantized(const std::string& name, const Path& file)
{
    const Model model = importCase(file);
    const Dataset samples = caseInputs(file, *model.graph);
    const Project project = calibrated({.choices = {{Method::Keep}}}, model, {});
    const QJsonValue own = caseFacts(file)["own_sqnr_db"];
    fmt::print("| {} | {} | {:.1f} | {}\n", name, own.isDouble() ? fmt::format("{:.1f}", own.toDouble()) : "",
               worstSqnr(fixedOutputs(project, samples), run({model.graph}, samples)), costOnM4(project, samples));
}

void printFloat(const std::string& name, const Path& file)
{
    const Project project = quantizedCase(file);
    const Project wide = replanned(project, {withWidths(project.choices.settings, 16)});
    const Dataset samples = caseInputs(file, *project.calibration->graph);
    fmt::print("| {} | {:.1f} | {:.1f} | {:.1f} | {}\n", name, caseFacts(file)["peer_sqnr_db"].toDouble(),
               worstSqnr(fixedOutputs(project, samples), caseOutputs(file)),
               worstSqnr(fixedOutputs(wide, samples), caseOutputs(file)), costOnM4(project, samples));
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    try {
        fmt::print("| File | Its runtime | Kept | Instructions | Flash | Arena |\n|---|--:|--:|--:|--:|--:|\n");
        for (const char* name : {"okay-nabu", "micro-speech", "tflm-dtln"})
            printQuantized(name, corpusPath("published") / name / "model.tflite");
        for (const char* name : {"kws", "resnet8", "vww", "ad"})
            printQuantized(name, corpusPath("mlperf-tiny") / name / "reference-int8.tflite");
        fmt::print("\n| Model | int8 peer | Default | `--bits 16` | Instructions | Flash | Arena |\n"
                   "|---|--:|--:|--:|--:|--:|--:|\n");
        for (const char* name : {"silero-vad", "gtcrn", "dtln-1", "go1-policy"})
            printFloat(name, corpusPath("published") / name / "model.onnx");
        printFloat("blazeface", corpusPath("published/blazeface/model.tflite"));
        return 0;
    } catch (const Error& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
