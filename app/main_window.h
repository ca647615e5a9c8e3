#pragma once

#include "app/evaluator.h"
#include "app/exporter.h"
#include "app/file_commands.h"
#include "widgets/look/theme.h"

#include <QMainWindow>

class QLabel;
class QPushButton;
class QStackedLayout;

namespace binpoint::ui {

class SettingsControls;
class StartView;
class ViewPanes;

class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    /// The data folder gets the autosaves and the example.
    MainWindow(QSettings& settings, const Path& dataFolder);
    ~MainWindow() override;

    Workspace& workspace() { return m_workspace; }
    Document& document() { return m_document; }
    FileCommands& files() { return m_files; }

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dragLeaveEvent(QDragLeaveEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    /// What a command needs before it makes sense.
    enum class Needs { Nothing, Document, Model, Graph, Calibration, Samples, FinalFigures, Baseline };

    // In menus.cpp.
    QAction* command(QMenu* menu, const QString& text, const QKeySequence& keys, Needs needs,
                     std::function<void()> run);
    /// Opens a dialog once any calibration has ended, so that it works on the result.
    template <class Shown>
    void showWhenFree(Needs needs);
    void addFileMenu(QToolBar& bar);
    void addEditMenu(QToolBar& bar);
    void addPlanMenu(QToolBar& bar, SettingsControls& controls);
    void addExportMenu(QToolBar& bar, SettingsControls& controls);
    void addViewMenu();
    void addHelpMenu();

    bool has(Needs needs) const;
    void showState();
    void showTheme();
    void showHelp();

    QSettings& m_settings;
    Theme m_desktopTheme = currentTheme();
    Jobs m_jobs;
    Workspace m_workspace{m_jobs};
    Evaluator m_evaluator{m_workspace}; // before the views, so that it hears of an edit first
    Document m_document{m_workspace};
    Banner* m_passing;
    Banner* m_standing;
    FileCommands m_files;
    Exporter m_exporter;
    StartView* m_start = nullptr;
    ViewPanes* m_panes = nullptr;
    QStackedLayout* m_pages = nullptr;
    QToolBar* m_toolBar = nullptr;
    QPushButton* m_exportButton = nullptr;
    QLabel* m_origin = nullptr;
    std::vector<std::pair<QAction*, Needs>> m_commands;
    bool m_mayClose = false;
};

} // namespace binpoint::ui
