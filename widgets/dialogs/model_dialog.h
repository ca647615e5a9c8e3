#pragma once

#include "widgets/dialogs/dialog.h"

namespace binpoint::ui {

/// What the model's file says of itself.
class ModelDialog : public Dialog {
    Q_OBJECT
public:
    ModelDialog(Workspace& workspace, QWidget* parent);
};

} // namespace binpoint::ui
