#pragma once

#include <QDoubleSpinBox>

#include <optional>

namespace binpoint::ui {

/// A positive number with its unit, or nothing. It takes a decimal point or a decimal comma.
class NumberField : public QDoubleSpinBox {
public:
    NumberField(const QString& name, const QString& unit, double largest);
    /// For a memory budget.
    static NumberField* kilobytes(const QString& name);

    std::optional<double> number() const { return value() > 0 ? std::optional(value()) : std::nullopt; }
    std::optional<std::int64_t> bytes() const;
    void setBytes(std::optional<std::int64_t> bytes);

protected:
    QString textFromValue(double value) const override;
    double valueFromText(const QString& text) const override;
    QValidator::State validate(QString& text, int& position) const override;

private:
    QString digitsOf(QString text) const;

    QString m_unit;
};

} // namespace binpoint::ui
