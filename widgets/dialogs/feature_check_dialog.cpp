#include "widgets/dialogs/feature_check_dialog.h"

#include "model/front_end/features.h"
#include "widgets/look/text.h"
#include "widgets/parts/path_field.h"

#include <QFileInfo>
#include <QFormLayout>

namespace binpoint::ui {

FeatureCheckDialog::FeatureCheckDialog(Workspace& workspace, std::string description, QWidget* parent)
    : Dialog(workspace, tr("Check the features"),
             tr("Compute one clip's features with your training code, and save them with numpy.save."), parent),
      m_description(std::move(description)), m_finding(named(paragraph(), tr("Finding"))),
      m_take(primaryButton(tr("Use those arguments"))), m_job(workspace.jobs())
{
    const Path base = workspace.revision()->project.modelPath.parent_path();
    m_clip = new PathField(tr("Clip"), PathField::Accepts::Files, base, tr("A WAV file"));
    m_features = new PathField(tr("Your features"), PathField::Accepts::Files, base, tr("An .npy file"));
    QFormLayout* fields = form();
    fields->addRow(tr("Clip"), m_clip);
    fields->addRow(tr("Your features"), m_features);
    m_finding->setAlignment(Qt::AlignTop);
    setContent(column({fields, rule(Qt::Horizontal), {m_finding, 1}}, {}, 10), nullptr, tr("Close"), m_take);
    resize(620, 320);

    for (PathField* field : {m_clip, m_features})
        connect(field, &PathField::changed, this, &FeatureCheckDialog::check);
    connect(m_take, &QPushButton::clicked, this, [this] {
        emit mended(m_mended);
        accept();
    });
    showOutcomeIn(m_finding, m_job);
    check();
}

void FeatureCheckDialog::check()
{
    m_job.drop();
    m_take->setEnabled(false);
    if (!QFileInfo(pathText(m_clip->path())).isFile() || !QFileInfo(pathText(m_features->path())).isFile())
        return setMessage(m_finding, tr("Choose both files."), Tone::Muted);
    setMessage(m_finding, tr("Comparing…"), Tone::Muted);
    m_job.start(
        tr("Checking the features"),
        [description = m_description, clip = m_clip->path(), theirs = m_features->path()](const Progress& progress) {
            return checkFeatures(description, clip, theirs, progress);
        },
        [this](const FeatureCheck& found) {
            setMessage(m_finding, sentence(toQt(found.text).trimmed()), found.agrees ? Tone::Good : Tone::Bad);
            m_mended = found.mended;
            m_take->setEnabled(!m_mended.empty());
        });
}

} // namespace binpoint::ui
