#include "widgets/dialogs/export_dialog.h"

#include "widgets/look/text.h"
#include "widgets/parts/path_field.h"

#include <QCheckBox>
#include <QFormLayout>
#include <QLineEdit>

namespace binpoint::ui {

QStringList formatTitles()
{
    return {QObject::tr("C header"), "NNoM", "TFLite", "NNEF", "ONNX"};
}

QStringList targetTitles()
{
    QStringList titles;
    for (const TargetFacts& row : targetTable)
        titles.append(QString::fromUtf8(row.title));
    return titles;
}

ExportDialog::ExportDialog(Workspace& workspace, QWidget* parent)
    : Dialog(workspace, tr("Export options"), tr("The project keeps these, and the Export button uses them."), parent),
      m_format(comboBox(tr("Export format"), formatTitles())), m_target(comboBox(tr("Export target"), targetTitles())),
      m_numbers(new Segments({tr("Fixed point"), tr("Float")})), m_optimize(new Segments({tr("Speed"), tr("Size")})),
      m_layout(new Segments({tr("The model's own"), "HWC", "CHW"})),
      m_split(named(new QCheckBox(tr("A .h and a .c file instead of one header")), tr("Split"))),
      m_external(named(new QCheckBox(tr("Weights in a binary file of their own")), tr("External weights"))),
      m_name(named(new QLineEdit, tr("Name"))),
      m_folder(new PathField(tr("Folder"), PathField::Accepts::Folder,
                             workspace.revision()->project.modelPath.parent_path())),
      m_review(named(paragraph(), tr("Export review"))), m_job(workspace.jobs())
{
    const Revision& revision = *workspace.revision();
    const ExportSettings start = ExportSettings::of(revision.project);
    m_format->setCurrentIndex(static_cast<int>(start.options.format));
    m_target->setCurrentIndex(static_cast<int>(start.options.target));
    m_numbers->setCurrent(start.asFloat);
    m_numbers->setAvailable({revision.isCalibrated(), true});
    m_optimize->setCurrent(static_cast<int>(start.options.optimize));
    m_layout->setCurrent(start.options.layout ? 1 + static_cast<int>(*start.options.layout) : 0);
    m_split->setChecked(start.options.split);
    m_external->setChecked(start.options.externalWeights);
    m_name->setText(toQt(start.options.name));
    m_folder->setPaths({start.folder});
    m_format->setMinimumWidth(m_target->sizeHint().width());
    m_review->setAlignment(Qt::AlignTop);

    QFormLayout* fields = form();
    fields->addRow(tr("Format"), row({m_format, m_numbers, Stretch{}}, {}, 10));
    fields->addRow(tr("Target"), row({m_target, m_optimize, Stretch{}}, {}, 10));
    fields->addRow(tr("Element order"), m_layout);
    fields->addRow(tr("Files"), m_split);
    fields->addRow(QString(), m_external);
    fields->addRow(tr("Name"), m_name);
    fields->addRow(tr("Folder"), m_folder);
    QPushButton* go = primaryButton(tr("Export"));
    setContent(column({fields, rule(Qt::Horizontal), {m_review, 1}}, {}, 10), nullptr, tr("Cancel"), go);
    resize(600, 420);

    for (QComboBox* chooser : {m_format, m_target})
        connect(chooser, &QComboBox::currentIndexChanged, this, &ExportDialog::review);
    for (Segments* chooser : {m_numbers, m_optimize, m_layout})
        connect(chooser, &Segments::chosen, this, &ExportDialog::review);
    for (QCheckBox* box : {m_split, m_external})
        connect(box, &QCheckBox::toggled, this, &ExportDialog::review);
    connect(m_name, &QLineEdit::textChanged, this, &ExportDialog::review);
    connect(go, &QPushButton::clicked, this, [this] {
        m_workspace.editExportSettings(settings());
        accept();
        emit exportWanted();
    });
    showOutcomeIn(m_review, m_job);
    review();
}

ExportSettings ExportDialog::settings() const
{
    ExportSettings settings = ExportSettings::of(m_workspace.revision()->project);
    const bool isC = m_format->currentIndex() == static_cast<int>(ExportFormat::C);
    const QString name = m_name->text().trimmed();
    settings.options = {.format = static_cast<ExportFormat>(m_format->currentIndex()),
                        .target = static_cast<Target>(m_target->currentIndex()),
                        .name = name.isEmpty() ? settings.options.name : name.toStdString(),
                        .split = isC && m_split->isChecked(),
                        .externalWeights = isC && m_external->isChecked(),
                        .optimize = static_cast<Optimize>(m_optimize->current())};
    if (m_layout->current() > 0)
        settings.options.layout = static_cast<Layout>(m_layout->current() - 1);
    if (m_workspace.revision()->isCalibrated())
        settings.asFloat = m_numbers->current() == 1;
    if (!m_folder->path().empty())
        settings.folder = m_folder->path();
    return settings;
}

void ExportDialog::review()
{
    const ExportSettings wanted = settings();
    for (QWidget* field : std::initializer_list<QWidget*>{m_target, m_optimize, m_split, m_external})
        field->setEnabled(wanted.options.format == ExportFormat::C);

    Revision trial = *m_workspace.revision();
    trial.project = wanted.storedIn(trial.project);
    if (const std::optional<Profile> profile = missingProfile(trial)) {
        m_job.drop();
        setMessage(m_review,
                   tr("This format needs the %1 profile. Export will show what switching costs, and ask.")
                       .arg(toQt(profileNames[*profile])),
                   Tone::Normal);
        return;
    }
    setTone(m_review, Tone::Faint);
    m_job.start(
        tr("Checking the export"),
        [trial, wanted](const Progress&) { return exportProblems(exportedProgram(trial), wanted.options); },
        [this](const Problems& problems) {
            QStringList lines;
            for (const Problem& problem : problems)
                lines << sentence(toQt(describe(problem)));
            setMessage(m_review, lines.empty() ? tr("Nothing stands in the way of this export.") : lines.join('\n'),
                       hasErrors(problems) ? Tone::Bad : Tone::Muted);
        });
}

} // namespace binpoint::ui
