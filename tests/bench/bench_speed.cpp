// Instructions, flash and arena of the MLPerf Tiny models on the three emulated cores, beside CMSIS-NN's.
//
//     bench_speed [--layers] [--time] [MODEL]... [TARGET]...
//
// It exits with 1 if an export differs from the simulator.

#include "codegen/verify/verify.h"
#include "model/base/limits.h"
#include "model/calibrate/calibrate.h"
#include "model/calibrate/refine.h"
#include "model/import/importer.h"
#include "model/passes/passes.h"
#include "model/quant/lower.h"
#include "tests/support/paths.h"

#include <QCoreApplication>

#include <algorithm>
#include <set>

using namespace binpoint;

namespace {

constexpr std::array targets{Target::CortexM4, Target::CortexM55, Target::CortexM0};

/// CMSIS-NN called directly on the int8 TFLite files, as docs/speed.md describes.
struct Peer {
    std::int64_t instructions = 0;
    std::int64_t flashBytes = 0;
    std::int64_t arenaBytes = 0;
};

struct Case {
    std::string model;
    std::array<Peer, targets.size()> peers;
    bool dropDeadChannels = true;
};

std::vector<Case> cases()
{
    const std::array<Peer, 3> vww{
        {{22'599'489, 267'868, 73'728}, {6'160'025, 263'924, 73'728}, {73'851'379, 266'624, 73'728}}};
    return {{"kws", {{{7'222'662, 51'968, 16'000}, {1'731'077, 48'024, 20'464}, {24'706'497, 50'036, 16'000}}}},
            {"resnet8", {{{27'133'024, 100'832, 49'728}, {4'518'255, 95'188, 49'728}, {94'793'590, 99'096, 49'728}}}},
            {"vww", vww},
            {"vww", vww, false},
            {"ad", {{{570'156, 276'328, 768}, {60'736, 274'316, 768}, {1'758'862, 275'764, 768}}}}};
}

/// The default plan, and the first of the samples that it was calibrated on.
std::pair<Program, Dataset> prepare(const Case& benchmark)
{
    const Path folder = test::corpusPath("mlperf-tiny") / benchmark.model;
    const Path file = folder / "model.onnx";
    const auto graph =
        std::make_shared<const Graph>(deploy(importOnnx(file, readFile(file, limits::modelBytes), {}).graph));
    const Dataset samples = loadDataset({{folder / "calib.npy"}}, *graph);
    const Choices choices;
    const Calibration calibration = benchmark.dropDeadChannels ? calibrate(graph, samples, choices)
                                                               : calibrateWithRefinements(graph, samples, choices, {});
    const std::span<const float> first = samples.sample(0, 0);
    return {lower(calibration, makePlan(calibration, choices), choices.settings), {1, {{first.begin(), first.end()}}}};
}

void printLayers(const Program& program, const Verification& verification)
{
    const Graph& graph = *program.graph;
    for (const LayerVerdict& layer : verification.layers) {
        const Node& node = graph[layer.node];
        fmt::print("    {:<32} {:<12} {:<8} {:>10} MACs {:>10} instructions\n", summary(node),
                   describe(withoutBatch(node.shape)), program.format(layer.node).text(), macs(graph, layer.node),
                   layer.instructions.value_or(0));
    }
}

double ratio(std::int64_t a, std::int64_t b)
{
    return static_cast<double>(a) / static_cast<double>(b);
}

/// A row of the table of estimates.
std::string timeRow(const std::string& model, const Program& program, const Dataset& sample)
{
    const auto verified = [&](const ExportOptions& options) {
        Verification verification = verify(program, options, &sample);
        if (!verification.passed())
            refuse("{} is not exact: {}", model, verification.firstMismatch);
        return verification;
    };
    std::string row = "| " + model;
    for (const Board* board : {findBoard("nucleo-l4r5zi"), findBoard("m0plus-64")})
        row +=
            fmt::format(" | {:.2f}", verified({.target = board->target, .board = *board}).microseconds.value() / 1000);
    return row + fmt::format(" | {} |\n", verified({.target = Target::Rv32}).instructions.value());
}

bool measure(const std::set<std::string>& words)
{
    const auto isChosen = [&](const std::string& name, const auto& all, auto nameOf) {
        return words.contains(name) ||
               std::ranges::none_of(all, [&](const auto& x) { return words.contains(nameOf(x)); });
    };
    bool exact = true;
    std::string times;
    fmt::print("| Model | Target | Instructions | Speed-up | Flash | of CMSIS-NN's | Arena | of CMSIS-NN's | Stack |\n"
               "|---|---|--:|--:|--:|--:|--:|--:|--:|\n");
    for (const Case& benchmark : cases()) {
        if (!isChosen(benchmark.model, cases(), [](const Case& each) { return each.model; }))
            continue;
        const auto [program, sample] = prepare(benchmark);
        if (benchmark.dropDeadChannels && words.contains("--time"))
            times += timeRow(benchmark.model, program, sample);
        for (std::size_t core = 0; core < targets.size(); ++core) {
            const std::string target = targetNames[targets[core]];
            if (!isChosen(target, targets, [](Target each) { return targetNames[each]; }))
                continue;
            const Verification verification = verify(program, {.target = targets[core]}, &sample);
            const Peer& peer = benchmark.peers[core];
            fmt::print("| {}{} | `{}` | {} | {:.2f} | {} | {:.1f} % | {} | {:.0f} % | {} |{}\n", benchmark.model,
                       benchmark.dropDeadChannels ? "" : ", all channels", target, *verification.instructions,
                       ratio(peer.instructions, *verification.instructions), verification.flashBytes,
                       100 * ratio(verification.flashBytes, peer.flashBytes), verification.arenaBytes,
                       100 * ratio(verification.arenaBytes, peer.arenaBytes), *verification.stackBytes,
                       verification.passed() ? "" : " NOT EXACT: " + verification.firstMismatch);
            if (words.contains("--layers"))
                printLayers(program, verification);
            std::fflush(stdout);
            exact = exact && verification.passed();
        }
    }
    if (!times.empty())
        fmt::print("\n| Model | `nucleo-l4r5zi`, ms | `m0plus-64`, ms | `rv32`, instructions |\n|---|--:|--:|--:|\n{}",
                   times);
    return exact;
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    try {
        return measure({argv + 1, argv + argc}) ? 0 : 1;
    } catch (const Error& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
