#include "widgets/state/export_settings.h"

#include <QString>

namespace binpoint::ui {
namespace {

constexpr const char* defaultFolder = "export";

ExportSettings defaultSettings(const Project& project)
{
    return {.options = {.name = project.modelPath.stem().string()},
            .folder = project.modelPath.parent_path() / defaultFolder};
}

std::map<std::string, std::string> asText(const ExportSettings& settings, const Path& modelFolder)
{
    const ExportOptions& options = settings.options;
    const auto flag = [](bool on) { return on ? "true" : "false"; };
    const auto budget = [](std::optional<std::int64_t> bytes) { return bytes ? std::to_string(*bytes) : ""; };
    return {{"format", exportFormatNames[options.format]},
            {"target", targetNames[options.target]},
            {"name", options.name},
            {"split", flag(options.split)},
            {"weights", options.externalWeights ? "external" : "embedded"},
            {"optimize", optimizeNames[options.optimize]},
            {"layout", options.layout ? layoutNames[*options.layout] : ""},
            {"float", flag(settings.asFloat)},
            {"output", settings.folder.lexically_proximate(modelFolder).generic_string()},
            {"max-flash", budget(settings.maxFlashBytes)},
            {"max-ram", budget(settings.maxRamBytes)}};
}

} // namespace

ExportSettings ExportSettings::of(const Project& project)
{
    const Path modelFolder = project.modelPath.parent_path();
    std::map<std::string, std::string> text = project.exportOptions;
    text.merge(asText(defaultSettings(project), modelFolder));
    const auto budget = [&](const char* key) {
        const std::int64_t bytes = QString::fromStdString(text[key]).toLongLong();
        return bytes > 0 ? std::optional(bytes) : std::nullopt;
    };
    return {{.format = exportFormatNames.find(text["format"]).value_or(ExportFormat::C),
             .target = targetNames.find(text["target"]).value_or(Target::Portable),
             .name = text["name"],
             .split = text["split"] == "true",
             .externalWeights = text["weights"] == "external",
             .optimize = optimizeNames.find(text["optimize"]).value_or(Optimize::Speed),
             .layout = layoutNames.find(text["layout"])},
            text["float"] == "true",
            (modelFolder / text["output"]).lexically_normal(),
            budget("max-flash"),
            budget("max-ram")};
}

Project ExportSettings::storedIn(Project project) const
{
    const Path modelFolder = project.modelPath.parent_path();
    const auto defaults = asText(defaultSettings(project), modelFolder);
    project.exportOptions = asText(*this, modelFolder);
    std::erase_if(project.exportOptions, [&](const auto& entry) { return defaults.at(entry.first) == entry.second; });
    return project;
}

} // namespace binpoint::ui
