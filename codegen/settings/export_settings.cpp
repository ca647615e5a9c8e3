#include "codegen/settings/export_settings.h"

#include "codegen/settings/setting_table.h"

namespace binpoint {
namespace {

ExportSettings defaultSettings(const Project& project)
{
    return {.options = {.name = pathToText(project.modelPath.stem())}, .folder = "export"};
}

} // namespace

ExportSettings ExportSettings::of(const Project& project)
{
    ExportSettings settings = defaultSettings(project);
    for (const SettingRow& row : settingTable())
        if (const auto saved = project.exportOptions.find(row.key); saved != project.exportOptions.end())
            row.field.read(settings, saved->second);
    settings.folder = (project.modelPath.parent_path() / settings.folder).lexically_normal();
    return settings;
}

Project ExportSettings::storedIn(Project project) const
{
    const ExportSettings defaults = defaultSettings(project);
    ExportSettings portable = *this;
    portable.folder = folder.lexically_proximate(project.modelPath.parent_path());
    project.exportOptions.clear();
    for (const SettingRow& row : settingTable())
        if (const std::string text = row.field.text(portable); text != row.field.text(defaults))
            project.exportOptions[row.key] = text;
    return project;
}

void ExportSettings::setBoard(const std::optional<Board>& board)
{
    if (board == options.board)
        return;
    options.board = board;
    options.target = board ? board->target : options.target;
    maxFlashBytes = board ? std::optional(board->flashBytes) : std::nullopt;
    options.maxRamBytes = board ? std::optional(board->ramBytes) : std::nullopt;
}

void ExportSettings::setTarget(Target target)
{
    if (target != options.target)
        setBoard({});
    options.target = target;
}

Project withRamBudget(Project project, std::optional<std::int64_t> bytes)
{
    ExportSettings settings = ExportSettings::of(project);
    settings.options.maxRamBytes = bytes;
    return settings.storedIn(std::move(project));
}

Problems savedSettingProblems(const Project& project)
{
    Problems problems;
    for (const auto& [key, text] : project.exportOptions) {
        const SettingRow* row = findSetting(key);
        if (ExportSettings trial; !row || !row->field.read(trial, text))
            problems.push_back(
                {Problem::Severity::Warning, "",
                 fmt::format(R"(the saved export setting "{}": "{}" is unknown to this version)", key, text)});
    }
    return problems;
}

} // namespace binpoint
