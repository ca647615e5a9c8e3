#include "app/cli/setting_flags.h"

#include "app/cli/console.h"
#include "codegen/export.h"

#include <fmt/ranges.h>

namespace binpoint::cli {
namespace {

ExportSettings savedSettings(const Loaded& loaded)
{
    if (!loaded.isProject())
        throw UsageError(fmt::format("--saved needs a project, and {} is a model", pathToText(loaded.path)));
    Problems problems = savedSettingProblems(loaded.opened.project);
    for (Problem& problem : problems)
        problem.severity = Problem::Severity::Error;
    refuseIfErrors(pathToText(loaded.path) + ": the saved settings cannot be used", problems);
    return ExportSettings::of(loaded.opened.project);
}

void tellOfUnused(const SettingFlags& flags, const Project& project, const ExportSettings& used)
{
    std::vector<std::string> unused;
    for (const SettingRow& row : settingTable()) {
        const auto saved = project.exportOptions.find(row.key);
        if ((row.commands & flags.command) != 0 && !flags.given.contains(&row) &&
            saved != project.exportOptions.end() && saved->second != row.field.text(used))
            unused.push_back(row.field.kind == SettingField::Kind::Switch
                                 ? "--" + row.key
                                 : fmt::format("--{} {}", row.key, saved->second));
    }
    if (!unused.empty())
        tell("notice", fmt::format("the project's saved export settings were not used ({}); add --saved to use them",
                                   fmt::join(unused, " ")));
}

Board usersBoard(const std::string& text)
{
    if (!QString::fromStdString(text).endsWith(".json", Qt::CaseInsensitive))
        throw UsageError(
            fmt::format("--board: '{}' is neither a .json file nor a name that `binpoint-cli boards` lists", text));
    return readBoard(pathFromText(text));
}

} // namespace

ExportSettings settingsFor(const SettingFlags& flags, const Loaded& loaded)
{
    ExportSettings settings =
        flags.saved ? savedSettings(loaded) : ExportSettings{{.name = pathToText(loaded.path.stem())}};
    // The plan may have been tuned to fit only with it.
    if (flags.command != SettingRow::Tune)
        settings.options.maxRamBytes = ExportSettings::of(loaded.opened.project).options.maxRamBytes;
    for (const auto& [row, text] : flags.given)
        if (!row->field.read(settings, text) && row->field.kind == SettingField::Kind::Board)
            settings.setBoard(usersBoard(text));
    if (const auto target = flags.given.find(findSetting("target"));
        target != flags.given.end() && target->second != targetNames[settings.options.target])
        throw UsageError(fmt::format("the board's target is {}, not {}; leave out --target",
                                     targetNames[settings.options.target], target->second));
    if (!flags.saved)
        tellOfUnused(flags, loaded.opened.project, settings);
    return settings;
}

bool checkRam(const SettingFlags& flags, const Program& program, const ExportOptions& options)
{
    const std::optional<Footprint> memory = options.maxRamBytes ? footprintIfC(program, options, {}) : std::nullopt;
    if (!memory || memory->arenaBytes <= options.maxRamBytes)
        return true;
    const bool isDemanded = flags.given.contains(findSetting("max-ram"));
    if (isDemanded || !options.board)
        tell(isDemanded ? "failed" : "warning",
             fmt::format("the least possible arena is {} bytes, over the budget of {}; {}", memory->arenaBytes,
                         options.maxRamBytes.value_or(0),
                         options.inputRows ? "fewer bits may help" : "fewer bits or --input-rows may help"));
    return !isDemanded;
}

} // namespace binpoint::cli
