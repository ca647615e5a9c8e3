#include "widgets/views/plans_view.h"

#include "widgets/look/text.h"
#include "widgets/parts/table.h"

#include <QCheckBox>
#include <QLineEdit>

namespace binpoint::ui {
namespace {

/// Whether a plan gives the same figures in both.
bool tryAlike(const Revision& a, const Revision& b)
{
    return a.model == b.model && a.calibrationSamples == b.calibrationSamples && a.testSamples == b.testSamples &&
           a.project.preprocessing == b.project.preprocessing && a.project.task == b.project.task;
}

QString formatIn(const PlanTrial& trial, const std::string& name, Tensor tensor)
{
    const std::optional<PlanTrial::Layer> layer = trial.layer(name);
    return !layer ? QObject::tr("absent")
                  : toQt(tensor == Tensor::Output ? layer->plan.format.label() : describe(layer->plan.weights));
}

QString settingsText(const Choices& choices)
{
    const Settings& settings = choices.settings;
    return toQt(fmt::format(
        "Method {}, profile {}, {}, {} pin(s){}.", methodNames[settings.method], profileNames[settings.profile],
        settings.activationBitsGiven ? fmt::format("{} bits", settings.activationBits) : "automatic bits",
        choices.overrides.outputs.size() + choices.overrides.weights.size(),
        choices.tuning == Tuning{} ? "" : ", tuned"));
}

} // namespace

PlansView::PlansView(Workspace& workspace)
    : View(workspace, tr("Plans")), m_name(named(new QLineEdit, tr("Plan name"))), m_apply(button(tr("Apply"))),
      m_forget(button(tr("Forget"))), m_plans(new Table(tr("Kept plans"))),
      m_tensor(new Segments({tr("Outputs"), tr("Weights")})),
      m_onlyDiffering(named(new QCheckBox(tr("Only where they differ")), tr("Only where they differ"))),
      m_layers(new Table(tr("Plans by layer"))),
      m_hint(paragraph(
          tr("Keep this plan under a name, then try something else. Kept plans are saved with the project, and "
             "stand here side by side."),
          Tone::Muted)),
      m_job(workspace.jobs())
{
    QPushButton* keepButton = button(tr("Keep"));
    keepButton->setToolTip(plainToolTip(tr("Keeps the current plan under this name, in place of any that has it.")));
    m_apply->setToolTip(tr("Makes the selected plan the current one."));
    m_name->setMaxLength(60);
    m_hint->setAlignment(Qt::AlignCenter);
    m_hint->setMargin(30);
    m_plans->setSortingEnabled(false);
    leaveUndoToTheDocument(*m_name, *m_name);
    QWidget* left =
        panel(column({row({{m_name, 1}, keepButton, m_apply, m_forget}, toolMargins), {m_plans, 1}}, {}, 0));
    left->setFixedWidth(sidePanelWidth() + fontMetrics().horizontalAdvance('0') * 14);
    setContent(
        row({left,
             rule(Qt::Vertical),
             {column({row({m_tensor, Space{4}, m_onlyDiffering, Stretch{}}, toolMargins), {m_layers, 1}, {m_hint, 1}},
                     {}, 0),
              1}},
            {}, 0));
    showOutcomeOf(m_job);

    connect(keepButton, &QPushButton::clicked, this, &PlansView::keep);
    connect(m_name, &QLineEdit::returnPressed, this, &PlansView::keep);
    connect(m_apply, &QPushButton::clicked, this, [this] { emit m_workspace.planWanted(NamedPlan(*chosenPlan())); });
    connect(m_forget, &QPushButton::clicked, this, [this] {
        m_workspace.editProject(tr("forgetting a plan"),
                                withPlanForgotten(m_workspace.revision()->project, chosenPlan()->name));
    });
    connect(m_plans->selectionModel(), &QItemSelectionModel::selectionChanged, this, &PlansView::enableButtons);
    connect(m_tensor, &Segments::chosen, this, &PlansView::showLayers);
    connect(m_onlyDiffering, &QCheckBox::toggled, this, &PlansView::showLayers);
    connect(m_layers, &Table::rowChosen, this, [this](int row) {
        m_workspace.selectLayer((*m_shown->front().trial->project.calibration->graph)[m_nodes[row]].name);
    });
}

void PlansView::focusName()
{
    m_name->setFocus();
}

void PlansView::keep()
{
    const QString name = m_name->text().trimmed().isEmpty() ? m_name->placeholderText() : m_name->text().trimmed();
    m_name->clear();
    m_workspace.editProject(tr("keeping a plan"), withPlanKept(m_workspace.revision()->project, name.toStdString()));
}

const NamedPlan* PlansView::chosenPlan() const
{
    const std::vector<NamedPlan>& plans = m_workspace.revision()->project.plans;
    const std::vector<int> rows = m_plans->selectedRows();
    return !rows.empty() && rows[0] > 0 && rows[0] <= std::ssize(plans) ? &plans[rows[0] - 1] : nullptr;
}

void PlansView::enableButtons()
{
    m_apply->setEnabled(chosenPlan());
    m_forget->setEnabled(chosenPlan());
}

void PlansView::refresh(Workspace::Changes changes)
{
    if (!requireSamples(tr("keep plans and compare them")))
        return m_job.drop();
    showContent();
    if (changes & Workspace::NewRevision)
        measure();
    if (changes & Workspace::NewFigures)
        showPlans();
    m_layers->showRow(rowOf(m_nodes, m_workspace.selectedNode()));
}

std::vector<PlansView::Entry> PlansView::measured(const Revision& revision, const std::vector<Entry>& known,
                                                  const Progress& progress)
{
    const Project& project = revision.project;
    std::vector<Entry> entries = known;
    for (Entry& entry : entries) {
        try {
            if (!entry.trial)
                entry.trial = std::make_shared<const PlanTrial>(tryPlan(
                    project, entry.plan, [&] { return revision.material(); }, *revision.rawInputs(), progress));
            entry.memory = footprintIfC(fixedProgram(entry.trial->project), ExportSettings::of(project).options,
                                        project.flashCorrection);
        } catch (const Error& error) {
            entry.failure = sentence(error.what());
        }
    }
    return entries;
}

void PlansView::measure()
{
    const auto& revision = m_workspace.revision();
    const Project& project = revision->project;
    const bool stillHold = m_measuredFor && tryAlike(*m_measuredFor, *revision);
    const bool isDone =
        std::ranges::all_of(m_kept, [](const Entry& entry) { return entry.trial || !entry.failure.isEmpty(); });
    if (stillHold && (isDone || m_job.running()) && project.plans == m_measuredFor->project.plans &&
        project.exportOptions == m_measuredFor->project.exportOptions &&
        project.flashCorrection == m_measuredFor->project.flashCorrection)
        return;
    std::vector<Entry> entries;
    for (const NamedPlan& plan : project.plans) {
        const auto known = std::ranges::find(m_kept, plan, &Entry::plan);
        entries.push_back(stillHold && known != m_kept.end() ? *known : Entry{plan});
    }
    m_kept = std::move(entries);
    m_measuredFor = revision;
    m_job.start(
        tr("Trying the kept plans"),
        [revision, known = m_kept](const Progress& progress) { return measured(*revision, known, progress); },
        [this](std::vector<Entry> found) {
            m_kept = std::move(found);
            if (m_workspace.revision()->isCalibrated())
                showPlans();
        });
}

void PlansView::showPlans()
{
    const Project& project = m_workspace.revision()->project;
    const Figures& figures = *m_workspace.figures();
    Entry current{{tr("Current").toStdString(), project.choices}, nullptr, figures.footprint};
    const bool isFinal = m_workspace.figuresAreFinal();
    if (isFinal && figures.comparison)
        current.trial =
            std::make_shared<const PlanTrial>(PlanTrial{{}, project, {*figures.comparison, *figures.assessment}});
    else if (!isFinal && m_shown)
        current.trial = m_shown->front().trial;
    setDimmed(!isFinal);
    std::vector entries{current};
    entries.insert(entries.end(), m_kept.begin(), m_kept.end());
    const auto shown = m_shown = std::make_shared<const std::vector<Entry>>(std::move(entries));

    const auto name = [shown](int row) {
        const Entry& entry = (*shown)[row];
        const bool inUse = row > 0 && entry.plan.choices == shown->front().plan.choices;
        return Cell{.text = toQt(entry.plan.name),
                    .tone = row == 0 ? Tone::Accent : Tone::Normal,
                    .icon = !entry.failure.isEmpty() ? icon("error", &Colors::bad)
                            : inUse                  ? icon("success", &Colors::accent)
                                                     : QIcon(),
                    .toolTip = entry.failure.isEmpty() ? settingsText(entry.plan.choices) : entry.failure};
    };
    const auto assessed = [shown](auto cellOf) {
        return
            [=](int row) { return (*shown)[row].trial ? cellOf((*shown)[row].trial->outcome.assessment) : Cell{"…"}; };
    };
    const auto bytes = [shown](std::int64_t Footprint::*field) {
        return [=](int row) { return (*shown)[row].memory ? bytesCell(*(*shown)[row].memory.*field) : Cell(); };
    };
    std::vector<Column> columns{{tr("Plan"), Column::Text, 0, name},
                                {"SQNR", Column::Number, 7,
                                 assessed([](const Assessment& of) { return sqnrCell(of.fidelity.least()); }),
                                 terms::sqnr()},
                                {tr("Flash"), Column::Number, 8, bytes(&Footprint::flashBytes), terms::flash()},
                                {tr("RAM"), Column::Number, 8, bytes(&Footprint::arenaBytes), terms::ram()}};
    if (const Assessment* now = current.trial ? &current.trial->outcome.assessment : nullptr;
        now && now->measure.name != "SQNR")
        columns.insert(columns.begin() + 1,
                       {toQt(now->measure.title()).section(' ', -1), Column::Number, 8,
                        assessed([](const Assessment& of) {
                            return Cell{toQt(of.measure.text(of.measure.inFixed)), of.measure.inFixed};
                        }),
                        toQt(now->measure.title()) + tr(" in fixed point.")});
    m_plans->setContent(static_cast<int>(shown->size()), std::move(columns));

    int number = static_cast<int>(project.plans.size()) + 1;
    while (std::ranges::count(project.plans, tr("Plan %1").arg(number).toStdString(), &NamedPlan::name) > 0)
        ++number;
    m_name->setPlaceholderText(tr("Plan %1").arg(number));
    enableButtons();
    showLayers();
}

void PlansView::showLayers()
{
    const auto shown = m_shown;
    const std::shared_ptr<const PlanTrial> current = shown->front().trial;
    const bool compares = current && shown->size() > 1;
    m_layers->setVisible(compares);
    m_hint->setVisible(!compares);
    m_nodes.clear();
    if (!compares)
        return;
    const auto graph = current->project.calibration->graph;
    const auto tensor = static_cast<Tensor>(m_tensor->current());
    const auto differs = [=](const Entry& entry, NodeId id) {
        return entry.trial &&
               formatIn(*entry.trial, (*graph)[id].name, tensor) != formatIn(*current, (*graph)[id].name, tensor);
    };
    std::ranges::copy_if(graph->layers(), std::back_inserter(m_nodes), [&](NodeId id) {
        return (tensor == Tensor::Output || (*graph)[id].weights()) &&
               (!m_onlyDiffering->isChecked() ||
                std::ranges::any_of(*shown, [&](const Entry& entry) { return differs(entry, id); }));
    });

    std::vector columns{layerColumn(graph, m_nodes)};
    for (const Entry& entry : *shown) {
        if (!entry.trial)
            continue;
        const auto format = [=, nodes = m_nodes](int row) {
            return Cell{.text = formatIn(*entry.trial, (*graph)[nodes[row]].name, tensor),
                        .tone = differs(entry, nodes[row]) ? Tone::Warning : Tone::Normal};
        };
        const auto sqnr = [graph, trial = entry.trial, nodes = m_nodes](int row) {
            const std::optional<PlanTrial::Layer> layer = trial->layer((*graph)[nodes[row]].name);
            return layer ? sqnrCell(layer->figures.sqnrDb) : Cell();
        };
        const QString name = toQt(entry.plan.name);
        const int width = tensor == Tensor::Output ? 8 : 14;
        columns.push_back(
            {fontMetrics().elidedText(name, Qt::ElideRight, (width + 1) * fontMetrics().horizontalAdvance('0')),
             Column::Text, width, format,
             tr("The format in %1. It is coloured where it differs from the current one.").arg(name)});
        columns.push_back({"SQNR", Column::Number, 7, sqnr, tr("The SQNR that the layer carries in %1.").arg(name)});
    }
    m_layers->setContent(static_cast<int>(m_nodes.size()), std::move(columns));
}

} // namespace binpoint::ui
