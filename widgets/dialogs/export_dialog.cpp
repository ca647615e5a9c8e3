#include "widgets/dialogs/export_dialog.h"

#include "widgets/look/text.h"

#include <QFormLayout>

namespace binpoint::ui {

QStringList formatTitles()
{
    return valueTitles(*findSetting("format"));
}

QStringList targetTitles()
{
    return valueTitles(*findSetting("target"));
}

ExportDialog::ExportDialog(Workspace& workspace, QWidget* parent)
    : Dialog(workspace, tr("Export options"), tr("The project keeps these, and the Export button uses them."), parent),
      m_review(named(paragraph(), tr("Export review"))), m_job(workspace.jobs())
{
    m_review->setAlignment(Qt::AlignTop);
    QPushButton* go = primaryButton(tr("Export"));
    setContent(column({makeFields(), rule(Qt::Horizontal), {m_review, 1}}, {}, 10), nullptr, tr("Cancel"), go);
    resize(600, 420);

    connect(go, &QPushButton::clicked, this, [this] {
        m_workspace.editExportSettings(settings());
        accept();
        emit exportWanted();
    });
    showOutcomeIn(m_review, m_job);
    review();
}

QFormLayout* ExportDialog::makeFields()
{
    const Revision& revision = *m_workspace.revision();
    ExportSettings start = ExportSettings::of(revision.project);
    start.asFloat = exportsFloat(revision);
    const int menuWidth = fontMetrics().horizontalAdvance('0') * 16;

    QFormLayout* fields = form();
    QBoxLayout* line = nullptr;
    for (const SettingRow& setting : settingTable()) {
        if (setting.control == SettingRow::Control::None)
            continue;
        const bool sharesLabel = !m_controls.empty() && m_controls.back().row->label == setting.label;
        m_controls.push_back(
            makeControl(setting, start, revision.project.modelPath.parent_path(), [this] { review(); }));
        QWidget* widget = m_controls.back().widget;
        widget->setToolTip(plainToolTip(toQt(setting.help)));
        if (setting.control == SettingRow::Control::Menu)
            widget->setMinimumWidth(menuWidth);

        if (setting.control == SettingRow::Control::CheckBox || setting.control == SettingRow::Control::Line) {
            fields->addRow(sharesLabel ? QString() : toQt(setting.label), widget);
            line = nullptr;
        } else if (sharesLabel && line) {
            line->insertWidget(line->count() - 1, widget);
        } else {
            fields->addRow(toQt(setting.label), line = row({widget, Stretch{}}, {}, 10));
        }
    }
    return fields;
}

bool ExportDialog::isAvailable(const SettingRow& setting, const ExportSettings& settings) const
{
    if (setting.needs == SettingRow::Needs::C)
        return writesC(settings.options.format);
    return setting.needs != SettingRow::Needs::Calibration || m_workspace.revision()->isCalibrated();
}

ExportSettings ExportDialog::settings() const
{
    ExportSettings settings = ExportSettings::of(m_workspace.revision()->project);
    for (const SettingControl& control : m_controls)
        if (isAvailable(*control.row, settings))
            control.row->field.read(settings, control.text());
    return settings;
}

void ExportDialog::review()
{
    const ExportSettings wanted = settings();
    for (const SettingControl& control : m_controls) {
        const bool followsBoard = control.row->key == "target" && wanted.options.board;
        control.widget->setEnabled(isAvailable(*control.row, wanted) && !followsBoard);
        if (auto* menu = qobject_cast<QComboBox*>(control.widget); menu && followsBoard) {
            const QSignalBlocker quiet(menu);
            menu->setCurrentIndex(static_cast<int>(wanted.options.target));
        }
    }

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
