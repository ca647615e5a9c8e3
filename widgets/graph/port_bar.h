#pragma once

#include "widgets/state/workspace.h"

#include <QWidget>

class QBoxLayout;
class QPushButton;

namespace binpoint::ui {

/// Offers what the selected layer can become: the model's output, a state or a constant.
class PortBar : public QWidget {
    Q_OBJECT
public:
    explicit PortBar(Workspace& workspace);

    void refresh();

private:
    void offerForInput(const std::string& input);
    void offerForResult(const std::string& layer);
    /// The button reads the model again, with its options changed so.
    void offer(const QString& text, const QString& toolTip, std::function<void(ImportOptions&)> change);
    QPushButton* addButton(const QString& text, const QString& toolTip);
    void askForConstant(const std::string& input);

    Workspace& m_workspace;
    QBoxLayout* m_buttons;
};

} // namespace binpoint::ui
