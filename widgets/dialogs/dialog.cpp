#include "widgets/dialogs/dialog.h"

#include "widgets/help/manual.h"
#include "widgets/look/text.h"

#include <QFormLayout>
#include <QShortcut>

namespace binpoint::ui {

Dialog::Dialog(Workspace& workspace, const QString& title, const QString& purpose, QWidget* parent)
    : QDialog(parent), m_workspace(workspace),
      m_header(column({heading(title, 1.35), paragraph(purpose, Tone::Muted)}, {}, 3))
{
    setWindowTitle(title);
    setAccessibleName(title);
    setAttribute(Qt::WA_DeleteOnClose);
    new QShortcut(QKeySequence::HelpContents, this, [this, title] { Manual::open(*this, title); });
}

void Dialog::setContent(QLayout* content, QWidget* leading, const QString& dismissText, QPushButton* primary)
{
    QPushButton* dismiss = button(dismissText);
    connect(dismiss, &QPushButton::clicked, this, &QDialog::reject);
    QBoxLayout* buttons = row({Stretch{}, dismiss}, {}, 8);
    if (leading)
        buttons->insertWidget(0, leading);
    if (primary)
        buttons->addWidget(primary);
    setLayout(column({m_header, {content, 1}, buttons}, dialogMargins, 14));
}

QFormLayout* Dialog::form()
{
    auto* layout = new QFormLayout;
    layout->setHorizontalSpacing(14);
    layout->setVerticalSpacing(7);
    layout->setLabelAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    return layout;
}

void showOutcomeIn(QLabel* label, Job& job)
{
    QObject::connect(&job, &Job::failed, label, [label](const QString& text) { setMessage(label, text, Tone::Bad); });
    QObject::connect(&job, &Job::cancelled, label,
                     [label] { setMessage(label, QObject::tr("Cancelled."), Tone::Muted); });
}

void setMessage(QLabel* label, const QString& text, Tone tone)
{
    constexpr int mostLetters = 900;
    label->setText(sentence(text.size() > mostLetters ? text.left(mostLetters) + " …" : text));
    setTone(label, tone);
}

} // namespace binpoint::ui
