#pragma once

#include "widgets/parts/view.h"

namespace binpoint::ui {

class Table;

/// Every layer in one table, where many formats can be edited at once.
class LayersView : public View {
    Q_OBJECT
public:
    explicit LayersView(Workspace& workspace);

protected:
    void refresh(Workspace::Changes changes) override;

private:
    void fill();
    std::vector<NodeId> selectedNodes() const;
    void saveCsv();

    Table* m_table;
    QWidget* m_formatTools;
    std::vector<NodeId> m_layers;
};

} // namespace binpoint::ui
