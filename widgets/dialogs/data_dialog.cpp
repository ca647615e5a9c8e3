#include "widgets/dialogs/data_dialog.h"

#include "widgets/dialogs/data_preview.h"
#include "widgets/dialogs/feature_check_dialog.h"
#include "widgets/dialogs/recording_fields.h"
#include "widgets/look/text.h"
#include "widgets/parts/path_field.h"
#include "widgets/samples/sample_picture.h"

#include <QFormLayout>
#include <QLineEdit>
#include <QRegularExpression>

#include <cmath>

namespace binpoint::ui {
namespace {

constexpr int previewCount = 4;
constexpr int typingPauseMilliseconds = 250;

QLineEdit* numbersField(const QString& name, const std::vector<double>& numbers)
{
    QStringList texts;
    for (const double number : numbers)
        texts << QString::number(number, 'g', QLocale::FloatingPointShortest);
    return named(new QLineEdit(texts.join(", ")), name);
}

} // namespace

std::vector<double> parseNumbers(const QString& field, const QString& text)
{
    // "0,5" is one number, whereas "0, 5" and "0.5,0.5" are two. The preview shows what was understood.
    static const QRegularExpression decimalCommas(R"(^\s*(-?\d+,\d+([;\s]+|$))+$)");
    static const QRegularExpression separators(R"([,;\s]+)");
    static const QRegularExpression spacedSlash(R"(\s*/\s*)");
    QString plain = QString(text).replace(spacedSlash, "/");
    if (plain.contains(decimalCommas))
        plain.replace(',', '.');

    std::vector<double> numbers;
    for (const QString& word : plain.split(separators, Qt::SkipEmptyParts)) {
        bool isNumber = false;
        const double divisor = word.contains('/') ? word.section('/', 1).toDouble() : 1;
        numbers.push_back(word.section('/', 0, 0).toDouble(&isNumber) / divisor);
        if (!isNumber || !std::isfinite(numbers.back()))
            refuse("{}: “{}” is not a number", field.toStdString(), word.toStdString());
    }
    if (numbers.empty())
        refuse("{}: a number is needed", field.toStdString());
    return numbers;
}

DataDialog::DataDialog(Workspace& workspace, const DataChoice& start, QWidget* parent)
    : Dialog(workspace, tr("Data"),
             tr("A hundred typical inputs are enough to calibrate on. A separate test set keeps the figures honest."),
             parent),
      m_rawType(comboBox(tr("Type in .bin files"), {tr("Not stated"), "uint8", "int8", "int16", "uint16", "int32",
                                                    "float16", "float32", "float64"})),
      m_scale(numbersField(tr("Scale"), {start.preprocessing.scale})),
      m_mean(numbersField(tr("Mean"), start.preprocessing.mean)),
      m_deviation(numbersField(tr("Standard deviation"), start.preprocessing.deviation)),
      m_status(named(paragraph(), tr("Data status"))), m_accept(primaryButton(tr("Calibrate"))),
      m_revision(workspace.revision()), m_job(workspace.jobs())
{
    const Path base = workspace.revision()->project.modelPath.parent_path();
    m_calibration = new PathField(tr("Calibration set"), PathField::Accepts::FilesOrFolder, base,
                                  tr("NumPy, CSV, .bin, .pb, or a folder of pictures, WAV files or logs"));
    m_test = new PathField(tr("Test set"), PathField::Accepts::FilesOrFolder, base, tr("Optional"));
    m_labels =
        new PathField(tr("Labels"), PathField::Accepts::Files, base, tr("Optional, if the set does not hold its own"));
    m_classNames = new PathField(tr("Class names"), PathField::Accepts::Files, base,
                                 tr("Optional: a text file with a name on each line"));
    m_classNames->setPaths({start.classNames});
    m_calibration->setPaths(start.calibration.paths);
    m_test->setPaths(start.test.paths);
    m_labels->setPaths({start.test.paths.empty() ? start.calibration.labels : start.test.labels});
    m_rawType->setCurrentText(toQt(start.calibration.rawType));
    m_scale->setToolTip(tr("Such as 1/255"));
    for (QLineEdit* field : {m_mean, m_deviation})
        field->setToolTip(tr("One value, or one for each channel"));

    QFormLayout* fields = form();
    fields->addRow(tr("Calibration set"), m_calibration);
    fields->addRow(tr("Test set"), m_test);
    m_recording = new RecordingFields(start, *fields, this);
    fields->addRow(tr("Labels"), m_labels);
    fields->addRow(tr("Class names"), m_classNames);
    fields->addRow(tr("Type in .bin files"), row({m_rawType, Stretch{}}));
    fields->addRow(tr("The model sees"), row({label(tr("( raw × scale"), Tone::Muted),
                                              {m_scale, 1},
                                              label(tr("− mean"), Tone::Muted),
                                              {m_mean, 2},
                                              label(tr(") ÷ deviation"), Tone::Muted),
                                              {m_deviation, 2}}));
    QBoxLayout* pictures = row({}, {}, 10);
    for (int index = 0; index < previewCount; ++index)
        pictures->addWidget(m_pictures.emplace_back(new SamplePicture(tr("Preview %1").arg(index))));
    setContent(column({fields, rule(Qt::Horizontal), m_status, {pictures, 1}}, {}, 10), nullptr, tr("Cancel"),
               m_accept);
    resize(800, 680);

    m_pause.setSingleShot(true);
    m_pause.setInterval(typingPauseMilliseconds);
    const auto changed = [this] {
        m_job.drop();
        m_accept->setEnabled(false);
        m_pause.start();
    };
    for (PathField* field : {m_calibration, m_test, m_labels, m_classNames})
        connect(field, &PathField::changed, this, changed);
    for (QLineEdit* field : {m_scale, m_mean, m_deviation})
        connect(field, &QLineEdit::textChanged, this, changed);
    connect(m_rawType, &QComboBox::currentIndexChanged, this, changed);
    connect(m_recording, &RecordingFields::changed, this, changed);
    connect(m_recording, &RecordingFields::checkWanted, this, &DataDialog::checkFrontEnd);
    connect(&m_pause, &QTimer::timeout, this, &DataDialog::preview);
    connect(m_accept, &QPushButton::clicked, this, [this] {
        emit chosen(choice());
        accept();
    });
    showOutcomeIn(m_status, m_job);
    preview();
}

DataChoice DataDialog::choice() const
{
    const std::string rawType = m_rawType->currentIndex() == 0 ? "" : m_rawType->currentText().toStdString();
    DataChoice choice{{m_calibration->paths(), {}, rawType}};
    if (!m_test->paths().empty())
        choice.test = {m_test->paths(), {}, rawType};
    (choice.test.paths.empty() ? choice.calibration : choice.test).labels = m_labels->path();
    choice.classNames = m_classNames->path();

    const std::vector<double> scale = parseNumbers(tr("Scale"), m_scale->text());
    if (scale.size() != 1)
        refuse("Scale: one number serves all channels");
    choice.preprocessing = {scale.front(), parseNumbers(tr("Mean"), m_mean->text()),
                            parseNumbers(tr("Deviation"), m_deviation->text())};
    m_recording->writeTo(choice);
    return choice;
}

void DataDialog::checkFrontEnd()
{
    try {
        auto* dialog = new FeatureCheckDialog(m_workspace, choice().frontEnd, this);
        connect(dialog, &FeatureCheckDialog::mended, m_recording, &RecordingFields::setDescription);
        dialog->open();
    } catch (const Error& error) {
        setMessage(m_status, failureText(error), Tone::Bad);
    }
}

void DataDialog::preview()
{
    m_accept->setEnabled(false);
    showPreview({.summary = tr("Reading…")});
    if (m_calibration->paths().empty()) {
        m_recording->suit({});
        const Graph& graph = *m_revision->graph();
        const QString shape = toQt(describe(withoutBatch(graph[graph.inputs.front().node].shape)));
        setMessage(m_status, tr("Choose samples of shape %1, with the samples along the first axis.").arg(shape),
                   Tone::Muted);
        return;
    }
    try {
        m_recording->suit(m_calibration->paths());
        m_job.start(
            tr("Reading the data"),
            [choice = choice(), revision = m_revision](const Progress&) {
                return previewOf(choice, *revision, previewCount);
            },
            [this](const DataPreview& found) {
                showPreview(found);
                m_accept->setEnabled(true);
            });
    } catch (const Error& error) {
        setMessage(m_status, failureText(error), Tone::Bad);
    }
}

void DataDialog::showPreview(const DataPreview& preview)
{
    setMessage(m_status, preview.summary, Tone::Normal);
    for (std::size_t index = 0; index < m_pictures.size(); ++index) {
        m_pictures[index]->clear();
        if (index >= preview.pictures.size())
            continue;
        const DataPreview::Picture& picture = preview.pictures[index];
        m_pictures[index]->setValues(
            *picture.graph, picture.port, picture.values, picture.caption,
            picture.isFeatures ? std::optional(SamplePicture::Look::Spectrogram) : std::nullopt, preview.columns);
    }
}

} // namespace binpoint::ui
