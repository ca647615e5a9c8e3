#pragma once

#include "widgets/parts/controls.h"
#include "widgets/state/workspace.h"

#include <QDialog>

class QFormLayout;

namespace binpoint::ui {

/// A title, a line that says what the dialog is for, the content, and a row of buttons. It deletes itself when closed.
class Dialog : public QDialog {
    Q_OBJECT
protected:
    Dialog(Workspace& workspace, const QString& title, const QString& purpose, QWidget* parent);

    /// The button that dismisses it comes after `leading` and before `primary`, which may be null.
    void setContent(QLayout* content, QWidget* leading, const QString& dismissText, QPushButton* primary);
    static QFormLayout* form();

    Workspace& m_workspace;

private:
    QLayout* m_header;
};

/// Shows a job's failure or cancellation in a label.
void showOutcomeIn(QLabel* label, Job& job);
void setMessage(QLabel* label, const QString& text, Tone tone);

} // namespace binpoint::ui
