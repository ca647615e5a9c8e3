#include "widgets/views/summary_strip.h"

#include "model/base/units.h"
#include "widgets/look/text.h"

namespace binpoint::ui {
namespace {

const char* const unknown = "–";

QLabel* noteLabel(const QString& name)
{
    QLabel* note = named(new ShortLabel(Tone::Muted), name);
    note->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    return note;
}

} // namespace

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
    : View(workspace, tr("Summary")), m_tiles(row({}, {}, 22)),
      m_accuracy(addTile(tr("Accuracy"),
                         tr("The share of samples given their label's class: in float, then in fixed point."))),
      m_agreement(addTile(tr("Agreement"), terms::agreement())), m_sqnr(addTile(tr("SQNR"), terms::sqnr())),
      m_flash(addTile(
          tr("Flash"),
          tr("The C export's constants, and an estimate of its code that tends to be high. Verify measures it."))),
      m_ram(addTile(tr("RAM"), tr("The arena, which holds all of the C export's working memory."))),
      m_macs(addTile(tr("MACs"), terms::macs())), m_basis(noteLabel(tr("Basis of the figures"))),
      m_note(noteLabel(tr("Note on the figures")))
{
    QLayout* content = row({m_tiles, {column({m_basis, m_note}, {}, 0), 1}}, {14, 7, 14, 7});
    setContent(content);
    setFixedHeight(content->sizeHint().height() + 1);
}

SummaryStrip::Tile SummaryStrip::addTile(const QString& title, const QString& toolTip)
{
    QLabel* value = named(heading(unknown, 1.45), title);
    QLabel* change = named(label(), tr("%1 change").arg(title));
    QWidget* widget = panel(column({row({label(title, Tone::Muted), change, Stretch{}}), value}, {}, 0));
    // Room for the change is kept, so that the tiles hold still.
    change->setMinimumWidth(fontMetrics().horizontalAdvance("+00.0 KB"));
    widget->setToolTip(plainToolTip(toolTip));
    m_tiles->addWidget(widget);
    return {widget, value, change};
}

void SummaryStrip::refresh(Workspace::Changes changes)
{
    if (!(changes & Workspace::NewFigures))
        return;
    const auto& baseline = m_workspace.baseline();
    const Figures* before = baseline ? baseline->figures.get() : m_workspace.previousFigures().get();
    showQuality(*m_workspace.figures(), m_workspace.figuresAreFinal() ? before : nullptr);
    showMemory(*m_workspace.figures(), m_workspace.figuresAreStale() ? nullptr : before);
    const auto graph = m_workspace.revision()->graph();
    m_macs.show(graph ? toQt(countText(macs(*graph))) : unknown, Tone::Normal);
    showNotes();
}

void SummaryStrip::showQuality(const Figures& now, const Figures* before)
{
    const Tone tone = m_workspace.figuresAreStale() ? Tone::Faint : now.partial ? Tone::Muted : Tone::Normal;
    const Comparison* is = now.comparison.get();
    const bool labelled = is && is->floatAccuracyPct && is->fixedAccuracyPct;
    m_accuracy.widget->setVisible(labelled);
    if (labelled)
        m_accuracy.show(
            QString("%1 → %2").arg(*is->floatAccuracyPct, 0, 'f', 1).arg(toQt(percentText(*is->fixedAccuracyPct))),
            tone);
    m_agreement.show(is ? toQt(percentText(is->agreementPct)) : unknown, tone);
    m_sqnr.show(is ? sqnrText(is->sqnrDb) : unknown, tone);

    const Comparison* was = before ? before->comparison.get() : nullptr;
    if (!is || !was)
        return;
    const auto showChange = [](const Tile& tile, double change) {
        if (std::abs(change) >= 0.05)
            tile.showChange(changeText(change), change > 0);
    };
    if (labelled && was->fixedAccuracyPct)
        showChange(m_accuracy, *is->fixedAccuracyPct - *was->fixedAccuracyPct);
    showChange(m_agreement, is->agreementPct - was->agreementPct);
    showChange(m_sqnr, is->sqnrDb - was->sqnrDb);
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
    show(m_ram, &Footprint::arenaBytes, settings.maxRamBytes);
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
        m_basis->setText(tr("No samples to compare on"));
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
    else if (m_workspace.baseline())
        m_note->setText(tr("Changes are since the baseline"));
    else
        m_note->setText(m_workspace.previousFigures()->comparison ? tr("Changes are since the last edit") : QString());
    m_note->setVisible(!m_note->text().isEmpty());
}

} // namespace binpoint::ui
