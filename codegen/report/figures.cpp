#include "codegen/report/figures.h"

#include "codegen/report/html.h"
#include "model/base/units.h"

#include <QString>

namespace binpoint {
namespace {

std::string rectangle(const QRectF& rect, std::uint32_t color, const std::string& title)
{
    return fmt::format(R"(<rect x="{0:.1f}" y="{1:.1f}" width="{2:.1f}" height="{3:.1f}" rx="3" fill="#{4:06x}" )"
                       R"(fill-opacity=".2" stroke="#{4:06x}"><title>{5}</title></rect>)"
                       "\n",
                       rect.x(), rect.y(), rect.width(), rect.height(), color, html::escaped(title));
}

std::string label(QPointF at, const char* attributes, const std::string& text,
                  int room = static_cast<int>(Diagram::boxWidth / letterWidth) - 2)
{
    const QString whole = QString::fromStdString(text);
    const QString shown = whole.size() > room ? whole.left(room - 1) + u'…' : whole;
    return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", at.x(), at.y(), attributes,
                       html::escaped(shown.toStdString()));
}

std::string arrowPath(const Diagram::Arrow& arrow, const QRectF& from)
{
    std::string path = arrow.feedback ? "M" : fmt::format("M{:.1f},{:.1f} L", from.center().x(), from.bottom());
    for (std::size_t i = 0; i < arrow.curve.size(); ++i)
        path += fmt::format("{}{:.1f},{:.1f} ", i == 1 ? "C" : "", arrow.curve[i].x(), arrow.curve[i].y());
    return fmt::format("<path class=\"arrow\" marker-end=\"url(#head)\"{} d=\"{}\"/>\n",
                       arrow.feedback ? " stroke-dasharray=\"4\"" : "", path);
}

} // namespace

std::string diagramSvg(const Diagram& diagram, const Plan& plan)
{
    std::string content = R"(<marker id="head" orient="auto" overflow="visible">)"
                          R"(<path class="muted" d="M0,-3 7,0 0,3z"/></marker>)";
    for (const Diagram::Arrow& arrow : diagram.arrows)
        content += arrowPath(arrow, diagram.boxes[arrow.from].rect);
    for (const Diagram::Box& box : diagram.boxes) {
        const QPointF foot(box.rect.center().x(), box.rect.bottom() + 15);
        content += rectangle(box.rect, layerKindColor(box.kind), box.name);
        content += label(box.rect.topLeft() + QPointF(8, 17), R"(font-weight="600")",
                         box.block ? fmt::format("{}, {} layers", box.operation, box.members.size()) : box.operation);
        content += label(box.rect.topLeft() + QPointF(8, 32), R"(class="muted")", box.name);
        content += label(foot - QPointF(6, 0), R"(class="muted" text-anchor="end")", box.shape);
        if (box.node && plan.nodes[*box.node].format != QFormat::index())
            content += label(foot + QPointF(6, 0), "", plan.nodes[*box.node].format.label());
    }
    return html::svg(QRectF({}, diagram.size).adjusted(-4, -4, 4, 4), "The deployed graph", content);
}

std::string arenaSvg(const Footprint& footprint, const Graph& graph)
{
    const QRectF area(0, 0, 880, 240);
    const double stepWidth = area.width() / graph.size();
    const double byteHeight = area.height() / static_cast<double>(std::max<std::int64_t>(footprint.arenaBytes, 1));
    std::string content;
    for (const ArenaBuffer& buffer : footprint.buffers) {
        const QRectF box(buffer.firstUse * stepWidth, area.bottom() - (buffer.offset + buffer.bytes) * byteHeight,
                         (buffer.lastUse - buffer.firstUse + 1) * stepWidth, buffer.bytes * byteHeight);
        const std::string& name = graph[buffer.node].name;
        content +=
            rectangle(box, layerKindColor(buffer.scratch ? LayerKind::Movement : LayerKind::Weighted),
                      fmt::format("{}{}: {}", name, buffer.scratch ? " (scratch)" : "", bytesText(buffer.bytes)));
        if (const auto room = static_cast<int>(box.width() / letterWidth) - 1; room >= 8 && box.height() >= 30) {
            content += label(box.topLeft() + QPointF(4, 13), "", name, room);
            content += label(box.topLeft() + QPointF(4, 26), R"(class="muted")", bytesText(buffer.bytes), room);
        }
    }
    const char* rightAligned = R"(class="muted" text-anchor="end")";
    content += label({-8, 8}, rightAligned, bytesText(footprint.arenaBytes));
    content += label({-8, area.bottom()}, rightAligned, "0 B");
    content += label(area.bottomRight() + QPointF(0, 18), rightAligned, "Execution step →");
    return html::svg(area.adjusted(-70, -4, 4, 24), "The arena's buffers by address and execution step", content);
}

} // namespace binpoint
