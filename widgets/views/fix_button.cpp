#include "widgets/views/fix_button.h"

#include "widgets/look/text.h"

namespace binpoint::ui {

FixButton::FixButton(Workspace& workspace, const QString& name) : m_workspace(workspace)
{
    setAccessibleName(name);
    hide();
    connect(this, &QPushButton::clicked, this, [this] { m_workspace.mend(m_finding); });
}

void FixButton::offer(const Problem* warning)
{
    const Verdict* verdict = m_workspace.figuresAreStale() ? nullptr : m_workspace.figures()->verdict.get();
    setVisible(verdict && !verdict->findings.empty());
    if (isHidden())
        return;
    const auto found =
        warning ? std::ranges::find(verdict->findings, *warning, &Finding::warning) : verdict->findings.end();
    m_finding = found != verdict->findings.end() ? *found : verdict->findings.front();
    setText(m_finding.remedy ? tr("Apply the fix") : tr("Choose data…"));
    setToolTip(plainToolTip(sentence(toQt(describe(m_finding.warning)))));
}

} // namespace binpoint::ui
