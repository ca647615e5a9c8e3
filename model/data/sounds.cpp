#include "model/data/sounds.h"

#include "model/base/audience.h"
#include "model/base/error.h"
#include "model/base/limits.h"
#include "model/data/labels.h"

#include <QFile>
#include <QFileInfo>
#include <QRegularExpression>
#include <cmath>
#include <map>
#include <numeric>
#include <sndfile.hh>
#include <soxr.h>

namespace binpoint {
namespace {

constexpr float loudestSample = 1 - 0x1p-24F;

bool endsEarly(SndfileHandle& file)
{
    static const QRegularExpression complaint("data : \\d+ \\(should be");
    std::array<char, 4096> log{};
    file.command(SFC_GET_LOG_INFO, log.data(), log.size());
    return QString::fromLatin1(log.data()).contains(complaint);
}

std::vector<float> mixedDown(SndfileHandle& file)
{
    constexpr sf_count_t block = 4096;
    const int channels = file.channels();
    std::vector<float> mixed;
    std::vector<float> frames(block * channels);
    for (sf_count_t count = 0; (count = file.readf(frames.data(), block)) > 0;)
        for (auto frame = frames.begin(); count-- > 0; frame += channels)
            mixed.push_back(std::reduce(frame, frame + channels) / static_cast<float>(channels));
    return mixed;
}

std::vector<float> resampled(const std::vector<float>& samples, int from, int to)
{
    std::vector<float> result((std::ssize(samples) * to + from - 1) / from);
    if (const soxr_error_t error = soxr_oneshot(from, to, 1, samples.data(), samples.size(), nullptr, result.data(),
                                                result.size(), nullptr, nullptr, nullptr, nullptr))
        refuse("it cannot be brought from {} to {} Hz: {}", from, to, error);
    return result;
}

class ClipCutter {
public:
    explicit ClipCutter(const WantedSamples& wanted)
        : m_wanted(wanted), m_rate(wanted.sampleRate), m_hop(wanted.reading.hop ? wanted.reading.hop
                                                             : wanted.callHop   ? wanted.callHop
                                                                                : wanted.usual.hop)
    {
    }

    /// Gives how many samples the file made.
    int add(const ListedFile& file)
    {
        Sound sound = readSound(file.path, m_wanted.sampleRate);
        if (m_rate != 0 && sound.rate != m_rate)
            refuse(
                "it has {} Hz and earlier files have {}, but the model does not say what it takes; give all its rate",
                sound.rate, m_rate);
        m_rate = sound.rate;
        const std::ptrdiff_t length = std::ssize(sound.samples);
        const std::ptrdiff_t size = m_wanted.size();
        const auto noteIf = [&](bool holds, const std::string& text) {
            if (holds)
                m_notes[text].push_back(file.name);
        };
        noteIf(sound.channels > 1, "had their channels mixed down");
        noteIf(sound.fileRate != sound.rate,
               fmt::format("were resampled from {} to {} Hz", sound.fileRate, sound.rate));
        noteIf(sound.wasClipped, "had values beyond -1 and 1, which were clipped");
        noteIf(sound.isCutShort, "end before their headers say, and may be damaged");
        noteIf(!m_hop && length > size, fmt::format("were cut to {} samples; for all their windows, give a hop {}",
                                                    size, advice("with --hop", "under File > Data")));
        const std::ptrdiff_t count = m_hop && length > size ? (length - size) / *m_hop + 1 : 1;
        requireRoomFor(std::ssize(m_samples.values) + count * size);
        sound.samples.resize(std::max(length, size));
        for (std::ptrdiff_t window = 0; window < count; ++window)
            std::copy_n(sound.samples.begin() + window * m_hop.value_or(0), size, std::back_inserter(m_samples.values));
        return static_cast<int>(count);
    }

    Samples finish() &&
    {
        for (const auto& [text, names] : m_notes)
            m_samples.notices.push_back(names[0].empty()
                                            ? "1 file(s) " + text
                                            : fmt::format("{} file(s) {} ({})", names.size(), text, fewNames(names)));
        if (m_wanted.sampleRate == 0)
            m_samples.notices.push_back(fmt::format(
                "the model does not say its rate, so the sound stays at {} Hz{}", m_rate,
                m_wanted.takesSpectrum ? "" : "; if it takes features rather than samples, give its front end"));
        m_samples.secondsApart = 1.0 * m_hop.value_or(0) / m_rate;
        return std::move(m_samples);
    }

private:
    const WantedSamples& m_wanted;
    int m_rate;
    std::optional<int> m_hop;
    Samples m_samples;
    std::map<std::string, std::vector<std::string>> m_notes; ///< the files that each is true of
};

} // namespace

bool isSound(const Path& path)
{
    return QStringList{"wav", "wave", "flac"}.contains(QFileInfo(path).suffix(), Qt::CaseInsensitive);
}

bool holdsSound(const Path& path)
{
    return QFileInfo(path).isDir() ? !listFiles({path}, isSound).empty() : isSound(path);
}

Sound readSound(const Path& path, int rate)
{
    constexpr int mostChannels = 64;
    constexpr int highestRate = 1'000'000;
    requireReadable(path);
    QFile opened(path);
    if (!opened.open(QIODevice::ReadOnly))
        refuse("it cannot be read: {}", opened.errorString().toStdString());
    if (opened.size() == 0)
        refuse("the file is empty");
    SndfileHandle file(opened.handle(), false);
    if (file.error() != SF_ERR_NO_ERROR)
        refuse("it is no sound file, or a damaged one: {}", file.strError());
    Sound sound{.rate = rate > 0 ? rate : file.samplerate(),
                .fileRate = file.samplerate(),
                .channels = file.channels(),
                .isCutShort = endsEarly(file)};
    if (sound.channels > mostChannels || std::max(sound.rate, sound.fileRate) > highestRate ||
        static_cast<double>(file.frames()) * std::max(1.0, 1.0 * sound.rate / sound.fileRate) > limits::soundSamples)
        refuse("a recording may have {} channels, {} Hz and {} samples, and this is past that", mostChannels,
               highestRate, limits::soundSamples);
    sound.samples = mixedDown(file);
    if (sound.samples.empty())
        refuse("it holds no sound");
    if (!std::ranges::all_of(sound.samples, [](float sample) { return std::isfinite(sample); }))
        refuse("it holds NaN or infinity");
    sound.isCutShort = sound.isCutShort || std::ssize(sound.samples) < file.frames();
    sound.wasClipped = std::ranges::max(sound.samples) > 1 || std::ranges::min(sound.samples) < -1;
    if (sound.rate != sound.fileRate)
        sound.samples = resampled(sound.samples, sound.fileRate, sound.rate);
    for (float& sample : sound.samples)
        sample = std::clamp(sample, -1.0F, loudestSample);
    return sound;
}

Samples readSounds(const std::vector<Path>& paths, const WantedSamples& wanted)
{
    if (withoutOnes(wanted.shape).size() != 1)
        refuse("input '{}' takes {}, which is not sound itself; name the front end that the model was trained with {}",
               wanted.input, describe(wanted.shape), advice("in --front-end", "as the Data dialog's Front end"));
    const std::vector<ListedFile> files = listFiles(paths, isSound);
    std::vector<std::string> notices;
    const std::vector<std::string> classes = subfolderClasses(files, notices);
    std::vector<std::string> classBySample;
    ClipCutter cutter(wanted);
    for (std::size_t i = 0; i < files.size(); ++i) {
        const int count = inFile(files[i], [&] { return cutter.add(files[i]); });
        if (!classes.empty())
            classBySample.insert(classBySample.end(), count, classes[i]);
    }
    Samples samples = std::move(cutter).finish();
    std::ranges::move(notices, std::back_inserter(samples.notices));
    samples.labels = labelsOf(classBySample);
    samples.isSequence = files.size() == 1 && std::ssize(samples.values) > wanted.size();
    return samples;
}

} // namespace binpoint
