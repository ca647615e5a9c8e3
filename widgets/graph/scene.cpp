#include "widgets/graph/scene.h"

#include "widgets/look/text.h"
#include "widgets/look/theme.h"

#include <set>

namespace binpoint::ui {
namespace {

constexpr double margin = 16;
constexpr double faintestFill = 0.1;
constexpr double strongestFill = 0.6;

QRectF titleOf(const Diagram::Frame& frame)
{
    return {frame.rect.topLeft(), QSizeF(frame.rect.width(), Diagram::Frame::titleHeight)};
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

std::optional<int> Scene::blockAt(QPointF point) const
{
    if (const std::optional<int> box = boxAt(point))
        return m_diagram.boxes[*box].block;
    for (const Diagram::Frame& frame : m_diagram.frames)
        if (titleOf(frame).contains(point))
            return frame.block;
    return std::nullopt;
}

QRectF Scene::placeOfBlock(int block) const
{
    if (const auto frame = std::ranges::find(m_diagram.frames, block, &Diagram::Frame::block);
        frame != m_diagram.frames.end())
        return titleOf(*frame);
    const auto box = std::ranges::find(m_diagram.boxes, std::optional(block), &Diagram::Box::block);
    return box == m_diagram.boxes.end() ? QRectF() : box->rect;
}

QRectF Scene::hingeOf(int block) const
{
    constexpr QSizeF size(26, 24);
    return {placeOfBlock(block).topRight() - QPointF(size.width(), 0), size};
}

std::vector<Scene::Role> Scene::rolesOf(const std::vector<int>& selected) const
{
    std::vector<Role> roles(m_dress.size(), Role::None);
    for (const int box : selected)
        roles[box] = Role::Selected;
    for (const Diagram::Arrow& arrow : m_diagram.arrows) {
        if (roles[arrow.to] == Role::Selected && roles[arrow.from] == Role::None)
            roles[arrow.from] = Role::Source;
        if (roles[arrow.from] == Role::Selected && roles[arrow.to] == Role::None)
            roles[arrow.to] = Role::User;
    }
    return roles;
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
    if (shown.block)
        text += QObject::tr(
            "\nIts figures are the worst SQNR of its layers, all their MACs, and the flash of their constants. "
            "Double-click to unfold it.");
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

void Scene::dress(const Outline& outline, const Revision& revision, const Figures& figures, Overlay overlay, bool stale)
{
    const Colors colors = Colors::current();
    const auto graph = revision.graph();
    std::vector<std::vector<NodeId>> nodes;
    for (const Diagram::Box& box : m_diagram.boxes)
        nodes.push_back(outline.nodesOf(box.members));
    const std::vector<Heat> heat =
        graph && !nodes.empty() ? heatOf(nodes, *graph, figures, overlay) : std::vector<Heat>();
    const QColor hot = overlay == Overlay::Error || overlay == Overlay::Clipping ? colors.bad : colors.accent;
    m_stale = stale && overlay != Overlay::Macs;
    m_legend.clear();

    for (std::size_t box = 0; box < m_dress.size(); ++box) {
        Dress& dress = m_dress[box] = {.color = colors.faint, .faded = m_dress[box].faded};
        const Diagram::Box& shown = m_diagram.boxes[box];
        if (nodes[box].empty())
            continue;
        if (!heat.empty()) {
            dress.color = mixed(colors.faint, hot, std::sqrt(heat[box].level));
            dress.fill = heat[box].level * strongestFill * (m_stale ? 0.4 : 1);
            dress.figure = heat[box].text;
        }
        if (shown.block)
            dress.totals = totalsText(nodes[box], *graph, figures);
        if (dress.totals.contains(dress.figure))
            dress.figure.clear();
        if (const std::optional<QFormat> format = outline.formatOf(shown.members.back(), revision)) {
            dress.format = toQt(format->label());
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

void Scene::fadeAllBut(const std::optional<std::vector<int>>& hits)
{
    const auto isHit = [&](int member) { return std::ranges::binary_search(*hits, member); };
    for (std::size_t box = 0; box < m_dress.size(); ++box)
        m_dress[box].faded = hits && std::ranges::none_of(m_diagram.boxes[box].members, isHit);
}

} // namespace binpoint::ui
