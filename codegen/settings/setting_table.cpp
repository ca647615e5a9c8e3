#include "codegen/settings/setting_table.h"

#include "model/base/units.h"

#include <QString>
#include <algorithm>

namespace binpoint {
namespace {

using Kind = SettingField::Kind;

/// The member, whether it is one of the settings' own or of their options.
template <class Value, class Owner>
auto& memberOf(auto& settings, Value Owner::*member)
{
    if constexpr (std::is_same_v<Owner, ExportOptions>)
        return settings.options.*member;
    else
        return settings.*member;
}

/// `parse` gives nothing for text that is no value.
template <class Member>
SettingField field(Kind kind, Member member, auto print, auto parse)
{
    return {kind, [=](const ExportSettings& settings) { return print(memberOf(settings, member)); },
            [=](ExportSettings& settings, const std::string& text) {
                const auto value = parse(text);
                if (value)
                    memberOf(settings, member) = *value;
                return value.has_value();
            }};
}

template <class Value, class Owner>
SettingField oneOf(Value Owner::*member, const std::vector<std::pair<Value, SettingValue>>& values,
                   Kind kind = Kind::Choice)
{
    using Entry = std::pair<Value, SettingValue>;
    SettingField made = field(
        kind, member,
        [values](const Value& value) { return std::ranges::find(values, value, &Entry::first)->second.name; },
        [values](const std::string& text) -> std::optional<Value> {
            for (const Entry& entry : values)
                if (entry.second.name == text)
                    return std::make_optional(entry.first);
            return std::nullopt;
        });
    for (const Entry& entry : values)
        made.values.push_back(entry.second);
    return made;
}

template <class Enum, class Owner, std::size_t Count>
SettingField choice(Enum Owner::*member, const EnumNames<Enum, Count>& names, const std::vector<std::string>& titles)
{
    std::vector<std::pair<Enum, SettingValue>> values;
    for (std::size_t index = 0; index < Count; ++index)
        values.push_back({static_cast<Enum>(index), {std::string(names.names[index]), titles.at(index)}});
    return oneOf(member, values);
}

SettingField targetChoice()
{
    std::vector<std::string> titles;
    for (const TargetFacts& facts : targetTable)
        titles.emplace_back(facts.title);
    SettingField made = choice(&ExportOptions::target, targetNames, titles);
    made.read = [read = made.read](ExportSettings& settings, const std::string& text) {
        ExportSettings wanted = settings;
        const bool isTarget = read(wanted, text);
        settings.setTarget(wanted.options.target);
        return isTarget;
    };
    return made;
}

/// One of the table's goes by its name, and a user's own is its JSON.
SettingField boardChoice()
{
    constexpr const char* none = "none";
    SettingField made{Kind::Board,
                      [](const ExportSettings& settings) -> std::string {
                          const std::optional<Board>& board = settings.options.board;
                          const Board* listed = board ? findBoard(board->name) : nullptr;
                          return !board ? none : listed && *listed == *board ? board->name : boardJson(*board);
                      },
                      [](ExportSettings& settings, const std::string& text) {
                          try {
                              const Board* listed = findBoard(text);
                              settings.setBoard(text == none ? std::nullopt
                                                             : std::optional(listed ? *listed : boardFromJson(text)));
                              return true;
                          } catch (const Error&) {
                              return false;
                          }
                      },
                      {{none, "None"}}};
    for (const Board& board : boardTable())
        made.values.push_back({board.name, board.title});
    return made;
}

template <class Owner>
SettingField onOrOff(bool Owner::*member, const char* offTitle, const char* onTitle)
{
    return oneOf(member, {{false, {"false", offTitle}}, {true, {"true", onTitle}}}, Kind::Switch);
}

std::optional<std::string> unlessEmpty(const std::string& text)
{
    return text.empty() ? std::nullopt : std::optional(text);
}

SettingField anyText(auto member)
{
    return field(Kind::Text, member, std::identity(), unlessEmpty);
}

SettingField folderPath(auto member)
{
    return field(Kind::Folder, member, pathToText, [](const std::string& text) {
        return text.empty() ? std::nullopt : std::optional(pathFromText(text));
    });
}

SettingField byteCount(auto member)
{
    const auto print = [](std::optional<std::int64_t> bytes) { return bytes ? std::to_string(*bytes) : ""; };
    return field(Kind::Bytes, member, print, parseBytes);
}

/// Above 0, or with empty text none.
SettingField optionalCount(auto member)
{
    return field(
        Kind::Count, member, [](std::optional<int> count) { return count ? std::to_string(*count) : ""; },
        [](const std::string& text) -> std::optional<std::optional<int>> {
            const int count = QString::fromStdString(text).toInt();
            if (!text.empty() && count < 1)
                return std::nullopt;
            return text.empty() ? std::optional<int>() : count;
        });
}

} // namespace

const std::vector<SettingRow>& settingTable()
{
    using enum SettingRow::Command;
    using enum SettingRow::Control;
    using Needs = SettingRow::Needs;
    using Options = ExportOptions;
    static const std::vector<SettingRow> rows{
        {"format",
         choice(&Options::format, exportFormatNames, {"C header", "NNoM", "TFLite", "NNEF", "ONNX", "Arduino library"}),
         Export | Verify, "What to write", Menu, "Format", "Export format"},
        {"float", onOrOff(&ExportSettings::asFloat, "Fixed point", "Float"), Export | Verify | Inspect,
         "Export a project in float, with its preprocessing", Segments, "Format", "Numbers", Needs::Calibration},
        {"target", targetChoice(), Export | Verify | Tune | Inspect, "The processor that the C is tuned for", Menu,
         "Target", "Export target", Needs::C},
        {"optimize", choice(&Options::optimize, optimizeNames, {"Speed", "Size", "RAM"}),
         Export | Verify | Tune | Inspect, "What the C favours", Segments, "Target", "Optimize for", Needs::C},
        {"board", boardChoice(), Export | Verify | Tune | Inspect,
         "The board, which sets the target and the budgets: see `boards`", Menu, "Board", "Board", Needs::C},
        {"layout",
         oneOf(&Options::layout, {{std::nullopt, {"own", "The model's own"}},
                                  {Layout::Hwc, {layoutNames[Layout::Hwc], "HWC"}},
                                  {Layout::Chw, {layoutNames[Layout::Chw], "CHW"}}}),
         Export | Verify | Inspect, "The order of the inputs' and outputs' elements, by default the model's own",
         Segments, "Element order", "Element order"},
        {"stream", optionalCount(&Options::stream), Export | Verify | Tune | Inspect,
         "Add a function that takes so many steps of time at once, and reuses earlier work", Line, "Stream",
         "Steps in a push", Needs::C},
        {"input-rows", onOrOff(&Options::inputRows, "The input lies in the arena", "Ask for the input row by row"),
         Export | Verify | Tune | Inspect, "Keep the input out of the arena, and ask for it row by row", CheckBox,
         "Input", "Input by rows", Needs::C},
        {"split", onOrOff(&Options::split, "One header", "A .h and a .c file instead of one header"), Export | Verify,
         "Write a .h and a .c file instead of one header", CheckBox, "Files", "Split", Needs::C},
        {"weights",
         oneOf(&Options::externalWeights, {{false, {"embedded", "Weights in the C"}},
                                           {true, {"external", "Weights in a binary file of their own"}}}),
         Export | Verify, "Whether the weights are in the C or in a file of their own", CheckBox, "Files",
         "External weights", Needs::C},
        {"name", anyText(&Options::name), Export | Verify,
         "The name of the files and the C prefix, by default the file's stem", Line, "Name", "Name"},
        {"output", folderPath(&ExportSettings::folder), Export, "The folder to write to", Line, "Folder", "Folder"},
        {"max-flash", byteCount(&ExportSettings::maxFlashBytes), Tune, "The most code and constants, such as 256k"},
        {"max-ram", byteCount(&Options::maxRamBytes), Export | Verify | Tune | Inspect,
         "The largest arena, such as 65536 or 64k; layers are fused by rows to meet it"},
    };
    return rows;
}

const SettingRow* findSetting(std::string_view key)
{
    const auto found = std::ranges::find(settingTable(), key, &SettingRow::key);
    return found == settingTable().end() ? nullptr : &*found;
}

} // namespace binpoint
