#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/model_flags.h"
#include "model/base/units.h"

#include <CLI/CLI.hpp>
#include <QCoreApplication>
#include <fmt/ranges.h>

#include <charconv>
#include <clocale>
#include <cmath>

namespace binpoint::cli {
namespace {

/// A flag that takes one of an enum's names.
template <class Enum, std::size_t Count>
void addChoice(CLI::App& command, const std::string& flag, auto& target, const EnumNames<Enum, Count>& names,
               const std::string& help)
{
    command
        .add_option_function<std::string>(
            flag, [&](const std::string& name) { target = *names.find(name); }, help)
        ->check(CLI::IsMember(std::vector<std::string>(names.names.begin(), names.names.end())).description(""))
        ->type_name(fmt::to_string(fmt::join(names.names, "|")));
}

/// An empty value, as an unset variable of a script gives, would otherwise switch a check off.
const CLI::Validator notEmpty([](const std::string& text) { return text.empty() ? "the value is empty" : ""; }, "");

CLI::Validator numberWithin(double least, double most)
{
    const auto complaint = [=](const std::string& text) {
        double value = 0;
        if (!CLI::detail::lexical_cast(text, value) || std::isnan(value))
            return fmt::format("'{}' is not a number", text);
        return value < least || value > most ? fmt::format("{} is not from {} to {}", text, least, most) : "";
    };
    return {complaint, ""};
}

CLI::Option* addPath(CLI::App& command, const std::string& flag, Path& path, const std::string& help)
{
    return command.add_option_function<std::string>(
        flag, [&path](const std::string& text) { path = pathFromText(text); }, help);
}

CLI::Option* addData(CLI::App& command, const std::string& flag, DataSource& source, const std::string& help)
{
    const auto take = [&source](const std::vector<std::string>& texts) {
        for (const std::string& text : texts)
            source.paths.push_back(pathFromText(text));
    };
    CLI::Option* option = command
                              .add_option_function<std::vector<std::string>>(
                                  flag, take,
                                  help + " (.npy, .npz, .csv, .bin, .pb, .wav, or a folder of pictures, recordings or "
                                         "logs); one for each input, or one for all")
                              ->type_name("DATA")
                              ->check(notEmpty);
    command
        .add_option("--raw-type", source.rawType, "The element type of a .bin file, such as uint8, int16 or float32")
        ->type_name("TYPE");
    return option;
}

/// A flag that takes `auto` or one of the names, which `parse` makes a value of.
template <class Value>
CLI::Option* addOrAuto(CLI::App& command, const std::string& flag, OrAuto<Value>& target,
                       std::vector<std::string> names, auto parse, const std::string& help)
{
    const auto take = [&target, parse](const std::string& name) {
        target.emplace(name == "auto" ? std::nullopt : std::optional<Value>(parse(name)));
    };
    names.insert(names.begin(), "auto");
    return command.add_option_function<std::string>(flag, take, help)
        ->check(CLI::IsMember(names).description(""))
        ->type_name(fmt::to_string(fmt::join(names, "|")));
}

void addTask(CLI::App& command, OrAuto<Task>& task)
{
    addOrAuto(
        command, "--task", task, std::vector<std::string>(taskNames.names.begin(), taskNames.names.end()),
        [](const std::string& name) { return *taskNames.find(name); },
        "What the model is for, which decides its measure; by default it is inferred");
}

void addStrict(CLI::App& command, bool& strict)
{
    command.add_flag("--strict", strict, "Exit with 3 unless the verdict is good");
}

void addLabels(CLI::App& command, DataSource& source)
{
    addPath(command, "--labels", source.labels, "Each sample's class, targets or mask")->type_name("FILE");
}

void addDemands(CLI::App& command, Demands& demands)
{
    const auto add = [&](const char* flag, std::optional<double>& bound, const char* type, double least, double most,
                         const char* help) {
        command.add_option(flag, bound, help)->type_name(type)->check(numberWithin(least, most));
    };
    add("--min-agreement", demands.minAgreementPct, "PCT", 0, 100,
        "The least share of decisions that fixed point takes as float does");
    add("--min-sqnr", demands.minSqnrDb, "DB", -HUGE_VAL, HUGE_VAL,
        "The least signal to quantization noise ratio of each output, and of each part of one");
    add("--max-error", demands.maxError, "X", 0, HUGE_VAL, "The largest difference from float in any output element");
    add("--max-drop", demands.maxDrop, "X", 0, HUGE_VAL, "The most that the task's measure may lose, in its own unit");
}

void addSetting(CLI::App& command, const SettingRow& row, SettingFlags& flags)
{
    using Kind = SettingField::Kind;
    const auto take = [&row, &flags](const std::string& text) { flags.given[&row] = text; };
    std::vector<std::string> names;
    for (const SettingValue& value : row.field.values)
        names.push_back(value.name);
    const auto addOption = [&](const std::string& prefix, const std::string& typeName) {
        return command.add_option_function<std::string>(prefix + row.key, take, row.help)->type_name(typeName);
    };
    const auto complaintOfBytes = [](const std::string& text) {
        return parseBytes(text) ? "" : fmt::format("'{}' is not a number of bytes, such as 65536, 64k or 1.5M", text);
    };
    switch (row.field.kind) {
    case Kind::Switch:
        command.add_flag_function(
            fmt::format("--{0},!--no-{0}", row.key), [=](std::int64_t count) { take(names[count > 0 ? 1 : 0]); },
            row.help);
        break;
    case Kind::Choice:
        addOption("--", fmt::to_string(fmt::join(names, "|")))->check(CLI::IsMember(names).description(""));
        break;
    case Kind::Text:
        addOption("--", QString::fromStdString(row.key).toUpper().toStdString());
        break;
    case Kind::Folder:
        command.add_option_function<std::string>("-o", take, row.help)->type_name("DIR");
        break;
    case Kind::Board:
        addOption("--", "NAME|FILE.json");
        break;
    case Kind::Count:
        addOption("--", "HOP")->check(CLI::Range(1, INT_MAX).description(""));
        break;
    case Kind::Bytes:
        addOption("--", "BYTES")->check(CLI::Validator(complaintOfBytes, ""));
        break;
    }
}

void addSettings(CLI::App& command, SettingRow::Command kind, SettingFlags& flags)
{
    flags.command = kind;
    for (const SettingRow& row : settingTable())
        if ((row.commands & kind) != 0)
            addSetting(command, row, flags);
    command.add_flag("--saved", flags.saved, "Use the project's saved export settings where no flag says otherwise");
}

void addFlags(CLI::App& command, InspectArguments& arguments)
{
    command.add_flag("--as-saved", arguments.asSaved, "List the layers as the file holds them, before any are fused");
    command.add_flag("--json", arguments.json, "Print JSON");
    command.add_flag("--dump", arguments.dump, "Print every stage as text: each pass, the integers and the schedule")
        ->excludes("--as-saved", "--json");
    command
        .add_option("--weights", arguments.weightsOf,
                    "Print a layer's weights and bias as CSV, in float and as integers")
        ->type_name("LAYER")
        ->check(notEmpty)
        ->excludes("--dump", "--json");
    addSettings(command, SettingRow::Inspect, arguments.exported);
}

void addFlags(CLI::App& command, QuantizeArguments& arguments)
{
    const auto addPins = [&](const char* flag, std::vector<std::string>& pins, const char* help) {
        command.add_option(flag, pins, help)->type_name("LAYER=FORMAT")->allow_extra_args(false);
    };
    addData(command, "--calib", arguments.data, "Calibration samples");
    addChoice(command, "--method", arguments.method, methodNames, "How formats are chosen");
    addChoice(command, "--profile", arguments.profile, profileNames, "The runtime whose rules the formats keep");
    addOrAuto(
        command, "--bits", arguments.bits, {"8", "16"}, [](const std::string& name) { return std::stoi(name); },
        "The width of weights and activations; by default 8, and more where the method auto finds a need");
    command.add_option("--weight-bits", arguments.weightBits, "The width of weights")
        ->check(CLI::IsMember({4, 8, 16}).description(""))
        ->type_name("4|8|16");
    command.add_option("--io-bits", arguments.ioBits, "The width of the model's inputs and outputs")
        ->check(CLI::IsMember({8, 16}).description(""))
        ->type_name("8|16");
    command.add_flag_function(
        "--per-tensor,!--per-channel", [&](std::int64_t count) { arguments.perTensor = count > 0; },
        "One shift for all of a layer's weights, or (the default) one for each channel");
    command.add_option("--scale", arguments.scale, "The model sees (raw * scale - mean) / std")->type_name("X");
    command.add_option("--mean", arguments.mean, "One value, or one for each channel")
        ->delimiter(',')
        ->type_name("X,..")
        ->allow_extra_args(false);
    command.add_option("--std", arguments.deviation, "Likewise")
        ->delimiter(',')
        ->type_name("X,..")
        ->allow_extra_args(false);
    addPins(
        "--set", arguments.outputPins,
        "Pin a layer's output to a format such as Q3.4 or UQ3.5; current pins it as it is, and auto removes the pin");
    addPins("--set-weights", arguments.weightPins, "Likewise for its weights");
    addTask(command, arguments.task);
    addPath(command, "--classes", arguments.classNames, "The classes' names, one on each line")
        ->type_name("FILE")
        ->check(notEmpty);
    command.add_option("--plan", arguments.fromPlan, "Start from a plan that the project keeps")
        ->type_name("NAME")
        ->check(notEmpty);
    command.add_option("--keep-as", arguments.keepAs, "Also keep the resulting plan under this name")
        ->type_name("NAME")
        ->check(notEmpty);
    command.add_option("--forget-plan", arguments.plansToForget, "Remove a kept plan")
        ->type_name("NAME")
        ->allow_extra_args(false);
    addStrict(command, arguments.strict);
    addPath(command, "-o", arguments.output, "The project to write, NAME.binpoint")->type_name("PROJECT");
}

void addFlags(CLI::App& command, RunArguments& arguments)
{
    addData(command, "--input", arguments.data, "Samples")->required();
    command.add_flag("--float", arguments.inFloat, "Run a project in float, with its preprocessing");
    addPath(command, "-o", arguments.output, "The outputs, as .npy, .npz or .csv")->type_name("FILE");
}

void addFlags(CLI::App& command, CompareArguments& arguments)
{
    addData(command, "--data", arguments.data, "Samples")->required();
    addLabels(command, arguments.data);
    addTask(command, arguments.task);
    addDemands(command, arguments.demands);
    addStrict(command, arguments.strict);
    command.add_flag("--no-diagnosis", arguments.skipDiagnosis,
                     "Leave out each layer's caused error and the suggestions, which take a few seconds");
    command.add_option("--against", arguments.against, "Show a kept plan beside the project's, layer by layer")
        ->type_name("NAME")
        ->allow_extra_args(false);
    addPath(command, "--report", arguments.report, "Also write a self-contained page")->type_name("FILE.html");
    command.add_flag("--json", arguments.json, "Print JSON");
}

void addFlags(CLI::App& command, TuneArguments& arguments)
{
    addData(command, "--data", arguments.data, "Samples to tune on, by default the calibration's");
    addLabels(command, arguments.data);
    addTask(command, arguments.task);
    addDemands(command, arguments.demands);
    addSettings(command, SettingRow::Tune, arguments.exported);
    command
        .add_option("--max-ms", arguments.maxMilliseconds,
                    "The longest that a run may take on the board, by the estimate")
        ->type_name("MS")
        ->check(numberWithin(0, HUGE_VAL));
    addPath(command, "-o", arguments.output, "The project to write, NAME.binpoint")->type_name("PROJECT");
}

void addFlags(CLI::App& command, ExportArguments& arguments)
{
    addSettings(command, SettingRow::Export, arguments.exported);
}

void addFlags(CLI::App& command, VerifyArguments& arguments)
{
    addSettings(command, SettingRow::Verify, arguments.exported);
    addData(command, "--data", arguments.data, "Samples, by default made-up ones");
    addPath(command, "--log", arguments.log, "Check a serial log of the traced firmware instead")
        ->type_name("FILE")
        ->check(notEmpty);
    command.add_flag("--json", arguments.json, "Print JSON");
}

void addFlags(CLI::App& command, FeaturesArguments& arguments)
{
    addData(command, "--input", arguments.data, "Sound")->required();
    addPath(command, "--against", arguments.against,
            "Compare with the features that you computed for this clip, and say why they differ")
        ->type_name("FILE.npy")
        ->check(notEmpty);
    addPath(command, "-o", arguments.output, "The features, as .npy, .npz or .csv")->type_name("FILE");
}

void addReading(CLI::App& command, Reading& reading)
{
    const auto addColumns = [&](const char* flag, std::vector<std::string>& names, const char* help) {
        command.add_option(flag, names, help)
            ->delimiter(',')
            ->type_name("NAME,..")
            ->allow_extra_args(false)
            ->check(notEmpty);
    };
    command.add_option("--hop", reading.hop, "Cut logs and recordings into windows this far apart")
        ->type_name("ROWS")
        ->check(CLI::Range(1, INT_MAX).description(""));
    addColumns("--columns", reading.columns, "The columns of a log that are the input, in its order");
    addColumns("--target-columns", reading.targetColumns, "The columns that the output should equal");
}

void addModelFlags(CLI::App& command, ModelFlags& flags)
{
    addReading(command, flags.reading);
    addPath(command, "--front-end", flags.frontEnd, "The function that made the model's features from sound")
        ->type_name("FILE.json")
        ->check(notEmpty);
    command.add_flag_function(
        "--network-alone,!--no-network-alone", [&](std::int64_t count) { flags.networkAlone = count > 0; },
        "Leave the front end to the firmware, as all exports but C must");
    command.add_option("--input-shape", flags.inputShapes, "Sizes for a model input with free dimensions")
        ->type_name("[NAME=]AxBxC")
        ->allow_extra_args(false);
    command
        .add_option("--state", flags.states,
                    "An output that is the input's value in the next call; auto finds such pairs")
        ->type_name("OUTPUT=INPUT|auto");
    command.add_option("--constant", flags.constants, "Fix an input to one value, or to one for each element")
        ->type_name("INPUT=VALUE");
    command
        .add_option("--output", flags.outputs,
                    command.get_option_no_throw("-o")
                        ? "Cut the model at this tensor or layer; without -o, the last one stands for -o"
                        : "Cut the model at this tensor or layer")
        ->type_name("TENSOR")
        ->check(notEmpty);
}

/// --output is also the long form of -o.
void takeOutputPath(CLI::App& command, std::vector<std::string>& outputs, bool isRequired)
{
    CLI::Option* path = command.get_option_no_throw("-o");
    if (!path || path->count() > 0 || (outputs.empty() && !isRequired))
        return;
    if (outputs.empty())
        throw CLI::RequiredError("--output");
    path->add_result(outputs.back())->run_callback();
    outputs.pop_back();
}

template <class Arguments>
void addCommand(CLI::App& app, Status& status, const char* name, const char* subjectName, const char* help)
{
    struct Parsed {
        Path path;
        ModelFlags model;
        Arguments arguments;
    };
    const auto parsed = std::make_shared<Parsed>();
    CLI::App& command = *app.add_subcommand(name, help);
    addPath(command, "FILE", parsed->path, subjectName)->type_name("");
    addFlags(command, parsed->arguments);
    addModelFlags(command, parsed->model);
    command.callback([parsed, &command, &status] {
        if (parsed->path.empty() && (parsed->path = parsed->model.takeFile()).empty())
            throw CLI::RequiredError("FILE");
        constexpr bool mustWrite = requires
        {
            parsed->arguments.output;
        }
        &&!std::is_same_v<Arguments, FeaturesArguments>;
        takeOutputPath(command, parsed->model.outputs, mustWrite);
        if constexpr (requires { parsed->arguments.data; })
            parsed->arguments.data.reading = parsed->model.reading;
        status = execute(parsed->model.subjectAt(parsed->path), parsed->arguments);
    });
}

/// The arguments come last to first, as CLI11 takes them.
Status runCommandLine(std::vector<std::string> arguments)
{
    constexpr const char* either =
        "A model (ONNX, Keras, TFLite), which means float, or a project, which means fixed point";
    constexpr const char* project = "A project";
    Status status = Status::Done;
    CLI::App app("Turns a trained neural network into fixed-point C for a microcontroller.", "binpoint-cli");
    app.set_version_flag("--version", "binpoint-cli " BINPOINT_VERSION);
    app.footer("Exit status: 0 done, 1 input refused, 2 wrong usage, 3 a requested check failed.");
    app.require_subcommand(1);
    addCommand<InspectArguments>(app, status, "inspect", either,
                                 "List the layers, with their shapes, costs and formats");
    addCommand<QuantizeArguments>(app, status, "quantize", "A model, or a project to plan anew",
                                  "Choose formats and save them as a project");
    addCommand<RunArguments>(app, status, "run", either, "Compute the outputs for samples");
    addCommand<CompareArguments>(app, status, "compare", project,
                                 "Compare fixed point with float, and say where accuracy is lost");
    addCommand<TuneArguments>(app, status, "tune", project,
                              "Search shifts and widths for an accuracy or within a budget");
    addCommand<ExportArguments>(app, status, "export", either, "Write C, or a model for another runtime");
    addCommand<VerifyArguments>(app, status, "verify", either,
                                "Compile and run the C, and compare every layer with the simulator");
    addCommand<FeaturesArguments>(app, status, "features", "A front end's description, FILE.json",
                                  "Compute the front end alone, in float");
    CLI::App* boards = app.add_subcommand("boards", "List the boards that --board knows");
    const CLI::Option* json = boards->add_flag("--json")->description("Print JSON");
    boards->callback([json] { listBoards(json->count() > 0); });
    try {
        app.parse(arguments);
        flushResults();
        return status;
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? Status::Done : Status::WrongUsage;
    } catch (const UsageError& error) {
        tell("error", error.what());
        return Status::WrongUsage;
    } catch (const std::bad_alloc&) {
        tell("error", "there is not enough memory for this model and its samples");
    } catch (const std::logic_error& error) {
        tell("error", fmt::format("a fault in Binpoint itself: {}", error.what()));
    } catch (const std::exception& error) {
        tell("error", error.what());
    }
    return Status::Refused;
}

} // namespace
} // namespace binpoint::cli

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    // Qt adopts the user's locale, whose decimal comma would change how numbers are read and written.
    std::setlocale(LC_NUMERIC, "C");
    std::vector<std::string> arguments; // from Qt, since on Windows argv has only the local code page
    for (const QString& argument : QCoreApplication::arguments().mid(1))
        arguments.push_back(argument.toStdString());
    std::ranges::reverse(arguments);
    return static_cast<int>(binpoint::cli::runCommandLine(std::move(arguments)));
}
