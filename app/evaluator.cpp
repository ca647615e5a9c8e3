#include "app/evaluator.h"

#include <algorithm>

namespace binpoint::ui {
namespace {

/// As many as take about 30 ms on one core.
int firstSampleCount(const Graph& graph)
{
    constexpr std::int64_t budget = 60'000'000;
    constexpr std::int64_t costOfAnElement = 40; // in multiply-accumulates, for rescaling and comparing it
    std::int64_t cost = macs(graph) + 1;
    for (const NodeId id : graph.layers())
        cost += costOfAnElement * graph[id].size() * graph.repeats(id);
    return static_cast<int>(std::clamp<std::int64_t>(budget / cost, 1, 100'000));
}

Figures exportFigures(const Revision& revision)
{
    const ExportOptions options = ExportSettings::of(revision.project).options;
    const auto inFloat =
        std::make_shared<const Program>(floatProgram(revision.graph(), revision.project.preprocessing));
    Figures figures{revision.isCalibrated() ? std::make_shared<const Program>(fixedProgram(revision.project))
                                            : inFloat};
    const Program& exported = exportsFloat(revision) ? *inFloat : *figures.program;
    figures.exportProblems = exportProblems(exported, options);
    figures.footprint = footprintIfC(exported, options);
    return figures;
}

} // namespace

Evaluator::Evaluator(Workspace& workspace) : m_workspace(workspace), m_job(workspace.jobs())
{
    connect(&workspace, &Workspace::changed, this, [this](Workspace::Changes changes) {
        if (changes & Workspace::NewRevision)
            evaluate();
    });
    connect(&m_job, &Job::failed, this, [this](const QString& message) {
        m_workspace.setFigures({.exportProblems = {{Problem::Severity::Error, "", message.toStdString()}}});
        emit m_workspace.failed(message);
    });
}

void Evaluator::evaluate()
{
    const auto revision = m_workspace.revision();
    if (!m_cached || m_cached->graph() != revision->graph() || m_cached->inputs != revision->inputs) {
        const bool comparable = revision->isCalibrated() && revision->inputs;
        m_comparator = comparable ? std::make_shared<Comparator>(revision->graph(), revision->inputs) : nullptr;
        m_cached = revision;
    }
    if (!revision->graph())
        return m_job.drop();

    const Figures& last = *m_workspace.figures();
    const auto known =
        m_evaluated && !last.partial && haveSameResults(*m_evaluated, *revision) ? last.comparison : nullptr;
    m_job.start(
        tr("Simulating"),
        [revision, known, comparator = m_comparator](const Progress& progress) {
            Figures figures = exportFigures(*revision);
            figures.comparison = known;
            if (comparator && !known) {
                const int count = firstSampleCount(*revision->graph());
                figures.partial = count < revision->inputs->count;
                figures.comparison = std::make_shared<const Comparison>(comparator->compare(
                    *figures.program, {.sampleLimit = count, .remember = !figures.partial}, progress));
            }
            return figures;
        },
        [this, revision](const Figures& figures) {
            m_evaluated = revision;
            if (figures.partial)
                compareAll(figures);
            m_workspace.setFigures(figures);
        });
}

void Evaluator::compareAll(const Figures& first)
{
    m_job.start(
        tr("Simulating"),
        [first, comparator = m_comparator](const Progress& progress) {
            Figures figures = first;
            figures.comparison =
                std::make_shared<const Comparison>(comparator->compare(*figures.program, {}, progress));
            figures.partial = false;
            return figures;
        },
        [this](Figures figures) { m_workspace.setFigures(std::move(figures)); });
}

} // namespace binpoint::ui
