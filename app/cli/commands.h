#pragma once

#include "codegen/settings/setting_table.h"
#include "model/analysis/tune.h"
#include "model/import/model.h"

namespace binpoint::cli {

enum class Status { Done, Refused, WrongUsage, CheckFailed };

/// Flags that are well formed one by one, but not together.
class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// What every command takes.
struct Subject {
    Path path; ///< a model or a project
    ImportOptions importOptions;
    Reading reading;
    Path frontEndFile; ///< may be empty
    bool saysWhetherAlone = false;
};

/// The export settings that the command line gave.
struct SettingFlags {
    SettingRow::Command command = SettingRow::Export;
    std::map<const SettingRow*, std::string> given;
    bool saved = false; ///< the project's own serve for the rest, rather than the defaults
};

/// A flag that may also say `auto`, which the inner value then lacks.
template <class Value>
using OrAuto = std::optional<std::optional<Value>>;

struct InspectArguments {
    bool asSaved = false;
    bool json = false;
    bool dump = false;
    std::string weightsOf; ///< a layer
    SettingFlags exported; ///< the export whose schedule and time are shown
};

/// What is unset keeps the project's value, or for a model the default.
struct QuantizeArguments {
    DataSource data;
    std::optional<Method> method;
    std::optional<Profile> profile;
    OrAuto<int> bits;
    std::optional<int> weightBits;
    std::optional<int> ioBits;
    std::optional<bool> perTensor;
    std::optional<double> scale;
    std::vector<double> mean;
    std::vector<double> deviation;
    std::vector<std::string> outputPins; ///< LAYER=FORMAT
    std::vector<std::string> weightPins;
    OrAuto<Task> task;
    Path classNames;
    std::string fromPlan;
    std::string keepAs;
    std::vector<std::string> plansToForget;
    bool strict = false;
    Path output;
};

struct RunArguments {
    DataSource data;
    bool inFloat = false;
    Path output;
};

struct CompareArguments {
    DataSource data;
    OrAuto<Task> task;
    Demands demands;
    bool strict = false;
    bool skipDiagnosis = false;
    std::vector<std::string> against; ///< kept plans
    Path report;
    bool json = false;
};

struct TuneArguments {
    DataSource data;
    OrAuto<Task> task;
    Demands demands;
    SettingFlags exported; ///< the budgets, and the export that they are for
    std::optional<double> maxMilliseconds;
    Path output;
};

struct ExportArguments {
    SettingFlags exported;
};

struct VerifyArguments {
    SettingFlags exported;
    DataSource data;
    Path log;
    bool json = false;
};

struct FeaturesArguments {
    DataSource data;
    Path against;
    Path output;
};

void listBoards(bool asJson);

Status execute(const Subject& subject, const FeaturesArguments& arguments);
Status execute(const Subject& subject, const InspectArguments& arguments);
Status execute(const Subject& subject, const QuantizeArguments& arguments);
Status execute(const Subject& subject, const RunArguments& arguments);
Status execute(const Subject& subject, const CompareArguments& arguments);
Status execute(const Subject& subject, const TuneArguments& arguments);
Status execute(const Subject& subject, const ExportArguments& arguments);
Status execute(const Subject& subject, const VerifyArguments& arguments);

} // namespace binpoint::cli
