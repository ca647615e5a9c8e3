#include "model/sim/spectrum_kernels.h"

#include <numeric>
#include <unsupported/Eigen/FFT>

namespace binpoint {
namespace {

/// Windowed, and filled with zeros.
std::vector<double> realFrame(const op::Spectrum& spectrum, std::span<const float> row, int start)
{
    const int size = static_cast<int>(spectrum.window.size());
    const auto sample = [&](int place) {
        const int at = spectrum.sampleAt(place, static_cast<int>(row.size()));
        return at < 0 ? 0.0 : row[at];
    };
    std::vector<double> frame(spectrum.length);
    for (int i = 0; i < size; ++i)
        frame[i] = sample(start + i);
    const double mean = spectrum.removesMean ? std::reduce(frame.begin(), frame.end()) / size : 0;
    double before = (spectrum.emphasisSpansFrames ? sample(start - 1) : frame[0]) - mean;
    for (int i = 0; i < size; ++i) {
        const double now = frame[i] - mean;
        const bool isBehindEnd = spectrum.emphasisSpansFrames && start + i >= std::ssize(row);
        frame[i] = isBehindEnd ? 0 : (now - spectrum.emphasis * before) * spectrum.window[i];
        before = now;
    }
    return frame;
}

double noiseIn(const op::Spectrum& spectrum, const std::vector<double>& frame)
{
    if (spectrum.roundingNoise == 0)
        return 0;
    const auto [least, most] = std::ranges::minmax(frame);
    const double peak = std::max(-least, most) / spectrum.windowPeak();
    return std::isnormal(peak)
               ? spectrum.roundingNoise * std::pow(std::ldexp(spectrum.windowPeak(), std::ilogb(peak) + 1), 2)
               : 0;
}

float finishedLevel(const op::Spectrum& spectrum, double level)
{
    level = std::max<double>(level + spectrum.offset, spectrum.floor);
    return static_cast<float>(spectrum.takesLog()  ? spectrum.logGain * std::log(level) + spectrum.logTerm
                              : spectrum.takesRoot ? std::sqrt(level)
                                                   : level);
}

/// Gives the end of what it wrote.
float* writeFrame(const op::Spectrum& spectrum, const std::vector<std::int32_t>& runs, const std::vector<double>& frame,
                  float* out)
{
    using Kind = op::Spectrum::Kind;
    thread_local Eigen::FFT<double> transform({}, Eigen::FFT<double>::HalfSpectrum);
    std::vector<std::complex<double>> bins;
    transform.fwd(bins, frame);
    const double noise = noiseIn(spectrum, frame);
    std::vector<double> levels;
    levels.reserve(bins.size());
    for (const std::complex<double> bin : bins) {
        const double power = bin.real() * bin.real() + bin.imag() * bin.imag();
        levels.push_back(spectrum.kind == Kind::Power ? power + noise : std::sqrt(power));
        if (spectrum.kind == Kind::Complex) {
            *out++ = static_cast<float>(bin.real());
            *out++ = static_cast<float>(bin.imag());
        } else if (!spectrum.bands) {
            *out++ = finishedLevel(spectrum, levels.back());
        }
    }
    for (std::size_t band = 0; 2 * band < runs.size(); ++band) {
        const auto first = levels.begin() + runs[2 * band];
        *out++ = finishedLevel(spectrum,
                               std::inner_product(first, first + runs[2 * band + 1],
                                                  &spectrum.bands->values[band * levels.size() + runs[2 * band]], 0.0));
    }
    return out;
}

} // namespace

FloatSimulator::Kernel floatSpectrumKernel(const Graph& graph, NodeId id)
{
    const op::Spectrum& spectrum = *graph[id].as<op::Spectrum>();
    const bool hasBands = spectrum.bands && spectrum.kind != op::Spectrum::Kind::Complex;
    return
        [spectrum, runs = hasBands ? bandRunsOf(spectrum.bands->values, spectrum.bins()) : std::vector<std::int32_t>(),
         shape = graph[graph[id].inputs[0]].shape,
         frames = graph[id].shape[1]](std::span<const float* const> in, std::span<float> out) {
            float* next = out.data();
            for (std::ptrdiff_t row = 0; row < shape[0]; ++row)
                for (int frame = 0; frame < frames; ++frame)
                    next = writeFrame(spectrum, runs,
                                      realFrame(spectrum, std::span(in[0] + row * shape[1], shape[1]),
                                                frame * spectrum.hop - spectrum.padBefore),
                                      next);
        };
}

} // namespace binpoint
