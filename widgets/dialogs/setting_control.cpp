#include "widgets/dialogs/setting_control.h"

#include "widgets/look/text.h"
#include "widgets/parts/controls.h"
#include "widgets/parts/path_field.h"

#include <QCheckBox>
#include <QLineEdit>
#include <QRegularExpressionValidator>

namespace binpoint::ui {
namespace {

SettingControl lineControl(const SettingRow& row, const std::string& text, const Path& base,
                           const std::function<void()>& changed)
{
    if (row.field.kind == SettingField::Kind::Folder) {
        auto* field = new PathField(toQt(row.name), PathField::Accepts::Folder, base);
        field->setPaths({pathFromText(text)});
        return {&row, field, [field] { return pathToText(field->path()); }};
    }
    auto* line = named(new QLineEdit(toQt(text)), toQt(row.name));
    if (row.field.kind == SettingField::Kind::Count) {
        line->setValidator(new QRegularExpressionValidator(QRegularExpression("[1-9][0-9]{0,7}"), line));
        line->setPlaceholderText(QObject::tr("%1, or empty for none").arg(toQt(row.name)));
    }
    QObject::connect(line, &QLineEdit::textChanged, line, changed);
    return {&row, line, [line] { return line->text().trimmed().toStdString(); }};
}

} // namespace

SettingControl makeControl(const SettingRow& row, const ExportSettings& start, const Path& base,
                           const std::function<void()>& changed)
{
    const std::vector<SettingValue>& values = row.field.values;
    const std::string text = row.field.text(start);
    const auto current = static_cast<int>(std::ranges::find(values, text, &SettingValue::name) - values.begin());
    switch (row.control) {
    case SettingRow::Control::Menu: {
        QComboBox* menu = comboBox(toQt(row.name), valueTitles(row));
        for (int index = 0; index < menu->count(); ++index)
            menu->setItemData(index, toQt(values[index].name));
        if (current == menu->count())
            menu->addItem(QObject::tr("From your file"), toQt(text));
        menu->setCurrentIndex(current);
        QObject::connect(menu, &QComboBox::currentIndexChanged, menu, changed);
        return {&row, menu, [menu] { return menu->currentData().toString().toStdString(); }};
    }
    case SettingRow::Control::Segments: {
        auto* segments = named(new Segments(valueTitles(row)), toQt(row.name));
        segments->setCurrent(current);
        QObject::connect(segments, &Segments::chosen, segments, changed);
        return {&row, segments, [segments, &values] { return values[segments->current()].name; }};
    }
    case SettingRow::Control::CheckBox: {
        auto* box = named(new QCheckBox(toQt(values[1].title)), toQt(row.name));
        box->setChecked(current == 1);
        QObject::connect(box, &QCheckBox::toggled, box, changed);
        return {&row, box, [box, &values] { return values[box->isChecked() ? 1 : 0].name; }};
    }
    case SettingRow::Control::Line:
        return lineControl(row, text, base, changed);
    case SettingRow::Control::None:
        break;
    }
    throw std::logic_error("the export setting '" + row.key + "' has no control");
}

QStringList valueTitles(const SettingRow& row)
{
    QStringList titles;
    for (const SettingValue& value : row.field.values)
        titles << toQt(value.title);
    return titles;
}

} // namespace binpoint::ui
