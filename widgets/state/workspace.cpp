#include "widgets/state/workspace.h"

#include "model/project/project_file.h"
#include "widgets/look/text.h"

#include <algorithm>

namespace binpoint::ui {
namespace {

/// The first layer with weights has the most to show.
std::optional<NodeId> firstSelection(const Graph& graph)
{
    const std::vector<NodeId> layers = graph.layers();
    const auto weighted = std::ranges::find_if(layers, [&](NodeId id) { return graph[id].weights() != nullptr; });
    if (layers.empty())
        return std::nullopt;
    return weighted != layers.end() ? *weighted : layers.back();
}

} // namespace

FormatChange pointMove(int places)
{
    return [places](QFormat format) { return withPointMoved(format, places); };
}

std::function<OutputGuard()> Workspace::guardMaker() const
{
    return [revision = m_revision, file = m_projectFile] {
        return guardOf(revision->project, revision->model.get(), file);
    };
}

void Workspace::setRevision(std::shared_ptr<const Revision> revision)
{
    const std::shared_ptr<const Revision> old = std::exchange(m_revision, std::move(revision));
    const std::shared_ptr<const Graph> graph = m_revision->graph();
    Changes changes = NewRevision | NewFigures;
    if (figuresAreFinal())
        m_previous = m_figures;
    m_stale = graph != nullptr;

    if (m_revision->inputs != old->inputs) {
        m_sample = 0;
        changes |= NewSample;
    }
    if (m_revision->rawInputs() != old->rawInputs()) { // figures on other samples say nothing about an edit
        m_previous = std::make_shared<Figures>();
        if (m_baseline)
            m_baseline->figures = std::make_shared<Figures>(Figures{.footprint = m_baseline->figures->footprint});
    }
    if (graph != old->graph() || m_revision->inputs != old->inputs)
        m_figures = std::make_shared<Figures>();
    if (graph != old->graph() || m_revision->model != old->model) {
        m_block.reset();
        if (m_savedLayer)
            m_savedLayer = findSavedLayer(old->model->savedLayers[*m_savedLayer].name);
        if (m_node)
            m_node = graph ? graph->find((*old->graph())[*m_node].name) : std::nullopt;
        if (graph && !m_node && !m_savedLayer)
            m_node = firstSelection(*graph);
        changes |= NewSelection;
    }
    emit changed(changes);
}

void Workspace::setFigures(Figures figures)
{
    m_figures = std::make_shared<Figures>(std::move(figures));
    m_stale = false;
    emit changed(NewFigures);
}

void Workspace::setBaseline(std::optional<Baseline> baseline)
{
    m_baseline = std::move(baseline);
    emit changed(NewFigures);
}

void Workspace::reset(std::shared_ptr<const Revision> revision)
{
    m_figures = m_previous = std::make_shared<Figures>();
    m_baseline.reset();
    m_node.reset();
    m_savedLayer.reset();
    setRevision(std::move(revision));
}

std::vector<NodeId> Workspace::selectedNodes() const
{
    return m_block ? m_block->nodes : m_node ? std::vector{*m_node} : std::vector<NodeId>();
}

void Workspace::select(std::optional<NodeId> node, std::optional<int> savedLayer, std::optional<SelectedBlock> block)
{
    if (node == m_node && savedLayer == m_savedLayer && block == m_block)
        return;
    m_node = node;
    m_savedLayer = savedLayer;
    m_block = std::move(block);
    emit changed(NewSelection);
}

std::optional<int> Workspace::findSavedLayer(const std::string& name) const
{
    if (!m_revision->model)
        return std::nullopt;
    const std::vector<SavedLayer>& layers = m_revision->model->savedLayers;
    const auto found = std::ranges::find(layers, name, &SavedLayer::name);
    return found == layers.end() ? std::nullopt : std::optional(static_cast<int>(found - layers.begin()));
}

void Workspace::selectSavedLayer(int index)
{
    const auto graph = m_revision->graph();
    select(graph ? graph->find(m_revision->model->savedLayers[index].name) : std::nullopt, index);
}

void Workspace::selectLayer(const std::string& name)
{
    const auto graph = m_revision->graph();
    if (const auto node = graph ? graph->find(name) : std::nullopt)
        selectNode(*node);
    else if (const auto saved = findSavedLayer(name))
        selectSavedLayer(*saved);
}

void Workspace::selectSample(int index)
{
    if (std::exchange(m_sample, index) != index)
        emit changed(NewSample);
}

void Workspace::pinEach(const std::vector<NodeId>& nodes, Tensor tensor, const Pin& pin)
{
    if (!m_revision->isCalibrated())
        return;
    const Project& project = m_revision->project;
    const Graph& graph = *project.calibration->graph;
    Choices choices = project.choices;
    const bool accepted = attempt([&] {
        for (const NodeId id : nodes)
            if (tensor == Tensor::Output ? !graph[id].isIndex : graph[id].weights() != nullptr)
                choices = pin(std::move(choices), graph, id, project.plan.nodes[id]);
    });
    if (accepted)
        editChoices(tensor == Tensor::Output ? tr("format change") : tr("weight format change"), choices);
}

void Workspace::editFormats(const std::vector<NodeId>& nodes, Tensor tensor, const FormatChange& change)
{
    pinEach(nodes, tensor, [&](Choices choices, const Graph& graph, NodeId id, NodePlan plan) {
        if (tensor == Tensor::Output)
            return withOutputFormat(std::move(choices), graph, graph[id].name, change(plan.format));
        const QFormat before = widestFormat(plan.weights);
        const std::optional<QFormat> after = change(before);
        if (!after)
            return withWeightFormat(std::move(choices), graph, graph[id].name, {});
        plan.weights = plainFormats(plan.weights);
        plan.weights.bits = after->bits;
        for (int& fraction : plan.weights.fractions)
            fraction += after->fraction - before.fraction;
        // So few bits do better with a range of their own than with the one that holds every weight.
        if (after->bits == 4 && before.bits != 4) {
            Choices tried = withWeightFormat(choices, graph, graph[id].name, {});
            tried.tuning.weightBits[graph[id].name] = 4;
            plan = makePlan(*m_revision->project.calibration, tried).nodes[id];
        }
        return withChannelFormats(std::move(choices), graph, id, plan);
    });
}

void Workspace::editFormats(const std::vector<NodeId>& nodes, Tensor tensor, std::optional<QFormat> format)
{
    pinEach(nodes, tensor, [&](Choices choices, const Graph& graph, NodeId id, const NodePlan&) {
        return (tensor == Tensor::Output ? withOutputFormat : withWeightFormat)(std::move(choices), graph,
                                                                                graph[id].name, format);
    });
}

void Workspace::editFormats(const std::vector<NodeId>& nodes, Tensor tensor, const QString& text)
{
    const QString typed = text.trimmed().toUpper();
    std::optional<QFormat> format;
    if (typed.isEmpty() || typed == "AUTO" ||
        attempt([&] { format = QFormat::parseFor(typed.toStdString(), tensor == Tensor::Weights); }))
        editFormats(nodes, tensor, format);
}

void Workspace::editExportSettings(const ExportSettings& settings)
{
    const Project project = settings.storedIn(m_revision->project);
    if (project.exportOptions != m_revision->project.exportOptions)
        editProject(tr("export settings"), project);
}

void Workspace::mend(const Finding& finding)
{
    if (finding.remedy)
        editChoices(tr("fix"), Choices(*finding.remedy)); // a copy, as the edit replaces the figures
    else
        emit dataWanted();
}

bool Workspace::attempt(const std::function<void()>& action)
{
    try {
        action();
        return true;
    } catch (const std::exception& exception) {
        emit failed(failureText(exception));
        return false;
    }
}

void Workspace::saveFile(const Path& path, std::function<std::string(const Progress&)> make)
{
    auto* job = new Job(m_jobs); // one each, since a later file must not cancel an earlier one
    job->setParent(this);
    connect(job, &Job::failed, this, &Workspace::failed);
    connect(job, &Job::failed, job, &QObject::deleteLater);
    connect(job, &Job::cancelled, job, &QObject::deleteLater);
    job->start(
        tr("Writing %1").arg(pathText(path.filename())),
        [path, make = std::move(make), makeGuard = guardMaker()](const Progress& progress) {
            const OutputGuard guard = makeGuard();
            guard.check(path);
            guard.write(path, make(progress));
            return path;
        },
        [this, job](const Path& written) {
            job->deleteLater();
            emit wrote(written);
        });
}

} // namespace binpoint::ui
