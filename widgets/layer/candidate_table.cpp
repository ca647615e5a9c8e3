#include "widgets/layer/candidate_table.h"

#include "model/base/units.h"
#include "model/data/subsets.h"
#include "model/quant/formats.h"
#include "widgets/look/text.h"

#include <mutex>

namespace binpoint::ui {
namespace {

std::vector<Column> candidateColumns(const std::array<Score, 4>& scores, QFormat current)
{
    const double leastKld = std::ranges::min(scores, {}, &Score::kld).kld;
    const double bestSqnr = std::ranges::max(scores, {}, &Score::sqnrDb).sqnrDb;
    return {
        {QObject::tr("Candidate"), Column::Text, 0,
         [=](int row) {
             return Cell{.text = toQt(scores[row].format.text()),
                         .tone = scores[row].format == current ? Tone::Accent : Tone::Normal,
                         .toolTip = QObject::tr("Click to pin the output to this format.")};
         },
         QObject::tr("A format of this width and sign that holds every value seen, and the three finer ones.")},
        {"KLD", Column::Number, 7,
         [=](int row) {
             const double kld = scores[row].kld;
             return Cell{QString::number(kld, 'f', kld < 10 ? 4 : 1), kld, kld == leastKld ? Tone::Good : Tone::Normal};
         },
         QObject::tr("Kullback-Leibler divergence between the float and the fixed-point histogram. Lower is better.")},
        {"SQNR", Column::Number, 7,
         [=](int row) {
             const double sqnr = scores[row].sqnrDb;
             return Cell{sqnrText(sqnr), sqnr, sqnr == bestSqnr ? Tone::Good : Tone::Normal};
         },
         terms::sqnr()},
        {QObject::tr("Clipped"), Column::Number, 8, [=](int row) { return clippedCell(scores[row].clippedShare); },
         terms::clipped()}};
}

} // namespace

/// Tries formats on a few calibration samples. It keeps the activations, so only what lies behind a layer runs again.
class CandidateTable::Trials {
public:
    explicit Trials(std::shared_ptr<const Revision> revision) : m_revision(std::move(revision)) {}

    bool isFor(const std::shared_ptr<const Revision>& revision) const { return revision == m_revision; }

    QString effectOf(NodeId id, QFormat format, const Progress& progress)
    {
        const std::scoped_lock turn(m_turn);
        const Project& project = m_revision->project;
        const Graph& graph = *project.calibration->graph;
        if (!m_now)
            prepare(progress);
        const Project tried = replanned(project, withOutputFormat(project.choices, graph, graph[id].name, format));
        refuseIfErrors("this format cannot be used", tried.plan.problems);
        const Assessment then = assessed(tried, false, progress);
        QString text =
            tr("Output SQNR %1 → %2").arg(sqnrText(m_now->fidelity.least()), sqnrText(then.fidelity.least()));
        if (const std::optional<std::string> title = then.agreementTitle())
            text += toQt(
                fmt::format("\n{} {} → {}", *title, percentText(m_now->agreementPct), percentText(then.agreementPct)));
        else
            text +=
                toQt(fmt::format("\nMax error {:.3g} → {:.3g}", m_now->fidelity.maxError(), then.fidelity.maxError()));
        return text + tr("\nOn %1 calibration samples").arg(m_samples->count);
    }

private:
    void prepare(const Progress& progress)
    {
        constexpr double effortBudget = 1e9;
        constexpr std::int64_t cacheBytes = std::int64_t{128} << 20;
        const auto graph = m_revision->graph();
        const auto count = static_cast<int>(std::clamp(effortBudget / effort(*graph), 8.0, 256.0));
        m_samples = std::make_shared<const Dataset>(thinned(m_revision->tuningSamples(), count, *graph));
        m_comparator.emplace(graph, m_samples, cacheBytes);
        m_now = assessed(m_revision->project, true, progress);
    }

    Assessment assessed(const Project& project, bool remember, const Progress& progress)
    {
        const Comparison comparison =
            m_comparator->compare(fixedProgram(project), {.layers = false, .remember = remember}, progress);
        return assess({*project.calibration->graph, outputParts(*project.calibration), *m_samples, comparison},
                      project.task);
    }

    std::shared_ptr<const Revision> m_revision;
    std::mutex m_turn;
    std::shared_ptr<const Dataset> m_samples;
    std::optional<Comparator> m_comparator;
    std::optional<Assessment> m_now;
};

CandidateTable::CandidateTable(Workspace& workspace)
    : Table(tr("Candidates")), m_workspace(workspace), m_job(workspace.jobs())
{
    setSortingEnabled(false);
    setMouseTracking(true);
    setFixedHeight(heightFor(std::tuple_size_v<decltype(m_scores)>));
    connect(this, &Table::rowHovered, this, &CandidateTable::preview);
    connect(this, &Table::rowActivated, this, [this](int row) {
        m_workspace.editFormats({*m_workspace.selectedNode()}, Tensor::Output, m_scores[row].format);
    });
}

void CandidateTable::refresh()
{
    m_job.drop();
    if (m_trials && !m_trials->isFor(m_workspace.revision()))
        m_trials.reset();
    const Revision& revision = *m_workspace.revision();
    const std::optional<NodeId> id = m_workspace.selectedNode();
    const std::optional<QFormat> format =
        id && !m_workspace.selectedBlock() && revision.isMeasured() ? revision.format(*id) : std::nullopt;
    setVisible(format.has_value());
    if (!format)
        return;
    m_scores = candidatesFor(revision.project.calibration->tensors[*id], format->bits, format->isSigned);
    setContent(static_cast<int>(m_scores.size()), candidateColumns(m_scores, *format));
    showRow(static_cast<int>(std::ranges::find(m_scores, *format, &Score::format) - m_scores.begin()));
}

void CandidateTable::preview(std::optional<int> row)
{
    m_job.drop();
    const auto& revision = m_workspace.revision();
    const std::optional<NodeId> id = m_workspace.selectedNode();
    if (!row || !id || revision->format(*id) == m_scores[*row].format)
        return emit previewed(std::nullopt, {});
    const QFormat format = m_scores[*row].format;
    emit previewed(format, {});
    if (!revision->inputs)
        return;
    if (!m_trials)
        m_trials = std::make_shared<Trials>(revision);
    m_job.start(
        tr("Trying %1").arg(toQt(format.text())),
        [trials = m_trials, id = *id, format](const Progress& progress) {
            try {
                return trials->effectOf(id, format, progress);
            } catch (const Error& error) {
                return sentence(error.what());
            }
        },
        [this, format](const QString& effect) { emit previewed(format, effect); });
}

} // namespace binpoint::ui
