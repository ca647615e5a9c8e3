#include "app/view_panes.h"

#include "widgets/graph/graph_view.h"
#include "widgets/layer/layer_view.h"
#include "widgets/samples/samples_view.h"
#include "widgets/views/code_view.h"
#include "widgets/views/errors_view.h"
#include "widgets/views/layers_view.h"
#include "widgets/views/memory_view.h"
#include "widgets/views/plans_view.h"
#include "widgets/views/problems_view.h"
#include "widgets/views/ranges_view.h"
#include "widgets/views/summary_strip.h"
#include "widgets/views/task_view.h"

#include <QSettings>
#include <QSplitter>
#include <QTabWidget>

namespace binpoint::ui {
namespace {

QSplitter* splitter(Qt::Orientation orientation, QWidget* first, QWidget* second)
{
    auto* made = new QSplitter(orientation);
    made->setHandleWidth(1);
    made->addWidget(first);
    made->addWidget(second);
    return made;
}

} // namespace

ViewPanes::ViewPanes(Workspace& workspace)
    : m_graph(new GraphView(workspace)), m_plans(new PlansView(workspace)), m_tabs(named(new QTabWidget, tr("Views"))),
      m_down(splitter(Qt::Vertical, new LayerView(workspace), m_tabs))
{
    for (View* view :
         std::initializer_list<View*>{new LayersView(workspace), new RangesView(workspace), new ErrorsView(workspace),
                                      new TaskView(workspace), new SamplesView(workspace), m_plans,
                                      new MemoryView(workspace), new CodeView(workspace), new ProblemsView(workspace)})
        m_tabs->addTab(view, view->accessibleName());
    m_tabs->setAttribute(Qt::WA_StyledBackground);
    m_across = splitter(Qt::Horizontal, m_graph, m_down);
    setLayout(column({new SummaryStrip(workspace), {m_across, 1}}, {}, 0));
    setFocusProxy(m_graph);
    resetLayout();
    connect(m_tabs, &QTabWidget::tabBarClicked, this, [this](int tab) {
        if (tab >= 0)
            showTab(tabNames()[tab]);
    });
    connect(&workspace, &Workspace::changed, this, [this, &workspace] { followRecording(*workspace.revision()); });
    connect(&workspace, &Workspace::changed, this, [this, &workspace](Workspace::Changes changes) {
        if (changes & Workspace::NewFigures)
            countProblems(workspace);
    });
}

QStringList ViewPanes::tabNames() const
{
    QStringList names;
    for (int tab = 0; tab < m_tabs->count(); ++tab)
        names << m_tabs->widget(tab)->accessibleName();
    return names;
}

void ViewPanes::followRecording(const Revision& revision)
{
    const auto& samples = revision.testSamples;
    const bool isNew = samples != m_testSamples.lock();
    m_testSamples = samples;
    if (isNew && samples && samples->isSequence)
        showTab(tr("Task"));
}

void ViewPanes::showTab(const QString& name)
{
    m_tabs->setCurrentIndex(static_cast<int>(tabNames().indexOf(name)));
    m_tabs->currentWidget()->setFocus();
}

QString ViewPanes::currentView() const
{
    const QWidget* view = m_tabs->currentWidget();
    for (const QWidget* widget = window()->focusWidget(); widget; widget = widget->parentWidget())
        if (qobject_cast<const View*>(widget))
            view = widget;
    return view->accessibleName();
}

void ViewPanes::askForPlanName()
{
    showTab(m_plans->accessibleName());
    m_plans->focusName();
}

void ViewPanes::countProblems(const Workspace& workspace)
{
    const Problems problems = allProblems(*workspace.revision(), *workspace.figures());
    const int tab = m_tabs->count() - 1;
    const bool grave = !problems.empty() && problems.front().severity != Problem::Severity::Notice;
    m_tabs->setTabText(tab, problems.empty() ? tr("Problems") : tr("Problems (%1)").arg(problems.size()));
    m_tabs->setTabIcon(tab, !grave                ? QIcon()
                            : hasErrors(problems) ? icon("error", &Colors::bad)
                                                  : icon("warning", &Colors::warning));
}

void ViewPanes::saveLayout(QSettings& settings) const
{
    settings.setValue("layout/across", m_across->saveState());
    settings.setValue("layout/down", m_down->saveState());
    settings.setValue("layout/tab", m_tabs->currentIndex());
}

void ViewPanes::restoreLayout(const QSettings& settings)
{
    m_across->restoreState(settings.value("layout/across").toByteArray());
    m_down->restoreState(settings.value("layout/down").toByteArray());
    m_tabs->setCurrentIndex(settings.value("layout/tab").toInt());
}

void ViewPanes::resetLayout()
{
    // Far larger than any window, so that they act as proportions.
    m_across->setSizes({30'000, 70'000});
    m_down->setSizes({50'000, 50'000});
}

} // namespace binpoint::ui
