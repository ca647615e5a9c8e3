#include "widgets/parts/table.h"

#include "model/analysis/comparison.h"
#include "model/base/units.h"
#include "widgets/look/text.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPainter>
#include <QScopedValueRollback>
#include <QSortFilterProxyModel>
#include <QStyledItemDelegate>

namespace binpoint::ui {
namespace {

constexpr int cellPadding = 6;
constexpr int sideMargin = 6;

/// The outer columns stand further from the edges, so that they line up with the tools above and below.
QMargins paddingOf(int column, int columns)
{
    return {cellPadding + (column == 0 ? sideMargin : 0), 0, cellPadding + (column == columns - 1 ? sideMargin : 0), 0};
}

/// Its titles line up with the cells, since the sort mark sits above them instead of beside them.
class Header : public QHeaderView {
public:
    Header() : QHeaderView(Qt::Horizontal)
    {
        setSectionsClickable(true);
        setSortIndicatorClearable(true);
        setSortIndicator(-1, Qt::AscendingOrder);
        setFixedHeight(fontMetrics().height() + 12);
    }

protected:
    void paintSection(QPainter* painter, const QRect& rect, int section) const override
    {
        const Colors colors = Colors::current();
        const bool sorted = section == sortIndicatorSection();
        QRect title;
        painter->fillRect(rect.left(), rect.bottom(), rect.width(), 1, colors.border);
        painter->setPen(sorted ? colors.text : colors.muted);
        painter->drawText(rect - paddingOf(section, count()),
                          model()->headerData(section, Qt::Horizontal, Qt::TextAlignmentRole).toInt() |
                              Qt::TextDontClip,
                          model()->headerData(section, Qt::Horizontal).toString(), &title);
        if (sorted)
            icon(sortIndicatorOrder() == Qt::AscendingOrder ? "up" : "down")
                .paint(painter, {title.center().x() - 5, rect.top() - 1, 10, 10});
    }
};

class CellDelegate : public QStyledItemDelegate {
public:
    CellDelegate(const TableModel& model, const QSortFilterProxyModel& sorted, Table* table)
        : QStyledItemDelegate(table), m_model(model), m_sorted(sorted), m_table(*table)
    {
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const Column& column = m_model.columns()[index.column()];
        const Cell cell = column.cell(m_sorted.mapToSource(index).row());
        const Colors colors = Colors::current();
        const bool isHovered = m_table.hasMouseTracking() && m_table.hoveredRow() == m_sorted.mapToSource(index).row();
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->fillRect(option.rect, option.state & QStyle::State_Selected ? colors.selection
                                       : isHovered                           ? colors.hover
                                                                             : colors.surface);
        if (option.state & QStyle::State_HasFocus && index.flags() & Qt::ItemIsEditable) {
            painter->setPen(colors.accent);
            painter->drawRoundedRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3);
        }
        QRect room = option.rect - paddingOf(index.column(), m_model.columnCount());
        if (!cell.icon.isNull()) {
            cell.icon.paint(painter, QRect(room.left(), room.center().y() - 6, 14, 14));
            room.setLeft(room.left() + 18);
        }
        if (cell.bar)
            paintBar(*painter, room.adjusted(6, 0, -option.fontMetrics.horizontalAdvance("000.0 KB "), 0), cell);
        painter->setPen(toneColor(cell.tone));
        painter->setFont(option.font);
        const int alignment = index.data(Qt::TextAlignmentRole).toInt();
        const auto elision = column.kind == Column::Name ? Qt::ElideLeft : Qt::ElideRight;
        if (m_table.wordWrap() && column.width == 0)
            painter->drawText(room, alignment | Qt::TextWordWrap, cell.text);
        else
            painter->drawText(room, alignment | Qt::TextSingleLine,
                              option.fontMetrics.elidedText(cell.text, elision, room.width() + 2));
        painter->restore();
    }

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const int width = m_table.columnWidth(index.column());
        const bool wraps = m_model.columns()[index.column()].width == 0;
        const QRect text = option.fontMetrics.boundingRect(0, 0, width - 2 * cellPadding - sideMargin, 0,
                                                           Qt::TextWordWrap, wraps ? index.data().toString() : "x");
        return {width, text.height() + 2 * cellPadding};
    }

    // Figures that arrive while the user types must not replace what they have typed.
    void setEditorData(QWidget* editor, const QModelIndex& index) const override
    {
        if (!static_cast<QLineEdit*>(editor)->isModified())
            QStyledItemDelegate::setEditorData(editor, index);
    }

    void setModelData(QWidget* editor, QAbstractItemModel* model, const QModelIndex& index) const override
    {
        if (static_cast<QLineEdit*>(editor)->isModified())
            QStyledItemDelegate::setModelData(editor, model, index);
    }

private:
    static void paintBar(QPainter& painter, const QRectF& room, const Cell& cell)
    {
        QRectF bar(room.left(), room.center().y() - 3, std::max(room.width(), 0.0), 6);
        painter.setPen(Qt::NoPen);
        painter.setBrush(translucent(Colors::current().faint, 0.2));
        painter.drawRoundedRect(bar, 3, 3);
        bar.setWidth(bar.width() * std::clamp(*cell.bar, 0.0, 1.0));
        painter.setBrush(toneColor(cell.barTone));
        painter.drawRoundedRect(bar, 3, 3);
    }

    const TableModel& m_model;
    const QSortFilterProxyModel& m_sorted;
    const Table& m_table;
};

} // namespace

Table::Table(const QString& name) : m_model(new TableModel(this)), m_sorted(new QSortFilterProxyModel(this))
{
    setAccessibleName(name);
    m_sorted->setSourceModel(m_model);
    m_sorted->setSortRole(TableModel::SortRole);
    setHorizontalHeader(new Header);
    setModel(m_sorted);
    setItemDelegate(new CellDelegate(*m_model, *m_sorted, this));
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setEditTriggers(DoubleClicked | EditKeyPressed | AnyKeyPressed);
    setHorizontalScrollMode(ScrollPerPixel);
    setShowGrid(false);
    setWordWrap(false);
    setTabKeyNavigation(false);

    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(0);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 8);

    setSortingEnabled(true);
    connect(this, &QTableView::clicked, this,
            [this](const QModelIndex& index) { emit rowActivated(sourceRow(index)); });
}

void Table::setContent(int rows, std::vector<Column> columns)
{
    const QScopedValueRollback updating(m_updating, true);
    const bool sameColumns = std::ranges::equal(columns, m_model->columns(), {}, &Column::title, &Column::title);
    const bool sameRows = rows == m_model->rowCount();
    m_model->setContent(rows, std::move(columns));
    if (!sameColumns || !sameRows || wordWrap())
        fitColumns();
}

void Table::setAttributes(const Attributes& attributes)
{
    horizontalHeader()->hide();
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    const auto shared = std::make_shared<const Attributes>(attributes);
    int nameWidth = 0;
    for (const auto& [name, value] : attributes)
        nameWidth = std::max(nameWidth, fontMetrics().horizontalAdvance(toQt(name)));
    const auto name = [shared](int row) { return Cell{.text = toQt((*shared)[row].first), .tone = Tone::Muted}; };
    const auto value = [shared](int row) { return Cell{toQt((*shared)[row].second)}; };
    setContent(static_cast<int>(attributes.size()),
               {{tr("Name"), Column::Text, nameWidth / fontMetrics().horizontalAdvance('0') + 1, name},
                {tr("Value"), Column::Text, 0, value}});
    fitColumns();
}

void Table::fitColumns()
{
    const std::vector<Column>& columns = m_model->columns();
    const int digit = fontMetrics().horizontalAdvance('0');
    const auto fixedWidth = [&](const Column& column) { return column.width * digit + 2 * cellPadding; };
    int spare = viewport()->width() - 2 * sideMargin;
    for (const Column& column : columns)
        spare -= column.width > 0 ? fixedWidth(column) : 0;
    const int sharers = std::max<int>(std::ranges::count(columns, 0, &Column::width), 1);
    for (int i = 0, count = static_cast<int>(columns.size()); i < count; ++i) {
        const int width = columns[i].width > 0
                              ? fixedWidth(columns[i])
                              : std::max(spare / sharers, (columns[i].kind == Column::Name ? 10 : 6) * digit);
        setColumnWidth(i, width + sideMargin * ((i == 0) + (i == count - 1)));
    }
    if (wordWrap())
        resizeRowsToContents();
}

int Table::sourceRow(const QModelIndex& shown) const
{
    return m_sorted->mapToSource(shown).row();
}

void Table::showRow(std::optional<int> row)
{
    const QScopedValueRollback updating(m_updating, true);
    const QModelIndex index =
        m_sorted->mapFromSource(m_model->index(row.value_or(-1), std::max(currentIndex().column(), 0)));
    if (!index.isValid())
        clearSelection();
    else if (!selectionModel()->isSelected(index))
        selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

void Table::showRows(const std::vector<int>& rows)
{
    const QScopedValueRollback updating(m_updating, true);
    QItemSelection selection;
    for (const int row : rows) {
        const QModelIndex index = m_sorted->mapFromSource(m_model->index(row, std::max(currentIndex().column(), 0)));
        selection.select(index, index);
        if (row == rows.back())
            selectionModel()->setCurrentIndex(index, QItemSelectionModel::NoUpdate);
    }
    selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

std::vector<int> Table::selectedRows() const
{
    QModelIndexList indexes = selectionModel()->selectedRows();
    std::sort(indexes.begin(), indexes.end());
    std::vector<int> rows;
    for (const QModelIndex& index : indexes)
        rows.push_back(sourceRow(index));
    return rows;
}

std::vector<int> Table::allRows() const
{
    std::vector<int> rows;
    for (int row = 0; row < m_sorted->rowCount(); ++row)
        rows.push_back(sourceRow(m_sorted->index(row, 0)));
    return rows;
}

void Table::copySelection() const
{
    const std::vector<int> rows = selectedRows();
    QApplication::clipboard()->setText(m_model->delimitedText(rows.empty() ? allRows() : rows, '\t'));
}

QString Table::csv() const
{
    return m_model->delimitedText(allRows(), ',');
}

int Table::heightFor(int rows) const
{
    return horizontalHeader()->height() + rows * verticalHeader()->defaultSectionSize();
}

bool Table::viewportEvent(QEvent* event)
{
    if (event->type() == QEvent::MouseMove || event->type() == QEvent::Leave) {
        const QModelIndex index =
            event->type() == QEvent::Leave ? QModelIndex() : indexAt(static_cast<QMouseEvent*>(event)->pos());
        const std::optional<int> row = index.isValid() ? std::optional(sourceRow(index)) : std::nullopt;
        if (std::exchange(m_hovered, row) != row) {
            viewport()->update();
            emit rowHovered(row);
        }
    }
    return QTableView::viewportEvent(event);
}

/// A click on an editable cell of the selection may be half of a double click, whose edit is meant for all its rows.
QItemSelectionModel::SelectionFlags Table::selectionCommand(const QModelIndex& index, const QEvent* event) const
{
    const bool isPlainClick = event && event->isSinglePointEvent() && event->type() != QEvent::MouseMove &&
                              static_cast<const QInputEvent*>(event)->modifiers() == Qt::NoModifier;
    if (isPlainClick && index.flags() & Qt::ItemIsEditable && selectionModel()->isSelected(index))
        return QItemSelectionModel::NoUpdate;
    return QTableView::selectionCommand(index, event);
}

void Table::keyPressEvent(QKeyEvent* event)
{
    const bool activates =
        event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter || event->key() == Qt::Key_Space;
    if (event->matches(QKeySequence::Copy))
        copySelection();
    else if (!activates || !currentIndex().isValid() || state() == EditingState)
        QTableView::keyPressEvent(event);
    else if (currentIndex().flags() & Qt::ItemIsEditable)
        edit(currentIndex());
    else
        emit rowActivated(sourceRow(currentIndex()));
}

void Table::resizeEvent(QResizeEvent* event)
{
    const QRect current = visualRect(currentIndex());
    const bool wasInSight = current.isValid() && current.top() >= 0 && current.bottom() <= event->oldSize().height();
    QTableView::resizeEvent(event);
    if (wasInSight)
        scrollTo(currentIndex());
    fitColumns();
}

void Table::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected)
{
    QTableView::selectionChanged(selected, deselected);
    if (m_updating || selected.isEmpty())
        return;
    const bool atCursor = selectionModel()->isSelected(currentIndex());
    emit rowChosen(sourceRow(atCursor ? currentIndex() : QModelIndex(selected.front().topLeft())));
}

std::optional<int> rowOf(const std::vector<int>& list, std::optional<int> value)
{
    const auto found = std::ranges::find(list, value.value_or(-1));
    return found == list.end() ? std::nullopt : std::optional(static_cast<int>(found - list.begin()));
}

Column layerColumn(std::shared_ptr<const Graph> graph, std::vector<NodeId> nodes)
{
    return {QObject::tr("Layer"), Column::Name, 0, [graph = std::move(graph), nodes = std::move(nodes)](int row) {
                return Cell{toQt((*graph)[nodes[row]].name)};
            }};
}

Cell sqnrCell(double decibels)
{
    return {sqnrText(decibels), decibels, decibels >= perfectSqnrDb ? Tone::Muted : Tone::Normal};
}

Cell clippedCell(double share)
{
    constexpr double worrying = 0.01;
    return {toQt(shareText(share)), share, share == 0 ? Tone::Muted : share < worrying ? Tone::Normal : Tone::Bad};
}

Cell bytesCell(std::int64_t bytes)
{
    return {bytes == 0 ? QString() : toQt(bytesText(bytes)), static_cast<double>(bytes)};
}

Cell countCell(std::int64_t count)
{
    return {count == 0 ? QString() : toQt(countText(count)), static_cast<double>(count)};
}

} // namespace binpoint::ui
