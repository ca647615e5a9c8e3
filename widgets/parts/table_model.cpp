#include "widgets/parts/table_model.h"

#include "model/data/output_file.h"
#include "widgets/look/text.h"

namespace binpoint::ui {
namespace {

QVariant alignmentOf(const Column& column)
{
    return static_cast<int>(Qt::AlignVCenter | (column.kind == Column::Number ? Qt::AlignRight : Qt::AlignLeft));
}

QString field(const Cell& cell)
{
    return cell.number ? QString::number(*cell.number, 'g', 12) : toQt(csvCell(cell.text.toStdString()));
}

} // namespace

void TableModel::setContent(int rows, std::vector<Column> columns)
{
    if (rows != m_rows || columns.size() != m_columns.size() || rows == 0) {
        beginResetModel();
        m_rows = rows;
        m_columns = std::move(columns);
        endResetModel();
        return;
    }
    m_columns = std::move(columns);
    emit headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
    emit dataChanged(index(0, 0), index(rows - 1, columnCount() - 1));
}

int TableModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_columns.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const Column& column = m_columns[index.column()];
    switch (role) {
    case Qt::DisplayRole:
    case Qt::EditRole:
        return column.cell(index.row()).text;
    case Qt::TextAlignmentRole:
        return alignmentOf(column);
    case Qt::ToolTipRole: {
        const Cell cell = column.cell(index.row());
        const QString usual = column.kind != Column::Number ? cell.text : cell.text.isEmpty() ? "" : column.toolTip;
        return plainToolTip(cell.toolTip.isEmpty() ? usual : cell.toolTip);
    }
    case SortRole: {
        const Cell cell = column.cell(index.row());
        if (cell.rank)
            return *cell.rank;
        if (cell.number || column.kind == Column::Number)
            return cell.number.value_or(-std::numeric_limits<double>::infinity());
        return cell.text;
    }
    default:
        return {};
    }
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    const Column& column = m_columns[section];
    if (role == Qt::DisplayRole)
        return column.title;
    if (role == Qt::ToolTipRole)
        return plainToolTip(column.toolTip);
    return role == Qt::TextAlignmentRole ? alignmentOf(column) : QVariant();
}

Qt::ItemFlags TableModel::flags(const QModelIndex& index) const
{
    Qt::ItemFlags flags = QAbstractTableModel::flags(index);
    if (index.isValid() && m_columns[index.column()].isEditable)
        flags.setFlag(Qt::ItemIsEditable, m_columns[index.column()].isEditable(index.row()));
    return flags;
}

bool TableModel::setData(const QModelIndex& index, const QVariant& value, int role)
{
    if (role != Qt::EditRole || !flags(index).testFlag(Qt::ItemIsEditable))
        return false;
    const auto edit = m_columns[index.column()].edit; // a copy, since the edit replaces the columns
    edit(value.toString());
    return true;
}

QString TableModel::delimitedText(const std::vector<int>& rows, QChar separator) const
{
    const auto line = [&](const auto& cellOf) {
        QStringList fields;
        for (const Column& column : m_columns)
            fields << field(cellOf(column));
        return fields.join(separator) + '\n';
    };
    QString text = line([](const Column& column) { return Cell{column.title}; });
    for (const int row : rows)
        text += line([row](const Column& column) { return column.cell(row); });
    return text;
}

} // namespace binpoint::ui
