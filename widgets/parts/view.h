#pragma once

#include "widgets/state/workspace.h"

#include <QFrame>

class QLabel;
class QPushButton;
class QStackedLayout;

namespace binpoint::ui {

/// One view of the workspace. It is brought up to date only while it can be seen, and when it has nothing to show, it
/// says what to do next.
class View : public QFrame {
    Q_OBJECT
public:
    /// What it says in place of its content; empty while the content shows.
    QString message() const;

protected:
    View(Workspace& workspace, const QString& name);

    /// Gets all that has changed since the last call.
    virtual void refresh(Workspace::Changes changes) = 0;

    void setContent(QLayout* layout);
    void showContent();
    void showMessage(const QString& text, const QString& actionText = {}, std::function<void()> action = {});
    /// Shows a job's failure or cancellation, with a button that refreshes the view.
    void showOutcomeOf(Job& job);
    /// Each says what is missing, if anything is, and returns whether the view can go on.
    bool requireGraph();
    bool requireCalibration(const QString& purpose);
    bool requireSamples(const QString& purpose);
    /// Veils the content while it is out of date.
    void setDimmed(bool dimmed);

    /// One width for all views, so that their side panels line up.
    int sidePanelWidth() const { return fontMetrics().horizontalAdvance('0') * 33 + 52; }

    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

    Workspace& m_workspace;

private:
    void notice(Workspace::Changes changes);
    void askForData(const QString& text);

    Workspace::Changes m_pending = Workspace::Everything;
    QStackedLayout* m_pages;
    QWidget* m_content;
    QLabel* m_message;
    QPushButton* m_actionButton;
    std::function<void()> m_action;
    QWidget* m_veil;
};

} // namespace binpoint::ui
