#include "app/main_window.h"

#include "app/settings_controls.h"
#include "app/view_panes.h"
#include "model/base/audience.h"
#include "widgets/dialogs/export_dialog.h"
#include "widgets/help/manual.h"
#include "widgets/look/text.h"
#include "widgets/parts/banner.h"
#include "widgets/parts/job_status.h"
#include "widgets/views/start_view.h"

#include <QDropEvent>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedLayout>
#include <QStatusBar>
#include <QToolBar>

namespace binpoint::ui {
namespace {

constexpr QSize firstSize(1440, 880);

std::vector<Path> localFiles(const QMimeData& data)
{
    std::vector<Path> paths;
    for (const QUrl& url : data.urls())
        if (url.isLocalFile())
            paths.push_back(toPath(url.toLocalFile()));
    return paths;
}

} // namespace

MainWindow::MainWindow(QSettings& settings, const Path& dataFolder)
    : m_settings(settings), m_passing(new Banner(tr("Message"))), m_standing(new Banner(tr("Offer"))),
      m_files(m_workspace, m_document, *m_passing, *m_standing, settings, dataFolder, this),
      m_exporter(m_workspace, m_document, *m_passing, settings, this)
{
    setAudience(Audience::Window);
    showTheme();
    setWindowIcon(QIcon(":/icons/binpoint.svg"));
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    m_pages = new QStackedLayout;
    setCentralWidget(panel(m_pages));
    m_pages->addWidget(m_start = new StartView);
    m_pages->addWidget(m_panes = new ViewPanes(m_workspace));
    statusBar()->setSizeGripEnabled(false);
    statusBar()->setContentsMargins(10, 0, 4, 0);
    statusBar()->addWidget(m_origin = new ShortLabel(Tone::Muted), 1);
    statusBar()->addPermanentWidget(new JobStatus(m_jobs));
    // A message of one line covers the status bar and no more, and leaves the running work in sight.
    statusBar()->setMinimumHeight(fontMetrics().height() + 20);
    new BannerStack(*this, {m_standing, m_passing}, fontMetrics().horizontalAdvance('0') * 46);

    m_toolBar = addToolBar(tr("Tools"));
    m_toolBar->setMovable(false);
    m_toolBar->setIconSize({22, 16}); // the spare width parts an icon from its text
    m_toolBar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    auto* controls = new SettingsControls(m_workspace, m_document, this);
    addFileMenu(*m_toolBar);
    addEditMenu(*m_toolBar);
    addPlanMenu(*m_toolBar, *controls);
    addExportMenu(*m_toolBar, *controls);
    addViewMenu();
    addHelpMenu();

    connect(m_start, &StartView::openWanted, &m_files, &FileCommands::chooseAndOpen);
    connect(m_start, &StartView::exampleWanted, &m_files, &FileCommands::openExample);
    connect(m_start, &StartView::recentChosen, this, [this](const Path& path) { m_files.open({path}); });
    connect(&m_files, &FileCommands::recentChanged, this, [this] { m_start->setRecent(m_files.recent()); });
    connect(&m_workspace, &Workspace::changed, this, &MainWindow::showState);
    connect(&m_workspace, &Workspace::failed, this,
            [this](const QString& text) { m_passing->announce(Banner::Kind::Error, text); });
    connect(&m_workspace, &Workspace::wrote, this, [this](const Path& path) {
        m_passing->announce(Banner::Kind::Success, tr("Wrote %1.").arg(pathText(path)));
    });
    connect(&m_document, &Document::stateChanged, this, &MainWindow::showState);
    connect(&m_document.history(), &QUndoStack::indexChanged, m_passing, &QWidget::hide);
    connect(&m_document, &Document::opened, this, [this] {
        if (!has(Needs::Graph))
            m_panes->showTab(tr("Problems"));
        m_panes->setFocus();
    });

    // The frame is unknown until the window shows, and without room for it the status bar falls off a small screen.
    constexpr QMargins frame(4, 40, 4, 8);
    if (!restoreGeometry(settings.value("layout/geometry").toByteArray()))
        resize(firstSize.boundedTo(screen()->availableSize().shrunkBy(frame)));
    m_panes->restoreLayout(settings);
    m_start->setRecent(m_files.recent());
    showState();
}

MainWindow::~MainWindow()
{
    // The widgets use the members, which would otherwise go first.
    m_document.history().disconnect();
    qDeleteAll(findChildren<QDialog*>(Qt::FindDirectChildrenOnly));
    delete takeCentralWidget();
}

bool MainWindow::has(Needs needs) const
{
    const Revision& revision = m_document.revision();
    switch (needs) {
    case Needs::Document:
        return revision.isOpen();
    case Needs::Model:
        return revision.model != nullptr;
    case Needs::Graph:
        return revision.graph() != nullptr;
    case Needs::Calibration:
        return revision.isCalibrated();
    case Needs::Samples:
        return revision.isCalibrated() && revision.inputs;
    case Needs::FinalFigures:
        return revision.isCalibrated() && m_workspace.figuresAreFinal();
    case Needs::Baseline:
        return m_workspace.baseline().has_value();
    case Needs::Nothing:
        break;
    }
    return true;
}

void MainWindow::showState()
{
    const Revision& revision = m_document.revision();
    for (const auto& [action, needs] : m_commands)
        action->setEnabled(has(needs));
    m_pages->setCurrentWidget(revision.isOpen() ? static_cast<QWidget*>(m_panes) : m_start);
    m_toolBar->setVisible(revision.isOpen());

    const ExportSettings settings = ExportSettings::of(revision.project);
    const ExportFormat format = settings.options.format;
    m_exportButton->setEnabled(has(Needs::Graph));
    m_exportButton->setText(format == ExportFormat::C ? tr("Export header")
                                                      : tr("Export %1").arg(formatTitles()[static_cast<int>(format)]));
    m_exportButton->setToolTip(plainToolTip(tr("Writes to %1").arg(pathText(settings.folder))));

    const Path& file = m_document.path().empty() ? revision.project.modelPath : m_document.path();
    setWindowTitle(revision.isOpen() ? pathText(file.filename()) + "[*] – Binpoint" : "Binpoint[*]");
    setWindowModified(m_document.isModified());
    m_origin->setText(revision.model
                          ? pathText(revision.project.modelPath.filename()) + "  ·  " + toQt(revision.model->format)
                          : QString());
}

void MainWindow::showTheme()
{
    const QString wanted = m_settings.value("theme").toString();
    applyTheme(wanted == "dark" ? Theme::Dark : wanted == "light" ? Theme::Light : m_desktopTheme);
    m_workspace.announceNewLook();
}

void MainWindow::showHelp()
{
    Manual::open(*this, has(Needs::Document) ? m_panes->currentView() : tr("Opening files"));
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    if (!m_mayClose && m_document.isModified()) {
        event->ignore();
        m_files.leave([this] {
            m_mayClose = true;
            close();
        });
        return;
    }
    m_settings.setValue("layout/geometry", saveGeometry());
    if (m_document.revision().isOpen())
        m_panes->saveLayout(m_settings);
    m_jobs.cancelAll();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    event->setAccepted(!localFiles(*event->mimeData()).empty());
    m_start->setInviting(event->isAccepted());
}

void MainWindow::dragLeaveEvent(QDragLeaveEvent*)
{
    m_start->setInviting(false);
}

void MainWindow::dropEvent(QDropEvent* event)
{
    m_start->setInviting(false);
    event->setDropAction(Qt::CopyAction); // a move would make the file manager delete the files
    event->accept();
    m_files.open(localFiles(*event->mimeData()));
}

} // namespace binpoint::ui
