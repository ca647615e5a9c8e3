#include "widgets/graph/graph_view.h"

#include "widgets/graph/canvas.h"
#include "widgets/graph/picture.h"
#include "widgets/look/text.h"
#include "widgets/parts/file_choosers.h"

#include <QLineEdit>

namespace binpoint::ui {
namespace {

enum Form { Deployed, Saved };

/// Whether a layout made for one serves the other, as after a calibration that only rescaled weights.
bool haveSameBoxes(const Diagram& a, const Diagram& b)
{
    const auto content = [](const Diagram::Box& box) { return std::tie(box.name, box.operation, box.shape, box.node); };
    const auto ends = [](const Diagram::Arrow& arrow) { return std::pair(arrow.from, arrow.to); };
    return std::ranges::equal(a.boxes, b.boxes, {}, content, content) &&
           std::ranges::equal(a.arrows, b.arrows, {}, ends, ends);
}

} // namespace

GraphView::GraphView(Workspace& workspace)
    : View(workspace, tr("Graph")), m_search(searchField(tr("Find a layer"))),
      m_overlay(comboBox(tr("Colour by"), {tr("Kind"), tr("Error"), tr("Clipping"), tr("MACs"), tr("RAM")})),
      m_form(new Segments({tr("As deployed"), tr("As saved")})), m_canvas(new Canvas), m_legend(new Legend),
      m_layout(workspace.jobs())
{
    m_form->setToolTip(plainToolTip(tr("The layers that will run, after folding and fusing, or those in the file.")));
    QToolButton* zoomOut = iconButton("minus", tr("Zoom out"));
    QToolButton* zoomIn = iconButton("plus", tr("Zoom in"));
    QToolButton* fit = iconButton("fit", tr("Fit the graph"));
    QToolButton* save = iconButton("save", tr("Save the graph as SVG or PNG"));
    setContent(
        column({column({row({{m_search, 1}, Space{2}, label(tr("Colour by"), Tone::Muted), m_overlay}), m_legend},
                       {12, 6, 12, 3}, 3),
                rule(Qt::Horizontal),
                {m_canvas, 1},
                rule(Qt::Horizontal),
                row({m_form, Stretch{}, zoomOut, zoomIn, fit, save}, {12, 4, 8, 4}, 0)},
               {}, 0));
    setFocusProxy(m_canvas);
    showOutcomeOf(m_layout);

    connect(zoomOut, &QToolButton::clicked, this, [this] { m_canvas->zoomBy(1 / Canvas::zoomStep); });
    connect(zoomIn, &QToolButton::clicked, this, [this] { m_canvas->zoomBy(Canvas::zoomStep); });
    connect(fit, &QToolButton::clicked, m_canvas, &Canvas::fit);
    connect(save, &QToolButton::clicked, this, &GraphView::savePicture);
    connect(m_form, &Segments::chosen, this, [this] { refresh(Workspace::NewRevision); });
    connect(m_overlay, &QComboBox::currentIndexChanged, this, &GraphView::dress);
    connect(m_search, &QLineEdit::textChanged, this, [this] { search(false); });
    connect(m_search, &QLineEdit::returnPressed, this, [this] { search(true); });
    connect(m_canvas, &Canvas::boxChosen, this, &GraphView::choose);
}

void GraphView::focusSearch()
{
    m_search->setFocus();
    m_search->selectAll();
}

bool GraphView::showsSaved() const
{
    return m_form->current() == Saved;
}

void GraphView::refresh(Workspace::Changes changes)
{
    const Revision& revision = *m_workspace.revision();
    if (!revision.graph() && !revision.model) {
        m_layout.drop();
        showMessage(tr("There is no model to draw."));
        return;
    }
    if (std::exchange(m_formWasForced, !revision.graph()))
        m_form->setCurrent(Deployed);
    m_form->setAvailable({revision.graph() != nullptr, revision.model != nullptr});

    const Source source{revision.graph(), showsSaved() ? revision.model : nullptr};
    if (std::exchange(m_source, source) != source || changes == Workspace::Everything)
        layOut();
    if (changes != Workspace::NewSelection)
        dress();
    showSelection(changes & Workspace::NewSelection);
}

void GraphView::layOut()
{
    const auto& [graph, model] = m_source;
    Diagram diagram = model ? savedDiagram(*model, graph.get()) : deployedDiagram(*graph);
    if (haveSameBoxes(diagram, m_canvas->scene().diagram())) {
        m_layout.drop();
        showContent();
        return;
    }
    m_canvas->setScene(Scene());
    showContent();
    m_layout.start(
        tr("Laying out the graph"),
        [diagram = std::move(diagram)](const Progress& progress) { return Scene(laidOut(diagram, progress)); },
        [this](Scene scene) {
            m_canvas->setScene(std::move(scene));
            if (isVisible())
                refresh(Workspace::NewFigures | Workspace::NewSelection);
        });
}

void GraphView::dress()
{
    m_canvas->editScene([this](Scene& scene) {
        scene.dress(*m_workspace.revision(), *m_workspace.figures(), static_cast<Overlay>(m_overlay->currentIndex()),
                    m_workspace.figuresAreStale());
        scene.search(m_search->text());
    });
    m_legend->setEntries(m_canvas->scene().legend());
}

void GraphView::showSelection(bool reveal)
{
    const std::vector<Diagram::Box>& boxes = m_canvas->scene().diagram().boxes;
    const std::optional<int> savedLayer = showsSaved() ? m_workspace.selectedSavedLayer() : std::nullopt;
    std::vector<int> selected;
    for (int box = 0; box < std::ssize(boxes); ++box)
        if (savedLayer ? box == *savedLayer : boxes[box].node && boxes[box].node == m_workspace.selectedNode())
            selected.push_back(box);
    m_canvas->setSelected(std::move(selected), reveal);
}

void GraphView::choose(int box)
{
    if (showsSaved())
        m_workspace.selectSavedLayer(box);
    else
        m_workspace.selectNode(*m_canvas->scene().diagram().boxes[box].node);
}

void GraphView::search(bool advance)
{
    std::vector<int> matches;
    m_canvas->editScene([&](Scene& scene) { matches = scene.search(m_search->text()); });
    if (matches.empty() || m_search->text().isEmpty())
        return;
    const int current = m_canvas->selected().empty() ? -1 : m_canvas->selected().front();
    const auto next = std::ranges::lower_bound(matches, advance ? current + 1 : current);
    choose(next != matches.end() ? *next : matches.front());
}

void GraphView::savePicture()
{
    chooseSavePath(
        this, tr("Save the graph"), Path(m_workspace.revision()->project.modelPath).replace_extension(".svg"),
        tr("SVG drawing (*.svg);;PNG picture (*.png)"), [this](const Path& path) {
            const auto bytesOf = path.extension() == ".png" ? pngBytes : svgBytes;
            // Painting needs the theme, so it stays on this thread.
            m_workspace.saveFile(path, [bytes = bytesOf(m_canvas->scene())](const Progress&) { return bytes; });
        });
}

} // namespace binpoint::ui
