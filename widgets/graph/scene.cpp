#include "widgets/graph/scene.h"

#include "widgets/look/text.h"
#include "widgets/look/theme.h"

#include <QPainter>

#include <set>

namespace binpoint::ui {
namespace {

constexpr double margin = 16;
constexpr double cornerRadius = 6;
constexpr double smallestReadableScale = 0.4;
constexpr double faintestFill = 0.1;
constexpr double strongestFill = 0.6;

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

} // namespace

Scene::Scene(Diagram diagram) : m_diagram(std::move(diagram)), m_dress(m_diagram.boxes.size())
{
    for (const Diagram::Arrow& arrow : m_diagram.arrows) {
        const QRectF& from = m_diagram.boxes[arrow.from].rect;
        QPainterPath line(arrow.feedback ? arrow.curve.front() : QPointF(from.center().x(), from.bottom()));
        line.lineTo(arrow.curve.front());
        for (std::size_t i = 1; i + 2 < arrow.curve.size(); i += 3)
            line.cubicTo(arrow.curve[i], arrow.curve[i + 1], arrow.curve[i + 2]);
        const QPointF base = arrow.curve.back();
        const QPointF across = QPointF(arrow.tip.y() - base.y(), base.x() - arrow.tip.x()) * 0.45;
        m_routes.push_back({line, QPolygonF({base + across, arrow.tip, base - across}),
                            line.controlPointRect().adjusted(-8, -8, 8, 8)});
    }
}

QRectF Scene::bounds() const
{
    return QRectF({}, m_diagram.size).adjusted(-margin, -margin, margin, margin);
}

std::optional<int> Scene::boxAt(QPointF point) const
{
    for (int box = 0; box < std::ssize(m_diagram.boxes); ++box)
        if (m_diagram.boxes[box].rect.contains(point))
            return box;
    return std::nullopt;
}

std::optional<int> Scene::neighbour(int box, QPoint direction) const
{
    const auto offset = [&](int other) {
        return m_diagram.boxes[other].rect.center() - m_diagram.boxes[box].rect.center();
    };
    std::vector<int> candidates;
    for (const Diagram::Arrow& arrow : m_diagram.arrows)
        if (direction.y() != 0 && !arrow.feedback && (direction.y() > 0 ? arrow.from : arrow.to) == box)
            candidates.push_back(direction.y() > 0 ? arrow.to : arrow.from);
    for (int other = 0; other < std::ssize(m_diagram.boxes); ++other)
        if (offset(other).x() * direction.x() > Diagram::boxWidth / 2)
            candidates.push_back(other);
    if (candidates.empty())
        return std::nullopt;
    return std::ranges::min(candidates, {},
                            [&](int other) { return std::abs(offset(other).x()) + 4 * std::abs(offset(other).y()); });
}

QString Scene::toolTip(int box) const
{
    const Diagram::Box& shown = m_diagram.boxes[box];
    QString text = toQt(shown.name + "\n" + shown.operation);
    if (shown.kind == LayerKind::Unsupported)
        text += QObject::tr("\nNot supported. Problems says why.");
    if (m_dress[box].pinned)
        text += QObject::tr("\nIts format is pinned.");
    if (m_dress[box].rescaled)
        text += QObject::tr("\n≈ Equalization rescaled its channels.");
    return text;
}

void Scene::colorByKind()
{
    std::set<LayerKind> kinds;
    for (std::size_t box = 0; box < m_dress.size(); ++box) {
        const LayerKind kind = m_diagram.boxes[box].kind;
        m_dress[box].color = layerKindColor(kind);
        m_dress[box].fill = kind == LayerKind::Unsupported ? 0.3 : 0.13;
        kinds.insert(kind);
    }
    for (const LayerKind kind : kinds)
        m_legend.emplace_back(toQt(layerKindNames[kind]), layerKindColor(kind));
}

void Scene::dress(const Revision& revision, const Figures& figures, Overlay overlay, bool stale)
{
    const Colors colors = Colors::current();
    const auto graph = revision.graph();
    const std::vector<Heat> heat = graph ? heatOf(*graph, figures, overlay) : std::vector<Heat>();
    const QColor hot = overlay == Overlay::Macs || overlay == Overlay::Ram ? colors.accent : colors.bad;
    m_stale = stale && overlay != Overlay::Macs;
    m_legend.clear();

    for (std::size_t box = 0; box < m_dress.size(); ++box) {
        Dress& dress = m_dress[box] = {.color = colors.faint, .faded = m_dress[box].faded};
        const Diagram::Box& shown = m_diagram.boxes[box];
        if (!shown.node || !graph)
            continue;
        const Node& node = (*graph)[*shown.node];
        if (!heat.empty()) {
            const Heat& own = heat[*shown.node];
            dress.color = mixed(colors.faint, hot, std::sqrt(own.level));
            dress.fill = own.level * strongestFill * (m_stale ? 0.4 : 1);
            dress.figure = own.text;
        }
        // Of the saved layers that were fused into one node, only the last has that node's tensor.
        const bool hasTensor =
            shown.operation == summary(node) || node.sources.empty() || node.sources.back() == shown.name;
        if (const auto format = revision.format(*shown.node); format && hasTensor) {
            dress.format = toQt(format->text());
            dress.pinned = revision.project.plan.nodes[*shown.node].pinned;
            dress.rescaled = revision.project.calibration->tensors[*shown.node].rescaled;
        }
    }
    if (heat.empty())
        colorByKind();
    else
        m_legend = {{QObject::tr("Little"), mixed(colors.surface, hot, faintestFill)},
                    {QObject::tr("Much"), mixed(colors.surface, hot, strongestFill)}};
}

std::vector<int> Scene::search(const QString& text)
{
    std::vector<int> matches;
    for (int box = 0; box < std::ssize(m_dress); ++box) {
        const Diagram::Box& shown = m_diagram.boxes[box];
        m_dress[box].faded = !toQt(shown.name + "\n" + shown.operation).contains(text, Qt::CaseInsensitive);
        if (!m_dress[box].faded)
            matches.push_back(box);
    }
    return matches;
}

void Scene::paint(QPainter& painter, const QRectF& region, double scale, const std::vector<int>& selected) const
{
    const Colors colors = Colors::current();
    const auto isSelected = [&](int box) { return std::ranges::find(selected, box) != selected.end(); };
    const bool detailed = scale >= smallestReadableScale;
    painter.setRenderHint(QPainter::Antialiasing, scale >= smallestReadableScale / 4);

    for (std::size_t i = 0; i < m_routes.size(); ++i) {
        if (!m_routes[i].bounds.intersects(region))
            continue;
        const Diagram::Arrow& arrow = m_diagram.arrows[i];
        const QColor color = isSelected(arrow.from) || isSelected(arrow.to) ? colors.accent : colors.faint;
        painter.strokePath(m_routes[i].line,
                           QPen(color, detailed ? 1.2 : 0, arrow.feedback ? Qt::DashLine : Qt::SolidLine));
        if (detailed) {
            painter.setPen(Qt::NoPen);
            painter.setBrush(color);
            painter.drawPolygon(m_routes[i].head);
        }
    }
    for (int box = 0; box < std::ssize(m_dress); ++box) {
        const QRectF& rect = m_diagram.boxes[box].rect;
        if (!rect.adjusted(-margin, -margin, margin, Diagram::captionHeight).intersects(region))
            continue;
        painter.setOpacity(m_dress[box].faded ? 0.25 : 1);
        if (detailed) {
            paintBox(painter, box, isSelected(box));
            paintText(painter, box);
        } else {
            painter.fillRect(rect, isSelected(box) ? colors.text : m_dress[box].color);
        }
    }
    painter.setOpacity(1);
}

void Scene::paintBox(QPainter& painter, int box, bool selected) const
{
    const Colors colors = Colors::current();
    const Dress& dress = m_dress[box];
    const Diagram::Box& shown = m_diagram.boxes[box];
    if (selected) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(translucent(colors.accent, 0.22));
        painter.drawRoundedRect(shown.rect.adjusted(-4, -4, 4, 4), cornerRadius + 4, cornerRadius + 4);
    }
    const Qt::PenStyle style = shown.kind == LayerKind::Unsupported ? Qt::DashLine : Qt::SolidLine;
    painter.setPen(selected ? QPen(colors.accent, 2, style) : QPen(mixed(colors.surface, dress.color, 0.75), 1, style));
    painter.setBrush(mixed(colors.surface, dress.color, dress.fill));
    painter.drawRoundedRect(shown.rect, cornerRadius, cornerRadius);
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
    drawElided(painter, upper, toQt(shown.operation), Qt::ElideRight);

    const QString figure = shown.kind == LayerKind::Unsupported ? QObject::tr("unsupported") : dress.figure;
    painter.setFont(sceneFont(11));
    painter.setPen(m_stale ? colors.faint : colors.text);
    QRectF taken;
    painter.drawText(lower, Qt::AlignRight | Qt::AlignVCenter, figure, &taken);
    painter.setPen(mixed(colors.muted, colors.text, dress.fill));
    drawElided(painter, lower.adjusted(0, 0, figure.isEmpty() ? 0 : -taken.width() - 6, 0), toQt(shown.name),
               Qt::ElideLeft);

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
