#include "widgets/graph/graph_view.h"

#include "widgets/graph/canvas.h"
#include "widgets/graph/picture.h"
#include "widgets/graph/port_bar.h"
#include "widgets/look/text.h"
#include "widgets/parts/file_choosers.h"

#include <QLineEdit>
#include <QShortcut>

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
      m_hitCount(named(label({}, Tone::Muted), tr("Hits"))), m_overlayLabel(label(tr("Colour by"), Tone::Muted)),
      m_overlay(
          comboBox(tr("Colour by"), {tr("Kind"), tr("Error"), tr("Clipping"), tr("MACs"), tr("RAM"), tr("Time")})),
      m_form(new Segments({tr("As deployed"), tr("As saved")})), m_canvas(new Canvas), m_legend(new Legend),
      m_ports(new PortBar(workspace)), m_layout(workspace.jobs())
{
    m_search->setToolTip(
        plainToolTip(tr("By name, operation, shape or format: “block_3 conv”, “7x7x64”, “Q3.4”, “16-bit” or "
                        "“pinned”. Enter goes to the next hit, and Shift+Enter back.")));
    m_form->setToolTip(plainToolTip(tr("The layers that will run, after folding and fusing, or those in the file.")));
    const auto tool = [this](const char* iconName, const QString& name, auto action) {
        QToolButton* made = iconButton(iconName, name);
        connect(made, &QToolButton::clicked, this, action);
        return made;
    };
    m_hitTools = panel(row({m_hitCount, Space{2}, tool("up", tr("Previous hit"), [this] { stepThroughHits(-1); }),
                            tool("down", tr("Next hit"), [this] { stepThroughHits(1); })},
                           {}, 0));
    m_hitTools->hide();
    m_foldTools = panel(row({tool("fold", tr("Fold all blocks"), [this] { setAllFolded(true); }),
                             tool("unfold", tr("Unfold all blocks"), [this] { setAllFolded(false); })},
                            {}, 0));
    setContent(
        column({column({row({{m_search, 1}, m_hitTools, m_overlayLabel, m_overlay}), m_legend}, {12, 6, 12, 3}, 3),
                rule(Qt::Horizontal),
                {m_canvas, 1},
                rule(Qt::Horizontal),
                m_ports,
                row({m_form, Stretch{}, m_foldTools,
                     tool("minus", tr("Zoom out"), [this] { m_canvas->zoomBy(1 / Canvas::zoomStep); }),
                     tool("plus", tr("Zoom in"), [this] { m_canvas->zoomBy(Canvas::zoomStep); }),
                     tool("fit", tr("Fit the graph"), [this] { m_canvas->fit(); }),
                     tool("notice", tr("Model properties"), [this] { emit propertiesWanted(); }),
                     tool("save", tr("Save the graph as SVG or PNG"), [this] { savePicture(); })},
                    {12, 4, 8, 4}, 0)},
               {}, 0));
    setFocusProxy(m_canvas);
    showOutcomeOf(m_layout);

    connect(m_form, &Segments::chosen, this, &GraphView::changeForm);
    connect(m_overlay, &QComboBox::currentIndexChanged, this, &GraphView::dress);
    connect(m_search, &QLineEdit::textChanged, this, [this](const QString& text) {
        if (text.isEmpty()) // what the search opened stays open
            m_folds = wantedFolds();
        m_hit.reset();
        findHits();
        stepThroughHits(0);
    });
    connect(m_search, &QLineEdit::returnPressed, this, [this] { stepThroughHits(1); });
    new QShortcut(
        tr("Shift+Return"), m_search, [this] { stepThroughHits(-1); }, Qt::WidgetShortcut);
    new QShortcut(
        Qt::Key_Escape, m_search,
        [this] {
            m_search->clear();
            m_canvas->setFocus();
        },
        Qt::WidgetShortcut);
    connect(m_canvas, &Canvas::boxChosen, this, [this](int box) {
        const Diagram::Box& shown = m_canvas->scene().diagram().boxes[box];
        shown.block ? chooseBlock(*shown.block) : chooseLayer(shown.members.front());
    });
    connect(m_canvas, &Canvas::blockChosen, this, &GraphView::chooseBlock);
    connect(m_canvas, &Canvas::blockToggled, this, &GraphView::toggle);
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

void GraphView::changeForm()
{
    const std::optional<NodeId> id = m_workspace.selectedNode();
    if (id && showsSaved()) {
        const std::vector<std::string>& sources = (*m_workspace.revision()->graph())[*id].sources;
        if (const std::optional<int> index =
                sources.empty() ? std::nullopt : m_workspace.findSavedLayer(sources.front()))
            m_workspace.selectSavedLayer(*index);
    } else if (id) {
        m_workspace.selectNode(*id);
    }
    refresh(Workspace::NewRevision);
}

void GraphView::refresh(Workspace::Changes changes)
{
    const Revision& revision = *m_workspace.revision();
    if (!revision.graph() && !revision.model) {
        m_layout.drop();
        m_outline.reset();
        m_source = {};
        showMessage(tr("There is no model to draw."));
        return;
    }
    if (std::exchange(m_formWasForced, !revision.graph()))
        m_form->setCurrent(Deployed);
    if (changes == Workspace::NewSelection && m_workspace.selectedSavedLayer()) // a link led there
        m_form->setCurrent(Saved);
    m_form->setAvailable({revision.graph() != nullptr, revision.model != nullptr});

    const Source source{revision.graph(), showsSaved() ? revision.model : nullptr};
    const bool isNew = std::exchange(m_source, source) != source || changes == Workspace::Everything;
    if (isNew)
        makeOutline();
    if (isNew || changes != Workspace::NewSelection)
        dress();
    showSelection(changes & Workspace::NewSelection);
    if (changes & (Workspace::NewRevision | Workspace::NewSelection))
        m_ports->refresh();
}

void GraphView::makeOutline()
{
    showContent();
    const auto& [graph, model] = m_source;
    Diagram diagram = model ? savedDiagram(*model, graph.get()) : deployedDiagram(*graph);
    const bool isDrawn = m_layout.running() || !m_canvas->scene().diagram().boxes.empty();
    if (m_outline && isDrawn && haveSameBoxes(diagram, m_outline->whole))
        return;
    Blocks blocks = findBlocks(diagram);
    m_folds = firstFolds(blocks);
    m_foldTools->setVisible(!blocks.list.empty());
    m_outline = std::make_shared<const Outline>(Outline{std::move(diagram), std::move(blocks)});
    const std::vector<int> selected = selectedBoxes();
    m_hit = m_search->text().isEmpty() || selected.empty() ? std::nullopt : std::optional(selected.front());
    m_canvas->setScene(Scene());
    layOut();
}

std::vector<bool> GraphView::wantedFolds() const
{
    std::vector<bool> folds = m_folds;
    for (const int block : m_hit ? m_outline->blocks.around(*m_hit) : std::vector<int>())
        folds[block] = false;
    return folds;
}

void GraphView::layOut(std::optional<int> anchor)
{
    m_shownFolds = wantedFolds();
    m_layout.start(
        tr("Laying out the graph"),
        [outline = m_outline, folds = m_shownFolds](const Progress& progress) {
            return Scene(laidOut(folded(outline->whole, outline->blocks, folds), progress));
        },
        [this, anchor](Scene scene) {
            if (anchor)
                m_canvas->refold(std::move(scene), *anchor);
            else
                m_canvas->setScene(std::move(scene));
            if (!isVisible())
                return;
            dress();
            showSelection(!anchor);
        });
}

void GraphView::toggle(int block)
{
    m_folds = wantedFolds();
    m_hit.reset();
    m_folds[block] = !m_folds[block];
    layOut(block);
}

void GraphView::setAllFolded(bool folded)
{
    if (!m_outline)
        return;
    m_hit.reset();
    m_folds.assign(m_folds.size(), folded);
    layOut();
}

void GraphView::dress()
{
    if (!m_outline)
        return;
    m_canvas->editScene([this](Scene& scene) {
        scene.dress(*m_outline, *m_workspace.revision(), *m_workspace.figures(),
                    static_cast<Overlay>(m_overlay->currentIndex()), m_workspace.figuresAreStale());
    });
    m_legend->setEntries(m_canvas->scene().legend());
    findHits();
}

std::vector<int> GraphView::selectedBoxes() const
{
    if (const std::optional<int> index = m_workspace.selectedSavedLayer(); index && showsSaved())
        return {*index};
    std::vector<int> boxes;
    for (int box = 0; box < std::ssize(m_outline->whole.boxes); ++box)
        if (const std::optional<NodeId> node = m_outline->whole.boxes[box].node;
            node && node == m_workspace.selectedNode())
            boxes.push_back(box);
    return boxes;
}

void GraphView::showSelection(bool reveal)
{
    const Diagram& shown = m_canvas->scene().diagram();
    Marks marks;
    if (const auto& block = m_workspace.selectedBlock())
        for (const Diagram::Frame& frame : shown.frames)
            if (frame.name == block->name && frame.kind == block->kind)
                marks.block = frame.block;
    const std::vector<int> selected = marks.block ? std::vector<int>() : selectedBoxes();
    for (int box = 0; box < std::ssize(shown.boxes); ++box)
        if (std::ranges::any_of(
                selected, [&](int member) { return std::ranges::binary_search(shown.boxes[box].members, member); }))
            marks.boxes.push_back(box);
    m_canvas->setMarks(std::move(marks), reveal);
}

void GraphView::chooseLayer(int box)
{
    if (showsSaved())
        m_workspace.selectSavedLayer(box);
    else
        m_workspace.selectNode(*m_outline->whole.boxes[box].node);
}

void GraphView::chooseBlock(int block)
{
    const Block& chosen = m_outline->blocks.list[block];
    if (std::vector<NodeId> nodes = m_outline->nodesOf(chosen.members); nodes.empty())
        chooseLayer(chosen.members.back());
    else
        m_workspace.selectBlock({chosen.name, chosen.kind, std::move(nodes)});
}

void GraphView::findHits()
{
    if (!m_outline)
        return;
    const bool searching = !m_search->text().trimmed().isEmpty();
    m_hits = m_outline->search(m_search->text(), *m_workspace.revision());
    m_canvas->editScene([&](Scene& scene) { scene.fadeAllBut(searching ? std::optional(m_hits) : std::nullopt); });
    const auto at = std::ranges::find(m_hits, m_hit.value_or(-1));
    m_hitCount->setText(m_hits.empty()       ? tr("No hits")
                        : at == m_hits.end() ? tr("%1 hits").arg(m_hits.size())
                                             : tr("%1 of %2").arg(at - m_hits.begin() + 1).arg(m_hits.size()));
    m_hitTools->setVisible(searching);
    m_overlayLabel->setVisible(!searching);
}

void GraphView::stepThroughHits(int step)
{
    if (!m_hits.empty()) {
        const std::vector<int> selected = selectedBoxes();
        const int from = selected.empty() ? 0 : selected.front();
        const auto at = std::ranges::lower_bound(m_hits, step > 0 ? from + 1 : from) - m_hits.begin();
        m_hit = m_hits[(at + std::min(step, 0) + std::ssize(m_hits)) % std::ssize(m_hits)];
        chooseLayer(*m_hit);
        findHits();
    }
    if (m_outline && wantedFolds() != m_shownFolds)
        layOut();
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
