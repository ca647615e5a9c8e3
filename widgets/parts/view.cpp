#include "widgets/parts/view.h"

#include "widgets/look/text.h"
#include "widgets/parts/controls.h"

#include <QPainter>
#include <QStackedLayout>

namespace binpoint::ui {
namespace {

class Veil : public QWidget {
public:
    explicit Veil(QWidget* parent) : QWidget(parent)
    {
        setAttribute(Qt::WA_TransparentForMouseEvents);
        hide();
    }

protected:
    void paintEvent(QPaintEvent*) override
    {
        QPainter(this).fillRect(rect(), translucent(Colors::current().surface, 0.55));
    }
};

} // namespace

View::View(Workspace& workspace, const QString& name)
    : m_workspace(workspace), m_pages(new QStackedLayout(this)), m_content(new QWidget),
      m_message(paragraph({}, Tone::Muted)), m_actionButton(button({})), m_veil(new Veil(this))
{
    setAccessibleName(name);
    setFocusPolicy(Qt::ClickFocus); // so that F1 knows where the user is
    m_message->setAlignment(Qt::AlignCenter);
    m_pages->addWidget(m_content);
    m_pages->addWidget(panel(
        column({Stretch{}, m_message, row({Stretch{}, m_actionButton, Stretch{}}), Stretch{}}, dialogMargins, 10)));
    connect(m_actionButton, &QPushButton::clicked, this, [this] {
        const auto action = m_action; // it may replace itself
        action();
    });
    connect(&workspace, &Workspace::changed, this, &View::notice);
}

QString View::message() const
{
    return m_pages->currentWidget() == m_content ? QString() : m_message->text();
}

void View::setContent(QLayout* layout)
{
    m_content->setLayout(layout);
}

void View::showContent()
{
    m_pages->setCurrentWidget(m_content);
    m_veil->raise();
}

void View::showMessage(const QString& text, const QString& actionText, std::function<void()> action)
{
    m_message->setText(sentence(text));
    m_actionButton->setText(actionText);
    m_actionButton->setAccessibleName(actionText);
    m_actionButton->setVisible(action != nullptr);
    m_action = std::move(action);
    m_pages->setCurrentIndex(1);
    setDimmed(false);
}

void View::showOutcomeOf(Job& job)
{
    const auto offerRetry = [this](const QString& text) {
        showMessage(text, tr("Try again"), [this] { notice(Workspace::Everything); });
    };
    connect(&job, &Job::failed, this, offerRetry);
    connect(&job, &Job::cancelled, this, [offerRetry] { offerRetry(tr("Cancelled.")); });
}

bool View::requireGraph()
{
    if (!m_workspace.revision()->graph())
        showMessage(tr("This model cannot run yet. Problems says why."));
    return m_workspace.revision()->graph() != nullptr;
}

bool View::requireCalibration(const QString& purpose)
{
    if (requireGraph() && !m_workspace.revision()->isCalibrated())
        askForData(tr("Drop sample inputs on the window to %1.").arg(purpose));
    return m_workspace.revision()->isCalibrated();
}

bool View::requireSamples(const QString& purpose)
{
    if (!requireCalibration(purpose))
        return false;
    if (!m_workspace.revision()->inputs)
        askForData((m_workspace.revision()->isMeasured()
                        ? tr("The project's data cannot be read. Choose it again to %1.")
                        : tr("Drop sample inputs on the window to %1."))
                       .arg(purpose));
    return m_workspace.revision()->inputs != nullptr;
}

void View::askForData(const QString& text)
{
    showMessage(text, tr("Choose data…"), [this] { emit m_workspace.dataWanted(); });
}

void View::setDimmed(bool dimmed)
{
    m_veil->setVisible(dimmed);
    m_veil->raise();
}

void View::notice(Workspace::Changes changes)
{
    m_pending |= changes;
    if (isVisible())
        refresh(std::exchange(m_pending, {}));
}

void View::showEvent(QShowEvent*)
{
    if (m_pending)
        refresh(std::exchange(m_pending, {}));
}

void View::resizeEvent(QResizeEvent*)
{
    m_veil->setGeometry(rect());
}

} // namespace binpoint::ui
