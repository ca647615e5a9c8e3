#pragma once

#include "app/main_window.h"

#include <QSettings>
#include <QTemporaryDir>

class QTableView;

namespace binpoint::ui {

/// Works a real window with mouse and key events, in a folder of its own that holds the example's files.
/// What cannot be found or does not happen in time is a std::runtime_error, which fails the test.
class WindowDriver {
public:
    WindowDriver();

    Path file(const Path& name) const;
    std::string contents(const Path& name) const;
    /// Compiles export/NAME.h, and gives what its self-test does; -1 if it does not compile.
    int selfTestOf(const QString& name) const;
    MainWindow& window() { return *m_window; }
    Workspace& workspace() { return m_window->workspace(); }
    const Revision& revision() { return *workspace().revision(); }
    const Project& project() { return revision().project; }
    /// Destroys the window without asking, and opens another with the same settings.
    void restart();

    /// The visible widget of that type with that accessible name.
    template <class Widget = QWidget>
    Widget& find(const QString& name, QWidget* within = nullptr)
    {
        return static_cast<Widget&>(
            findWidget(name, within, [](QWidget* widget) { return dynamic_cast<Widget*>(widget) != nullptr; }));
    }
    /// Of a label or a banner. Empty if it is hidden.
    QString text(const QString& name);

    /// These wait for the background work that they cause.
    void drop(const std::vector<Path>& paths);
    void click(const QString& buttonName, QWidget* within = nullptr);
    void clickAt(QWidget& widget, QPointF position, Qt::KeyboardModifiers modifiers = {});
    void clickCell(QTableView& table, int row, int column = 0, Qt::KeyboardModifiers modifiers = {});
    void drag(QWidget& widget, QPointF from, QPointF to);
    void type(QWidget& widget, const QString& text, bool enter = true);
    void press(const QKeySequence& shortcut);
    void choose(const QString& comboName, const QString& item);
    void trigger(const QString& menuText);
    void showTab(const QString& name);
    void answerFileDialog(const Path& path);
    void answerQuestion(int standardButton);

    /// Calibrated by mse, which is quick.
    void openExample();
    void dropWithoutWaiting(const std::vector<Path>& paths);
    /// Without a window manager, nothing gives the focus back after a menu or a dialog.
    void activate(QWidget& window);
    void waitUntil(const std::function<bool()>& condition, const char* what);
    void settle();

private:
    QWidget& findWidget(const QString& name, QWidget* within, const std::function<bool(QWidget*)>& fits);

    QTemporaryDir m_folder;
    QSettings m_settings;
    std::unique_ptr<MainWindow> m_window;
};

/// -1 if no column has that title.
int columnOf(const QTableView& table, const QString& title);
QString cellText(const QTableView& table, int row, const QString& title);

} // namespace binpoint::ui
