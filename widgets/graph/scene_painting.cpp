#include "widgets/graph/scene.h"

#include "widgets/look/text.h"
#include "widgets/look/theme.h"

#include <QPainter>

namespace binpoint::ui {
namespace {

constexpr double cornerRadius = 6;
constexpr double smallestReadableScale = 0.4;

/// In the diagram's own units, whatever the screen's font size.
QFont sceneFont(int pixels, QFont::Weight weight = QFont::Normal)
{
    QFont font = scaledFont(1, weight);
    font.setPixelSize(pixels);
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
}

void drawElided(QPainter& painter, const QRectF& room, const QString& text, Qt::TextElideMode mode)
{
    painter.drawText(room, Qt::AlignVCenter | Qt::TextSingleLine,
                     QFontMetricsF(painter.font()).elidedText(text, mode, room.width()));
}

QColor roleColor(Scene::Role role)
{
    constexpr QColor Colors::*roles[] = {&Colors::faint, &Colors::good, &Colors::warning, &Colors::accent};
    return Colors::current().*roles[static_cast<int>(role)];
}

void paintHinge(QPainter& painter, const QRectF& hinge, const char* iconName)
{
    icon(iconName, &Colors::muted).paint(&painter, QRectF(hinge.center() - QPointF(7, 7), QSizeF(14, 14)).toRect());
}

} // namespace

void Scene::paint(QPainter& painter, const QRectF& region, double scale, const Marks& marks) const
{
    constexpr double reach = 16; // of what is drawn round a box
    const std::vector<Role> roles = rolesOf(marks.boxes);
    const bool detailed = scale >= smallestReadableScale;
    painter.setRenderHint(QPainter::Antialiasing, scale >= smallestReadableScale / 4);
    paintFrames(painter, region, detailed, marks.block);
    paintRoutes(painter, region, detailed, roles);
    for (int box = 0; box < std::ssize(m_dress); ++box) {
        const QRectF& rect = m_diagram.boxes[box].rect;
        if (!rect.adjusted(-reach, -reach, reach, Diagram::captionHeight).intersects(region))
            continue;
        painter.setOpacity(m_dress[box].faded ? 0.25 : 1);
        if (detailed) {
            paintBox(painter, box, roles[box]);
            paintText(painter, box);
        } else {
            painter.fillRect(rect, roles[box] == Role::Selected ? Colors::current().text : m_dress[box].color);
        }
    }
    painter.setOpacity(1);
}

void Scene::paintFrames(QPainter& painter, const QRectF& region, bool detailed, std::optional<int> marked) const
{
    const Colors colors = Colors::current();
    for (const Diagram::Frame& frame : m_diagram.frames) {
        if (!frame.rect.intersects(region))
            continue;
        const bool isMarked = frame.block == marked;
        painter.setPen(isMarked ? QPen(colors.accent, 2) : QPen(colors.border, detailed ? 1 : 0));
        painter.setBrush(translucent(isMarked ? colors.accent : colors.faint, 0.08));
        painter.drawRoundedRect(frame.rect, cornerRadius + 2, cornerRadius + 2);
        if (!detailed)
            continue;
        // The title stops short of the middle, where the arrow comes in.
        const QRectF title(frame.rect.left() + 9, frame.rect.top(), frame.rect.width() / 2 - 16,
                           Diagram::Frame::titleHeight);
        const QString name = toQt(frame.name);
        painter.setFont(sceneFont(11, QFont::DemiBold));
        painter.setPen(colors.muted);
        drawElided(painter, title, name.contains(u'…') ? toQt(frame.kind) : name, Qt::ElideLeft);
        paintHinge(painter, hingeOf(frame.block), "fold");
    }
}

void Scene::paintRoutes(QPainter& painter, const QRectF& region, bool detailed, const std::vector<Role>& roles) const
{
    for (std::size_t i = 0; i < m_routes.size(); ++i) {
        if (!m_routes[i].bounds.intersects(region))
            continue;
        const Diagram::Arrow& arrow = m_diagram.arrows[i];
        const Role role = roles[arrow.to] == Role::Selected     ? roles[arrow.from]
                          : roles[arrow.from] == Role::Selected ? roles[arrow.to]
                                                                : Role::None;
        const double width = !detailed ? 0 : role == Role::None ? 1.2 : 2;
        painter.strokePath(m_routes[i].line,
                           QPen(roleColor(role), width, arrow.feedback ? Qt::DashLine : Qt::SolidLine));
        if (detailed) {
            painter.setPen(Qt::NoPen);
            painter.setBrush(roleColor(role));
            painter.drawPolygon(m_routes[i].head);
        }
    }
}

void Scene::paintBox(QPainter& painter, int box, Role role) const
{
    const Colors colors = Colors::current();
    const Dress& dress = m_dress[box];
    const Diagram::Box& shown = m_diagram.boxes[box];
    if (role != Role::None) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(translucent(roleColor(role), 0.25));
        painter.drawRoundedRect(shown.rect.adjusted(-4, -4, 4, 4), cornerRadius + 4, cornerRadius + 4);
    }
    if (role == Role::Source || role == Role::User) {
        painter.setFont(sceneFont(10, QFont::DemiBold));
        painter.setPen(roleColor(role));
        painter.drawText(shown.rect.adjusted(0, -17, -22, 0), Qt::AlignRight | Qt::AlignTop,
                         role == Role::Source ? QObject::tr("source") : QObject::tr("user"));
    }
    const Qt::PenStyle style = shown.kind == LayerKind::Unsupported ? Qt::DashLine : Qt::SolidLine;
    painter.setPen(role == Role::Selected ? QPen(colors.accent, 2, style)
                                          : QPen(mixed(colors.surface, dress.color, 0.75), 1, style));
    painter.setBrush(mixed(colors.surface, dress.color, dress.fill));
    if (shown.block) // a second card behind it
        painter.drawRoundedRect(shown.rect.translated(3, 3), cornerRadius, cornerRadius);
    painter.drawRoundedRect(shown.rect, cornerRadius, cornerRadius);
    if (shown.block)
        paintHinge(painter, hingeOf(*shown.block), "unfold");
}

void Scene::paintText(QPainter& painter, int box) const
{
    const Colors colors = Colors::current();
    const Dress& dress = m_dress[box];
    const Diagram::Box& shown = m_diagram.boxes[box];
    const QRectF upper(shown.rect.left() + 9, shown.rect.top() + 4, shown.rect.width() - 18, 17);
    const QRectF lower = upper.translated(0, 15);

    painter.setFont(sceneFont(12, QFont::DemiBold));
    painter.setPen(colors.text);
    drawElided(painter, upper.adjusted(0, 0, shown.block ? -14 : 0, 0),
               shown.block ? QObject::tr("%1, %2 layers").arg(toQt(shown.operation)).arg(shown.members.size())
                           : toQt(shown.operation),
               Qt::ElideRight);

    const QString figure = shown.kind == LayerKind::Unsupported ? QObject::tr("unsupported") : dress.figure;
    painter.setFont(sceneFont(11));
    painter.setPen(m_stale ? colors.faint : colors.text);
    QRectF taken;
    painter.drawText(lower, Qt::AlignRight | Qt::AlignVCenter, figure, &taken);
    drawElided(painter, lower.translated(0, 15), dress.totals, Qt::ElideRight);
    painter.setPen(mixed(colors.muted, colors.text, dress.fill));
    drawElided(painter, lower.adjusted(0, 0, figure.isEmpty() ? 0 : -taken.width() - 6, 0), toQt(shown.name),
               toQt(shown.name).contains(u'…') ? Qt::ElideMiddle : Qt::ElideLeft);

    const QRectF caption(shown.rect.left(), shown.rect.bottom() + 4, shown.rect.width() / 2 - 6, 16);
    painter.setPen(colors.muted);
    painter.drawText(caption, Qt::AlignRight | Qt::AlignVCenter, toQt(shown.shape));
    painter.setFont(sceneFont(11, QFont::DemiBold));
    painter.setPen(dress.pinned ? colors.accent : colors.text);
    painter.drawText(caption.translated(caption.width() + 12, 0), Qt::AlignVCenter,
                     dress.rescaled ? dress.format + " ≈" : dress.format, &taken);
    if (dress.pinned)
        icon("pin", &Colors::accent).paint(&painter, QRectF(taken.right() + 2, caption.top() + 2, 12, 12).toRect());
}

void Scene::paintOutline(QPainter& painter, const QRectF& into) const
{
    const QRectF whole = bounds();
    const double across = into.width() / whole.width();
    const double down = into.height() / whole.height();
    for (std::size_t box = 0; box < m_dress.size(); ++box) {
        const QRectF rect = m_diagram.boxes[box].rect.translated(-whole.topLeft());
        painter.fillRect(QRectF(into.left() + rect.left() * across, into.top() + rect.top() * down,
                                std::max(rect.width() * across, 1.0), std::max(rect.height() * down, 1.0)),
                         translucent(m_dress[box].color, m_dress[box].faded ? 0.15 : 0.8));
    }
}

} // namespace binpoint::ui
