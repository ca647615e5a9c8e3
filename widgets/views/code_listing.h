#pragma once

#include <QTableView>

#include <memory>

namespace binpoint::ui {

/// Source text, cut into lines away from the window's thread.
struct SourceText {
    QStringList lines;
    std::vector<bool> startsInComment;

    static SourceText of(const std::string& bytes);
};

/// Highlighted C. It only ever looks at the lines in sight, so a header of many megabytes shows at once.
class CodeListing : public QTableView {
    Q_OBJECT
public:
    CodeListing();

    /// Keeps the place in the text.
    void setSource(std::shared_ptr<const SourceText> source);
    void showLine(int line);
    /// Goes to the first line with the text, from the current line or the one after, wrapping round.
    void find(const QString& text, bool advance);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    class Lines;
    class Highlighter;
    Lines* m_lines;
};

} // namespace binpoint::ui
