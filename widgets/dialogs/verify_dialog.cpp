#include "widgets/dialogs/verify_dialog.h"

#include "model/base/units.h"
#include "widgets/look/text.h"
#include "widgets/parts/job_status.h"
#include "widgets/parts/table.h"

namespace binpoint::ui {

VerifyDialog::VerifyDialog(Workspace& workspace, QWidget* parent)
    : Dialog(workspace, tr("Verify"),
             tr("Compiles the C export for its target, runs it, and compares every layer with the simulator."), parent),
      m_revision(workspace.revision()),
      m_verification(named(heading(tr("Compiling and running…"), 1.15), tr("Verdict"))),
      m_detail(named(paragraph(), tr("Verdict detail"))), m_figures(row({}, {}, 32)),
      m_table(new Table(tr("Verified layers"))), m_job(workspace.jobs())
{
    setContent(column({column({m_verification, m_detail}, {}, 2), m_figures, {m_table, 1}}, {}, 12),
               new JobStatus(workspace.jobs(), &m_job), tr("Close"), nullptr);
    resize(760, 540);
    showOutcomeIn(m_detail, m_job);
    const auto giveUp = [this] { m_verification->setText(tr("Not verified")); };
    connect(&m_job, &Job::failed, this, giveUp);
    connect(&m_job, &Job::cancelled, this, giveUp);

    m_job.start(
        tr("Verifying"),
        [revision = m_revision](const Progress& progress) {
            const Program program = exportedProgram(*revision);
            ExportOptions options = ExportSettings::of(revision->project).options;
            options.format = ExportFormat::C;
            const Verification verification = verify(program, options, revision->rawInputs().get(), progress);
            return std::pair(verification, footprint(program, options));
        },
        [this](const std::pair<Verification, Footprint>& result) { showVerification(result.first, result.second); });
}

void VerifyDialog::showVerification(const Verification& verification, const Footprint& memory)
{
    const QString run = tr("%L1 values from %2 samples, compared on %3.")
                            .arg(verification.valuesCompared)
                            .arg(verification.samples)
                            .arg(toQt(verification.ranOn));
    if (verification.passed())
        setMessage(m_verification,
                   exportsFloat(*m_revision) ? tr("The C code matches the simulator within float's tolerance")
                                             : tr("The C code equals the simulator in every integer"),
                   Tone::Good);
    else
        setMessage(m_verification,
                   verification.mismatches > 0 ? tr("%L1 values differ").arg(verification.mismatches)
                                               : tr("The self-test failed"),
                   Tone::Bad);
    setMessage(m_detail, (run + '\n' + sentence(toQt(verification.firstMismatch))).trimmed(), Tone::Muted);

    const auto add = [this](const QString& title, const QString& value) {
        m_figures->addLayout(column({label(title, Tone::Muted), named(heading(value, 1.3), title)}, {}, 0));
    };
    add(tr("Flash"), toQt(bytesText(verification.flashBytes)));
    add(tr("Arena"), toQt(bytesText(verification.arenaBytes)));
    if (verification.stackBytes)
        add(tr("Stack"), toQt(bytesText(*verification.stackBytes)));
    if (verification.instructions)
        add(tr("Instructions (not cycles)"), QString("%L1").arg(*verification.instructions));
    if (verification.pushInstructions)
        add(tr("In a push"), QString("%L1").arg(*verification.pushInstructions));
    if (verification.microseconds)
        add(tr("Time (estimate)"), tr("%L1 ms").arg(*verification.microseconds / 1000, 0, 'f', 2));
    m_figures->addStretch();
    showLayers(verification, memory);
}

void VerifyDialog::showLayers(const Verification& verification, const Footprint& memory)
{
    const auto layers = std::make_shared<const std::vector<LayerVerdict>>(verification.layers);
    const auto graph = m_revision->graph();
    std::vector<NodeId> nodes;
    std::int64_t most = 1;
    for (const LayerVerdict& layer : *layers) {
        nodes.push_back(layer.node);
        most = std::max(most, layer.instructions.value_or(0));
    }
    const auto result = [layers](int row) {
        const std::int64_t wrong = (*layers)[row].mismatches;
        return wrong == 0
                   ? Cell{.text = tr("agrees"), .number = 0, .icon = icon("success", &Colors::good)}
                   : Cell{.text = tr("%1 differ").arg(wrong), .number = wrong, .icon = icon("error", &Colors::bad)};
    };
    const auto instructions = [layers, most](int row) {
        Cell cell = countCell((*layers)[row].instructions.value_or(0));
        cell.bar = *cell.number / static_cast<double>(most);
        return cell;
    };
    std::vector<Column> columns{
        layerColumn(graph, nodes),
        {tr("Operation"), Column::Text, 0,
         [graph, nodes](int row) { return Cell{toQt(summary((*graph)[nodes[row]]))}; }},
        {tr("Result"), Column::Text, 12, result},
        {tr("Flash"), Column::Number, 8,
         [bytes = memory.constantBytes, nodes](int row) { return bytesCell(bytes[nodes[row]]); }, terms::constants()}};
    if (verification.instructions)
        columns.push_back({tr("Instructions"), Column::Number, 20, instructions,
                           tr("Those that the emulated core ran for this layer.")});
    m_table->setContent(static_cast<int>(nodes.size()), std::move(columns));
    connect(m_table, &Table::rowChosen, this,
            [this, graph, nodes](int row) { m_workspace.selectLayer((*graph)[nodes[row]].name); });
}

} // namespace binpoint::ui
