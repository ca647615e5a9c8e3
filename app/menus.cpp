#include "app/main_window.h"

#include "app/settings_controls.h"
#include "app/view_panes.h"
#include "widgets/dialogs/chip_log_dialog.h"
#include "widgets/dialogs/model_dialog.h"
#include "widgets/dialogs/tune_dialog.h"
#include "widgets/dialogs/verify_dialog.h"
#include "widgets/graph/graph_view.h"
#include "widgets/look/text.h"

#include <QActionGroup>
#include <QMenuBar>
#include <QMessageBox>
#include <QSettings>
#include <QToolBar>

namespace binpoint::ui {
namespace {

/// With no text, the button shows just the icon.
void addTool(QToolBar& bar, QAction* action, const QString& iconName, const QString& text = {})
{
    action->setIcon(icon(iconName));
    action->setIconVisibleInMenu(false);
    action->setIconText(text);
    bar.addAction(action);
    auto* tool = static_cast<QToolButton*>(bar.widgetForAction(action));
    tool->setAccessibleName(text.isEmpty() ? action->text().remove('&') : text);
    if (text.isEmpty())
        tool->setToolButtonStyle(Qt::ToolButtonIconOnly);
}

} // namespace

QAction* MainWindow::command(QMenu* menu, const QString& text, const QKeySequence& keys, Needs needs,
                             std::function<void()> run)
{
    QAction* action = menu->addAction(text, keys, this, std::move(run));
    m_commands.emplace_back(action, needs);
    return action;
}

template <class Shown>
void MainWindow::showWhenFree(Needs needs)
{
    m_document.whenFree([this, needs] {
        if (has(needs))
            (new Shown(m_workspace, this))->open();
    });
}

void MainWindow::addFileMenu(QToolBar& bar)
{
    QMenu* menu = menuBar()->addMenu(tr("&File"));
    addTool(bar, command(menu, tr("&Open…"), QKeySequence::Open, Needs::Nothing, [this] { m_files.chooseAndOpen(); }),
            "open", tr("Open"));
    QMenu* recent = menu->addMenu(tr("Open &recent"));
    connect(recent, &QMenu::aboutToShow, this, [this, recent] {
        recent->clear();
        for (const Path& path : m_files.recent())
            recent->addAction(pathText(path).replace("&", "&&"), this, [this, path] { m_files.open({path}); });
    });
    command(menu, tr("Open the &example"), {}, Needs::Nothing, [this] { m_files.openExample(); });
    menu->addSeparator();
    addTool(bar, command(menu, tr("&Data…"), tr("Ctrl+D"), Needs::Graph, [this] { m_files.chooseData(); }), "data",
            tr("Data"));
    command(menu, tr("&Input shapes…"), {}, Needs::Model, [this] { m_files.chooseInputShapes(); });
    QAction* carry = command(menu, tr("Carry s&tate between calls"), {}, Needs::Model, [this] {
        m_document.reload([](ImportOptions& options) {
            options.findsState = !options.findsState && options.states.empty();
            options.states.clear();
        });
    });
    carry->setCheckable(true);
    QAction* alone = command(menu, tr("Leave out the &front end"), {}, Needs::Model, [this] {
        m_document.reload([](ImportOptions& options) { options.networkAlone = !options.networkAlone; });
    });
    alone->setCheckable(true);
    connect(menu, &QMenu::aboutToShow, this, [this, carry, alone] {
        const ImportOptions& options = m_document.revision().project.importOptions;
        alone->setChecked(options.networkAlone);
        carry->setChecked(options.findsState || !options.states.empty());
    });
    QAction* properties = command(menu, tr("&Model properties"), tr("Ctrl+I"), Needs::Model,
                                  [this] { showWhenFree<ModelDialog>(Needs::Model); });
    connect(&m_panes->graph(), &GraphView::propertiesWanted, properties, &QAction::trigger);
    command(menu, tr("Re&load the model"), tr("Ctrl+Shift+R"), Needs::Document, [this] { m_files.reload(); });
    menu->addSeparator();
    addTool(bar, command(menu, tr("&Save"), QKeySequence::Save, Needs::Document, [this] { m_files.save(); }), "save",
            tr("Save"));
    command(menu, tr("Save &as…"), tr("Ctrl+Shift+S"), Needs::Document, [this] { m_files.saveAs(); });
    menu->addSeparator();
    command(menu, tr("&Close"), tr("Ctrl+W"), Needs::Document,
            [this] { m_files.leave([this] { m_document.close(); }); });
    command(menu, tr("&Quit"), tr("Ctrl+Q"), Needs::Nothing, [this] { close(); });
}

void MainWindow::addEditMenu(QToolBar& bar)
{
    QMenu* menu = menuBar()->addMenu(tr("&Edit"));
    QAction* undo = m_document.history().createUndoAction(this, tr("&Undo"));
    QAction* redo = m_document.history().createRedoAction(this, tr("&Redo"));
    undo->setShortcut(QKeySequence::Undo);
    redo->setShortcuts({tr("Ctrl+Shift+Z"), tr("Ctrl+Y")});
    menu->addActions({undo, redo});
    addTool(bar, undo, "undo");
    addTool(bar, redo, "redo");
    menu->addSeparator();

    const auto changeSelected = [this](const FormatChange& change) {
        return [this, change] { m_workspace.editFormats(m_workspace.selectedNodes(), Tensor::Output, change); };
    };
    command(menu, tr("Move the point &left"), tr("Ctrl+["), Needs::Calibration, changeSelected(pointMove(-1)));
    command(menu, tr("Move the point ri&ght"), tr("Ctrl+]"), Needs::Calibration, changeSelected(pointMove(1)));
    command(menu, tr("Make the format &automatic"), tr("Ctrl+U"), Needs::Calibration,
            changeSelected([](QFormat) { return std::nullopt; }));
    menu->addSeparator();
    command(menu, tr("&Find a layer"), QKeySequence::Find, Needs::Document, [this] { m_panes->graph().focusSearch(); });
}

void MainWindow::addPlanMenu(QToolBar& bar, SettingsControls& controls)
{
    QMenu* menu = menuBar()->addMenu(tr("&Plan"));
    bar.addSeparator();
    controls.addPlanChoosers(bar);
    addTool(
        bar,
        command(menu, tr("&Tune…"), tr("Ctrl+T"), Needs::Samples, [this] { showWhenFree<TuneDialog>(Needs::Samples); }),
        "tune", tr("Tune…"));
    controls.addPlanMenus(*menu);
    menu->addSeparator();

    const auto clearing = [this](const QString& title, auto field) {
        return [=, this] {
            Choices choices = m_document.revision().project.choices;
            choices.*field = {};
            m_workspace.editChoices(title, choices);
        };
    };
    command(menu, tr("&Unpin all formats"), {}, Needs::Calibration, clearing(tr("unpinning"), &Choices::overrides));
    command(menu, tr("&Forget the tuning"), {}, Needs::Calibration,
            clearing(tr("forgetting the tuning"), &Choices::tuning));
    command(menu, tr("Pick input and output formats &anew"), {}, Needs::Calibration,
            clearing(tr("new input and output formats"), &Choices::interface));
    menu->addSeparator();
    command(menu, tr("Keep the plan by &name…"), tr("Ctrl+K"), Needs::Samples, [this] { m_panes->askForPlanName(); });
    command(menu, tr("Keep as the &baseline"), tr("Ctrl+B"), Needs::FinalFigures, [this] {
        m_workspace.setBaseline(Baseline{m_workspace.revision(), m_workspace.figures()});
    });
    command(menu, tr("&Clear the baseline"), tr("Ctrl+Shift+B"), Needs::Baseline,
            [this] { m_workspace.setBaseline(std::nullopt); });
    menu->addSeparator();
    command(menu, tr("&Simulate again"), tr("F5"), Needs::Graph, [this] { m_evaluator.evaluate(); });
    command(menu, tr("Cancel &running work"), tr("Ctrl+."), Needs::Nothing, [this] { m_jobs.cancelAll(); });
}

void MainWindow::addExportMenu(QToolBar& bar, SettingsControls& controls)
{
    QMenu* menu = menuBar()->addMenu(tr("E&xport"));
    command(menu, tr("&Export"), tr("Ctrl+E"), Needs::Graph, [this] { m_exporter.exportNow(); });
    QAction* options =
        command(menu, tr("Export &options…"), tr("Ctrl+Shift+E"), Needs::Graph, [this] { m_exporter.showOptions(); });
    command(menu, tr("&Board from a file…"), {}, Needs::Graph, [this] { m_exporter.chooseBoardFile(); });
    menu->addSeparator();
    QAction* verify =
        command(menu, tr("&Verify"), tr("Ctrl+R"), Needs::Graph, [this] { showWhenFree<VerifyDialog>(Needs::Graph); });
    command(menu, tr("The &chip disagrees…"), {}, Needs::Graph, [this] { showWhenFree<ChipLogDialog>(Needs::Graph); });
    menu->addSeparator();
    command(menu, tr("Save a &report…"), {}, Needs::Samples, [this] { m_exporter.saveReport(); });
    command(menu, tr("Save the out&puts…"), {}, Needs::Samples, [this] { m_exporter.saveOutputs(); });
    command(menu, tr("Save the &graph…"), {}, Needs::Document, [this] { m_panes->graph().savePicture(); });

    QWidget* gap = panel(row({Stretch{}}));
    gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    bar.addWidget(gap);
    controls.addTargetChooser(bar);
    addTool(bar, verify, "verify", tr("Verify"));
    addTool(bar, options, "options");
    bar.addWidget(m_exportButton = primaryButton(tr("Export header")));
    connect(m_exportButton, &QPushButton::clicked, &m_exporter, &Exporter::exportNow);
}

void MainWindow::addViewMenu()
{
    QMenu* menu = menuBar()->addMenu(tr("&View"));
    command(menu, tr("Graph"), tr("Ctrl+G"), Needs::Document, [this] { m_panes->graph().setFocus(); });
    int number = 0;
    for (const QString& name : m_panes->tabNames())
        command(menu, name, tr("Ctrl+%1").arg(++number), Needs::Document, [this, name] { m_panes->showTab(name); });
    menu->addSeparator();
    command(menu, tr("&Fold all blocks"), {}, Needs::Document, [this] { m_panes->graph().setAllFolded(true); });
    command(menu, tr("&Unfold all blocks"), {}, Needs::Document, [this] { m_panes->graph().setAllFolded(false); });
    menu->addSeparator();

    QMenu* themes = menu->addMenu(tr("&Theme"));
    auto* group = new QActionGroup(themes);
    for (const auto& theme : {std::pair(tr("As the de&sktop"), ""), {tr("&Light"), "light"}, {tr("&Dark"), "dark"}}) {
        QAction* action = group->addAction(themes->addAction(theme.first, this, [this, theme] {
            m_settings.setValue("theme", theme.second);
            showTheme();
        }));
        action->setCheckable(true);
        action->setChecked(m_settings.value("theme").toString() == theme.second);
    }
    command(menu, tr("&Reset the layout"), {}, Needs::Document, [this] { m_panes->resetLayout(); });
}

void MainWindow::addHelpMenu()
{
    QMenu* menu = menuBar()->addMenu(tr("&Help"));
    command(menu, tr("&Manual"), QKeySequence::HelpContents, Needs::Nothing, [this] { showHelp(); });
    command(menu, tr("&About Binpoint"), {}, Needs::Nothing, [this] {
        QMessageBox::about(
            this, tr("About Binpoint"),
            tr("Binpoint %1 turns a trained network into fixed-point C.\n\n"
               "The window uses Qt Charts, under the GPL. The code that you export carries no conditions.\n\n"
               "The example's data is from Fashion-MNIST, © 2017 Zalando SE, under the MIT licence.")
                .arg(BINPOINT_VERSION));
    });
}

} // namespace binpoint::ui
