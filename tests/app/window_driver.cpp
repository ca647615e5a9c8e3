#include "tests/app/window_driver.h"

#include "app/example.h"
#include "model/base/limits.h"
#include "widgets/look/text.h"
#include "widgets/parts/banner.h"

#include <QAction>
#include <QApplication>
#include <QDropEvent>
#include <QFileDialog>
#include <QLineEdit>
#include <QMessageBox>
#include <QMimeData>
#include <QProcess>
#include <QTabBar>
#include <QTableView>
#include <QTest>

namespace binpoint::ui {
namespace {

constexpr int patienceMilliseconds = 300'000;

[[noreturn]] void fail(const QString& text)
{
    qWarning("%s", qPrintable(text));
    throw std::runtime_error(text.toStdString());
}

template <class Widget>
Widget& visibleChild(QWidget& window)
{
    for (Widget* child : window.findChildren<Widget*>())
        if (child->isVisible())
            return *child;
    fail(QString("no %1 is on show").arg(Widget::staticMetaObject.className()));
}

QWidget& mouseTarget(QWidget& widget)
{
    auto* area = qobject_cast<QAbstractScrollArea*>(&widget);
    return area ? *area->viewport() : widget;
}

} // namespace

WindowDriver::WindowDriver() : m_settings(m_folder.filePath("settings.ini"), QSettings::IniFormat)
{
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    m_settings.setValue("theme", "light");
    unpackExample(file({}));
    restart();
}

Path WindowDriver::file(const Path& name) const
{
    return toPath(m_folder.path()) / name;
}

std::string WindowDriver::contents(const Path& name) const
{
    return readFile(file(name), limits::modelBytes);
}

int WindowDriver::selfTestOf(const QString& name) const
{
    writeFile(file("main.c"), QString("#define %1_IMPLEMENTATION\n#include \"export/%2.h\"\nstatic %2_arena_t arena;\n"
                                      "int main(void) { return %2_self_test(&arena); }\n")
                                  .arg(name.toUpper(), name)
                                  .toStdString());
    const QString program = pathText(file("firmware"));
    const int compiled = QProcess::execute(
        "cc", {"-std=c99", "-Wall", "-Wextra", "-Werror", pathText(file("main.c")), "-o", program, "-lm"});
    return compiled == 0 ? QProcess::execute(program, {}) : -1;
}

void WindowDriver::restart()
{
    m_window.reset();
    m_window = std::make_unique<MainWindow>(m_settings, file("data"));
    m_window->resize(1366, 740);
    m_window->show();
    if (!QTest::qWaitForWindowActive(m_window.get()))
        fail("the window did not open");
}

QWidget& WindowDriver::findWidget(const QString& name, QWidget* within, const std::function<bool(QWidget*)>& fits)
{
    QWidget* dialog = QApplication::activeModalWidget();
    for (QWidget* widget : (within ? within : dialog ? dialog : m_window.get())->findChildren<QWidget*>())
        if (widget->isVisible() && widget->accessibleName() == name && fits(widget))
            return *widget;
    fail(QString("“%1” is not on show. The window says: %2").arg(name, text("Message")));
}

QString WindowDriver::text(const QString& name)
{
    for (QWidget* widget : m_window->findChildren<QWidget*>()) {
        if (!widget->isVisible() || widget->accessibleName() != name)
            continue;
        if (const auto* banner = qobject_cast<Banner*>(widget))
            return banner->text();
        if (const auto* label = qobject_cast<QLabel*>(widget))
            return label->text();
    }
    return {};
}

void WindowDriver::dropWithoutWaiting(const std::vector<Path>& paths)
{
    QList<QUrl> urls;
    for (const Path& path : paths)
        urls << QUrl::fromLocalFile(pathText(path));
    QMimeData data;
    data.setUrls(urls);
    const QPoint centre = m_window->rect().center();
    QDragEnterEvent enter(centre, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent drop(centre, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(m_window.get(), &enter);
    QApplication::sendEvent(m_window.get(), &drop);
}

void WindowDriver::drop(const std::vector<Path>& paths)
{
    dropWithoutWaiting(paths);
    settle();
}

void WindowDriver::click(const QString& buttonName, QWidget* within)
{
    QApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    auto& button = find<QAbstractButton>(buttonName, within);
    clickAt(button, {std::min(button.width() / 2.0, 10.0), button.height() / 2.0});
}

void WindowDriver::clickAt(QWidget& widget, QPointF position, Qt::KeyboardModifiers modifiers)
{
    QTest::mouseClick(&mouseTarget(widget), Qt::LeftButton, modifiers, position.toPoint());
    settle();
}

void WindowDriver::clickCell(QTableView& table, int row, int column, Qt::KeyboardModifiers modifiers)
{
    const QModelIndex index = table.model()->index(row, column);
    table.scrollTo(index);
    clickAt(table, table.visualRect(index).center(), modifiers);
}

void WindowDriver::drag(QWidget& widget, QPointF from, QPointF to)
{
    QWidget* target = &mouseTarget(widget);
    QTest::mousePress(target, Qt::LeftButton, {}, from.toPoint());
    QTest::mouseMove(target, ((from + to) / 2).toPoint());
    QTest::mouseMove(target, to.toPoint());
    QTest::mouseRelease(target, Qt::LeftButton, {}, to.toPoint());
    settle();
}

void WindowDriver::type(QWidget& widget, const QString& text, bool enter)
{
    widget.setFocus();
    QTest::keyClick(&widget, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClick(&widget, Qt::Key_Delete);
    QTest::keyClicks(&widget, text);
    if (enter)
        QTest::keyClick(&widget, Qt::Key_Return);
    settle();
}

void WindowDriver::activate(QWidget& window)
{
    window.activateWindow();
    waitUntil([&] { return window.isActiveWindow(); }, "the window to become active");
}

void WindowDriver::press(const QKeySequence& shortcut)
{
    activate(*m_window);
    QTest::keySequence(m_window.get(), shortcut);
    settle();
}

void WindowDriver::choose(const QString& comboName, const QString& item)
{
    auto& combo = find<QComboBox>(comboName);
    const int index = combo.findText(item);
    if (index < 0)
        fail(comboName + " does not offer " + item);
    combo.showPopup();
    combo.view()->setCurrentIndex(combo.model()->index(index, 0));
    QTest::keyClick(combo.view(), Qt::Key_Return);
    settle();
}

void WindowDriver::trigger(const QString& menuText)
{
    for (QAction* action : m_window->findChildren<QAction*>())
        if (action->text().remove('&') == menuText && action->isEnabled()) {
            action->trigger();
            return settle();
        }
    fail(menuText + " is not available");
}

void WindowDriver::showTab(const QString& name)
{
    auto& tabs = visibleChild<QTabBar>(*m_window);
    for (int tab = 0; tab < tabs.count(); ++tab)
        if (tabs.tabText(tab).startsWith(name))
            return clickAt(tabs, tabs.tabRect(tab).center());
    fail("there is no tab " + name);
}

void WindowDriver::answerFileDialog(const Path& path)
{
    type(*visibleChild<QFileDialog>(*m_window).findChild<QLineEdit*>("fileNameEdit"), pathText(path));
}

void WindowDriver::answerQuestion(int standardButton)
{
    auto* button =
        visibleChild<QMessageBox>(*m_window).button(static_cast<QMessageBox::StandardButton>(standardButton));
    clickAt(*button, button->rect().center());
}

void WindowDriver::openExample()
{
    drop({file("lenet.onnx")});
    choose("Method", "mse");
    drop({file("calib.npz"), file("test.npz")});
}

void WindowDriver::waitUntil(const std::function<bool()>& condition, const char* what)
{
    if (!QTest::qWaitFor(condition, patienceMilliseconds))
        fail(QString("gave up waiting for ") + what);
}

void WindowDriver::settle()
{
    do {
        waitUntil([this] { return workspace().jobs().idle(); }, "the background work");
        QTest::qWait(1); // for what the last job's result set off
    } while (!workspace().jobs().idle());
}

int columnOf(const QTableView& table, const QString& title)
{
    for (int column = 0; column < table.model()->columnCount(); ++column)
        if (table.model()->headerData(column, Qt::Horizontal) == title)
            return column;
    return -1;
}

QString cellText(const QTableView& table, int row, const QString& title)
{
    return table.model()->index(row, columnOf(table, title)).data().toString();
}

} // namespace binpoint::ui
