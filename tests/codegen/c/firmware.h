#pragma once

#include "codegen/export.h"
#include "codegen/verify/tool.h"
#include "codegen/verify/verify.h"
#include "model/calibrate/calibrate.h"
#include "model/compose/builder.h"
#include "model/passes/passes.h"
#include "model/quant/lower.h"
#include "tests/support/random_graph.h"
#include "tests/support/tools.h"

#include <QDir>
#include <QTemporaryDir>
#include <QTest>

#include <random>

// What the tests of the generated C share: small programs, and building an export into a program of one's own.

namespace binpoint::test {

using c::operator+;

/// The kernel's shape is [outputs, ...].
inline Weights someWeights(const Shape& shape, unsigned seed = 1)
{
    std::mt19937 random(seed);
    const auto next = [&random] { return static_cast<float>(random() % 2001) / 1000 - 1; };
    Weights weights{{shape, std::vector<float>(elementCount(shape))}, std::vector<float>(shape.front())};
    const std::size_t depth = weights.kernel.values.size() / shape.front();
    for (std::size_t i = 0; i < weights.kernel.values.size(); ++i)
        weights.kernel.values[i] =
            next() * static_cast<float>(1 + i / depth % 3) / std::sqrt(static_cast<float>(depth));
    std::ranges::generate(weights.bias, next);
    return weights;
}

/// A 3x3 window that keeps the size.
inline Window sameWindow()
{
    return Window(2, {.size = 3, .padBefore = 1, .padAfter = 1});
}

inline Program quantized(Graph graph, const FormatMap& formats = {}, const Preprocessing& preprocessing = {},
                         int weightBits = 8)
{
    const auto deployed = std::make_shared<const Graph>(deploy(std::move(graph)));
    const Choices choices{{.method = Method::MinMax, .weightBits = weightBits}, {formats}};
    const Calibration calibration = calibrate(deployed, randomSamples(*deployed, 4, 1), choices);
    return lower(calibration, makePlan(calibration, choices), choices.settings, preprocessing);
}

/// An input "image" of 6x5x3, then "conv" with a ReLU, and "classes".
inline Graph smallClassifier(unsigned seed = 1)
{
    Builder builder;
    builder.setLayer("image");
    NodeId x = builder.input("image", {1, 6, 5, 3});
    builder.setLayer("conv");
    x = builder.clamp(builder.conv(x, someWeights({8, 3, 3, 3}, seed), sameWindow()), 0);
    builder.setLayer("flatten");
    x = builder.reshape(x, {1, 240});
    builder.setLayer("classes");
    builder.output("classes", builder.dense(x, someWeights({5, 240}, seed)));
    return std::move(builder).finish();
}

/// Empty if the export passed.
inline QString faultOf(const Verification& verification)
{
    if (verification.valuesCompared == 0)
        return "nothing was compared";
    return verification.mismatches == 0 && !verification.selfTestPassed
               ? "the self-test failed"
               : QString::fromStdString(verification.firstMismatch);
}

inline QString faultOf(const Program& program, const ExportOptions& options, const VerifySettings& settings,
                       const Dataset* samples = nullptr)
{
    try {
        return faultOf(verify(program, options, settings, samples));
    } catch (const Error& error) {
        return error.what();
    }
}

/// A folder in which exports and a test's own C are built and run.
class Firmware {
public:
    Path folder() const { return QDir(m_folder.path()).filesystemPath(); }
    void add(const std::vector<OutputFile>& files) const { writeFiles(folder(), files); }

    /// The tool's output. Throws it if the tool fails.
    QString execute(const c::Command& command) const
    {
        const c::ToolResult result = c::runTool(command, folder(), std::chrono::minutes(5));
        if (!result.succeeded)
            throw Error(command.front() + " failed: " + result.output);
        return QString::fromStdString(result.output);
    }

    /// Builds the source as main.c, strictly, and returns what it prints.
    QString run(const std::string& source, const c::Command& compiler = {"cc", "-std=c99"}) const
    {
        add({{"main.c", source}});
        execute(compiler + c::Command{"-Wall", "-Wextra", "-pedantic", "-Werror", "main.c", "-lm", "-o", "main"});
        return execute({(folder() / "main").string()});
    }

private:
    QTemporaryDir m_folder;
};

} // namespace binpoint::test
