#include "widgets/dialogs/recording_fields.h"

#include "model/data/logs.h"
#include "model/data/sounds.h"
#include "model/front_end/front_end.h"
#include "model/project/sources.h"
#include "widgets/look/text.h"

#include <QFormLayout>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSpinBox>
#include <utility>

namespace binpoint::ui {
namespace {

QSpinBox* hopField(const QString& name, const QString& usual, const Reading& reading)
{
    auto* field = named(new QSpinBox, name);
    field->setButtonSymbols(QAbstractSpinBox::NoButtons);
    field->setRange(0, std::numeric_limits<int>::max());
    field->setSpecialValueText(usual);
    field->setValue(reading.hop.value_or(0));
    field->setToolTip(QObject::tr("Rows, or samples of sound, from one window to the next"));
    return field;
}

QLineEdit* headingsField(const QString& name, const QString& placeholder, const std::vector<std::string>& headings)
{
    auto* field = named(new QLineEdit(toQt(headings).join(", ")), name);
    field->setPlaceholderText(placeholder);
    return field;
}

std::vector<std::string> headingsIn(const QLineEdit& field)
{
    std::vector<std::string> headings;
    for (const QString& heading : field.text().split(','))
        if (!heading.trimmed().isEmpty())
            headings.push_back(heading.trimmed().toStdString());
    return headings;
}

int likelyRate(const Path& sound)
{
    constexpr int commonestRate = 16000;
    try {
        return readSound(sound, 0).rate;
    } catch (const Error&) { // the preview names the file
        return commonestRate;
    }
}

} // namespace

RecordingFields::RecordingFields(const DataChoice& start, QFormLayout& form, QWidget* parent)
    : QObject(parent), m_form(form),
      m_library(comboBox(tr("Front end"), QStringList(tr("None, or inside the model")) + toQt(frontEndLibraries()))),
      m_check(button(tr("Check against my features…"))), m_description(named(new QPlainTextEdit, tr("Arguments"))),
      m_hop(hopField(tr("Hop"), tr("One window"), start.calibration.reading)),
      m_testHop(hopField(tr("Test hop"), tr("The same"), start.test.reading)),
      m_columns(headingsField(tr("Columns"), tr("All but time and labels"), start.calibration.reading.columns)),
      m_targets(headingsField(tr("Target columns"), tr("None"), start.calibration.reading.targetColumns)),
      m_libraryRow(row({{m_library, 1}, m_check})),
      m_hopRow(row({{m_hop, 1}, label(tr("in the test set"), Tone::Muted), {m_testHop, 1}})),
      m_columnRow(row({{m_columns, 2}, label(tr("targets"), Tone::Muted), {m_targets, 1}}))
{
    m_library->setToolTip(tr("The function that made the features in training"));
    m_description->setToolTip(tr("The function's arguments, as JSON. What is left out has the library's default."));
    m_description->setTabChangesFocus(true);
    m_description->setFixedHeight(m_description->fontMetrics().lineSpacing() * 4);
    form.addRow(tr("Front end"), m_libraryRow);
    form.addRow(tr("Arguments"), m_description);
    form.addRow(tr("Hop"), m_hopRow);
    form.addRow(tr("Columns"), m_columnRow);
    setDescription(start.frontEnd);

    connect(m_library, &QComboBox::currentIndexChanged, this, &RecordingFields::startFromLibrary);
    connect(m_check, &QPushButton::clicked, this, &RecordingFields::checkWanted);
    connect(m_description, &QPlainTextEdit::textChanged, this, &RecordingFields::changed);
    for (QSpinBox* field : {m_hop, m_testHop})
        connect(field, &QSpinBox::valueChanged, this, &RecordingFields::changed);
    for (QLineEdit* field : {m_columns, m_targets})
        connect(field, &QLineEdit::textChanged, this, &RecordingFields::changed);
}

void RecordingFields::setDescription(const std::string& description)
{
    const QSignalBlocker quiet(m_library);
    const QJsonDocument json = QJsonDocument::fromJson(QByteArray::fromStdString(description));
    m_library->setCurrentIndex(std::max(0, m_library->findText(json.object()["like"].toString())));
    m_description->setPlainText(QString::fromUtf8(json.toJson()).simplified());
    m_check->setEnabled(!description.empty());
    m_form.setRowVisible(m_description, !description.empty());
}

void RecordingFields::startFromLibrary()
{
    setDescription(m_library->currentIndex() == 0
                       ? std::string()
                       : startingFrontEnd(m_library->currentText().toStdString(), likelyRate(m_firstSound)));
}

void RecordingFields::suit(const std::vector<Path>& paths)
{
    const std::vector<Path> files = paths.empty() ? paths : filesOfData(paths[0]);
    const auto sound = std::ranges::find_if(files, isSound);
    const bool hasSound = sound != files.end();
    const bool hasLogs = !hasSound && std::ranges::any_of(files, isLog);
    m_firstSound = hasSound ? *sound : Path();
    m_form.setRowVisible(m_libraryRow, hasSound || m_library->currentIndex() > 0);
    m_form.setRowVisible(m_hopRow, hasSound || hasLogs || m_hop->value() + m_testHop->value() > 0);
    m_form.setRowVisible(m_columnRow, hasLogs || !m_columns->text().isEmpty() || !m_targets->text().isEmpty());
}

void RecordingFields::writeTo(DataChoice& choice) const
{
    const auto hopOf = [](const QSpinBox* field) {
        return field->value() > 0 ? std::optional(field->value()) : std::nullopt;
    };
    choice.calibration.reading = {hopOf(m_hop), headingsIn(*m_columns), headingsIn(*m_targets)};
    if (!choice.test.paths.empty())
        choice.test.reading.hop = hopOf(m_testHop);
    if (m_library->currentIndex() == 0)
        return;
    choice.frontEnd = checkedFrontEnd(m_description->toPlainText().toStdString());
    if (const Preprocessing scaling = std::exchange(choice.preprocessing, {}); scaling != Preprocessing{})
        choice.frontEnd = withFeatureScaling(choice.frontEnd, scaling.scale, scaling.mean, scaling.deviation);
}

} // namespace binpoint::ui
