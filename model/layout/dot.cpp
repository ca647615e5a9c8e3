#include "model/layout/diagram.h"

#include <QDeadlineTimer>
#include <QLineF>
#include <QProcess>

namespace binpoint {
namespace {

constexpr double pointsPerInch = 72;
constexpr double arrowHeadLength = 7;
constexpr int timeoutSeconds = 120;
constexpr std::size_t manyBoxes = 400;

double cellHeight(const Diagram::Box& box)
{
    return box.height() + Diagram::captionHeight;
}

/// The boxes in a frame, or with -1 outside all, and the frames there as clusters.
std::string dotNodes(const Diagram& diagram, int frame)
{
    std::string text;
    for (int box = 0; box < std::ssize(diagram.boxes); ++box)
        if (diagram.boxes[box].frame == frame)
            text += fmt::format("{} [height={}]\n", box, cellHeight(diagram.boxes[box]) / pointsPerInch);
    for (int inner = frame + 1; inner < std::ssize(diagram.frames); ++inner)
        if (diagram.frames[inner].parent == frame)
            text += fmt::format("subgraph cluster{} {{ margin={}\n{}}}\n", inner, Diagram::Frame::titleHeight,
                                dotNodes(diagram, inner));
    return text;
}

/// `dot` keeps room round its clusters, but does not say where they are.
void placeFrames(Diagram& diagram)
{
    for (const Diagram::Box& box : diagram.boxes)
        if (box.frame >= 0)
            diagram.frames[box.frame].rect |= box.rect.adjusted(0, 0, 0, Diagram::captionHeight);
    for (auto frame = diagram.frames.rbegin(); frame != diagram.frames.rend(); ++frame) {
        frame->rect.adjust(-10, -Diagram::Frame::titleHeight - 2, 10, 5);
        if (frame->parent >= 0)
            diagram.frames[frame->parent].rect |= frame->rect;
    }
}

/// Nodes go by number, so nothing from the model reaches `dot`.
std::string dotSource(const Diagram& diagram)
{
    std::string text = "digraph { nodesep=0.3 ranksep=0.26\n";
    if (diagram.boxes.size() > manyBoxes)
        text += "nslimit=1 mclimit=0.3\n"; // a little less tidy, and many times quicker
    text += fmt::format("node [shape=box fixedsize=true label=\"\" width={}] edge [arrowsize={}]\n",
                        Diagram::boxWidth / pointsPerInch, arrowHeadLength / 10);
    text += dotNodes(diagram, -1);
    for (const Diagram::Arrow& arrow : diagram.arrows)
        // Feedback is given reversed, so that a loop still reads from top to bottom.
        text += arrow.feedback ? fmt::format("{}->{} [dir=back style=dashed weight=0]\n", arrow.to, arrow.from)
                               : fmt::format("{}->{} [tailport=s]\n", arrow.from, arrow.to);
    return text + "}\n";
}

QByteArray runDot(const std::string& source, const Progress& progress)
{
    QProcess dot;
    dot.start("dot", {"-Tplain", "-y"});
    if (!dot.waitForStarted())
        refuse("drawing the graph needs Graphviz's `dot`: install the package graphviz");
    dot.write(QByteArray::fromStdString(source));
    dot.closeWriteChannel();
    try {
        const QDeadlineTimer deadline(timeoutSeconds * 1000);
        while (dot.state() != QProcess::NotRunning && !dot.waitForFinished(20)) {
            progress.report(0);
            if (deadline.hasExpired())
                refuse("Graphviz's `dot` did not lay the graph out within {} s", timeoutSeconds);
        }
    } catch (...) {
        dot.kill();
        dot.waitForFinished();
        throw;
    }
    if (dot.exitStatus() != QProcess::NormalExit || dot.exitCode() != 0)
        refuse("Graphviz's `dot` failed: {}", dot.readAllStandardError().trimmed().toStdString());
    return dot.readAllStandardOutput();
}

/// `dot` ends a curve where the arrow's head begins.
QPointF tipAfter(const std::vector<QPointF>& curve)
{
    QLineF direction(curve[curve.size() - 2], curve.back());
    if (direction.isNull())
        return curve.back() + QPointF(0, arrowHeadLength);
    direction.setLength(direction.length() + arrowHeadLength);
    return direction.p2();
}

} // namespace

Diagram laidOut(Diagram diagram, const Progress& progress)
{
    if (diagram.boxes.size() > manyBoxes) { // clusters would make it many times slower
        diagram.frames.clear();
        for (Diagram::Box& box : diagram.boxes)
            box.frame = -1;
    }
    std::map<std::pair<int, int>, Diagram::Arrow*> arrows;
    for (Diagram::Arrow& arrow : diagram.arrows)
        arrows[{arrow.from, arrow.to}] = &arrow;

    for (const QByteArray& line : runDot(dotSource(diagram), progress).split('\n')) {
        const QList<QByteArray> words = line.split(' ');
        const auto number = [&](int word) { return words.value(word).toInt(); };
        const auto point = [&](int word) {
            return QPointF(words.value(word).toDouble(), words.value(word + 1).toDouble()) * pointsPerInch;
        };
        if (words[0] == "graph") {
            diagram.size = {point(2).x(), point(2).y()};
        } else if (words[0] == "node") {
            Diagram::Box& box = diagram.boxes.at(number(1));
            box.rect = {point(2) - QPointF(Diagram::boxWidth, cellHeight(box)) / 2,
                        QSizeF(Diagram::boxWidth, box.height())};
        } else if (words[0] == "edge" && number(3) >= 4) {
            const bool feedback = words.contains("dashed");
            Diagram::Arrow& arrow = *arrows.at({number(feedback ? 2 : 1), number(feedback ? 1 : 2)});
            for (int i = 0; i < number(3); ++i)
                arrow.curve.push_back(point(4 + 2 * i));
            if (feedback)
                std::ranges::reverse(arrow.curve);
            arrow.tip = tipAfter(arrow.curve);
        }
    }
    std::erase_if(diagram.arrows, [](const Diagram::Arrow& arrow) { return arrow.curve.empty(); });
    placeFrames(diagram);
    return diagram;
}

} // namespace binpoint
