#pragma once

#include "codegen/export.h"
#include "model/project/project.h"

namespace binpoint::ui {

/// What the window keeps in Project::exportOptions.
struct ExportSettings {
    ExportOptions options;
    bool asFloat = false;
    Path folder;
    std::optional<std::int64_t> maxFlashBytes;
    std::optional<std::int64_t> maxRamBytes;

    static ExportSettings of(const Project& project);
    Project storedIn(Project project) const;
    bool operator==(const ExportSettings&) const = default;
};

} // namespace binpoint::ui
