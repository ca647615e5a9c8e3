#include "codegen/report/html.h"
#include "codegen/report/sections.h"
#include "codegen/settings/setting_table.h"
#include "model/base/text.h"
#include "model/data/pictures.h"
#include "model/project/sources.h"

#include <QCryptographicHash>
#include <QFile>
#include <fmt/ranges.h>

namespace binpoint {
namespace {

/// Of a file, or of a folder's pictures one after another in the order of their paths.
std::string contentHash(const Path& path)
{
    std::vector<Path> files = filesOfData(path);
    std::ranges::sort(files);
    QCryptographicHash hash(QCryptographicHash::Sha256);
    for (const Path& each : files)
        if (QFile file(each); !file.open(QFile::ReadOnly) || !hash.addData(&file))
            return "cannot be read";
    return hash.result().toHex().toStdString();
}

std::vector<Path> filesOf(const DataSource& source)
{
    std::vector<Path> files = source.paths;
    if (!source.labels.empty())
        files.push_back(source.labels);
    return files;
}

html::Rows hashRows(const ReportSubject& subject)
{
    const Project& project = subject.project;
    html::Rows rows{{"Role", "File", "SHA-256"},
                    {"Model", pathToText(project.modelPath.filename()), project.modelHash}};
    for (const auto* source : {&project.calibrationData, &subject.source})
        for (const Path& file : filesOf(*source))
            rows.push_back({source == &subject.source ? "Compared on" : "Calibrated on", pathToText(file.filename()),
                            contentHash(file)});
    return rows;
}

std::string pinsText(const FormatMap& pins)
{
    std::vector<std::string> texts;
    for (const auto& [layer, format] : pins)
        texts.push_back(layer + " " + format.text());
    return texts.empty() ? "none" : fmt::to_string(fmt::join(texts, ", "));
}

html::Rows settingRows(const ReportSubject& subject, const Program& program)
{
    const Project& project = subject.project;
    const Choices& choices = project.choices;
    const Settings& settings = choices.settings;
    const auto width = [&](int bits, bool given) {
        return fmt::format("{} bits{}", bits,
                           given || settings.method != Method::Auto ? "" : ", and more where needed");
    };
    html::Rows rows{
        {"Setting", "Value"},
        {"Binpoint", BINPOINT_VERSION},
        {"Plan hash", fmt::format("{:08x}, which is the header's PLAN_HASH", planHash(program))},
        {"Method", fmt::format("{}, on {} samples", methodNames[settings.method], project.calibration->samples)},
        {"Profile", profileNames[settings.profile]},
        {"Activations", width(settings.activationBits, settings.activationBitsGiven)},
        {"Weights", width(settings.weightBits, settings.weightBitsGiven) +
                        (settings.perTensor ? ", one shift for each tensor" : "")},
        {"Preprocessing", project.preprocessing == Preprocessing{} ? "none" : describe(project.preprocessing)},
        {"Pinned outputs", pinsText(choices.overrides.outputs)},
        {"Pinned weights", pinsText(choices.overrides.weights)}};
    if (settings.ioBits)
        rows.push_back({"Inputs and outputs", fmt::format("{} bits", *settings.ioBits)});
    for (const auto& [input, shape] : project.importOptions.inputShapes)
        rows.push_back({"Input shape", fmt::format("{}{}{}", input, input.empty() ? "" : " ", describe(shape))});
    const ImportOptions& options = project.importOptions;
    for (const auto& [output, input] : options.states)
        rows.push_back({"State", fmt::format("{} feeds {}", output, input)});
    if (!options.frontEnd.empty())
        rows.push_back({options.networkAlone ? "Front end, left out" : "Front end", options.frontEnd});
    if (options.findsState)
        rows.push_back({"State", "found automatically"});
    for (const auto& [input, values] : options.constants)
        rows.push_back({"Constant", fmt::format("{} = {}", input, fmt::join(values, ", "))});
    if (!options.outputs.empty())
        rows.push_back({"Cut at", fmt::to_string(fmt::join(options.outputs, ", "))});
    if (choices.tuning != Tuning{})
        rows.push_back({"Tuned", fmt::format("{} output format(s) and {} weight width(s)",
                                             choices.tuning.outputs.size(), choices.tuning.weightBits.size())});
    return rows;
}

std::string commandsText(const ReportSubject& subject)
{
    const Path project = subject.projectFile.empty() ? Path(subject.project.modelPath).replace_extension(".binpoint")
                                                     : subject.projectFile;
    const auto word = [](const Path& path) { return shellWord(pathToText(path.filename())); };
    std::string compare = "binpoint-cli compare " + word(project) + " --data";
    for (const Path& path : subject.source.paths)
        compare += " " + word(path);
    if (!subject.source.labels.empty())
        compare += " --labels " + word(subject.source.labels);
    if (!subject.source.rawType.empty())
        compare += " --raw-type " + shellWord(subject.source.rawType);
    const Reading& reading = subject.source.reading;
    if (reading.hop)
        compare += fmt::format(" --hop {}", *reading.hop);
    for (const auto& [flag, names] :
         {std::pair(" --columns ", reading.columns), {" --target-columns ", reading.targetColumns}})
        if (!names.empty())
            compare += flag + shellWord(fmt::to_string(fmt::join(names, ",")));
    if (subject.project.task)
        compare += " --task " + taskNames[*subject.project.task];

    std::string flags;
    for (const SettingRow& row : settingTable())
        if (const std::string text = row.field.text({subject.options}); text != row.field.text({{.name = ""}}))
            flags += " --" + row.key + (row.field.kind == SettingField::Kind::Switch ? "" : " " + shellWord(text));
    return fmt::format("{} --report report.html\nbinpoint-cli export {}{} -o export", compare, word(project), flags);
}

} // namespace

std::string reproductionSection(const ReportSubject& subject, const Program& program)
{
    return html::section(
        "How to reproduce it",
        html::table(hashRows(subject), 3, "hashes") + html::table(settingRows(subject, program), 2, "settings") +
            html::paragraph("The project and its .calib file hold the whole plan. With the data beside them:") +
            html::code(commandsText(subject)));
}

} // namespace binpoint
