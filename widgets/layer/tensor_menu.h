#pragma once

#include "widgets/state/workspace.h"

#include <QMenu>

namespace binpoint::ui {

/// Saves one of the selected layer's tensors as a .npy file.
class TensorMenu : public QMenu {
    Q_OBJECT
public:
    TensorMenu(Workspace& workspace, QWidget* parent);

private:
    using Maker = std::function<Array(const Progress&)>;

    void fill();
    void offer(const QString& text, const char* fileStem, bool available, Maker make);

    Workspace& m_workspace;
};

} // namespace binpoint::ui
