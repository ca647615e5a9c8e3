#pragma once

#include "widgets/state/workspace.h"

#include <QWidget>

class QSettings;
class QSplitter;
class QTabWidget;

namespace binpoint::ui {

class GraphView;
class PlansView;

/// All the views, arranged.
class ViewPanes : public QWidget {
    Q_OBJECT
public:
    explicit ViewPanes(Workspace& workspace);

    GraphView& graph() const { return *m_graph; }
    /// Of the views in the tabs.
    QStringList tabNames() const;
    void showTab(const QString& name);
    /// The name of the view that has the focus, or else of the tab in front.
    QString currentView() const;
    void askForPlanName();

    void saveLayout(QSettings& settings) const;
    void restoreLayout(const QSettings& settings);
    void resetLayout();

private:
    void countProblems(const Workspace& workspace);
    /// A long recording is brought to be played through the model.
    void followRecording(const Revision& revision);

    GraphView* m_graph;
    PlansView* m_plans;
    QTabWidget* m_tabs;
    QSplitter* m_across;
    QSplitter* m_down;
    std::weak_ptr<const Dataset> m_testSamples;
};

} // namespace binpoint::ui
