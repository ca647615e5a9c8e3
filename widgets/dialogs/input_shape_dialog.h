#pragma once

#include "widgets/dialogs/dialog.h"

class QSpinBox;

namespace binpoint::ui {

/// Asks for the input sizes that a model's file leaves open.
class InputShapeDialog : public Dialog {
    Q_OBJECT
public:
    InputShapeDialog(Workspace& workspace, QWidget* parent);

signals:
    void chosen(const binpoint::InputShapes& shapes);

private:
    std::map<std::string, std::vector<QSpinBox*>> m_sizes;
};

} // namespace binpoint::ui
