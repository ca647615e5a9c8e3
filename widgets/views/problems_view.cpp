#include "widgets/views/problems_view.h"

#include "widgets/look/text.h"
#include "widgets/parts/table.h"
#include "widgets/views/fix_button.h"

namespace binpoint::ui {
namespace {

Cell severityCell(Problem::Severity severity)
{
    const auto rank = static_cast<double>(severity);
    if (severity == Problem::Severity::Error)
        return {.text = QObject::tr("Error"), .number = rank, .icon = icon("error", &Colors::bad)};
    if (severity == Problem::Severity::Warning)
        return {.text = QObject::tr("Warning"), .number = rank, .icon = icon("warning", &Colors::warning)};
    return {.text = QObject::tr("Notice"), .number = rank, .icon = icon("notice", &Colors::muted)};
}

} // namespace

ProblemsView::ProblemsView(Workspace& workspace)
    : View(workspace, tr("Problems")), m_table(new Table(tr("Problem list"))), m_verdict(label()),
      m_fix(new FixButton(workspace, tr("Fix the problem"))),
      m_verdictBar(panel(row({m_verdict, Stretch{}, m_fix}, toolMargins)))
{
    setContent(column({m_verdictBar, {m_table, 1}}, {}, 0));
    connect(m_table, &Table::rowChosen, this, [this](int row) {
        m_fix->offer(&m_problems[row]);
        m_workspace.selectLayer(m_problems[row].layer);
    });
}

void ProblemsView::refresh(Workspace::Changes changes)
{
    if (!(changes & Workspace::NewFigures))
        return;
    const Figures& figures = *m_workspace.figures();
    m_problems = allProblems(*m_workspace.revision(), figures);
    if (m_problems.empty()) {
        showMessage(m_workspace.figuresAreStale() || (figures.comparison && !figures.verdict)
                        ? tr("Checking…")
                        : tr("Nothing stands in the way of this export."));
        return;
    }
    showContent();
    setDimmed(m_workspace.figuresAreStale());
    showProblems(*m_table, m_problems);
    const Grade grade = figures.verdict ? figures.verdict->grade() : Grade::Good;
    m_verdictBar->setVisible(grade != Grade::Good);
    m_verdict->setText(grade == Grade::Bad ? tr("This plan is bad: fixed point does not follow float.")
                                           : tr("This plan is doubtful."));
    setTone(m_verdict, grade == Grade::Bad ? Tone::Bad : Tone::Warning);
    m_fix->offer();
}

void showProblems(Table& table, const Problems& problems)
{
    const auto shared = std::make_shared<const Problems>(problems);
    table.setWordWrap(true);
    table.setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    table.setContent(
        static_cast<int>(problems.size()),
        {{QObject::tr("Kind"), Column::Text, 10, [shared](int row) { return severityCell((*shared)[row].severity); }},
         {QObject::tr("Layer"), Column::Name, 18,
          [shared](int row) { return Cell{.text = toQt((*shared)[row].layer), .tone = Tone::Accent}; }},
         {QObject::tr("Problem"), Column::Text, 0,
          [shared](int row) { return Cell{sentence(toQt((*shared)[row].text))}; }}});
}

} // namespace binpoint::ui
