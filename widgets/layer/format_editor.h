#pragma once

#include "widgets/parts/controls.h"
#include "widgets/state/workspace.h"

namespace binpoint::ui {

/// Edits the format of the selected layer's or block's output or weights.
class FormatEditor : public QWidget {
    Q_OBJECT
public:
    FormatEditor(Workspace& workspace, Tensor tensor);

    /// Hides itself if the selected layer has no such format.
    void refresh();

private:
    void change(const FormatChange& change);
    void commit(const QString& text);

    Workspace& m_workspace;
    Tensor m_tensor;
    QComboBox* m_text;
    Segments* m_bits;
    QToolButton* m_pin;
    QString m_shownText;
};

} // namespace binpoint::ui
