#pragma once

#include "model/base/names.h"
#include "widgets/look/theme.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>

#include <variant>

class QButtonGroup;

/// The small controls that views are put together from. Each gets a name, for screen readers and for tests.
namespace binpoint::ui {

enum class Tone { Normal, Muted, Faint, Accent, Good, Warning, Bad };

QColor toneColor(Tone tone);
void setTone(QLabel* label, Tone tone);
/// Sets a property that the style sheet looks at.
void setStyleProperty(QWidget* widget, const char* name, const QVariant& value);

template <class Widget>
Widget* named(Widget* widget, const QString& name)
{
    widget->setAccessibleName(name);
    return widget;
}

/// Labels never read their text as markup.
QLabel* label(const QString& text = {}, Tone tone = Tone::Normal);
QLabel* paragraph(const QString& text = {}, Tone tone = Tone::Normal);
QLabel* heading(const QString& text = {}, double size = 1);

QPushButton* button(const QString& text);
QPushButton* primaryButton(const QString& text);
QToolButton* iconButton(const QString& iconName, const QString& name);
QComboBox* comboBox(const QString& name, const QStringList& items);
/// Replaces its items and keeps its place among them. It shows only where there is a choice.
void setChoices(QComboBox& chooser, const QStringList& items);
QLineEdit* searchField(const QString& name);
/// Unless the user is in the middle of typing in the field, Undo and Redo go to the document rather than to its text.
void leaveUndoToTheDocument(QWidget& field, QLineEdit& text);
/// A hairline between two parts of a view.
QFrame* rule(Qt::Orientation orientation);

template <class Enum, std::size_t Count>
QStringList spellings(const EnumNames<Enum, Count>& names)
{
    QStringList list;
    for (const std::string_view name : names.names)
        list << QString::fromUtf8(name);
    return list;
}

struct Stretch {};
struct Space {
    int pixels = 12;
};

/// A widget or a layout, with its share of spare room; or a gap.
struct LayoutItem {
    std::variant<QWidget*, QLayout*, Stretch, Space> content;
    int stretch = 0;

    template <class Content>
    LayoutItem(Content content, int stretch = 0) : content(content), stretch(stretch)
    {
    }
};

QBoxLayout* row(std::initializer_list<LayoutItem> items, const QMargins& margins = {}, int spacing = 6);
QBoxLayout* column(std::initializer_list<LayoutItem> items, const QMargins& margins = {}, int spacing = 6);
QWidget* panel(QLayout* layout);

/// Round a view's row of tools, and round a dialog's content.
inline constexpr QMargins toolMargins{12, 6, 12, 6};
inline constexpr QMargins dialogMargins{20, 18, 20, 16};

/// One line of plain text that gives way with "…" when room is short, and then shows it all as a tooltip.
class ShortLabel : public QLabel {
public:
    explicit ShortLabel(Tone tone = Tone::Normal, Qt::TextElideMode mode = Qt::ElideRight);
    QSize minimumSizeHint() const override { return {20, QLabel::minimumSizeHint().height()}; }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    Qt::TextElideMode m_mode;
};

/// A few choices side by side, of which one is on.
class Segments : public QFrame {
    Q_OBJECT
public:
    explicit Segments(const QStringList& choices);

    int current() const;
    /// With -1, none is on.
    void setCurrent(int index);
    /// If the current choice becomes unavailable, the first available one takes over.
    void setAvailable(const std::vector<bool>& available);

signals:
    /// By the user only.
    void chosen(int index);

private:
    QButtonGroup* m_group;
};

} // namespace binpoint::ui
