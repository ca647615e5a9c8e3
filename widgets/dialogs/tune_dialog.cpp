#include "widgets/dialogs/tune_dialog.h"

#include "model/base/units.h"
#include "widgets/look/text.h"
#include "widgets/parts/job_status.h"
#include "widgets/parts/number_field.h"
#include "widgets/parts/table.h"
#include "widgets/parts/trade_off_plot.h"

namespace binpoint::ui {
namespace {

ExportOptions tunedOptions(const Project& project)
{
    ExportOptions options = ExportSettings::of(project).options;
    options.format = ExportFormat::C;
    return options;
}

} // namespace

TuneDialog::TuneDialog(Workspace& workspace, QWidget* parent)
    : Dialog(workspace, tr("Tune"),
             tr("Searches shifts and widths for the cheapest plan that reaches a minimum, or the best that fits the "
                "budgets. Pinned formats stay. Its figures are on the calibration samples."),
             parent),
      m_agreement(new NumberField(tr("Least agreement"), "%", 100)),
      m_sqnr(new NumberField(tr("Least SQNR"), "dB", perfectSqnrDb)),
      m_error(new NumberField(tr("Most error"), {}, 1e9)), m_drop(new NumberField(tr("Most drop"), {}, 1e9)),
      m_hasDecisions(!workspace.figures()->assessment || workspace.figures()->assessment->agreementTitle()),
      m_flash(NumberField::kilobytes(tr("Most flash"))), m_ram(NumberField::kilobytes(tr("Most RAM"))),
      m_time(new NumberField(tr("Most time"), "ms", 1e6)),
      m_size(new Segments({tr("Flash"), tr("RAM"), tr("16-bit bytes")})),
      m_quality(new Segments({tr("SQNR"), m_hasDecisions ? tr("Agreement") : tr("Max error")})),
      m_plot(new TradeOffPlot(
          tr("Trade-off curve"),
          tr("Each point is a plan that the search found, and the filled one is in use. Click one to apply it."),
          tr("The plans that the search finds will appear here."))),
      m_table(new Table(tr("Plans"))), m_status(named(paragraph(), tr("Tune status"))), m_job(workspace.jobs())
{
    const ExportSettings settings = ExportSettings::of(workspace.revision()->project);
    m_flash->setBytes(settings.maxFlashBytes);
    m_ram->setBytes(settings.options.maxRamBytes);
    m_agreement->setEnabled(m_hasDecisions);
    m_time->setEnabled(settings.options.board && settings.options.board->timing);
    m_time->setDecimals(2);
    m_time->setToolTip(plainToolTip(terms::time()));
    m_error->setDecimals(6);
    m_error->setToolTip(plainToolTip(terms::maxError()));
    m_drop->setDecimals(6);
    m_drop->setToolTip(plainToolTip(tr("What the task's measure may lose against float, in its own unit.")));
    m_size->setCurrent(2);
    m_table->setFixedWidth(fontMetrics().horizontalAdvance('0') * 33 + 66);

    const auto field = [](NumberField* number) {
        return column({label(number->accessibleName(), Tone::Muted), number}, {}, 3);
    };
    QPushButton* start = primaryButton(tr("Search"));
    QLayout* chart = column({row({m_quality, label(tr("against"), Tone::Muted), m_size, Stretch{}}), {m_plot, 1}});
    setContent(column({row({field(m_agreement), field(m_sqnr), field(m_error), field(m_drop), field(m_flash),
                            field(m_ram), field(m_time), column({Stretch{}, start}), Stretch{}},
                           {}, 12),
                       rule(Qt::Horizontal),
                       {row({{chart, 1}, m_table}), 1},
                       m_status},
                      {}, 10),
               new JobStatus(workspace.jobs(), &m_job), tr("Close"), nullptr);
    resize(1000, 540);

    connect(start, &QPushButton::clicked, this, &TuneDialog::search);
    connect(m_plot, &TradeOffPlot::pointChosen, this, &TuneDialog::apply);
    connect(m_table, &Table::rowActivated, this, &TuneDialog::apply);
    connect(m_size, &Segments::chosen, this, &TuneDialog::showCurve);
    connect(m_quality, &Segments::chosen, this, &TuneDialog::showCurve);
    connect(&workspace, &Workspace::changed, this, [this](Workspace::Changes changes) {
        if (changes & Workspace::NewRevision)
            showCurve();
    });
    showOutcomeIn(m_status, m_job);
    showCurve();
    // Since the search, a pin or another target may have changed what each of its plans needs.
    m_job.start(
        tr("Measuring the plans"),
        [project = workspace.revision()->project](const Progress& progress) {
            return remeasuredTradeOff(project, tunedOptions(project), progress);
        },
        [this](std::vector<TunePoint> measured) {
            m_curve = std::move(measured);
            showCurve();
        });
}

void TuneDialog::search()
{
    for (NumberField* field : {m_agreement, m_sqnr, m_error, m_drop, m_flash, m_ram, m_time})
        field->interpretText();
    const TuneGoal goal{.minAgreementPct = m_agreement->number(),
                        .minSqnrDb = m_sqnr->number(),
                        .maxFlashBytes = m_flash->bytes(),
                        .maxRamBytes = m_ram->bytes(),
                        .maxError = m_error->number(),
                        .maxDrop = m_drop->number(),
                        .maxMilliseconds = m_time->number()};
    if (!goal.any())
        return setMessage(m_status, tr("Give at least one minimum or budget."), Tone::Bad);

    setMessage(m_status, tr("Searching…"), Tone::Muted);
    m_job.start(
        tr("Tuning"),
        [goal, revision = m_workspace.revision()](const Progress& progress) {
            return tuneForExport(revision->project, revision->tuningSamples(), goal, tunedOptions(revision->project),
                                 progress);
        },
        [this, goal](const ExportTuning& result) { adopt(result, goal); });
}

void TuneDialog::adopt(const ExportTuning& result, const TuneGoal& goal)
{
    Project project = m_workspace.revision()->project;
    Choices choices = project.choices;
    project.tradeOff = m_curve = result.curve;
    project.flashCorrection = result.flashCorrection;
    if (result.shortfall.empty()) {
        choices.tuning = result.curve[result.chosen].tuning;
        if (result.needsRamBudget)
            project = withRamBudget(std::move(project), goal.maxRamBytes);
        QString text = tr("The plan that meets the goal is applied. Click another point to apply that one.");
        for (const Problem& notice : result.notices)
            text += '\n' + tr("Note that %1").arg(QString::fromStdString(notice.text));
        setMessage(m_status, text, Tone::Good);
    } else {
        setMessage(m_status, tr("%1\nThe plan is unchanged. Click a point to apply it.").arg(toQt(result.shortfall)),
                   Tone::Bad);
    }
    m_workspace.attempt([&] { m_workspace.editProject(tr("tuning"), replanned(project, choices)); });
}

void TuneDialog::apply(int point)
{
    Choices choices = m_workspace.revision()->project.choices;
    choices.tuning = m_curve[point].tuning;
    setMessage(m_status, tr("Applied the plan with %1.").arg(sqnrText(m_curve[point].sqnrDb)), Tone::Normal);
    m_workspace.editChoices(tr("tuning"), choices);
}

void TuneDialog::showCurve()
{
    const Choices& choices = m_workspace.revision()->project.choices;
    const auto plans = std::make_shared<const std::vector<TunePoint>>(m_curve);
    const auto inUse = std::ranges::find(*plans, choices.tuning, &TunePoint::tuning);
    const auto current = inUse == plans->end() ? std::nullopt : std::optional(static_cast<int>(inUse - plans->begin()));

    QList<QPointF> points;
    for (const TunePoint& plan : *plans) {
        const std::int64_t sizes[] = {plan.memory.flashBytes, plan.memory.ramBytes, plan.wideBytes};
        points << QPointF(static_cast<double>(sizes[m_size->current()]) / 1024, m_quality->current() == 0 ? plan.sqnrDb
                                                                                : m_hasDecisions ? plan.agreementPct
                                                                                                 : plan.maxError);
    }
    const QString sizeTitles[] = {tr("Flash (KB)"), tr("RAM (KB)"), tr("16-bit weights and tensors (KB)")};
    const QString caveat = choices.settings.profile == Profile::Tflite ? ". " + tfliteCaveat() : QString();
    m_plot->setPoints(points, sizeTitles[m_size->current()],
                      (m_quality->current() == 0 ? tr("SQNR (dB)")
                       : m_hasDecisions          ? tr("Agreement (%)")
                                                 : tr("Max error")) +
                          caveat,
                      current);

    const auto agreement = [plans](int row) {
        return Cell{toQt(percentText((*plans)[row].agreementPct)), (*plans)[row].agreementPct};
    };
    const auto error = [plans](int row) {
        return Cell{QString::number((*plans)[row].maxError, 'g', 3), (*plans)[row].maxError};
    };
    m_table->setContent(
        static_cast<int>(plans->size()),
        {{"SQNR", Column::Number, 7, [plans](int row) { return sqnrCell((*plans)[row].sqnrDb); }, terms::sqnr()},
         m_hasDecisions ? Column{tr("Agreement"), Column::Number, 10, agreement, terms::agreement()}
                        : Column{tr("Max error"), Column::Number, 10, error, terms::maxError()},
         {tr("Flash"), Column::Number, 8, [plans](int row) { return bytesCell((*plans)[row].memory.flashBytes); },
          terms::flash()},
         {tr("RAM"), Column::Number, 8, [plans](int row) { return bytesCell((*plans)[row].memory.ramBytes); },
          terms::ram()}});
    m_table->showRow(current);
}

} // namespace binpoint::ui
