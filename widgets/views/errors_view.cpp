#include "widgets/views/errors_view.h"

#include "widgets/look/text.h"
#include "widgets/parts/table.h"

#include <QScrollArea>

#include <cmath>

namespace binpoint::ui {
namespace {

QLayout* techniqueList(const Project& project)
{
    QBoxLayout* list = column({Space{6}, heading(QObject::tr("What “auto” tried"))}, {}, 3);
    for (const Technique& technique : project.calibration->techniques) {
        const bool applies = technique.applied && !technique.isOverruledBy(project.choices.settings);
        const std::string text = technique.name + (applies && !technique.detail.empty() ? ": " + technique.detail : "");
        list->addLayout(row({{paragraph(toQt(text), Tone::Muted), 1},
                             applies ? label(changeText(technique.gainDb) + " dB", Tone::Good)
                                     : label(QObject::tr("left out"), Tone::Muted)}));
    }
    return list;
}

} // namespace

ErrorsView::ErrorsView(Workspace& workspace)
    : View(workspace, tr("Errors")), m_table(new Table(tr("Errors by layer"))),
      m_suggestions(named(new QScrollArea, tr("Suggestions"))), m_job(workspace.jobs())
{
    m_suggestions->setWidgetResizable(true);
    m_suggestions->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_suggestions->setFixedWidth(sidePanelWidth());
    setContent(row({{m_table, 1}, rule(Qt::Vertical), m_suggestions}, {}, 0));
    showOutcomeOf(m_job);
    connect(m_table, &Table::rowChosen, this,
            [this](int row) { m_workspace.selectLayer((*m_diagnosed->graph())[m_nodes[row]].name); });
    connect(&workspace, &Workspace::changed, this, [this](Workspace::Changes changes) {
        if (changes & Workspace::NewRevision && !isVisible())
            m_job.drop();
    });
}

void ErrorsView::refresh(Workspace::Changes changes)
{
    if (changes & Workspace::NewRevision)
        m_job.drop();
    if (!requireSamples(tr("find out where accuracy is lost")))
        return;
    const Revision& revision = *m_workspace.revision();
    const bool current = m_diagnosed && haveSameResults(*m_diagnosed, revision);
    // The figures come first, so that an edit is answered at once.
    if (!current && !m_job.running() && changes & Workspace::NewFigures && m_workspace.figuresAreFinal())
        diagnoseRevision();
    if (!m_diagnosed || m_diagnosed->graph() != revision.graph()) {
        if (changes & Workspace::NewFigures)
            showMessage(tr("Simulating each layer by itself…"));
        return;
    }
    showContent();
    setDimmed(!current);
    m_suggestions->setEnabled(current);
    if (changes & Workspace::NewFigures)
        showLayers();
    m_table->showRow(rowOf(m_nodes, m_workspace.selectedNode()));
}

void ErrorsView::diagnoseRevision()
{
    const auto revision = m_workspace.revision();
    m_job.start(
        tr("Diagnosing"),
        [revision](const Progress& progress) {
            const Project& project = revision->project;
            return std::make_shared<const Diagnosis>(
                diagnose(*project.calibration, project.choices, project.plan, revision->tuningSamples(), progress));
        },
        [this, revision](std::shared_ptr<const Diagnosis> diagnosis) {
            m_diagnosed = revision;
            m_diagnosis = std::move(diagnosis);
            showSuggestions();
            refresh(Workspace::NewFigures);
        });
}

void ErrorsView::showLayers()
{
    double allNoise = 0;
    m_nodes.clear();
    for (const CausedError& layer : m_diagnosis->layers) {
        m_nodes.push_back(layer.node);
        allNoise += noiseShare(layer.totalDb);
    }
    const auto part = [diagnosis = m_diagnosis](double CausedError::*field) {
        return [=](int row) { return sqnrCell(diagnosis->layers[row].*field); };
    };
    const auto causes = [diagnosis = m_diagnosis, allNoise](int row) {
        const CausedError& layer = diagnosis->layers[row];
        Cell cell = sqnrCell(layer.totalDb);
        cell.bar = layer.totalDb < perfectSqnrDb ? noiseShare(layer.totalDb) / allNoise : 0;
        cell.barTone = Tone::Bad;
        cell.toolTip = tr("%1 % of the error that all layers cause").arg(qRound(*cell.bar * 100));
        return cell;
    };
    const auto carries = [nodes = m_nodes, comparison = m_workspace.figures()->comparison](int row) {
        return comparison && !comparison->layers.empty() ? sqnrCell(comparison->layers[nodes[row]].sqnrDb) : Cell();
    };
    const QString only = tr("The SQNR at the model's outputs, on %1 samples, with only ").arg(m_diagnosis->samples);
    m_table->setContent(static_cast<int>(m_nodes.size()),
                        {layerColumn(m_diagnosed->graph(), m_nodes),
                         {tr("Causes"), Column::Number, 15, causes,
                          only + tr("this layer quantized. The bar is its share of all the error.")},
                         {tr("Carries"), Column::Number, 7, carries,
                          tr("The SQNR of this layer's output: its own error and all from upstream.")},
                         {tr("Weights"), Column::Number, 7, part(&CausedError::weightsDb),
                          only + tr("this layer's weights quantized.")},
                         {tr("Output"), Column::Number, 7, part(&CausedError::activationsDb),
                          only + tr("this layer's activations quantized.")},
                         {tr("Clipping"), Column::Number, 7, part(&CausedError::clippingDb),
                          only + tr("this layer's activations clipped.")},
                         {tr("Rounding"), Column::Number, 8, part(&CausedError::roundingDb),
                          only + tr("this layer's activations rounded.")}});
}

void ErrorsView::showSuggestions()
{
    QBoxLayout* list = column({heading(tr("Suggestions"))}, {12, 6, 12, 10}, 8);
    for (const Suggestion& suggestion : m_diagnosis->suggestions)
        list->addLayout(suggestionRow(suggestion));
    if (m_diagnosis->suggestions.empty())
        list->addWidget(paragraph(tr("No single change gained enough in simulation. Tune searches for combinations."),
                                  Tone::Muted));
    if (!m_diagnosed->project.calibration->techniques.empty())
        list->addLayout(techniqueList(m_diagnosed->project));
    list->addStretch();
    m_suggestions->setWidget(panel(list));
}

QLayout* ErrorsView::suggestionRow(const Suggestion& suggestion)
{
    auto* name = new ShortLabel(Tone::Normal, Qt::ElideLeft);
    name->setText(toQt((*m_diagnosed->graph())[suggestion.node].name));
    QPushButton* apply = button(tr("Apply"));
    apply->setAccessibleDescription(name->text() + ": " + toQt(suggestion.text));
    apply->setToolTip(plainToolTip(tr("By %1.").arg(toQt(suggestion.change))));
    connect(apply, &QPushButton::clicked, this, [this, node = suggestion.node, choices = suggestion.choices] {
        m_workspace.selectNode(node);
        m_workspace.editChoices(tr("suggestion"), choices);
    });
    return row({{column({row({name, label(changeText(suggestion.gainDb) + " dB", Tone::Good), Stretch{}}),
                         paragraph(toQt(suggestion.text), Tone::Muted)},
                        {}, 1),
                 1},
                apply},
               {}, 8);
}

} // namespace binpoint::ui
