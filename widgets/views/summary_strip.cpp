#include "widgets/views/summary_strip.h"

#include "model/base/units.h"
#include "widgets/look/text.h"
#include "widgets/views/fix_button.h"

namespace binpoint::ui {
namespace {

const char* const unknown = "–";

QLabel* noteLabel(const QString& name)
{
    QLabel* note = named(new ShortLabel(Tone::Muted), name);
    note->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    return note;
}

QString measureValue(const Measure& measure)
{
    const bool isPercent = measure.scale == Measure::Scale::Percent;
    const QString fixed = toQt(isPercent ? percentText(measure.inFixed) : measure.text(measure.inFixed));
    if (!measure.hasTruth)
        return fixed;
    return (isPercent ? QString::number(measure.inFloat, 'f', 1) : toQt(measure.text(measure.inFloat))) + " → " + fixed;
}

QString partsText(const Fidelity& fidelity)
{
    constexpr std::size_t mostListed = 12;
    std::vector<Closeness> parts = fidelity.parts;
    std::ranges::stable_sort(parts, {}, &Closeness::sqnrDb);
    QString text;
    for (const Closeness& part : std::span(parts).first(std::min(mostListed, parts.size())))
        text += QString("\n%1: %2").arg(toQt(part.name), sqnrText(part.sqnrDb));
    return text;
}

} // namespace

void SummaryStrip::Tile::rename(const QString& text, const QString& toolTip) const
{
    title->setText(text);
    value->setAccessibleName(text);
    change->setAccessibleName(tr("%1 change").arg(text));
    widget->setToolTip(plainToolTip(toolTip));
}

void SummaryStrip::Tile::show(const QString& text, Tone tone) const
{
    value->setText(text);
    setTone(value, text == unknown ? Tone::Faint : tone);
    change->clear();
}

void SummaryStrip::Tile::showChange(const QString& text, bool better) const
{
    change->setText(text);
    setTone(change, better ? Tone::Good : Tone::Bad);
}

SummaryStrip::SummaryStrip(Workspace& workspace)
    : View(workspace, tr("Summary")), m_tiles(row({}, {}, 22)), m_verdict(addTile({}, {})),
      m_fix(new FixButton(workspace, tr("Fix the plan"))), m_measure(addTile({}, {})),
      m_agreement(addTile(tr("Agreement"), terms::agreement())), m_sqnr(addTile(tr("SQNR"), terms::sqnr())),
      m_flash(addTile(tr("Flash"), terms::flash())), m_ram(addTile(tr("RAM"), terms::ram())),
      m_cost(addTile(tr("MACs"), terms::macs())), m_basis(noteLabel(tr("Basis of the figures"))),
      m_note(noteLabel(tr("Note on the figures")))
{
    m_verdict.change->hide();
    m_verdict.title->setText(tr("Verdict"));
    m_verdict.value->setAccessibleName(tr("Plan verdict"));
    m_verdict.value->setMinimumWidth(m_verdict.value->fontMetrics().horizontalAdvance(tr("Doubtful")));
    m_tiles->addWidget(m_fix, 0, Qt::AlignVCenter); // last, so that no tile moves when it comes
    QLayout* content = row({m_tiles, {column({m_basis, m_note}, {}, 0), 1}}, {14, 7, 14, 7});
    setContent(content);
    setFixedHeight(content->sizeHint().height() + 1);
}

SummaryStrip::Tile SummaryStrip::addTile(const QString& title, const QString& toolTip)
{
    Tile tile{nullptr, label({}, Tone::Muted), heading(unknown, 1.45), label()};
    tile.widget = panel(column({row({tile.title, tile.change, Stretch{}}), tile.value}, {}, 0));
    tile.rename(title, toolTip);
    // Room for the change is kept, so that the tiles hold still.
    tile.change->setMinimumWidth(fontMetrics().horizontalAdvance("+00.0 KB"));
    m_tiles->addWidget(tile.widget);
    return tile;
}

void SummaryStrip::refresh(Workspace::Changes changes)
{
    if (!(changes & Workspace::NewFigures))
        return;
    const auto& baseline = m_workspace.baseline();
    const Figures* before = baseline ? baseline->figures.get() : m_workspace.previousFigures().get();
    showVerdict();
    showQuality(*m_workspace.figures(), m_workspace.figuresAreFinal() ? before : nullptr);
    showMemory(*m_workspace.figures(), m_workspace.figuresAreStale() ? nullptr : before);
    showCost(*m_workspace.figures(), m_workspace.figuresAreStale() ? nullptr : before);
    showNotes();
}

void SummaryStrip::showVerdict()
{
    constexpr std::array tones{Tone::Good, Tone::Warning, Tone::Bad};
    const std::array names{tr("Good"), tr("Doubtful"), tr("Bad")};
    const Figures& figures = *m_workspace.figures();
    QString reasons = tr("Whether fixed point can stand in for float.");
    if (figures.assessment)
        reasons += ' ' + tr("The task is %1.").arg(toQt(figures.assessment->taskText()));
    if (figures.verdict) {
        const auto grade = static_cast<std::size_t>(figures.verdict->grade());
        m_verdict.show(names[grade], m_workspace.figuresAreStale() ? Tone::Faint : tones[grade]);
        for (const Problem& warning : figures.verdict->warnings())
            reasons += "\n\n" + sentence(toQt(describe(warning)));
    } else {
        m_verdict.show(unknown, Tone::Faint);
    }
    m_verdict.widget->setToolTip(plainToolTip(reasons));
    m_fix->offer();
}

void SummaryStrip::showQuality(const Figures& now, const Figures* before)
{
    const Tone tone = m_workspace.figuresAreStale() ? Tone::Faint : now.partial ? Tone::Muted : Tone::Normal;
    const Assessment* is = now.assessment.get();
    m_measure.widget->setVisible(is && !is->measureText().empty());
    if (!is) {
        m_agreement.widget->hide();
        return m_sqnr.show(unknown, tone);
    }
    const Measure& measure = is->measure;
    m_measure.rename(toQt(measure.title()),
                     toQt(fmt::format("The measure of {}: {}. {}", is->taskText(), is->measureText(), measure.detail)));
    m_measure.show(measureValue(measure), tone);
    const std::optional<std::string> agreement = is->agreementTitle();
    m_agreement.widget->show();
    m_agreement.rename(agreement ? toQt(*agreement) : tr("Max error"),
                       agreement ? terms::agreement() : terms::maxError());
    m_agreement.show(agreement ? toQt(percentText(is->agreementPct)) : QString::number(is->fidelity.maxError(), 'g', 3),
                     tone);
    const bool hasParts = is->fidelity.parts.size() > 1;
    m_sqnr.rename(hasParts ? tr("Worst SQNR") : tr("SQNR"),
                  terms::sqnr() + (hasParts ? '\n' + partsText(is->fidelity) : QString()));
    m_sqnr.show(sqnrText(is->fidelity.least()), tone);

    const Assessment* was = before ? before->assessment.get() : nullptr;
    if (!was || was->task != is->task)
        return;
    const auto showChange = [](const Tile& tile, double change) {
        if (std::abs(change) >= 0.05)
            tile.showChange(changeText(change), change > 0);
    };
    if (measure.scale == Measure::Scale::Percent || measure.scale == Measure::Scale::Decibels)
        showChange(m_measure, measure.inFixed - was->measure.inFixed);
    else if (const double change = measure.inFixed - was->measure.inFixed;
             measure.scale == Measure::Scale::Share && std::abs(change) >= 0.0005)
        m_measure.showChange(changeText(change, 3), change > 0);
    if (agreement)
        showChange(m_agreement, is->agreementPct - was->agreementPct);
    showChange(m_sqnr, is->fidelity.least() - was->fidelity.least());
}

void SummaryStrip::showMemory(const Figures& now, const Figures* before)
{
    const ExportSettings settings = ExportSettings::of(m_workspace.revision()->project);
    const auto show = [&](const Tile& tile, std::int64_t Footprint::*field, std::optional<std::int64_t> budget) {
        if (!now.footprint)
            return tile.show(unknown, Tone::Faint);
        const std::int64_t bytes = *now.footprint.*field;
        tile.show(toQt(bytesText(bytes)), m_workspace.figuresAreStale()    ? Tone::Faint
                                          : bytes > budget.value_or(bytes) ? Tone::Bad
                                                                           : Tone::Normal);
        if (const std::int64_t change = before && before->footprint ? bytes - *before->footprint.*field : 0)
            tile.showChange((change < 0 ? "−" : "+") + toQt(bytesText(std::abs(change))), change < 0);
    };
    show(m_flash, &Footprint::flashBytes, settings.maxFlashBytes);
    show(m_ram, &Footprint::arenaBytes, settings.options.maxRamBytes);
}

void SummaryStrip::showCost(const Figures& now, const Figures* before)
{
    const std::optional<double> time = now.footprint ? now.footprint->microseconds : std::nullopt;
    m_cost.rename(time ? tr("Est. time") : tr("MACs"), time ? terms::time() : terms::macs());
    const auto graph = m_workspace.revision()->graph();
    if (!time)
        return m_cost.show(graph ? toQt(countText(macs(*graph))) : unknown, Tone::Normal);
    m_cost.show(toQt(timeText(*time)), m_workspace.figuresAreStale() ? Tone::Faint : Tone::Normal);
    const double change =
        *time - (before && before->footprint ? before->footprint->microseconds : time).value_or(*time);
    if (std::abs(change) > 0.002 * *time)
        m_cost.showChange((change < 0 ? "−" : "+") + toQt(timeText(std::abs(change))), change < 0);
}

void SummaryStrip::showNotes()
{
    const Revision& revision = *m_workspace.revision();
    const Figures& figures = *m_workspace.figures();
    const QString kind = revision.testSamples ? tr("test") : tr("calibration");
    if (!revision.graph())
        m_basis->setText(tr("This model cannot run yet"));
    else if (!revision.isCalibrated())
        m_basis->setText(tr("Drop sample inputs on the window to go to fixed point"));
    else if (!revision.inputs)
        m_basis->setText(revision.isMeasured() ? tr("No samples to compare on")
                                               : tr("With the file's own scales. Drop samples to compare with float"));
    else if (m_workspace.figuresAreStale() || !figures.comparison)
        m_basis->setText(tr("Not up to date"));
    else if (figures.partial)
        m_basis->setText(
            tr("So far on %1 of %2 %3 samples").arg(figures.comparison->samples).arg(revision.inputs->count).arg(kind));
    else
        m_basis->setText(tr("On %1 %2 samples").arg(figures.comparison->samples).arg(kind));
    setTone(m_basis, revision.graph() && !revision.isCalibrated() ? Tone::Accent : Tone::Muted);

    const bool tflite = revision.isCalibrated() && revision.project.choices.settings.profile == Profile::Tflite;
    if (tflite)
        m_note->setText(tfliteCaveat());
    else if (revision.graph() && exportsFloat(revision))
        m_note->setText(tr("Flash and RAM are those of a float export"));
    else if (const std::optional<Board> board = ExportSettings::of(revision.project).options.board;
             board && figures.footprint)
        m_note->setText(
            (figures.footprint->flashBytes <= board->flashBytes && figures.footprint->arenaBytes <= board->ramBytes
                 ? tr("It fits %1")
                 : tr("It does not fit %1"))
                .arg(toQt(board->title)));
    else if (m_workspace.baseline())
        m_note->setText(tr("Changes are since the baseline"));
    else
        m_note->setText(m_workspace.previousFigures()->comparison ? tr("Changes are since the last edit") : QString());
    m_note->setVisible(!m_note->text().isEmpty());
}

} // namespace binpoint::ui
