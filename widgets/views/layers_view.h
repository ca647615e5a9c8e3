#pragma once

#include "widgets/parts/view.h"

namespace binpoint::ui {

class Segments;
class Table;

/// Every layer in one table, where many formats can be edited at once.
class LayersView : public View {
    Q_OBJECT
public:
    explicit LayersView(Workspace& workspace);

protected:
    void refresh(Workspace::Changes changes) override;

private:
    /// For a format that all selected rows get. It takes what is typed in the table.
    QWidget* formatField(Segments& tensor);
    void fill();
    std::vector<NodeId> selectedNodes() const;
    void saveCsv();

    Table* m_table;
    QWidget* m_formatTools;
    std::vector<NodeId> m_layers;
    bool m_choosing = false;
};

} // namespace binpoint::ui
