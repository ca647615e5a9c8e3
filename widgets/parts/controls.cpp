#include "widgets/parts/controls.h"

#include "model/base/overloaded.h"
#include "widgets/look/text.h"

#include <QButtonGroup>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPainter>
#include <QStyle>
#include <QStyledItemDelegate>

namespace binpoint::ui {
namespace {

QBoxLayout* filled(QBoxLayout* layout, std::initializer_list<LayoutItem> items, const QMargins& margins, int spacing)
{
    layout->setContentsMargins(margins);
    layout->setSpacing(spacing);
    for (const LayoutItem& item : items)
        std::visit(Overloaded{[&](QWidget* widget) { layout->addWidget(widget, item.stretch); },
                              [&](QLayout* inner) { layout->addLayout(inner, item.stretch); },
                              [&](Stretch) { layout->addStretch(std::max(item.stretch, 1)); },
                              [&](Space space) { layout->addSpacing(space.pixels); }},
                   item.content);
    return layout;
}

class UndoPassage : public QObject {
public:
    explicit UndoPassage(QLineEdit& text) : QObject(&text), m_text(text) {}

    bool eventFilter(QObject*, QEvent* event) override
    {
        if (event->type() != QEvent::ShortcutOverride || m_text.isModified())
            return false;
        const auto* key = static_cast<QKeyEvent*>(event);
        return key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo);
    }

private:
    QLineEdit& m_text;
};

} // namespace

QColor toneColor(Tone tone)
{
    constexpr QColor Colors::*roles[] = {&Colors::text, &Colors::muted,   &Colors::faint, &Colors::accent,
                                         &Colors::good, &Colors::warning, &Colors::bad};
    return Colors::current().*roles[static_cast<int>(tone)];
}

void setTone(QLabel* label, Tone tone)
{
    constexpr const char* names[] = {"normal", "muted", "faint", "accent", "good", "warning", "bad"};
    setStyleProperty(label, "tone", names[static_cast<int>(tone)]);
}

void setStyleProperty(QWidget* widget, const char* name, const QVariant& value)
{
    if (widget->property(name) == value)
        return;
    widget->setProperty(name, value);
    if (!widget->testAttribute(Qt::WA_WState_Polished))
        return;
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
    widget->update();
}

QLabel* label(const QString& text, Tone tone)
{
    auto* made = new QLabel;
    made->setTextFormat(Qt::PlainText);
    made->setText(text);
    setTone(made, tone);
    return made;
}

QLabel* paragraph(const QString& text, Tone tone)
{
    QLabel* made = label(text, tone);
    made->setWordWrap(true);
    made->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return made;
}

QLabel* heading(const QString& text, double size)
{
    QLabel* made = label(text);
    made->setFont(scaledFont(size, QFont::DemiBold));
    return made;
}

QPushButton* button(const QString& text)
{
    auto* made = named(new QPushButton(text), text);
    made->setAutoDefault(false);
    made->setFocusPolicy(Qt::TabFocus);
    return made;
}

QPushButton* primaryButton(const QString& text)
{
    QPushButton* made = button(text);
    made->setProperty("primary", true);
    made->setDefault(true);
    return made;
}

QToolButton* iconButton(const QString& iconName, const QString& name)
{
    auto* made = named(new QToolButton, name);
    made->setIcon(icon(iconName));
    made->setToolTip(name);
    return made;
}

QComboBox* comboBox(const QString& name, const QStringList& items)
{
    auto* made = named(new QComboBox, name);
    made->setItemDelegate(new QStyledItemDelegate(made));
    made->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    made->addItems(items);
    return made;
}

void setChoices(QComboBox& chooser, const QStringList& items)
{
    constexpr int mostLetters = 24;
    const int chosen = chooser.currentIndex();
    chooser.clear();
    for (const QString& item : items)
        chooser.addItem(item.right(mostLetters));
    chooser.setCurrentIndex(chosen > 0 && chosen < items.size() ? chosen : 0);
    chooser.setVisible(items.size() > 1);
}

QLineEdit* searchField(const QString& name)
{
    auto* made = named(new QLineEdit, name);
    made->setPlaceholderText(name);
    made->addAction(icon("search", &Colors::muted), QLineEdit::LeadingPosition);
    return made;
}

void leaveUndoToTheDocument(QWidget& field, QLineEdit& text)
{
    field.installEventFilter(new UndoPassage(text));
    QObject::connect(&text, &QLineEdit::editingFinished, &text, [&text] { text.setModified(false); });
}

QFrame* rule(Qt::Orientation orientation)
{
    auto* made = new QFrame;
    made->setObjectName("rule");
    if (orientation == Qt::Horizontal)
        made->setFixedHeight(1);
    else
        made->setFixedWidth(1);
    return made;
}

QBoxLayout* row(std::initializer_list<LayoutItem> items, const QMargins& margins, int spacing)
{
    return filled(new QHBoxLayout, items, margins, spacing);
}

QBoxLayout* column(std::initializer_list<LayoutItem> items, const QMargins& margins, int spacing)
{
    return filled(new QVBoxLayout, items, margins, spacing);
}

QWidget* panel(QLayout* layout)
{
    auto* made = new QWidget;
    made->setLayout(layout);
    return made;
}

ShortLabel::ShortLabel(Tone tone, Qt::TextElideMode mode) : m_mode(mode)
{
    setTextFormat(Qt::PlainText);
    setTone(this, tone);
}

bool ShortLabel::event(QEvent* event)
{
    if (event->type() == QEvent::ToolTip)
        setToolTip(sizeHint().width() > width() ? plainToolTip(text()) : QString());
    return QLabel::event(event);
}

void ShortLabel::paintEvent(QPaintEvent*)
{
    const bool fits = sizeHint().width() <= width();
    QPainter painter(this);
    painter.drawText(rect(), static_cast<int>(alignment()) | Qt::TextSingleLine,
                     fits ? text() : fontMetrics().elidedText(text(), m_mode, width()));
}

Segments::Segments(const QStringList& choices) : m_group(new QButtonGroup(this))
{
    setLayout(row({}, {2, 2, 2, 2}, 0));
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    for (int index = 0; index < choices.size(); ++index) {
        auto* choice = named(new QToolButton, choices[index]);
        choice->setText(choices[index]);
        choice->setCheckable(true);
        m_group->addButton(choice, index);
        layout()->addWidget(choice);
    }
    setCurrent(0);
    connect(m_group, &QButtonGroup::idClicked, this, &Segments::chosen);
}

int Segments::current() const
{
    return m_group->checkedId();
}

void Segments::setCurrent(int index)
{
    m_group->setExclusive(false);
    for (QAbstractButton* choice : m_group->buttons())
        choice->setChecked(m_group->id(choice) == index);
    m_group->setExclusive(true);
}

void Segments::setAvailable(const std::vector<bool>& available)
{
    for (int index = 0; index < std::ssize(available); ++index)
        m_group->button(index)->setEnabled(available[index]);
    const auto first = std::ranges::find(available, true);
    if (!available[current()] && first != available.end())
        setCurrent(static_cast<int>(first - available.begin()));
}

} // namespace binpoint::ui
