#pragma once

#include "codegen/options/export_options.h"
#include "model/project/project.h"

namespace binpoint {

/// All that the user says about an export, in the window or by flags. setting_table.cpp has a row for each.
struct ExportSettings {
    ExportOptions options;
    bool asFloat = false;
    Path folder;
    std::optional<std::int64_t> maxFlashBytes;

    /// Those that the project has saved. The default stands in for a value that cannot be read.
    static ExportSettings of(const Project& project);
    /// Only what differs from the defaults is stored.
    Project storedIn(Project project) const;
    /// Another board brings its target and its budgets.
    void setBoard(const std::optional<Board>& board);
    /// Another target ends the choice of a board.
    void setTarget(Target target);
    bool operator==(const ExportSettings&) const = default;
};

Project withRamBudget(Project project, std::optional<std::int64_t> bytes);

/// A warning for each saved setting that cannot be read.
Problems savedSettingProblems(const Project& project);

} // namespace binpoint
