#pragma once

#include "widgets/parts/controls.h"

#include <QAbstractTableModel>

#include <optional>

namespace binpoint::ui {

struct Cell {
    QString text;
    std::optional<double> number; ///< what it sorts by and what a CSV file gets, where that is not the text
    Tone tone = Tone::Normal;
    std::optional<double> bar; ///< from 0 to 1, drawn before the text
    Tone barTone = Tone::Accent;
    QIcon icon;
    QString toolTip;            ///< if empty, the text itself, or for a figure its column's
    std::optional<double> rank; ///< what it sorts by, where that is neither
};

struct Column {
    enum Kind { Text, Name, Number };

    QString title;
    Kind kind = Text;
    int width = 0; ///< in digits; 0 shares the spare room
    std::function<Cell(int row)> cell;
    QString toolTip;
    std::function<bool(int row)> isEditable;
    std::function<void(const QString& text)> edit; ///< meant for all the selected rows
};

/// A table whose cells are worked out as they are looked at. The columns' functions must own what they read.
class TableModel : public QAbstractTableModel {
    Q_OBJECT
public:
    static constexpr int SortRole = Qt::UserRole;

    using QAbstractTableModel::QAbstractTableModel;

    /// Keeps the selection and any open editor if the table's size stays the same.
    void setContent(int rows, std::vector<Column> columns);
    const std::vector<Column>& columns() const { return m_columns; }

    int rowCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : m_rows; }
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

    /// The headings and these rows. No spreadsheet will take a name in them for a formula.
    QString delimitedText(const std::vector<int>& rows, QChar separator) const;

private:
    int m_rows = 0;
    std::vector<Column> m_columns;
};

} // namespace binpoint::ui
