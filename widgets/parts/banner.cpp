#include "widgets/parts/banner.h"

#include "widgets/look/text.h"

#include <QAccessible>
#include <QEvent>

namespace binpoint::ui {
namespace {

QString shortened(const QString& text)
{
    constexpr int mostLines = 6;
    constexpr int mostLetters = 1200;
    const QString start = text.section('\n', 0, mostLines - 1).left(mostLetters);
    return start.size() < text.trimmed().size() ? start + " …" : start;
}

} // namespace

Banner::Banner(const QString& name) : m_icon(label()), m_text(paragraph()), m_offers(row({}))
{
    setAccessibleName(name);
    QToolButton* dismiss = iconButton("close", tr("Dismiss"));
    setLayout(row({m_icon, {m_text, 1}, m_offers, dismiss}, {14, 3, 6, 3}, 8));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);
    hide();
}

void Banner::announce(Kind kind, const QString& text, const std::vector<Offer>& offers)
{
    const std::pair<const char*, QColor Colors::*> looks[] = {{"notice", &Colors::accent},
                                                              {"success", &Colors::good},
                                                              {"warning", &Colors::warning},
                                                              {"error", &Colors::bad}};
    const auto [iconName, color] = looks[static_cast<int>(kind)];
    m_icon->setPixmap(icon(iconName, color).pixmap(QSize(16, 16), devicePixelRatio()));
    setStyleSheet(QString("binpoint--ui--Banner { background: %1 }")
                      .arg(translucent(Colors::current().*color, 0.16).name(QColor::HexArgb)));
    m_text->setText(sentence(shortened(text)));
    m_text->setToolTip(shortened(text) == text ? QString() : plainToolTip(text));

    while (const std::unique_ptr<QLayoutItem> item{m_offers->takeAt(0)}) {
        item->widget()->hide();
        item->widget()->deleteLater();
    }
    for (const Offer& offer : offers) {
        QPushButton* take = button(offer.text);
        m_offers->addWidget(take);
        connect(take, &QPushButton::clicked, this, [this, action = offer.action] {
            hide();
            action();
        });
    }
    show();
    setAccessibleDescription(text);
    QAccessibleEvent alert(this, QAccessible::Alert);
    QAccessible::updateAccessibility(&alert);
}

BannerStack::BannerStack(QWidget& window, std::initializer_list<LayoutItem> banners, int rightMargin)
    : QWidget(&window), m_rightMargin(rightMargin)
{
    setObjectName("banners");
    setAttribute(Qt::WA_StyledBackground);
    setLayout(column(banners, {}, 0));
    layout()->setSizeConstraint(QLayout::SetNoConstraint);
    window.installEventFilter(this);
}

void BannerStack::place()
{
    const QSize room = parentWidget()->size();
    const int width = std::max(room.width() - m_rightMargin, room.width() / 2);
    const int height = std::max(layout()->totalHeightForWidth(width), 0);
    setGeometry(0, room.height() - height, width, height);
    raise();
}

bool BannerStack::event(QEvent* event)
{
    if (event->type() == QEvent::LayoutRequest)
        place();
    return QWidget::event(event);
}

bool BannerStack::eventFilter(QObject*, QEvent* event)
{
    if (event->type() == QEvent::Resize)
        place();
    return false;
}

} // namespace binpoint::ui
