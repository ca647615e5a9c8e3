#pragma once

#include "codegen/settings/setting_table.h"

#include <QStringList>

class QWidget;

namespace binpoint::ui {

/// The control that a row of the table of export settings asks for.
struct SettingControl {
    const SettingRow* row = nullptr;
    QWidget* widget = nullptr;
    std::function<std::string()> text; ///< what it shows, as the row's field reads it
};

/// Paths that are typed count from the base folder.
SettingControl makeControl(const SettingRow& row, const ExportSettings& start, const Path& base,
                           const std::function<void()>& changed);

/// The titles of a choice's values, in their order.
QStringList valueTitles(const SettingRow& row);

} // namespace binpoint::ui
