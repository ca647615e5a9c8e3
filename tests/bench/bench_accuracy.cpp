// Prints the tables of docs/accuracy.md and docs/nnom.md. Every plan is made from the calibration set, and measured on
// the test set.

#include "codegen/c/footprint.h"
#include "codegen/verify/verify.h"
#include "model/analysis/comparison.h"
#include "tests/support/trained_models.h"

#include <QCoreApplication>

#include <chrono>

using namespace binpoint;
using test::TrainedModel;

namespace {

Comparison onTestSet(const TrainedModel& trained, const Project& project)
{
    return Comparator(project.calibration->graph, trained.test, 0).compare(fixedProgram(project), {.layers = false});
}

Project withSettings(const Project& project, Settings settings)
{
    return replanned(project, {settings});
}

/// "+2.1 %"
std::string growthText(std::int64_t from, std::int64_t to)
{
    return fmt::format("{:+.1f} %", 100.0 * static_cast<double>(to - from) / static_cast<double>(from));
}

/// What the default plan costs beside the narrow one, as cells.
std::string priceCells(const Project& narrow, const Project& automatic)
{
    const auto on = [](const Project& project, Target target) {
        return verify(fixedProgram(project), {.target = target});
    };
    const auto timeText = [](const Verification& from, const Verification& to) {
        return growthText(from.instructions.value_or(0), to.instructions.value_or(0));
    };
    const Verification from = on(narrow, Target::CortexM4);
    const Verification to = on(automatic, Target::CortexM4);
    return fmt::format("{} | {} | {:+} | {:+}", timeText(from, to),
                       timeText(on(narrow, Target::CortexM55), on(automatic, Target::CortexM55)),
                       to.arenaBytes - from.arenaBytes, to.flashBytes - from.flashBytes);
}

void printLeads(const std::vector<std::string>& names)
{
    // The better of TFLite 2.19's and onnxruntime 1.24's int8, calibrated on the same samples.
    const std::map<std::string, double> peers{{"kws", 28.4}, {"resnet8", 21.7}, {"ad", 39.8},
                                              {"sww", 32.9}, {"lenet", 38.2},   {"mobilenet", 30.8}};
    fmt::print(
        "| Model | Best int8 peer | 8 bits throughout | Default | Lead | Time, M4 | Time, M55 | Arena | Flash |\n"
        "|---|--:|--:|--:|--:|--:|--:|--:|--:|\n");
    std::array<double, 3> sums{};
    double count = 0;
    for (const std::string& name : names) {
        if (!peers.contains(name))
            continue;
        const TrainedModel trained(name);
        const Project automatic = trained.quantized();
        Settings eightBits = withWidths({}, 8);
        eightBits.ioBits = 8;
        const Project narrow = withSettings(automatic, eightBits);
        const std::array figures{peers.at(name), onTestSet(trained, narrow).sqnrDb,
                                 onTestSet(trained, automatic).sqnrDb};
        std::ranges::transform(sums, figures, sums.begin(), std::plus{});
        ++count;
        fmt::print("| {} | {:.1f} | {:.1f} | **{:.1f}** | {:.1f} | {} |\n", name, figures[0], figures[1], figures[2],
                   figures[2] - figures[0], priceCells(narrow, automatic));
    }
    if (count > 0)
        fmt::print("| Average | {:.1f} | {:.1f} | **{:.1f}** | {:.1f} | | | | |\n", sums[0] / count, sums[1] / count,
                   sums[2] / count, (sums[2] - sums[0]) / count);
}

void printMethods(const std::vector<std::string>& names)
{
    fmt::print("\n| Model | `auto` | `mse` | `kld` | `minmax` | `--bits 16` | `quantize` takes |\n"
               "|---|---|---|---|---|---|---|\n");
    for (const std::string& name : names) {
        const TrainedModel trained(name);
        const auto cell = [&](const Project& project) {
            const Comparison result = onTestSet(trained, project);
            return name == "ad" ? fmt::format("{:.1f}", result.sqnrDb)
                                : fmt::format("{:.1f} ({:.1f} %)", result.sqnrDb, result.agreementPct);
        };
        const auto start = std::chrono::steady_clock::now();
        const Project automatic = trained.quantized();
        const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
        const Project plain = trained.quantized({{Method::Mse}});
        const auto by = [&](Method method) { return cell(withSettings(plain, {method})); };
        fmt::print("| {} | {} | {} | {} | {} | {} | {:.1f} s |\n", name, cell(automatic), cell(plain), by(Method::Kld),
                   by(Method::MinMax), cell(withSettings(automatic, withWidths({}, 16))), time.count());
    }
}

void printTuning(const std::vector<std::string>& names)
{
    fmt::print(
        "\n| Model | Asked for | Reached | 16-bit bytes | With every activation in 16 bits |\n|---|---|---|---|---|\n");
    for (const std::string& name : names) {
        if (name != "kws" && name != "mobilenet")
            continue;
        const TrainedModel trained(name);
        const Project project = trained.quantized();
        const double wanted = onTestSet(trained, project).sqnrDb + 4;
        const TuneResult result = tune(*project.calibration, project.choices, trained.calibration,
                                       {.minSqnrDb = wanted}, [](const Program& program) {
                                           const Footprint memory = footprint(program, {});
                                           return MemoryUse{memory.flashBytes, memory.arenaBytes};
                                       });
        Choices choices = project.choices;
        choices.tuning = result.curve[result.chosen].tuning;
        const Project wide =
            withSettings(project, {.activationBits = 16, .activationBitsGiven = true, .weightBitsGiven = true});
        fmt::print("| {} | {:.1f} dB | {:.1f} dB | {} | {} bytes, {:.1f} dB |\n", name, wanted,
                   onTestSet(trained, replanned(project, choices)).sqnrDb, result.curve[result.chosen].wideBytes,
                   wideBytes(*wide.calibration->graph, wide.plan), onTestSet(trained, wide).sqnrDb);
    }
}

void printNnom(const std::vector<std::string>& names)
{
    const std::map<std::string, std::string> classic{{"kws", "96.5 %"}, {"resnet8", "92.2 %"}, {"mobilenet", "93.1 %"}};
    fmt::print("\n| Model | Agreement | NNoM's classic method | SQNR before any softmax |\n|---|---|---|---|\n");
    for (const std::string& name : names) {
        const TrainedModel trained(name);
        const Comparison result = onTestSet(trained, trained.quantized({{.profile = Profile::Nnom}}));
        fmt::print("| {} | {} | {} | {:.1f} dB |\n", name,
                   name == "ad" ? "-" : fmt::format("{:.1f} %", result.agreementPct),
                   classic.contains(name) ? classic.at(name) : "-", result.logitSqnrDb);
    }
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    std::vector<std::string> names(argv + 1, argv + argc);
    if (names.empty())
        names = {"kws", "resnet8", "ad", "sww", "lenet", "mobilenet", "gru"};
    printLeads(names);
    printMethods(names);
    printTuning(names);
    printNnom(names);
}
