#pragma once

#include "codegen/settings/export_settings.h"

namespace binpoint {

/// One value of a choice.
struct SettingValue {
    std::string name;  ///< after the flag, and in the project
    std::string title; ///< in the window
};

/// A member of ExportSettings, as text.
struct SettingField {
    enum class Kind { Choice, Switch, Text, Folder, Bytes, Count, Board };

    Kind kind;
    std::function<std::string(const ExportSettings&)> text;
    /// Returns false, and changes nothing, if the text is no value of the field.
    std::function<bool(ExportSettings&, const std::string&)> read;
    std::vector<SettingValue> values; ///< of a choice; of a switch, off and then on
};

/// An export setting, from which its flag, its key in the project and its control in the window are all made.
struct SettingRow {
    /// Flags: the commands that take it.
    enum Command { Export = 1, Verify = 2, Tune = 4, Inspect = 8 };
    /// A check box takes two values, and shows the second one's title. A line takes text or a folder.
    enum class Control { None, Menu, Segments, CheckBox, Line };
    /// Without this the control is disabled.
    enum class Needs { Nothing, C, Calibration };

    std::string key; ///< the flag, without its dashes
    SettingField field;
    int commands = 0;
    std::string help;

    Control control = Control::None;
    std::string label; ///< neighbours with the same label share it
    std::string name;  ///< the control's, for screen readers
    Needs needs = Needs::Nothing;
};

/// In the order of the help and of the dialog.
const std::vector<SettingRow>& settingTable();

/// Null for an unknown key.
const SettingRow* findSetting(std::string_view key);

} // namespace binpoint
