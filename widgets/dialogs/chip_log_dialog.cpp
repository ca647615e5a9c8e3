#include "widgets/dialogs/chip_log_dialog.h"

#include "codegen/verify/chip_log.h"
#include "model/base/limits.h"
#include "widgets/look/text.h"
#include "widgets/parts/file_choosers.h"
#include "widgets/parts/table.h"

#include <QCheckBox>
#include <QPlainTextEdit>
#include <cmath>

namespace binpoint::ui {

ChipLogDialog::ChipLogDialog(Workspace& workspace, QWidget* parent)
    : Dialog(workspace, tr("The chip disagrees"),
             tr("Build the firmware with the header's …_TRACE_PRINT(line) macro defined as your print function, run "
                "it, and "
                "paste its serial log here. Other lines in the log do no harm."),
             parent),
      m_log(named(new QPlainTextEdit, tr("Serial log"))),
      m_ranSamples(named(new QCheckBox(tr("The firmware ran samples from this project's data: check its input too")),
                         tr("Check the input"))),
      m_finding(named(paragraph(), tr("Finding"))), m_cause(named(paragraph(), tr("Cause"))),
      m_times(new Table(tr("Cycles by layer"))), m_job(workspace.jobs())
{
    m_log->setFont(codeFont());
    m_log->setLineWrapMode(QPlainTextEdit::NoWrap);
    m_log->setTabChangesFocus(true);
    m_log->setPlaceholderText(tr("Paste the log here"));
    m_ranSamples->setEnabled(workspace.revision()->rawInputs() != nullptr);
    m_ranSamples->setChecked(m_ranSamples->isEnabled());
    m_finding->setFont(scaledFont(1, QFont::DemiBold));
    QPushButton* fromFile = button(tr("Check a file…"));
    QPushButton* start = primaryButton(tr("Check"));
    setContent(column({{m_log, 1}, m_ranSamples, m_finding, m_cause, {m_times, 1}}), fromFile, tr("Close"), start);
    m_times->hide();
    resize(720, 500);
    showOutcomeIn(m_finding, m_job);

    connect(start, &QPushButton::clicked, this,
            [this] { check([text = m_log->toPlainText()] { return text.toStdString(); }); });
    connect(fromFile, &QPushButton::clicked, this, [this] {
        chooseFile(this, tr("Check a serial log"), m_workspace.revision()->project.modelPath.parent_path(), {},
                   [this](const Path& path) { check([path] { return readFile(path, limits::modelBytes); }); });
    });
}

void ChipLogDialog::check(std::function<std::string()> readLog)
{
    const auto revision = m_workspace.revision();
    setMessage(m_finding, tr("Checking…"), Tone::Muted);
    m_cause->clear();
    m_times->hide();
    m_job.start(
        tr("Checking the log"),
        [revision, readLog = std::move(readLog),
         samples = m_ranSamples->isChecked() ? revision->rawInputs() : nullptr](const Progress&) {
            return checkLog(exportedProgram(*revision), ExportSettings::of(revision->project).options, readLog(),
                            samples.get());
        },
        [this, revision](const LogVerdict& verdict) {
            setMessage(m_finding, toQt(verdict.finding), verdict.passed() ? Tone::Good : Tone::Bad);
            setMessage(m_cause, toQt(verdict.cause), Tone::Normal);
            showTimes(revision->graph(), verdict.times);
            if (verdict.firstLayer)
                m_workspace.selectLayer((*revision->graph())[*verdict.firstLayer].name);
        });
}

void ChipLogDialog::showTimes(const std::shared_ptr<const Graph>& graph, const std::vector<LayerTime>& times)
{
    std::vector<NodeId> nodes;
    for (const LayerTime& time : times)
        nodes.push_back(time.node);
    const auto measured = [times](int row) { return countCell(std::llround(times[row].cycles)); };
    const auto estimated = [times](int row) {
        return times[row].estimatedCycles ? countCell(std::llround(*times[row].estimatedCycles)) : Cell();
    };
    m_times->setContent(static_cast<int>(times.size()),
                        {layerColumn(graph, nodes),
                         {tr("Measured cycles"), Column::Number, 16, measured},
                         {tr("Estimate"), Column::Number, 16, estimated, terms::time()}});
    m_times->setVisible(!times.empty());
}

} // namespace binpoint::ui
