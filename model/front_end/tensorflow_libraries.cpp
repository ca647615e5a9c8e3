#include "model/base/limits.h"
#include "model/front_end/libraries.h"

#include <cmath>
#include <numbers>

namespace binpoint::front_end {
namespace {

Array tensorFlowCepstrum(int count, int bands)
{
    return scaledRows(cosineTransform(count, bands), [](int k) { return k == 0 ? std::numbers::sqrt2 : 1; });
}

/// As its operators in C++ choose it.
int firstBinAbove(double hertz, double binWidth)
{
    return static_cast<int>(std::clamp<double>(1.5 + hertz / binWidth, 0, limits::transformLength));
}

/// The micro front end's layers after its bands, in the units of its logarithm's operand.
class NoiseControl {
public:
    NoiseControl(Arguments& arguments, float unit) : m_unit(unit)
    {
        // The library keeps these in 14 fraction bits.
        const auto share = [&](const char* name, double fallback, const QJsonArray& alternatives = {}) {
            const double value = arguments.number(name, fallback, alternatives);
            if (value < 0 || value > 1)
                refuse("\"{}\" should be from 0 to 1", name);
            return static_cast<float>(std::floor(value * 0x1p14) * 0x1p-14);
        };
        m_smoothing = {share("even_smoothing", 0.025), share("odd_smoothing", 0.06)};
        m_leastShare = share("min_signal_remaining", 0.05, {0.4, 1});
        m_controlsGain = arguments.flag("enable_pcan", true);
        m_strength = static_cast<float>(arguments.number("pcan_strength", 0.95));
        m_offset = static_cast<float>(arguments.number("pcan_offset", 80));
        m_largestGain = static_cast<float>(INT16_MAX / std::exp2(arguments.number("gain_bits", 21)));
        m_takesLog = arguments.flag("enable_log", true);
        m_logGain = static_cast<float>(std::exp2(arguments.number("scale_shift", 6)));
        m_divisor = static_cast<float>(arguments.number("out_scale", 1, {25.6}));
        m_divides = arguments.choice("out_type", {"uint16", "float32"}) == "uint16" && m_divisor > 1 &&
                    m_divisor == std::floor(m_divisor);
        if (!(m_divisor > 0 && m_strength > 0 && std::isnormal(m_largestGain) && std::isnormal(m_logGain)))
            refuse("\"out_scale\", \"pcan_strength\", \"gain_bits\" or \"scale_shift\" is out of range");
    }

    NodeId operator()(Builder& builder, NodeId bands, bool carriesState) const
    {
        const NodeId first = bands;
        const NodeId noise = builder.setPart(noiseIn(builder, bands, carriesState), "noise");
        const NodeId least = builder.product(bands, builder.scalar(m_leastShare));
        NodeId x = builder.setPart(builder.binary(op::Binary::Kind::Maximum, builder.difference(bands, noise), least),
                                   "signal");
        x = builder.unary(m_controlsGain ? controlled(builder, x, noise)
                                         : builder.product(x, builder.scalar(1 / m_unit)),
                          {Curve::Kind::Floor});
        x = m_takesLog ? builder.clamp(x, 1 / m_unit) : builder.clamp(x, 0, UINT16_MAX);
        for (NodeId id = first; id < builder.nextId(); ++id)
            builder.setSquared(id);
        x = m_takesLog
                ? builder.unary(
                      x, {.kind = Curve::Kind::Log, .operandScale = m_unit, .resultScale = m_logGain / m_divisor})
                : builder.product(x, builder.scalar(1 / m_divisor));
        return m_divides ? builder.unary(builder.sum(x, builder.scalar(0.5F / m_divisor)), {Curve::Kind::Floor}) : x;
    }

private:
    NodeId noiseIn(Builder& builder, NodeId bands, bool carriesState) const
    {
        const Shape shape = builder.shape(bands);
        const Shape row{1, shape[2]};
        Array fresh{row};
        Array kept{row};
        for (int band = 0; band < shape[2]; ++band) {
            fresh.values.push_back(m_smoothing[band % 2]);
            kept.values.push_back(1 - fresh.values.back());
        }
        // An average stays below what it averages, which ranges that are worked out without data cannot see.
        const op::Spectrum& spectrum = *builder[bands].as<op::Spectrum>();
        const float loudest = spectrum.windowPeak() * static_cast<float>(spectrum.length);
        const NodeId start =
            carriesState ? builder.add(op::CallState{row}, {}) : builder.constant({row, std::vector<float>(shape[2])});
        const NodeId freshShares = builder.constant(fresh);
        const NodeId keptShares = builder.constant(kept);
        builder.beginLoop({shape[1]});
        const NodeId before = builder.add(op::LoopState{}, {start});
        const NodeId added = builder.product(builder.add(op::StepInput{}, {bands}), freshShares);
        const NodeId now = builder.clamp(builder.sum(builder.product(before, keptShares), added), 0, loudest);
        builder.setNext(before, now);
        const NodeId noise = builder.add(op::StepOutput{}, {now});
        builder.endLoop();
        if (carriesState)
            builder.setNext(start, now);
        return noise;
    }

    /// With q four times the ratio of signal to noise: q^2 up to 8, and its tangent from there on.
    NodeId controlled(Builder& builder, NodeId signal, NodeId noise) const
    {
        const NodeId raised =
            builder.clamp(builder.sum(noise, builder.scalar(m_offset)), std::pow(m_largestGain, -1 / m_strength));
        const NodeId gain = builder.setPart(
            builder.unary(raised, {.kind = Curve::Kind::Power, .alpha = -m_strength, .resultScale = 4}), "gain");
        const NodeId q = builder.setPart(builder.product(signal, gain), "ratio");
        const NodeId bent = builder.clamp(q, 0, 8);
        return builder.product(bent, builder.difference(builder.sum(q, q), bent));
    }

    float m_unit;
    std::array<float, 2> m_smoothing{};
    float m_leastShare = 0;
    bool m_controlsGain = false;
    float m_strength = 0;
    float m_offset = 0;
    float m_largestGain = 0;
    bool m_takesLog = false;
    float m_logGain = 0;
    float m_divisor = 0;
    bool m_divides = false; ///< in whole numbers
};

} // namespace

Recipe tensorFlowSignal(Arguments& arguments)
{
    const int rate = arguments.count("sample_rate", 8000);
    const int size = arguments.count("frame_length", {}, {255, 256, rate / 40, rate * 3 / 100, rate / 25});
    Recipe recipe{{.hop = arguments.count("frame_step", {}, {size / 2, rate / 100, rate / 50}),
                   .window = tensorFlowWindow(readWindowName(arguments, "window_fn", "hann"), size),
                   .length = arguments.count("fft_length", nextPowerOfTwo(size), {size}),
                   .kind = readPower(arguments, 1),
                   .sampleRate = rate}};
    op::Spectrum& spectrum = recipe.spectrum;
    spectrum.window.resize(std::min(size, spectrum.length));
    recipe.pad = [size, padsEnd = arguments.flag("pad_end", false)](op::Spectrum& padded, int samples) {
        const int taken = static_cast<int>(padded.window.size());
        padded.padAfter = padsEnd ? (samples - 1) / padded.hop * padded.hop + taken - samples : taken - size;
    };
    if (arguments.given().value("num_mel_bins").isNull())
        arguments.ignore("num_mel_bins");
    else
        spectrum.bands = melWeights({.count = arguments.count("num_mel_bins", 20, {32, 40, 64, 80}),
                                     .low = arguments.number("lower_edge_hertz", 125, {0, 20, 60, 80}),
                                     .high = arguments.number("upper_edge_hertz", 3800, {4000, 7500, 7600, rate / 2}),
                                     .binWidth = rate / 2.0 / (spectrum.bins() - 1),
                                     .firstBin = 1},
                                    spectrum.bins());
    readLog(arguments, recipe, {}, 80);
    if (arguments.has("num_mfccs"))
        appendTransform(recipe, tensorFlowCepstrum(arguments.count("num_mfccs", {}),
                                                   spectrum.bands ? spectrum.bands->shape[0] : spectrum.bins()));
    else
        arguments.ignore("num_mfccs");
    return recipe;
}

Recipe tensorFlowMfcc(Arguments& arguments)
{
    const int rate = arguments.count("sample_rate", {});
    const int size = arguments.count("window_size", {}, {rate / 40, rate * 3 / 100, rate / 25});
    if (!arguments.flag("magnitude_squared", false))
        refuse("\"magnitude_squared\" must be true: the operator takes the root of what it is given");
    Recipe recipe{{.hop = arguments.count("stride", {}, {rate / 100, rate / 50}),
                   .window = namedWindow("hann", size, true),
                   .length = nextPowerOfTwo(size),
                   .kind = op::Spectrum::Kind::Magnitude,
                   .floor = 1e-12F,
                   .logGain = 1,
                   .sampleRate = rate}};
    MelBands mel{.count = arguments.count("filterbank_channel_count", 40),
                 .low = arguments.number("lower_frequency_limit", 20),
                 .high = arguments.number("upper_frequency_limit", 4000, {rate / 2}),
                 .binWidth = 1.0 * rate / recipe.spectrum.length};
    mel.firstBin = firstBinAbove(mel.low, mel.binWidth);
    recipe.spectrum.bands = melWeights(mel, recipe.spectrum.bins());
    appendTransform(recipe, tensorFlowCepstrum(arguments.count("dct_coefficient_count", 13), mel.count));
    return recipe;
}

Recipe microFrontEnd(Arguments& arguments)
{
    // What the rounding in a 16-bit transform leaves in a bin, in its own squared steps.
    constexpr float noiseOfBin = 0.5F;
    for (const auto& [name, only] : std::initializer_list<std::pair<const char*, QJsonValue>>{
             {"left_context", 0}, {"right_context", 0}, {"frame_stride", 1}, {"zero_padding", false}})
        arguments.require(name, only);
    arguments.ignore("smoothing_bits");
    const int rate = arguments.count("sample_rate", 16000);
    const auto samplesOf = [&](const char* name, int milliseconds, const QJsonArray& alternatives) {
        return static_cast<int>(std::min(std::int64_t{rate} * arguments.count(name, milliseconds, alternatives) / 1000,
                                         limits::tensorElements));
    };
    const int size = samplesOf("window_size", 25, {30});
    op::Spectrum spectrum{.hop = samplesOf("window_step", 10, {20}),
                          .length = nextPowerOfTwo(size),
                          .kind = op::Spectrum::Kind::Power,
                          .takesRoot = true,
                          .sampleRate = rate};
    for (int i = 0; i < size; ++i) // it takes whole samples, of 15 bits
        spectrum.window.push_back(
            static_cast<float>(8 * std::round(2048 - 2048 * std::cos(2 * std::numbers::pi * (i + 0.5) / size))));
    const auto length = static_cast<float>(spectrum.length);
    spectrum.roundingNoise = noiseOfBin * length * length * 0x1p-30F;
    MelBands mel{.count = arguments.count("num_channels", 32, {40}),
                 .low = arguments.number("lower_band_limit", 125),
                 .high = arguments.number("upper_band_limit", 7500),
                 .binWidth = 1.0 * rate / spectrum.length};
    mel.firstBin = firstBinAbove(mel.low, mel.binWidth);
    if (2 * mel.high >= rate)
        refuse("\"upper_band_limit\" must lie below half the sample rate");
    spectrum.bands = melWeights(mel, spectrum.bins());
    return {spectrum, {}, NoiseControl(arguments, length / 64)};
}

} // namespace binpoint::front_end
