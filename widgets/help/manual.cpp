#include "widgets/help/manual.h"

#include "widgets/parts/controls.h"

#include <QAbstractTextDocumentLayout>
#include <QDesktopServices>
#include <QDir>
#include <QLineEdit>
#include <QListWidget>
#include <QRegularExpression>
#include <QScreen>
#include <QScrollBar>
#include <QShortcut>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

namespace binpoint::ui {
namespace {

constexpr const char* windowPage = "window.md";

QString manualPage(const QString& name)
{
    QFile file(":/manual/" + name);
    return file.open(QFile::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

/// As GitHub makes it, which the pages' links follow.
QString anchorOf(const QString& heading)
{
    static const QRegularExpression dropped(R"([^\w\- ])");
    return heading.toLower().remove(dropped).replace(' ', '-');
}

class PageView : public QTextBrowser {
public:
    QVariant loadResource(int, const QUrl& name) override
    {
        constexpr int widest = 680;
        QImage image(":/manual/" + name.path());
        image.setDevicePixelRatio(std::max(1.0, static_cast<double>(image.width()) / widest));
        return image;
    }
};

void ruleRows(QTextTable& table)
{
    for (int index = 0; index < table.rows() * table.columns(); ++index) {
        QTextTableCell cell = table.cellAt(index / table.columns(), index % table.columns());
        QTextTableCellFormat format = cell.format().toTableCellFormat();
        format.setBottomBorder(1);
        format.setBottomBorderStyle(QTextFrameFormat::BorderStyle_Solid);
        format.setBottomBorderBrush(Colors::current().border);
        cell.setFormat(format);
    }
}

void dressPage(QTextDocument& document)
{
    document.setDocumentMargin(20);
    for (QTextFrame* frame : document.rootFrame()->childFrames())
        if (auto* table = qobject_cast<QTextTable*>(frame)) {
            QTextTableFormat format = table->format();
            format.setBorderCollapse(true);
            format.setBorder(0);
            format.setCellSpacing(0);
            format.setCellPadding(5);
            format.setTopMargin(6);
            format.setBottomMargin(6);
            table->setFormat(format);
            ruleRows(*table);
        }
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next())
        if (QTextBlockFormat format = block.blockFormat(); format.headingLevel() > 1) {
            format.setTopMargin(18);
            QTextCursor(block).setBlockFormat(format);
        }
}

} // namespace

Manual::Manual(QWidget* parent)
    : QDialog(parent), m_pages(named(new QListWidget, tr("Pages"))), m_text(named(new PageView, tr("Page")))
{
    setWindowTitle(tr("Binpoint manual"));
    setAccessibleName(tr("Manual"));
    setAttribute(Qt::WA_DeleteOnClose);
    QStringList names = QDir(":/manual").entryList({"*.md"});
    for (const char* first : {"walkthrough.md", windowPage})
        names.move(names.indexOf(first), 0);
    for (const QString& name : names)
        (new QListWidgetItem(manualPage(name).section('\n', 0, 0).mid(2), m_pages))->setData(Qt::UserRole, name);
    m_pages->setFixedWidth(m_pages->sizeHintForColumn(0) + 30);
    m_text->setOpenLinks(false);
    QLineEdit* search = searchField(tr("Find on this page"));
    setLayout(row({column({row({search}, {10, 10, 10, 4}), m_pages}, {}, 0), rule(Qt::Vertical), {m_text, 1}}, {}, 0));
    resize(QSize(1020, 760).boundedTo(screen()->availableSize() * 0.9));

    connect(m_pages, &QListWidget::currentItemChanged, this,
            [this](const QListWidgetItem* item) { go(item->data(Qt::UserRole).toString()); });
    connect(m_text, &QTextBrowser::anchorClicked, this, &Manual::go);
    connect(search, &QLineEdit::returnPressed, this, [this, search] { findNext(search->text()); });
    new QShortcut(QKeySequence::Find, this, [search] { search->setFocus(); });
}

void Manual::open(QWidget& over, const QString& topic)
{
    auto* manual = over.findChild<Manual*>({}, Qt::FindDirectChildrenOnly);
    if (!manual)
        manual = new Manual(&over);
    manual->show();
    manual->raise();
    manual->activateWindow();
    manual->m_text->setFocus();
    manual->go(QString("%1#%2").arg(windowPage, anchorOf(topic)));
}

void Manual::go(const QUrl& link)
{
    if (!link.isRelative()) {
        QDesktopServices::openUrl(link);
        return;
    }
    const QString page = link.path().isEmpty() ? m_page : link.path();
    const QModelIndexList listed =
        m_pages->model()->match(m_pages->model()->index(0, 0), Qt::UserRole, page, 1, Qt::MatchExactly);
    if (listed.empty()) // a file of the source tree
        return;
    const QSignalBlocker quiet(m_pages);
    m_pages->setCurrentIndex(listed.front());
    m_page = page;
    // Dressed before it is shown, since Qt loses paragraphs when a table changes during the layout.
    auto* dressed = new QTextDocument(m_text);
    dressed->setDefaultFont(m_text->font());
    dressed->setMarkdown(manualPage(page));
    dressPage(*dressed);
    m_text->setDocument(dressed);
    if (QTextDocument* former = std::exchange(m_document, dressed))
        former->deleteLater();
    const QTextDocument& document = *dressed;
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next())
        if (block.blockFormat().headingLevel() > 0 && anchorOf(block.text()) == link.fragment()) {
            m_text->moveCursor(QTextCursor::End); // lays the whole page out
            m_text->setTextCursor(QTextCursor(block));
            return m_text->verticalScrollBar()->setValue(
                qRound(document.documentLayout()->blockBoundingRect(block).top()) - 8);
        }
}

QString Manual::topic() const
{
    const QTextBlock block = m_text->textCursor().block();
    return m_text->viewport()->rect().contains(m_text->cursorRect().center()) ? block.text() : QString();
}

void Manual::findNext(const QString& text)
{
    if (m_text->find(text))
        return;
    m_text->moveCursor(QTextCursor::Start);
    m_text->find(text);
}

} // namespace binpoint::ui
