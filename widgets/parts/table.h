#pragma once

#include "model/graph/describe.h"
#include "widgets/parts/table_model.h"

#include <QTableView>

class QSortFilterProxyModel;

namespace binpoint::ui {

/// A sortable table of Columns. Rows are always counted as the columns count them, whatever order they are shown in.
class Table : public QTableView {
    Q_OBJECT
public:
    explicit Table(const QString& name);

    void setContent(int rows, std::vector<Column> columns);
    /// Names on the left and values on the right, without headings.
    void setAttributes(const Attributes& attributes);

    /// Marks a row, or none, without emitting rowChosen. A selection that already includes the row stays.
    void showRow(std::optional<int> row);
    /// Marks just these, and brings the last into sight.
    void showRows(const std::vector<int>& rows);
    /// Known only with mouse tracking, which also lights that row.
    std::optional<int> hoveredRow() const { return m_hovered; }
    /// Both in the order shown.
    std::vector<int> selectedRows() const;
    std::vector<int> allRows() const;

    void copySelection() const;
    QString csv() const;
    /// The height at which it shows so many rows without scrolling.
    int heightFor(int rows) const;
    QSize minimumSizeHint() const override { return {120, heightFor(1)}; }
    void keyboardSearch(const QString& text) override { emit typed(text); }

signals:
    /// The user clicked the row or moved to it.
    void rowChosen(int row);
    /// The user clicked the row or pressed Enter or Space on it.
    void rowActivated(int row);
    /// The pointer came to rest on the row, or left the table.
    void rowHovered(std::optional<int> row);
    /// The user began to type where no cell takes text.
    void typed(const QString& text);

protected:
    bool viewportEvent(QEvent* event) override;
    QItemSelectionModel::SelectionFlags selectionCommand(const QModelIndex& index, const QEvent* event) const override;
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;

private:
    int sourceRow(const QModelIndex& shown) const;
    void fitColumns();

    TableModel* m_model;
    QSortFilterProxyModel* m_sorted;
    bool m_updating = false;
    std::optional<int> m_hovered;
};

/// Where the value stands in the list, if it does.
std::optional<int> rowOf(const std::vector<int>& list, std::optional<int> value);

/// A column of these nodes' names.
Column layerColumn(std::shared_ptr<const Graph> graph, std::vector<NodeId> nodes);

Cell sqnrCell(double decibels);
Cell clippedCell(double share);
Cell bytesCell(std::int64_t bytes);
Cell countCell(std::int64_t count);

} // namespace binpoint::ui
