#pragma once

#include "app/document.h"

class QMenu;
class QToolBar;

namespace binpoint::ui {

/// The controls for the plan's settings and the target. They always show the document's own values.
class SettingsControls : public QObject {
    Q_OBJECT
public:
    SettingsControls(Workspace& workspace, Document& document, QObject* parent);

    /// Method, bits and profile.
    void addPlanChoosers(QToolBar& bar);
    void addTargetChooser(QToolBar& bar);
    /// The settings that are needed less often.
    void addPlanMenus(QMenu& menu);

private:
    /// One setting as a list of choices.
    struct Choice {
        QString title;
        QStringList options;
        std::function<int(const Project&)> current;
        std::function<void(int)> choose;
        QString toolTip;
    };

    Choice setting(const QString& title, const QStringList& options, std::function<int(const Settings&)> current,
                   std::function<void(Settings&, int)> change, const QString& toolTip = {});
    void addChooser(QToolBar& bar, const Choice& choice);
    void addMenu(QMenu& menu, const Choice& choice);

    Workspace& m_workspace;
    Document& m_document;
};

} // namespace binpoint::ui
