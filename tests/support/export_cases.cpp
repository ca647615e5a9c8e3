#include "tests/support/export_cases.h"

#include "model/calibrate/calibrate.h"
#include "model/data/numpy.h"
#include "model/passes/passes.h"
#include "model/quant/lower.h"
#include "tests/support/awkward_graphs.h"
#include "tests/support/model_cases.h"
#include "tests/support/paths.h"
#include "tests/support/random_graph.h"
#include "tests/support/trained_models.h"

#include <QDir>
#include <QTest>

namespace binpoint::test {

ExportCase::ExportCase(const QString& source)
{
    const Path path = source.toStdString();
    if (path.has_extension()) {
        graph = importCase(path).graph;
        calibration = samples = caseInputs(path, *graph);
        if (const Path file = path.parent_path() / "calib.npy"; exists(file))
            calibration = loadDataset({{file}}, *graph);
    } else if (awkwardGraphs().contains(source.toStdString())) {
        graph = std::make_shared<const Graph>(deploy(awkwardGraphs().at(source.toStdString())));
        calibration = samples = randomSamples(*graph, elementCount((*graph)[0].shape) > 10'000 ? 2 : 32, 1);
    } else if (source.front().isDigit()) {
        graph = std::make_shared<const Graph>(deploy(randomGraph(source.toUInt())));
        calibration = samples = randomSamples(*graph, 32, source.toUInt());
        isRandom = true;
    } else {
        const TrainedModel trained(path.string());
        const bool isThorough = qEnvironmentVariableIsSet("BINPOINT_ALL_SAMPLES");
        graph = trained.model.graph;
        calibration = isThorough ? trained.calibration : firstSamples(trained.calibration, 32);
        samples = isThorough ? *trained.test : firstSamples(*trained.test, 200);
        isTrained = true;
    }
}

Program ExportCase::fixed(const Settings& settings) const
{
    const Calibration measured = calibrate(graph, calibration, {settings});
    const Plan plan = makePlan(measured, {settings});
    refuseIfErrors("the plan cannot be used", plan.problems);
    return lower(measured, plan, settings);
}

void addRandomExportRows()
{
    QTest::addColumn<QString>("path");
    for (const auto& [name, graph] : awkwardGraphs())
        QTest::newRow(name.c_str()) << QString::fromStdString(name);
    const int count = std::max(60, qEnvironmentVariableIntValue("BINPOINT_EXPORT_SEEDS"));
    for (int seed = 0; seed < count; ++seed)
        if (!randomGraph(seed).isStateful())
            QTest::addRow("seed %d", seed) << QString::number(seed);
}

void addAllExportRows()
{
    addRandomExportRows();
    if (!exists(corpusPath()))
        return;
    addModelRows(corpusPath("pytorch"));
    for (const QFileInfo& folder : QDir(corpusPath("keras")).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot)) {
        const QString name = folder.fileName();
        const QDir files(folder.filePath());
        if (!name.startsWith("refuse") && !name.startsWith("stateful"))
            QTest::newRow(qPrintable(name)) << files.filePath(files.exists("model.h5") ? "model.h5" : "model.keras");
    }
    for (const char* name : {"kws", "resnet8", "vww", "sww", "ad", "lenet", "mobilenet", "gru"})
        QTest::newRow(name) << name;
}

Dataset firstSamples(Dataset samples, int count)
{
    count = std::min(count, samples.count);
    for (std::vector<float>& values : samples.inputs)
        values.resize(values.size() / samples.count * count);
    return {count, samples.inputs};
}

bool PythonRuntime::isAvailable(const char* variable)
{
    return !qEnvironmentVariableIsEmpty(variable);
}

PythonRuntime::PythonRuntime(const Path& script, const QStringList& arguments, const char* variable)
    : m_python(qEnvironmentVariable(variable)),
      m_arguments(QStringList{QString::fromStdString(script.string())} + arguments)
{
}

PythonRuntime::~PythonRuntime()
{
    m_process.closeWriteChannel();
    m_process.waitForFinished();
}

std::vector<Array> PythonRuntime::run(const std::vector<OutputFile>& files, const Graph& graph, const Dataset& samples)
{
    if (m_process.state() == QProcess::NotRunning)
        m_process.start(m_python, m_arguments);
    const Path folder = m_folder.path().toStdString();
    std::vector<NamedArray> inputs;
    for (std::size_t i = 0; i < samples.inputs.size(); ++i)
        inputs.push_back(
            {graph.inputs[i].name, {{samples.count, graph[graph.inputs[i].node].size()}, samples.inputs[i]}});
    writeFiles(folder, files);
    writeFile(folder / "inputs.npz", npzBytes(inputs));

    m_process.write(m_folder.path().toUtf8() + '\n');
    while (!m_process.canReadLine() && m_process.waitForReadyRead(-1)) {
    }
    if (const QByteArray answer = m_process.readLine().trimmed(); answer != "done")
        refuse("{}", (answer.isEmpty() ? m_process.readAllStandardError().right(1000) : answer).toStdString());
    std::vector<Array> outputs;
    for (NamedArray& output : readNpz(folder / "outputs.npz"))
        outputs.push_back(std::move(output.array));
    return outputs;
}

} // namespace binpoint::test
