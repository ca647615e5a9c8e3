#pragma once

#include "model/base/files.h"
#include "model/data/dataset.h"
#include "model/data/number_type.h"
#include "model/import/tflite/tflite_file.h"

#include <QProcess>

#include <algorithm>
#include <cmath>

/// TFLite Micro: the limits that its kernels' sources show, and the programs that run it.
namespace binpoint::test {

/// Why some kernel set of TFLite Micro or of its Arduino library fails on the operator; else empty.
inline std::string limitBrokenBy(const tflite::TfliteFile& file, const tflite::schema::Operator& op)
{
    using enum tflite::schema::Code;
    using tflite::listOf;
    using tflite::schema::Type;
    const auto input = [&](int position) -> const auto&
    {
        return file.tensor(op.inputs()->Get(position));
    };
    const auto& result = file.tensor(op.outputs()->Get(0));
    const auto step = [](const auto& tensor) { return tflite::scalingsOf(tensor).at(0).scale; };
    const auto unless = [](bool holds, const char* what) { return holds ? "" : what; };
    const Shape shape = listOf(result.shape());
    const tflite::schema::Code code = file.code(op);
    if (code != RESHAPE && shape.size() > (code == BROADCAST_TO ? 5 : 4))
        return "too many axes";
    if (result.type() == Type::INT32)
        return unless(code != ADD && code != TRANSPOSE && code != GATHER, "int32");
    if (result.type() != Type::INT8)
        return {};
    switch (code) {
    case FULLY_CONNECTED:
        return unless(tflite::scalingsOf(input(1)).size() == 1, "a scale for each channel");
    case CONV_2D:
        return unless(input(0).shape()->Get(3) == input(1).shape()->Get(3), "groups");
    case DEPTHWISE_CONV_2D:
    case MAX_POOL_2D:
    case AVERAGE_POOL_2D:
        return unless(shape[0] == 1, "a batch");
    case TRANSPOSE:
        return unless(shape.size() != 2 || std::ranges::max(shape) < 65536, "a long axis");
    case TRANSPOSE_CONV: {
        const auto& options = *op.options_as_TransposedConv();
        const auto written = [&](int axis, int stride) {
            return (input(2).shape()->Get(axis) - 1) * stride + std::max(input(1).shape()->Get(axis), stride);
        };
        return unless(shape[1] == written(1, options.stride_y()) && shape[2] == written(2, options.stride_x()),
                      "another size than the kernel writes");
    }
    case HARD_SWISH:
        return unless(step(input(0)) < 128 * step(result), "a coarse input");
    case LOGISTIC:
    case TANH:
        return unless(step(input(0)) <= 1 && step(result) == (code == TANH ? 1.0F / 128 : 1.0F / 256), "its steps");
    default:
        return {};
    }
}

inline QStringList brokenLimits(const std::string& bytes)
{
    const tflite::TfliteFile file(bytes);
    QStringList broken;
    for (const auto* op : tflite::listOf(file.subgraph(0).operators()))
        if (const std::string cause = limitBrokenBy(file, *op); !cause.empty())
            broken.append(QString::fromStdString(file.operatorName(*op) + ": " + cause));
    return broken;
}

/// See docs/tflite.md for what they must do.
inline QStringList microPrograms()
{
    return qEnvironmentVariable("BINPOINT_TFLITE_MICRO").split(':', Qt::SkipEmptyParts);
}

inline std::string storedBytes(const tflite::schema::Tensor& port, std::span<const float> reals)
{
    if (port.type() == tflite::schema::Type::FLOAT32)
        return littleEndianBytes(std::vector(reals.begin(), reals.end()));
    if (port.type() == tflite::schema::Type::INT32)
        return littleEndianBytes(std::vector<std::int32_t>(reals.begin(), reals.end()));
    const auto [scale, zeroPoint] = tflite::scalingsOf(port).at(0);
    std::string bytes;
    for (const double real : reals) {
        const double stored = std::floor(real / scale + 0.5) + static_cast<double>(zeroPoint);
        bytes.push_back(static_cast<char>(static_cast<int>(std::clamp(stored, -128.0, 127.0))));
    }
    return bytes;
}

/// Takes one sample's values off the front of the bytes.
inline void appendReals(Array& reals, const tflite::schema::Tensor& port, std::string_view& bytes)
{
    const bool isFloat = port.type() == tflite::schema::Type::FLOAT32;
    const NumberType type = isFloat ? NumberType{} : NumberType{NumberType::Kind::Signed, 1};
    const tflite::Scaling scaling = isFloat ? tflite::Scaling{} : tflite::scalingsOf(port).at(0);
    const std::string_view own = bytes.substr(0, elementCount(tflite::listOf(port.shape())) * type.bytes);
    for (const float stored : decodeNumbers(own, type))
        reals.values.push_back((stored - static_cast<float>(scaling.zeroPoint)) * scaling.scale);
    bytes.remove_prefix(own.size());
}

/// The outputs as reals. Refuses with what the program said if it fails.
inline std::vector<Array> runMicro(const QString& program, const Path& model, const std::string& bytes,
                                   const Dataset& samples)
{
    const tflite::TfliteFile file(bytes);
    const std::vector<int> inputs = tflite::listOf(file.subgraph(0).inputs());
    const std::vector<int> ports = tflite::listOf(file.subgraph(0).outputs());
    writeFile(model, bytes);
    QProcess process;
    process.start(program, {QString::fromStdString(model.string())});
    for (int sample = 0; sample < samples.count; ++sample)
        for (int i = 0; i < std::ssize(inputs); ++i)
            process.write(QByteArray::fromStdString(storedBytes(file.tensor(inputs[i]), samples.sample(i, sample))));
    process.closeWriteChannel();
    if (!process.waitForFinished(-1) || process.exitStatus() != QProcess::NormalExit || process.exitCode() != 0)
        refuse("{} failed: {}", program.toStdString(), process.readAllStandardError().toStdString());
    const std::string written = process.readAllStandardOutput().toStdString();
    std::string_view rest = written;
    std::vector<Array> outputs(ports.size());
    for (int sample = 0; sample < samples.count; ++sample)
        for (std::size_t i = 0; i < ports.size(); ++i)
            appendReals(outputs[i], file.tensor(ports[i]), rest);
    return outputs;
}

} // namespace binpoint::test
