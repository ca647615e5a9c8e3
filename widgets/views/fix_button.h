#pragma once

#include "widgets/state/workspace.h"

#include <QPushButton>

namespace binpoint::ui {

/// Makes the fix of one of the verdict's findings. It is hidden while there is none.
class FixButton : public QPushButton {
    Q_OBJECT
public:
    FixButton(Workspace& workspace, const QString& name);

    /// The finding behind that warning, or else the gravest.
    void offer(const Problem* warning = nullptr);

private:
    Workspace& m_workspace;
    Finding m_finding;
};

} // namespace binpoint::ui
