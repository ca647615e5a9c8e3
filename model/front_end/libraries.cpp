#include "model/front_end/libraries.h"

#include <QRegularExpression>

namespace binpoint::front_end {
namespace {

void append(Recipe& recipe, std::function<NodeId(Builder&, NodeId)> layers)
{
    recipe.finish = [before = recipe.finish, layers = std::move(layers)](Builder& builder, NodeId x, bool carries) {
        return layers(builder, before ? before(builder, x, carries) : x);
    };
}

void readDecibels(Arguments& arguments, Recipe& recipe, const QJsonValue& topDb)
{
    const QJsonValue reference = arguments.value("ref", 1, {"max"});
    const QJsonValue range = arguments.value("top_db", topDb, {80, QJsonValue()});
    const double floor = arguments.number("amin", 1e-10);
    const bool followsPeak = reference == "max" || reference == "np.max";
    if ((!followsPeak && !reference.isDouble()) || (!range.isNull() && range.toDouble(-1) < 0) || floor <= 0)
        refuse("\"ref\" is a number or \"max\", \"top_db\" a number or null, and \"amin\" is above 0");
    takeDecibels(recipe.spectrum, floor, reference.toDouble(1));
    const auto depth = static_cast<float>(range.toDouble(unbounded));
    if (followsPeak)
        append(recipe, [depth](Builder& builder, NodeId x) {
            return builder.clamp(builder.difference(x, peakOf(builder, x)), -depth);
        });
    else if (!range.isNull())
        append(recipe, [depth](Builder& builder, NodeId x) {
            return builder.setPart(withinRangeOfPeak(builder, x, depth), "limited");
        });
}

} // namespace

const std::vector<Library>& libraries()
{
    static const std::vector<Library> table{
        {"librosa.feature.melspectrogram", librosaMel, "sr",
         R"({"n_fft": 512, "hop_length": 160, "n_mels": 40, "log": "db"})"},
        {"librosa.feature.mfcc", librosaCepstrum, "sr",
         R"({"n_fft": 512, "hop_length": 160, "n_mels": 40, "n_mfcc": 13})"},
        {"librosa.stft", librosaSpectrum, "sr", R"({"n_fft": 512, "hop_length": 160, "power": 1})"},
        {"torchaudio.transforms.MelSpectrogram", torchMel, "sample_rate",
         R"({"n_fft": 400, "hop_length": 200, "n_mels": 40, "log": "db"})"},
        {"torchaudio.transforms.MFCC", torchCepstrum, "sample_rate",
         R"({"n_fft": 400, "hop_length": 200, "n_mels": 40, "n_mfcc": 13})"},
        {"torchaudio.transforms.Spectrogram", torchSpectrum, "sample_rate", R"({"n_fft": 400, "hop_length": 200})"},
        {"torchaudio.compliance.kaldi.fbank", kaldiBands, "sample_frequency", R"({"num_mel_bins": 40})"},
        {"torchaudio.compliance.kaldi.mfcc", kaldiCepstrum, "sample_frequency", R"({"num_ceps": 13})"},
        {"python_speech_features.mfcc", speechFeaturesCepstrum, "samplerate", R"({"numcep": 13})"},
        {"python_speech_features.logfbank", speechFeaturesBands, "samplerate", R"({"nfilt": 26})"},
        {"tf.signal", tensorFlowSignal, "sample_rate",
         R"({"frame_length": 480, "frame_step": 320, "num_mel_bins": 40, "log": 1e-6})"},
        {"tf.raw_ops.Mfcc", tensorFlowMfcc, "sample_rate",
         R"({"window_size": 640, "stride": 320, "magnitude_squared": true, "dct_coefficient_count": 10})"},
        {"audio_microfrontend", microFrontEnd, "sample_rate",
         R"({"window_size": 30, "window_step": 20, "num_channels": 40})"}};
    return table;
}

op::Spectrum::Kind readPower(Arguments& arguments, int fallback)
{
    const double power = arguments.number("power", fallback, {1, 2});
    if (power != 1 && power != 2)
        refuse("\"power\" is {}, and only 1 and 2 are supported", power);
    return power == 1 ? op::Spectrum::Kind::Magnitude : op::Spectrum::Kind::Power;
}

std::string readWindowName(Arguments& arguments, const char* key, const char* fallback)
{
    static const QRegularExpression dressing("^.*\\.|_window$");
    const QJsonValue name = arguments.value(key, fallback, {"hann", "hamming", "boxcar"});
    if (!name.isString() && !name.isNull())
        refuse("\"{}\" should be a window's name", key);
    return name.toString("boxcar").remove(dressing).toStdString();
}

void readLog(Arguments& arguments, Recipe& recipe, const QJsonValue& fallback, const QJsonValue& topDb)
{
    const QJsonValue log = arguments.value("log", fallback, {"db", 1e-6, 1e-9, QJsonValue()});
    if (log == "db") {
        readDecibels(arguments, recipe, topDb);
    } else if (log.toDouble(-1) >= 0) {
        recipe.spectrum.offset = static_cast<float>(log.toDouble());
        recipe.spectrum.logGain = 1;
    } else if (!log.isNull()) {
        refuse("\"log\" is \"db\", or the number that is added before ln, such as 1e-6; not {}", jsonText(log));
    }
}

Array scaledRows(Array rows, const std::function<double(int)>& factorOf)
{
    for (int i = 0; i < std::ssize(rows.values); ++i)
        rows.values[i] = static_cast<float>(rows.values[i] * factorOf(i / rows.shape[1]));
    return rows;
}

void appendTransform(Recipe& recipe, Array rows)
{
    append(recipe, [rows = std::move(rows)](Builder& builder, NodeId x) {
        return builder.setPart(builder.dense(x, {rows}), "dct");
    });
}

} // namespace binpoint::front_end
