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
    const auto inFloat = std::make_shared<const Program>(floatProgram(revision.graph(), revision.project));
    Figures figures{revision.isCalibrated() ? std::make_shared<const Program>(fixedProgram(revision.project))
                                            : inFloat};
    const Program& exported = exportsFloat(revision) ? *inFloat : *figures.program;
    figures.exportProblems = exportProblems(exported, options);
    figures.footprint = footprintIfC(exported, options, revision.project.flashCorrection);
    return figures;
}

void setComparison(Figures& figures, const Revision& revision, std::shared_ptr<const Comparison> comparison)
{
    figures.partial = comparison->samples < revision.inputs->count;
    figures.assessment = std::make_shared<const Assessment>(
        assess({*revision.graph(), outputParts(*revision.project.calibration), *revision.inputs, *comparison},
               revision.project.task));
    figures.comparison = std::move(comparison);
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
    const bool isKnown = m_evaluated && !last.partial && haveSameResults(*m_evaluated, *revision) &&
                         m_evaluated->project.task == revision->project.task;
    m_job.start(
        tr("Simulating"),
        [revision, known = isKnown ? last : Figures(), comparator = m_comparator](const Progress& progress) {
            Figures figures = exportFigures(*revision);
            figures.comparison = known.comparison;
            figures.assessment = known.assessment;
            figures.verdict = known.verdict;
            if (revision->isCalibrated() && !revision->isMeasured() && !revision->inputs)
                figures.verdict = std::make_shared<const Verdict>(verdictWithoutSamples(revision->project));
            if (comparator && !known.comparison) {
                const int count = firstSampleCount(*revision->graph());
                const CompareOptions first{.sampleLimit = count, .remember = count >= revision->inputs->count};
                setComparison(
                    figures, *revision,
                    std::make_shared<const Comparison>(comparator->compare(*figures.program, first, progress)));
            }
            return figures;
        },
        [this, revision](const Figures& figures) {
            m_evaluated = revision;
            adopt(figures);
        });
}

void Evaluator::adopt(const Figures& figures)
{
    if (figures.comparison && !figures.verdict)
        m_job.start(
            figures.partial ? tr("Simulating") : tr("Judging"),
            [figures, revision = m_evaluated, comparator = m_comparator](const Progress& progress) {
                Figures next = figures;
                if (figures.partial)
                    setComparison(
                        next, *revision,
                        std::make_shared<const Comparison>(comparator->compare(*figures.program, {}, progress)));
                else
                    next.verdict = std::make_shared<const Verdict>(
                        verdictOn(*revision, {*figures.comparison, *figures.assessment}, progress));
                return next;
            },
            [this](const Figures& next) { adopt(next); });
    m_workspace.setFigures(figures);
}

} // namespace binpoint::ui
