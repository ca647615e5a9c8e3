#include "widgets/parts/number_field.h"

#include "widgets/parts/controls.h"

#include <QLineEdit>

namespace binpoint::ui {
namespace {

constexpr double bytesPerKilobyte = 1024;

} // namespace

NumberField::NumberField(const QString& name, const QString& unit, double largest) : m_unit(unit)
{
    setAccessibleName(name);
    setButtonSymbols(NoButtons);
    setKeyboardTracking(false);
    setDecimals(4);
    setRange(0, largest);
    setFixedWidth(fontMetrics().horizontalAdvance('0') * 12);
    lineEdit()->setPlaceholderText(unit);
    lineEdit()->clear();
    leaveUndoToTheDocument(*this, *lineEdit());
    connect(this, &QDoubleSpinBox::editingFinished, this, [this] { lineEdit()->setModified(false); });
}

NumberField* NumberField::kilobytes(const QString& name)
{
    return new NumberField(name, "KB", 1e7);
}

std::optional<std::int64_t> NumberField::bytes() const
{
    return number() ? std::optional<std::int64_t>(qRound64(value() * bytesPerKilobyte)) : std::nullopt;
}

void NumberField::setBytes(std::optional<std::int64_t> newBytes)
{
    const QSignalBlocker quiet(this);
    if (newBytes != bytes())
        setValue(static_cast<double>(newBytes.value_or(0)) / bytesPerKilobyte);
}

QString NumberField::textFromValue(double value) const
{
    return value > 0 ? QString::number(value, 'g', 8) + ' ' + m_unit : QString();
}

QString NumberField::digitsOf(QString text) const
{
    return text.remove(m_unit, Qt::CaseInsensitive).replace(',', '.').trimmed();
}

double NumberField::valueFromText(const QString& text) const
{
    return digitsOf(text).toDouble();
}

QValidator::State NumberField::validate(QString& text, int&) const
{
    bool isNumber = false;
    const double value = digitsOf(text).toDouble(&isNumber);
    const bool fits = digitsOf(text).isEmpty() || (isNumber && value >= 0 && value <= maximum());
    return fits ? QValidator::Acceptable : QValidator::Intermediate;
}

} // namespace binpoint::ui
