#include "widgets/views/layers_view.h"

#include "model/base/units.h"
#include "widgets/look/text.h"
#include "widgets/parts/file_choosers.h"
#include "widgets/parts/table.h"

#include <QAction>
#include <QLineEdit>
#include <QScopedValueRollback>

namespace binpoint::ui {
namespace {

/// One plan with its figures, read by node.
struct Sheet {
    std::shared_ptr<const Revision> revision;
    std::shared_ptr<const Figures> figures;

    const Graph& graph() const { return *revision->graph(); }

    QString formatText(NodeId id, Tensor tensor) const
    {
        if (!revision->format(id))
            return {};
        const NodePlan& plan = revision->project.plan.nodes[id];
        if (tensor == Tensor::Output)
            return toQt(plan.format.label());
        return graph()[id].weights() ? toQt(describe(plan.weights)) : QString();
    }

    const LayerComparison* measured(NodeId id) const
    {
        return figures->comparison && !figures->comparison->layers.empty() ? &figures->comparison->layers[id] : nullptr;
    }

    Cell formatCell(NodeId id, Tensor tensor) const
    {
        Cell cell{formatText(id, tensor)};
        if (cell.text.isEmpty())
            return cell;
        const NodePlan& plan = revision->project.plan.nodes[id];
        const bool pinned = tensor == Tensor::Output ? plan.pinned : plan.weightsPinned;
        cell.toolTip = cell.text + (pinned ? QObject::tr(", pinned") : QObject::tr(", automatic"));
        if (pinned) {
            cell.tone = Tone::Accent;
            cell.icon = icon("pin", &Colors::accent);
        }
        return cell;
    }

    Cell ramCell(NodeId id) const
    {
        const std::optional<QFormat> format = exportsFloat(*revision) ? std::nullopt : revision->format(id);
        return bytesCell(std::int64_t{graph()[id].size()} * (format ? format->bits / 8 : 4));
    }
};

Cell formerFormats(const Sheet& now, const Sheet& then, NodeId id)
{
    const std::optional<NodeId> old = then.graph().find(now.graph()[id].name);
    if (!old)
        return {.text = QObject::tr("absent"), .tone = Tone::Muted};
    QStringList changed;
    for (const Tensor tensor : {Tensor::Output, Tensor::Weights})
        if (const QString text = then.formatText(*old, tensor); text != now.formatText(id, tensor))
            changed << (tensor == Tensor::Output ? text : QObject::tr("weights %1").arg(text));
    return {.text = changed.join(", "), .tone = Tone::Warning};
}

Cell sqnrChange(const Sheet& now, const Sheet& then, NodeId id)
{
    const std::optional<NodeId> old = then.graph().find(now.graph()[id].name);
    if (!old || !now.measured(id) || !then.measured(*old))
        return {};
    const double change = now.measured(id)->sqnrDb - then.measured(*old)->sqnrDb;
    return {std::abs(change) < 0.05 ? QString() : changeText(change) + " dB", change,
            change > 0 ? Tone::Good : Tone::Bad};
}

} // namespace

LayersView::LayersView(Workspace& workspace) : View(workspace, tr("Layers")), m_table(new Table(tr("Layer table")))
{
    m_table->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_table->setContextMenuPolicy(Qt::ActionsContextMenu);

    auto* tensor = new Segments({tr("Outputs"), tr("Weights")});
    m_formatTools = panel(
        row({label(tr("Edit the selected"), Tone::Muted), Space{4}, tensor, Space{4}, formatField(*tensor), Space{4}},
            {}, 2));
    const auto addTool = [&](const QString& text, const QString& iconName, const FormatChange& change) {
        auto* action = new QAction(iconName.isEmpty() ? QIcon() : icon(iconName), text, this);
        auto* tool = named(new QToolButton, text);
        tool->setDefaultAction(action);
        m_formatTools->layout()->addWidget(tool);
        m_table->addAction(action);
        connect(action, &QAction::triggered, this, [=, this] {
            m_workspace.editFormats(selectedNodes(), static_cast<Tensor>(tensor->current()), change);
        });
        return tool;
    };
    addTool(tr("Move the point left"), "left", pointMove(-1));
    addTool(tr("Move the point right"), "right", pointMove(1));
    for (const int bits : {4, 8, 16, 32}) {
        QToolButton* tool =
            addTool(tr("%1 bits").arg(bits), {}, [bits](QFormat format) { return withBits(format, bits); });
        const auto offer = [=] {
            const bool suits = bits != (static_cast<Tensor>(tensor->current()) == Tensor::Weights ? 32 : 4);
            tool->defaultAction()->setVisible(suits);
            tool->setVisible(suits);
        };
        connect(tensor, &Segments::chosen, tool, offer);
        offer();
    }
    addTool(tr("Pin"), {}, [](QFormat format) { return format; });
    addTool(tr("Automatic"), {}, [](QFormat) { return std::nullopt; });

    QToolButton* copy = iconButton("copy", tr("Copy the selected rows"));
    QToolButton* save = iconButton("save", tr("Save the table as CSV"));
    setContent(column(
        {{m_table, 1}, rule(Qt::Horizontal), row({m_formatTools, Stretch{}, copy, save}, {12, 4, 8, 4}, 0)}, {}, 0));

    connect(copy, &QToolButton::clicked, m_table, &Table::copySelection);
    connect(save, &QToolButton::clicked, this, &LayersView::saveCsv);
    connect(m_table, &Table::rowChosen, this, [this](int row) {
        const QScopedValueRollback choosing(m_choosing, true);
        m_workspace.selectNode(m_layers[row]);
    });
}

QWidget* LayersView::formatField(Segments& tensor)
{
    auto* field = named(new QLineEdit, tr("Format of the selected"));
    field->setPlaceholderText(tr("Format"));
    field->setToolTip(plainToolTip(terms::format()));
    field->setFixedWidth(fontMetrics().horizontalAdvance('0') * 11);
    connect(m_table, &Table::typed, field, [this, field, &tensor](const QString& text) {
        if (!field->isVisible())
            return;
        if (m_table->model()->headerData(m_table->currentIndex().column(), Qt::Horizontal) == tr("Weights")) {
            tensor.setCurrent(static_cast<int>(Tensor::Weights));
            emit tensor.chosen(tensor.current());
        }
        field->setFocus();
        field->setText(text);
    });
    connect(field, &QLineEdit::returnPressed, this, [this, field, &tensor] {
        if (!field->text().isEmpty())
            m_workspace.editFormats(selectedNodes(), static_cast<Tensor>(tensor.current()), field->text());
        field->clear();
        m_table->setFocus();
    });
    return field;
}

void LayersView::refresh(Workspace::Changes changes)
{
    if (!requireGraph())
        return;
    showContent();
    if (changes & Workspace::NewFigures)
        fill();
    // Neither new figures nor its own echo may undo a selection that the user is making here.
    if (m_choosing || (!(changes & Workspace::NewSelection) && m_table->selectionModel()->hasSelection()))
        return;
    std::vector<int> rows;
    for (const NodeId id : m_workspace.selectedNodes())
        if (const std::optional<int> row = rowOf(m_layers, id))
            rows.push_back(*row);
    m_table->showRows(rows);
}

void LayersView::fill()
{
    const Sheet now{m_workspace.revision(), m_workspace.figures()};
    const bool calibrated = now.revision->isCalibrated();
    m_layers = now.graph().layers();
    m_formatTools->setVisible(calibrated);

    const auto byNode = [layers = std::make_shared<const std::vector<NodeId>>(m_layers)](auto read) {
        return [=](int row) { return read((*layers)[row]); };
    };
    const auto figure = [&, final = m_workspace.figuresAreFinal()](auto read) {
        return byNode([=](NodeId id) {
            Cell cell = read(id);
            cell.tone = final ? cell.tone : Tone::Faint;
            return cell;
        });
    };
    const auto formatColumn = [&](const QString& title, int width, Tensor tensor) {
        return Column{title,
                      Column::Text,
                      width,
                      byNode([=](NodeId id) { return now.formatCell(id, tensor); }),
                      terms::format(),
                      byNode([=](NodeId id) { return !now.formatText(id, tensor).isEmpty(); }),
                      [this, tensor](const QString& text) { m_workspace.editFormats(selectedNodes(), tensor, text); }};
    };

    std::vector<Column> columns{
        layerColumn(now.revision->graph(), m_layers),
        {tr("Operation"), Column::Text, 0, byNode([=](NodeId id) { return Cell{toQt(summary(now.graph()[id]))}; })},
        {tr("Shape"), Column::Text, 9, byNode([=](NodeId id) {
             return Cell{.text = toQt(describe(withoutBatch(now.graph()[id].shape))), .rank = now.graph()[id].size()};
         })}};
    const bool hasScales = calibrated && !m_workspace.revision()->project.calibration->kept.empty();
    if (calibrated)
        columns.insert(columns.end(), {formatColumn(tr("Output"), hasScales ? 16 : 9, Tensor::Output),
                                       formatColumn(tr("Weights"), hasScales ? 21 : 16, Tensor::Weights),
                                       {"SQNR", Column::Number, 7, figure([=](NodeId id) {
                                            return now.measured(id) ? sqnrCell(now.measured(id)->sqnrDb) : Cell();
                                        }),
                                        terms::sqnr()},
                                       {tr("Clipped"), Column::Number, 7, figure([=](NodeId id) {
                                            return now.measured(id) ? clippedCell(now.measured(id)->clippedShare)
                                                                    : Cell();
                                        }),
                                        terms::clipped()}});
    if (const auto& baseline = m_workspace.baseline(); baseline && calibrated) {
        const Sheet then{baseline->revision, baseline->figures};
        columns.push_back({tr("Was"), Column::Text, 8, byNode([=](NodeId id) { return formerFormats(now, then, id); }),
                           tr("The baseline's formats, where they differ.")});
        columns.push_back({tr("Change"), Column::Number, 7,
                           figure([=](NodeId id) { return sqnrChange(now, then, id); }),
                           tr("Of the SQNR, since the baseline.")});
    }
    columns.insert(columns.end(),
                   {{tr("MACs"), Column::Number, 7, byNode([=](NodeId id) { return countCell(macs(now.graph(), id)); }),
                     terms::macs()},
                    {tr("Flash"), Column::Number, 8, figure([=](NodeId id) {
                         return now.figures->footprint ? bytesCell(now.figures->footprint->constantBytes[id]) : Cell();
                     }),
                     terms::constants()},
                    {tr("Tensor"), Column::Number, 7, byNode([=](NodeId id) { return now.ramCell(id); }),
                     tr("The bytes of its output.")}});
    if (const std::optional<Footprint>& exported = now.figures->footprint; exported && exported->microseconds)
        columns.push_back({tr("Est. time"), Column::Number, 9, figure([=](NodeId id) {
                               const double time = now.figures->footprint->layerMicroseconds[id];
                               return time > 0 ? Cell{toQt(timeText(time)), time} : Cell();
                           }),
                           terms::time()});
    m_table->setContent(static_cast<int>(m_layers.size()), std::move(columns));
}

std::vector<NodeId> LayersView::selectedNodes() const
{
    std::vector<NodeId> nodes;
    for (const int row : m_table->selectedRows())
        nodes.push_back(m_layers[row]);
    return nodes;
}

void LayersView::saveCsv()
{
    const Path model = m_workspace.revision()->project.modelPath;
    chooseSavePath(this, tr("Save the table"), Path(model).replace_extension() += "-layers.csv",
                   tr("CSV table (*.csv)"), [this](const Path& path) {
                       m_workspace.saveFile(path,
                                            [text = m_table->csv()](const Progress&) { return text.toStdString(); });
                   });
}

} // namespace binpoint::ui
