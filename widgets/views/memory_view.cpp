#include "widgets/views/memory_view.h"

#include "model/base/units.h"
#include "widgets/look/text.h"
#include "widgets/parts/number_field.h"
#include "widgets/parts/table.h"
#include "widgets/views/arena_plot.h"
#include "widgets/views/schedule_pane.h"

#include <numeric>

namespace binpoint::ui {

/// Constants and code end to end, against the budget's line.
class MemoryView::Gauge : public QWidget {
public:
    Gauge() { setFixedHeight(fontMetrics().height() + 16); }

    void setBytes(std::int64_t constants, std::int64_t total, std::optional<std::int64_t> budget)
    {
        m_constants = constants;
        m_total = total;
        m_budget = budget;
        update();
    }

protected:
    void paintEvent(QPaintEvent*) override
    {
        const Colors colors = Colors::current();
        const auto whole = static_cast<double>(std::max({m_total, m_budget.value_or(0), std::int64_t{1}}));
        const auto x = [&](std::int64_t bytes) { return static_cast<double>(bytes) / whole * (width() - 2); };
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.fillRect(QRectF(0, 3, width() - 2, 8), colors.grid);
        painter.fillRect(QRectF(0, 3, x(m_total), 8), colors.real);
        painter.fillRect(QRectF(0, 3, x(m_constants), 8), colors.accent);
        if (m_budget)
            painter.fillRect(QRectF(x(*m_budget), 0, 2, 14), *m_budget < m_total ? colors.bad : colors.good);
        painter.setFont(scaledFont(0.9));
        paintLegend(painter, rect().adjusted(0, 14, 0, 0),
                    {{tr("Constants %1").arg(toQt(bytesText(m_constants))), colors.accent},
                     {tr("Code about %1").arg(toQt(bytesText(m_total - m_constants))), colors.real}});
    }

private:
    std::int64_t m_constants = 0;
    std::int64_t m_total = 0;
    std::optional<std::int64_t> m_budget;
};

MemoryView::MemoryView(Workspace& workspace)
    : View(workspace, tr("Memory")), m_ramTotal(heading()),
      m_peak(named(new ShortLabel(Tone::Muted, Qt::ElideLeft), tr("Peak"))),
      m_ramBudget(NumberField::kilobytes(tr("RAM budget"))), m_arena(new ArenaPlot), m_flashTotal(heading()),
      m_flashBudget(NumberField::kilobytes(tr("Flash budget"))), m_gauge(new Gauge),
      m_table(new Table(tr("Flash by layer"))), m_schedules(new SchedulePane(workspace))
{
    QLayout* ram =
        column({row({m_ramTotal, {m_peak, 1}, label(tr("Budget"), Tone::Muted), m_ramBudget}, toolMargins, 8),
                {row({{m_arena, 2}, {m_schedules, 1}}, {}, 0), 1}},
               {}, 0);
    QWidget* flash = panel(column(
        {column({row({m_flashTotal, Stretch{}, label(tr("Budget"), Tone::Muted), m_flashBudget}, {}, 8), m_gauge},
                {12, 6, 12, 0}),
         {m_table, 1}},
        {}, 0));
    flash->setFixedWidth(sidePanelWidth());
    setContent(row({{ram, 1}, rule(Qt::Vertical), flash}, {}, 0));

    m_ramTotal->setToolTip(plainToolTip(terms::ram()));
    for (QWidget* figure : std::initializer_list<QWidget*>{m_flashTotal, m_gauge})
        figure->setToolTip(plainToolTip(terms::flash()));
    for (NumberField* budget : {m_ramBudget, m_flashBudget})
        connect(budget, &NumberField::valueChanged, this, &MemoryView::editBudgets);
    connect(m_arena, &ArenaPlot::nodeChosen, &workspace, &Workspace::selectNode);
    connect(m_table, &Table::rowChosen, this, [this](int row) { m_workspace.selectNode(m_nodes[row]); });
}

void MemoryView::refresh(Workspace::Changes changes)
{
    if (!requireGraph())
        return;
    const ExportSettings settings = ExportSettings::of(m_workspace.revision()->project);
    const std::optional<Footprint>& footprint = m_workspace.figures()->footprint;
    if (!footprint) {
        showMessage(!writesC(settings.options.format)
                        ? tr("The runtime plans this format's memory. Choose the C format to see a memory map.")
                    : m_workspace.figuresAreStale() ? tr("Planning the memory…")
                                                    : tr("This cannot be exported as C. Problems says why."));
        return;
    }
    showContent();
    setDimmed(m_workspace.figuresAreStale());
    if (changes & (Workspace::NewFigures | Workspace::NewLook)) {
        showRam(*footprint, settings.options.maxRamBytes);
        showFlash(*footprint, settings.maxFlashBytes);
        if (!m_workspace.figuresAreStale())
            m_schedules->refresh();
    }
    m_arena->setSelected(m_workspace.selectedNode());
    m_table->showRow(rowOf(m_nodes, m_workspace.selectedNode()));
}

void MemoryView::showRam(const Footprint& footprint, std::optional<std::int64_t> budget)
{
    const auto graph = m_workspace.revision()->graph();
    const std::vector<std::int64_t> live = liveBytes(footprint, graph->size());
    const auto peak = static_cast<NodeId>(std::ranges::max_element(live) - live.begin());
    m_ramTotal->setText(tr("RAM %1").arg(toQt(bytesText(footprint.arenaBytes))));
    m_peak->setText(tr("Peak at step %1, %2").arg(peak).arg(toQt((*graph)[peak].name)));
    m_ramBudget->setBytes(budget);
    m_arena->setContent(graph, footprint, budget);
}

void MemoryView::showFlash(const Footprint& footprint, std::optional<std::int64_t> budget)
{
    const std::vector<std::int64_t>& bytes = footprint.constantBytes;
    m_flashTotal->setText(tr("Flash %1").arg(toQt(bytesText(footprint.flashBytes))));
    m_flashBudget->setBytes(budget);
    m_gauge->setBytes(std::min(std::accumulate(bytes.begin(), bytes.end(), std::int64_t{0}), footprint.flashBytes),
                      footprint.flashBytes, budget);

    m_nodes.clear();
    for (NodeId id = 0; id < std::ssize(bytes); ++id)
        if (bytes[id] > 0)
            m_nodes.push_back(id);
    std::ranges::stable_sort(m_nodes, std::greater{}, [&](NodeId id) { return bytes[id]; });
    const auto share = [bytes, nodes = m_nodes](int row) {
        Cell cell = bytesCell(bytes[nodes[row]]);
        cell.bar = *cell.number / static_cast<double>(bytes[nodes.front()]);
        return cell;
    };
    m_table->setContent(static_cast<int>(m_nodes.size()),
                        {layerColumn(m_workspace.revision()->graph(), m_nodes),
                         {tr("Constants"), Column::Number, 17, share, terms::constants()}});
}

void MemoryView::editBudgets()
{
    ExportSettings settings = ExportSettings::of(m_workspace.revision()->project);
    settings.options.maxRamBytes = m_ramBudget->bytes();
    settings.maxFlashBytes = m_flashBudget->bytes();
    m_workspace.editExportSettings(settings);
}

} // namespace binpoint::ui
