#pragma once

#include "model/base/files.h"

#include <QWidget>

class QBoxLayout;
class QFrame;

namespace binpoint::ui {

/// What the window shows before anything is open.
class StartView : public QWidget {
    Q_OBJECT
public:
    StartView();

    void setRecent(const std::vector<Path>& paths);
    /// While files are dragged over the window.
    void setInviting(bool inviting);

signals:
    void openWanted();
    void exampleWanted();
    void recentChosen(const binpoint::Path& path);

private:
    QFrame* m_target;
    QBoxLayout* m_page;
    QWidget* m_recent;
};

} // namespace binpoint::ui
