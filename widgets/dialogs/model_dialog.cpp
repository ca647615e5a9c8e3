#include "widgets/dialogs/model_dialog.h"

#include "widgets/look/text.h"
#include "widgets/parts/table.h"

namespace binpoint::ui {

ModelDialog::ModelDialog(Workspace& workspace, QWidget* parent)
    : Dialog(workspace, tr("Model properties"), pathText(workspace.revision()->project.modelPath), parent)
{
    constexpr int mostRows = 18;
    const Attributes properties = describe(*workspace.revision()->model);
    auto* table = new Table(tr("Properties"));
    table->setSelectionMode(QAbstractItemView::ExtendedSelection);
    table->setAttributes(properties);
    table->setMinimumHeight(table->heightFor(std::min(static_cast<int>(properties.size()), mostRows)));
    setContent(column({table}), nullptr, tr("Close"), nullptr);
    resize(fontMetrics().horizontalAdvance('0') * 92, 0);
}

} // namespace binpoint::ui
