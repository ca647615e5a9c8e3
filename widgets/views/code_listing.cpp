#include "widgets/views/code_listing.h"

#include "widgets/look/theme.h"

#include <QAbstractItemDelegate>
#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextLayout>

namespace binpoint::ui {
namespace {

constexpr int longestLine = 160;

QList<QTextLayout::FormatRange> highlights(const QString& line, bool startsInComment)
{
    static const QRegularExpression token(
        R"((/\*.*?(?:\*/|$)|//.*)|("(?:\\.|[^"\\])*")|(^\s*#\s*\w+)|)"
        R"(\b(break|case|char|const|continue|do|double|else|enum|extern|float|for|if|inline|int|long|return|short|)"
        R"(sizeof|static|struct|switch|typedef|union|unsigned|void|volatile|while|\w+_t)\b|\b(\d[\w.]*))");
    const Colors colors = Colors::current();
    const QColor byGroup[] = {colors.good, colors.bad, colors.muted, colors.accent,
                              mixed(colors.warning, colors.text, 0.25)};
    const QString opener = startsInComment ? "/* " : "";

    QList<QTextLayout::FormatRange> ranges;
    for (const QRegularExpressionMatch& match : token.globalMatch(opener + line)) {
        const int start = static_cast<int>(std::max(match.capturedStart(), opener.size()) - opener.size());
        ranges.push_back({start, static_cast<int>(match.capturedEnd() - opener.size()) - start, {}});
        ranges.back().format.setForeground(byGroup[match.lastCapturedIndex() - 1]);
    }
    return ranges;
}

} // namespace

SourceText SourceText::of(const std::string& bytes)
{
    SourceText source{QString::fromStdString(bytes).split('\n')};
    bool inComment = false;
    for (const QString& line : source.lines) {
        source.startsInComment.push_back(inComment);
        if (const qsizetype opened = line.lastIndexOf("/*"), closed = line.lastIndexOf("*/"); opened != closed)
            inComment = opened > closed;
    }
    return source;
}

class CodeListing::Lines : public QAbstractListModel {
public:
    using QAbstractListModel::QAbstractListModel;

    const SourceText& source() const { return *m_source; }

    void setSource(std::shared_ptr<const SourceText> source)
    {
        beginResetModel();
        m_source = std::move(source);
        endResetModel();
    }

    int rowCount(const QModelIndex& parent = {}) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_source->lines.size());
    }

    QVariant data(const QModelIndex& index, int role) const override
    {
        return index.isValid() && role == Qt::DisplayRole ? m_source->lines[index.row()] : QVariant();
    }

private:
    std::shared_ptr<const SourceText> m_source = std::make_shared<SourceText>();
};

class CodeListing::Highlighter : public QAbstractItemDelegate {
public:
    explicit Highlighter(Lines* lines) : QAbstractItemDelegate(lines), m_lines(*lines) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const QString line = m_lines.source().lines[index.row()].left(longestLine);
        QTextLayout layout(line, m_font);
        layout.setFormats(highlights(line, m_lines.source().startsInComment[index.row()]));
        layout.beginLayout();
        layout.createLine();
        layout.endLayout();
        if (option.state & QStyle::State_Selected)
            painter->fillRect(option.rect, Colors::current().selection);
        painter->setPen(Colors::current().text);
        layout.draw(painter, option.rect.topLeft() + QPoint(4, 0));
    }

    QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex&) const override { return {}; }

private:
    const Lines& m_lines;
    QFont m_font = codeFont();
};

CodeListing::CodeListing() : m_lines(new Lines(this))
{
    const QFontMetrics metrics(codeFont());
    setAccessibleName(tr("Code listing"));
    setModel(m_lines);
    setItemDelegate(new Highlighter(m_lines));
    setShowGrid(false);
    setTabKeyNavigation(false);
    setSelectionMode(ContiguousSelection);
    setHorizontalScrollMode(ScrollPerPixel);
    horizontalHeader()->hide();
    horizontalHeader()->setDefaultSectionSize(metrics.horizontalAdvance(QString(longestLine, '0')));
    horizontalHeader()->setStretchLastSection(true);
    verticalHeader()->setMinimumSectionSize(0);
    verticalHeader()->setDefaultSectionSize(metrics.height() + 2);
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
    verticalHeader()->setHighlightSections(false);
    verticalHeader()->setFont(codeFont());
    verticalHeader()->setFixedWidth(metrics.horizontalAdvance("000000") + 16);
}

void CodeListing::setSource(std::shared_ptr<const SourceText> source)
{
    const int top = verticalScrollBar()->value();
    m_lines->setSource(std::move(source));
    updateGeometries();
    verticalScrollBar()->setValue(top);
}

void CodeListing::showLine(int line)
{
    setCurrentIndex(m_lines->index(line));
    verticalScrollBar()->setValue(line - 2);
}

void CodeListing::find(const QString& text, bool advance)
{
    const int count = m_lines->rowCount();
    const int start = std::max(currentIndex().row(), 0) + (advance ? 1 : 0);
    for (int line = start; line < start + count && !text.isEmpty(); ++line)
        if (m_lines->source().lines[line % count].contains(text, Qt::CaseInsensitive))
            return showLine(line % count);
}

void CodeListing::keyPressEvent(QKeyEvent* event)
{
    if (!event->matches(QKeySequence::Copy))
        return QTableView::keyPressEvent(event);
    QStringList chosen;
    for (const QItemSelectionRange& range : selectionModel()->selection())
        chosen += m_lines->source().lines.mid(range.top(), range.height());
    QApplication::clipboard()->setText(chosen.join('\n') + '\n');
}

} // namespace binpoint::ui
