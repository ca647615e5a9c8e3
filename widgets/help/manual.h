#pragma once

#include <QDialog>

class QListWidget;
class QTextBrowser;
class QTextDocument;

namespace binpoint::ui {

/// The manual, which is built into the program.
class Manual : public QDialog {
    Q_OBJECT
public:
    /// Opens it over the window or dialog, at the heading of the window's page that has this title; else at the top.
    static void open(QWidget& over, const QString& topic);

    /// The heading that it went to, while that is in sight.
    QString topic() const;

private:
    explicit Manual(QWidget* parent);

    /// As the pages link to each other: "window.md#keys".
    void go(const QUrl& link);
    void findNext(const QString& text);

    QListWidget* m_pages;
    QTextBrowser* m_text;
    QTextDocument* m_document = nullptr;
    QString m_page;
};

} // namespace binpoint::ui
