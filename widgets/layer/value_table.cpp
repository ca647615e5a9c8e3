#include "widgets/layer/value_table.h"

#include "widgets/look/text.h"
#include "widgets/look/theme.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>

#include <cmath>

namespace binpoint::ui {

class ValueTable::Numbers : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void setTensor(std::shared_ptr<const StoredTensor> tensor, bool asIntegers)
    {
        const bool sameShape = m_tensor && m_tensor->reals->shape == tensor->reals->shape;
        if (!sameShape) // else the user keeps their place through an edit
            beginResetModel();
        m_tensor = std::move(tensor);
        m_asIntegers = asIntegers && !m_tensor->integers.empty();
        if (!sameShape)
            return endResetModel();
        emit headerDataChanged(Qt::Vertical, 0, rowCount({}) - 1);
        emit dataChanged(index(0, 0), index(rowCount({}) - 1, columnCount({}) - 1));
    }

    int rowCount(const QModelIndex& parent) const override
    {
        return m_tensor && !parent.isValid() ? m_tensor->rows() : 0;
    }
    int columnCount(const QModelIndex& parent) const override
    {
        return m_tensor && !parent.isValid() ? m_tensor->columns() : 0;
    }

    QVariant data(const QModelIndex& index, int role) const override
    {
        const std::size_t element = static_cast<std::size_t>(index.row()) * m_tensor->columns() + index.column();
        switch (role) {
        case Qt::DisplayRole:
            return m_asIntegers ? QString::number(m_tensor->integers[element])
                                : QString::number(m_tensor->reals->values[element], 'g', 5);
        case Qt::TextAlignmentRole:
            return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
        case Qt::ForegroundRole:
            return m_asIntegers ? Colors::current().accent : Colors::current().text;
        case Qt::ToolTipRole:
            return plainToolTip(explanation(index.row(), element));
        default:
            return {};
        }
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override
    {
        if (role == Qt::TextAlignmentRole)
            return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
        if (role != Qt::DisplayRole || !m_tensor)
            return {};
        if (orientation == Qt::Horizontal)
            return placeInRow(section);
        if (m_tensor->integers.empty())
            return section;
        const QFormat& format = m_tensor->formats[section];
        return QString("%1   %2").arg(section).arg(m_tensor->bits > 0 ? toQt(format.label()) : "× " + stepText(format));
    }

private:
    static QString stepText(const QFormat& format)
    {
        return format.scale == 1 ? QString("2^%1").arg(-format.fraction) : QString::number(format.step(), 'g', 6);
    }

    /// "2,0,5"
    QString placeInRow(int column) const
    {
        const binpoint::Shape& shape = m_tensor->reals->shape;
        QStringList indices;
        for (auto axis = std::ssize(shape) - 1; axis > 0; column /= shape[axis--])
            indices.prepend(QString::number(column % shape[axis]));
        return indices.join(',');
    }

    QString explanation(int row, std::size_t element) const
    {
        const QString real = ValueTable::tr("Float %1").arg(m_tensor->reals->values[element], 0, 'g', 9);
        if (m_tensor->integers.empty())
            return real;
        const std::int64_t integer = m_tensor->integers[element];
        const QFormat& format = m_tensor->formats[row];
        return real + ValueTable::tr("\nExported as %1, and %2 × %3 is %4")
                          .arg(integer)
                          .arg(integer - format.zeroPoint)
                          .arg(stepText(format))
                          .arg(format.real(integer), 0, 'g', 9);
    }

    std::shared_ptr<const StoredTensor> m_tensor;
    bool m_asIntegers = false;
};

ValueTable::ValueTable() : m_numbers(new Numbers(this))
{
    setAccessibleName(tr("Value table"));
    setObjectName("values");
    setModel(m_numbers);
    setShowGrid(false);
    setTabKeyNavigation(false);
    setSelectionMode(ContiguousSelection);
    horizontalHeader()->setDefaultSectionSize(fontMetrics().horizontalAdvance("-0.00012345") + 14);
    verticalHeader()->setMinimumSectionSize(0);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 4);
}

void ValueTable::setTensor(std::shared_ptr<const StoredTensor> tensor, bool asIntegers)
{
    m_numbers->setTensor(std::move(tensor), asIntegers);
}

void ValueTable::keyPressEvent(QKeyEvent* event)
{
    if (!event->matches(QKeySequence::Copy) || !selectionModel()->hasSelection())
        return QTableView::keyPressEvent(event);
    const QItemSelectionRange range = selectionModel()->selection().constFirst();
    QString text;
    for (int row = range.top(); row <= range.bottom(); ++row)
        for (int column = range.left(); column <= range.right(); ++column)
            text += m_numbers->index(row, column).data().toString() + (column < range.right() ? '\t' : '\n');
    QApplication::clipboard()->setText(text);
}

} // namespace binpoint::ui
