#include "tests/support/signal_cases.h"

#include "model/data/numpy.h"
#include "model/front_end/front_end.h"
#include "tests/support/paths.h"

#include <QDataStream>
#include <QTest>
#include <cmath>
#include <numbers>

namespace binpoint::test {
namespace {

/// With the SQNR that the corpus lists for the better of TFLite and onnxruntime.
const std::map<QString, double>& signalPeers()
{
    static const std::map<QString, double> peers{{"digits-mfcc", 35.0},        {"digits-mel", 36.8},
                                                 {"inside-keras-mel", 32.7},   {"inside-keras-stft", 33.0},
                                                 {"inside-tflite-rfft", 36.8}, {"inside-onnx-stft", 37.3},
                                                 {"motion-cnn", 33.1},         {"turbine-mlp", 43.5}};
    return peers;
}

} // namespace

void addSignalRows()
{
    QTest::addColumn<QString>("name");
    for (const auto& [name, peer] : signalPeers())
        QTest::newRow(qPrintable(name)) << name;
}

SignalCase::SignalCase(const QString& name) : peerSqnrDb(signalPeers().at(name))
{
    const Path folder = corpusPath("signals") / name.toStdString();
    ImportOptions options;
    if (std::filesystem::exists(folder / "front-end.json"))
        options.frontEnd = readFrontEnd(folder / "front-end.json");
    for (const char* file : {"model.keras", "model.tflite", "model.onnx"})
        if (std::filesystem::exists(folder / file))
            model = importRunnableModel(folder / file, options);
    const auto load = [&](const std::string& set) {
        const DataSource source =
            name == "motion-cnn"    ? DataSource{.paths = {corpusPath("signals/motion") / set}, .reading = {.hop = 32}}
            : name == "turbine-mlp" ? DataSource{.paths = {corpusPath("signals/turbine") / (set + ".csv")},
                                                 .reading = {.targetColumns = {"CO", "NOX"}}}
                                    : DataSource{.paths = {corpusPath("signals/digits") / set}};
        return loadDataset(source, *model.graph);
    };
    calibration = load("calib");
    test = load("test");
    expected = readNpy(folder / "expected.npy");
}

Project SignalCase::quantized(const Choices& choices) const
{
    return calibrated({.choices = choices}, model, calibration);
}

std::string wavBytes(const std::vector<float>& samples, int rate, int channels, int bits)
{
    QByteArray bytes;
    QDataStream file(&bytes, QIODevice::WriteOnly);
    file.setByteOrder(QDataStream::LittleEndian);
    file.setFloatingPointPrecision(QDataStream::SinglePrecision);
    const int size = static_cast<int>(samples.size()) * bits / 8;
    file.writeRawData("RIFF", 4);
    file << 36 + size;
    file.writeRawData("WAVEfmt ", 8);
    file << 16 << static_cast<qint16>(bits == 32 ? 3 : 1) << static_cast<qint16>(channels) << rate
         << rate * channels * bits / 8 << static_cast<qint16>(channels * bits / 8) << static_cast<qint16>(bits);
    file.writeRawData("data", 4);
    file << size;
    for (const float sample : samples) {
        const long whole = std::lround(std::ldexp(sample, bits - 1)) + (bits == 8 ? 128 : 0);
        for (int shift = 0; bits < 32 && shift < bits; shift += 8)
            file << static_cast<quint8>(whole >> shift);
        if (bits == 32)
            file << sample;
    }
    return bytes.toStdString();
}

std::vector<float> tone(double hertz, int rate, int length, double level)
{
    std::vector<float> samples(length);
    for (int i = 0; i < length; ++i)
        samples[i] = static_cast<float>(level * std::sin(2 * std::numbers::pi * hertz * i / rate));
    return samples;
}

} // namespace binpoint::test
