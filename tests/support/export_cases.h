#pragma once

#include "model/program/program.h"
#include "model/quant/settings.h"

#include <QProcess>
#include <QTemporaryDir>

/// For tests that hand an export to the runtime that it is meant for.
namespace binpoint::test {

/// A model with samples to calibrate on and samples to run.
struct ExportCase {
    /// By a row's path: a case's model file, a trained or awkward model's name, or the seed of a random graph.
    /// A case with a calib.npy is calibrated on that. A trained model gets only the first of its samples, unless
    /// BINPOINT_ALL_SAMPLES is set.
    explicit ExportCase(const QString& source);
    ExportCase(std::shared_ptr<const Graph> model, const Dataset& data)
        : graph(std::move(model)), calibration(data), samples(data)
    {
    }

    Program fixed(const Settings& settings) const;

    std::shared_ptr<const Graph> graph;
    Dataset calibration;
    Dataset samples;
    bool isRandom = false;
    bool isTrained = false;
};

/// Adds the column "path", and rows for the awkward graphs and for random ones that keep no state between calls.
void addRandomExportRows();
/// Adds these and, if the corpus is there, its models that keep no such state.
void addAllExportRows();

Dataset firstSamples(Dataset samples, int count);

/// A Python script that runs one exported model after another, so that its imports are paid for once. For each line of
/// its input it runs the model in that folder on inputs.npz, writes outputs.npz, and answers "done" or what went wrong.
class PythonRuntime {
public:
    /// Whether the variable names an interpreter.
    static bool isAvailable(const char* variable = "BINPOINT_PYTHON");

    explicit PythonRuntime(const Path& script, const QStringList& arguments = {},
                           const char* variable = "BINPOINT_PYTHON");
    ~PythonRuntime();

    /// Refuses with the script's answer if that is not "done".
    std::vector<Array> run(const std::vector<OutputFile>& files, const Graph& graph, const Dataset& samples);

private:
    QString m_python;
    QStringList m_arguments;
    QTemporaryDir m_folder;
    QProcess m_process;
};

} // namespace binpoint::test
