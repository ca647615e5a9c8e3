#include "model/project/project_json.h"

#include "model/base/json_text.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <fmt/ranges.h>

#include <sstream>

namespace binpoint {
namespace {

constexpr int formatVersion = 3;

/// One place in the JSON, being written or read, so that each key is spelled once. A key that is absent keeps the
/// default of its value.
class Json {
public:
    Json(QJsonObject& object, bool reading, const Path& folder, std::string where = {})
        : m_object(object), m_reading(reading), m_folder(folder), m_where(std::move(where))
    {
    }

    template <class T>
    void operator()(const std::string& key, T& value)
    {
        const QString name = QString::fromStdString(key);
        if (m_reading && !m_object.contains(name))
            return;
        QJsonValue json = m_object.value(name);
        Json(m_object, m_reading, m_folder, m_where + (m_where.empty() ? "" : ".") + key).transfer(json, value);
        if (!m_reading)
            m_object.insert(name, json);
    }

    bool isReading() const { return m_reading; }

    void require(bool condition, const char* expected) const
    {
        if (!condition)
            refuse("\"{}\" should be {}", m_where, expected);
    }

private:
    template <class T>
    void transfer(QJsonValue& json, T& value)
    {
        if constexpr (std::is_arithmetic_v<T>) {
            if (!m_reading)
                json = static_cast<double>(value);
            require(json.isDouble() && std::isfinite(json.toDouble()) &&
                        (std::is_floating_point_v<T> || std::abs(json.toDouble()) < (sizeof(T) == 4 ? 0x1p31 : 0x1p53)),
                    "a number");
            value = static_cast<T>(json.toDouble());
        } else {
            asObject(json, [&](Json inner) { fields(inner, value); });
        }
    }

    void asObject(QJsonValue& json, auto transferFields)
    {
        require(!m_reading || json.isObject(), "an object");
        QJsonObject object = json.toObject();
        transferFields(Json(object, m_reading, m_folder, m_where));
        json = object;
    }

    void transfer(QJsonValue& json, bool& value)
    {
        if (!m_reading)
            json = value;
        require(json.isBool(), "true or false");
        value = json.toBool();
    }

    void transfer(QJsonValue& json, std::string& value)
    {
        if (!m_reading)
            json = QString::fromStdString(value);
        require(json.isString(), "text");
        value = json.toString().toStdString();
    }

    void transfer(QJsonValue& json, Path& value)
    {
        std::string text = value.empty() ? "" : pathToText(pathFrom(m_folder, value));
        transfer(json, text);
        if (m_reading)
            value = text.empty() ? Path() : (m_folder / pathFromText(text)).lexically_normal();
    }

    void transfer(QJsonValue& json, QFormat& value)
    {
        std::string text = value.text();
        transfer(json, text);
        value = text == QFormat::index().text() ? QFormat::index() : QFormat::parseFor(text, true);
    }

    void transferName(QJsonValue& json, auto& value, const auto& names)
    {
        std::string text = names[value];
        transfer(json, text);
        require(names.find(text).has_value(), fmt::format("one of {}", fmt::join(names.names, ", ")).c_str());
        value = *names.find(text);
    }

    void transfer(QJsonValue& json, Method& value) { transferName(json, value, methodNames); }
    void transfer(QJsonValue& json, Task& value) { transferName(json, value, taskNames); }
    void transfer(QJsonValue& json, Profile& value) { transferName(json, value, profileNames); }

    template <class T>
    void transfer(QJsonValue& json, std::optional<T>& value)
    {
        if (m_reading && !json.isNull())
            value.emplace();
        if (value)
            transfer(json, *value);
        else
            json = QJsonValue::Null;
    }

    template <class T>
    void transfer(QJsonValue& json, std::vector<T>& values)
    {
        require(!m_reading || json.isArray(), "a list");
        QJsonArray array = json.toArray();
        if (m_reading)
            values.assign(array.size(), T{});
        for (qsizetype i = 0; i < std::ssize(values); ++i) {
            QJsonValue item = array.at(i);
            transfer(item, values[i]);
            if (!m_reading)
                array.append(item);
        }
        json = array;
    }

    template <class T>
    void transfer(QJsonValue& json, std::map<std::string, T>& values)
    {
        for (const QString& key : json.toObject().keys())
            values[key.toStdString()];
        asObject(json, [&](Json inner) {
            for (auto& [key, value] : values)
                inner(key, value);
        });
    }

    QJsonObject& m_object;
    bool m_reading;
    const Path& m_folder;
    std::string m_where;
};

bool isWidth(int bits)
{
    return bits == 8 || bits == 16;
}

bool isWeightWidth(int bits)
{
    return bits == 4 || isWidth(bits);
}

void requireTensorFormats(Json& json, const FormatMap& formats)
{
    for (const auto& [layer, format] : formats)
        json.require(format.bits >= 8, "tensors of at least 8 bits");
}

void fields(Json& json, DataSource& source)
{
    json("paths", source.paths);
    json("labels", source.labels);
    json("raw_type", source.rawType);
    json("hop", source.reading.hop);
    json("columns", source.reading.columns);
    json("target_columns", source.reading.targetColumns);
    json.require(source.reading.hop.value_or(1) > 0, "data whose hop is above 0");
}

void fields(Json& json, Preprocessing& preprocessing)
{
    json("scale", preprocessing.scale);
    json("mean", preprocessing.mean);
    json("std", preprocessing.deviation);
}

void fields(Json& json, Settings& settings)
{
    json("method", settings.method);
    json("profile", settings.profile);
    json("bits", settings.activationBits);
    json("weight_bits", settings.weightBits);
    json("io_bits", settings.ioBits);
    json("per_tensor", settings.perTensor);
    json("bits_given", settings.activationBitsGiven);
    json("weight_bits_given", settings.weightBitsGiven);
    json.require(isWidth(settings.activationBits) && isWeightWidth(settings.weightBits) &&
                     isWidth(settings.ioBits.value_or(8)),
                 "8 or 16 bits wide");
}

void fields(Json& json, Overrides& overrides)
{
    json("outputs", overrides.outputs);
    requireTensorFormats(json, overrides.outputs);
    json("weights", overrides.weights);
    json("channel_shifts", overrides.channelShifts);
    for (const auto& [layer, shifts] : overrides.channelShifts)
        json.require(std::ranges::all_of(shifts, [](int shift) { return shift >= 0 && shift < 200; }),
                     "pins whose channel_shifts are from 0 to 199");
}

void fields(Json& json, Tuning& tuning)
{
    json("outputs", tuning.outputs);
    requireTensorFormats(json, tuning.outputs);
    json("weight_bits", tuning.weightBits);
    for (const auto& [layer, bits] : tuning.weightBits)
        json.require(isWeightWidth(bits), "4, 8 or 16 bits wide");
}

void fields(Json& json, Choices& choices)
{
    json("settings", choices.settings);
    json("overrides", choices.overrides);
    json("interface", choices.interface);
    requireTensorFormats(json, choices.interface);
    json("tuning", choices.tuning);
}

void fields(Json& json, NamedPlan& plan)
{
    json("name", plan.name);
    fields(json, plan.choices);
    json("calibration_settings", plan.measuredUnder);
    json("calibration_overrides", plan.measuredWith);
}

void fields(Json& json, FlashCorrection& correction)
{
    json("options", correction.options);
    json("bytes", correction.bytes);
}

void fields(Json& json, TunePoint& point)
{
    json("tuning", point.tuning);
    json("sqnr_db", point.sqnrDb);
    json("agreement_pct", point.agreementPct);
    json("flash_bytes", point.memory.flashBytes);
    json("ram_bytes", point.memory.ramBytes);
    json("wide_bytes", point.wideBytes);
    json("max_error", point.maxError);
    json("drop", point.drop);
}

void fields(Json& json, CalibrationSetup& setup)
{
    json("preprocessing", setup.preprocessing);
    json("settings", setup.settings);
    json("overrides", setup.overrides);
    json("columns", setup.columns);
}

void fields(Json& json, NodePlan& layer)
{
    json("format", layer.format);
    json.require(layer.format.bits >= 8, "a layer whose tensor has at least 8 bits");
    // One line for all channels keeps the file short and its diffs readable.
    std::string text = layer.weights.fractions.empty() ? ""
                                                       : fmt::format("{} bits, fraction bits {}", layer.weights.bits,
                                                                     fmt::join(layer.weights.fractions, " "));
    if (!text.empty() || json.isReading())
        json("weights", text);
    if (text.empty() || !json.isReading())
        return;
    std::istringstream words(text);
    std::string word;
    words >> layer.weights.bits >> word >> word >> word;
    for (std::int16_t fraction = 0; words >> fraction;)
        layer.weights.fractions.push_back(fraction);
    const auto isFraction = [](int fraction) { return std::abs(fraction) < 200; };
    json.require(isWeightWidth(layer.weights.bits) && words.eof() &&
                     std::ranges::all_of(layer.weights.fractions, isFraction),
                 "a layer whose weights read like \"8 bits, fraction bits 7 6\"");
}

void fields(Json& json, ProjectRecord& record)
{
    Project& project = record.project;
    json("model", project.modelPath);
    json("model_sha256", project.modelHash);
    json("input_shapes", project.importOptions.inputShapes);
    json("constants", project.importOptions.constants);
    json("cut_at", project.importOptions.outputs);
    json("state", project.importOptions.states);
    json("find_state", project.importOptions.findsState);
    json("front_end", project.importOptions.frontEnd);
    json("network_alone", project.importOptions.networkAlone);
    json("calibration_data", project.calibrationData);
    json("calibration_sha256", record.sideFileHash);
    json("calibrated_under", project.calibratedUnder);
    json("test_data", project.testData);
    json("preprocessing", project.preprocessing);
    fields(json, project.choices);
    json("task", project.task);
    json("class_names", project.classNames);
    json("class_names_file", project.classNamesFile);
    json("plans", project.plans);
    json("flash_correction", project.flashCorrection);
    json("trade_off", project.tradeOff);
    json("export", project.exportOptions);
    json("layers", record.layers);
    json("plan_hash", record.planHash);
    json("lowering", record.lowering);
}

} // namespace

std::string projectJson(const ProjectRecord& record, const Path& folder)
{
    QJsonObject object{{"binpoint", formatVersion}};
    Json json(object, false, folder);
    ProjectRecord copy = record;
    fields(json, copy);
    return QJsonDocument(object).toJson().toStdString();
}

ProjectRecord parseProjectJson(std::string_view text, const Path& folder)
{
    if (text.starts_with("version https://git-lfs"))
        refuse("this is only a Git LFS pointer; fetch the project with `git lfs pull`");
    QJsonObject object = parsedJson(text).object();
    const int version = object.value("binpoint").toInt();
    if (version < 1)
        refuse("it is not a Binpoint project");
    if (version > formatVersion)
        refuse("it has format version {}, from a newer Binpoint than this one, which reads up to {}; upgrade Binpoint",
               version, formatVersion);
    ProjectRecord record;
    Json json(object, true, folder);
    fields(json, record);
    if (record.lowering > latestLowering)
        refuse("its integers follow lowering {}, from a newer Binpoint than this one; upgrade Binpoint",
               record.lowering);
    return record;
}

} // namespace binpoint
