#include "model/compose/spectra.h"

#include "model/base/error.h"
#include "model/base/limits.h"

#include <bit>
#include <cmath>
#include <numbers>

namespace binpoint {
namespace {

constexpr double slaneyKnee = 15; // 1 kHz
const double slaneyStep = std::log(6.4) / 27;

double toMel(double hertz, bool slaney)
{
    if (!slaney)
        return 1127 * std::log1p(hertz / 700);
    return hertz < 1000 ? hertz * slaneyKnee / 1000 : slaneyKnee + std::log(hertz / 1000) / slaneyStep;
}

double toHertz(double mel, bool slaney)
{
    if (!slaney)
        return 700 * std::expm1(mel / 1127);
    return mel < slaneyKnee ? mel * 1000 / slaneyKnee : 1000 * std::exp((mel - slaneyKnee) * slaneyStep);
}

void checkFrameLength(int length)
{
    if (length < 1 || length > limits::transformLength)
        refuse("a frame has 1 to {} samples, not {}", limits::transformLength, length);
}

} // namespace

std::vector<float> namedWindow(const std::string& name, int length, bool periodic)
{
    using Formula = double (*)(double angle);
    static const std::map<std::string, Formula> formulas{
        {"hann", [](double angle) { return 0.5 - 0.5 * std::cos(angle); }},
        {"hamming", [](double angle) { return 0.54 - 0.46 * std::cos(angle); }},
        {"blackman", [](double angle) { return 0.42 - 0.5 * std::cos(angle) + 0.08 * std::cos(2 * angle); }},
        {"bartlett", [](double angle) { return 1 - std::abs(angle / std::numbers::pi - 1); }},
        {"povey", [](double angle) { return std::pow(0.5 - 0.5 * std::cos(angle), 0.85); }},
        {"boxcar", [](double) { return 1.0; }}};
    checkFrameLength(length);
    const auto found = formulas.find(name == "hanning"                         ? "hann"
                                     : name == "rectangular" || name == "ones" ? "boxcar"
                                                                               : name);
    if (found == formulas.end())
        refuse("the window '{}' is not known; there are hann, hamming, blackman, bartlett, povey and boxcar", name);
    std::vector<float> window(length, 1);
    for (int i = 0; i < length && length > 1; ++i)
        window[i] = static_cast<float>(found->second(2 * std::numbers::pi * i / (periodic ? length : length - 1)));
    return window;
}

std::vector<float> tensorFlowWindow(const std::string& name, int length)
{
    return namedWindow(name, length, length % 2 == 0);
}

std::vector<float> centredIn(std::vector<float> window, int length)
{
    checkFrameLength(length);
    if (std::ssize(window) > length)
        refuse("a window of {} samples is longer than the transform's {}", window.size(), length);
    window.insert(window.begin(), (length - window.size()) / 2, 0);
    window.resize(length);
    return window;
}

int nextPowerOfTwo(int length)
{
    checkFrameLength(length);
    return static_cast<int>(std::bit_ceil(static_cast<unsigned>(length)));
}

std::shared_ptr<const Array> melWeights(const MelBands& mel, int bins)
{
    using enum MelBands::Triangles;
    checkFrameLength(bins);
    if (mel.count < 1 || mel.count > limits::bands)
        refuse("there are 1 to {} mel bands, not {}", limits::bands, mel.count);
    if (!(mel.low >= 0 && mel.low < mel.high && mel.binWidth > 0))
        refuse("mel bands cannot run from {} to {} Hz", mel.low, mel.high);
    const double low = toMel(mel.low, mel.slaneyScale);
    const double step = (toMel(mel.high, mel.slaneyScale) - low) / (mel.count + 1);
    const auto hertzAt = [&](int corner) {
        return corner == 0 ? mel.low : toHertz(low + corner * step, mel.slaneyScale);
    };
    const auto cornerAt = [&](int corner) {
        return mel.triangles == InMel     ? low + corner * step
               : mel.triangles == InHertz ? hertzAt(corner)
                                          : std::floor(hertzAt(corner) / mel.binWidth);
    };
    Array weights{{mel.count, bins}, std::vector<float>(static_cast<std::size_t>(mel.count) * bins)};
    for (int band = 0; band < mel.count; ++band) {
        const auto [left, centre, right] = std::array{cornerAt(band), cornerAt(band + 1), cornerAt(band + 2)};
        const double height = mel.equalArea ? 2 / (hertzAt(band + 2) - hertzAt(band)) : 1;
        for (int bin = std::max(mel.firstBin, 0); bin < bins && bin <= mel.lastBin; ++bin) {
            const double at = mel.triangles == InMel     ? toMel(bin * mel.binWidth, mel.slaneyScale)
                              : mel.triangles == InHertz ? bin * mel.binWidth
                                                         : bin;
            if (at >= left && at < right)
                weights.values[band * bins + bin] = static_cast<float>(
                    height * (at < centre ? (at - left) / (centre - left) : (right - at) / (right - centre)));
        }
    }
    return std::make_shared<const Array>(std::move(weights));
}

void takeDecibels(op::Spectrum& spectrum, double floor, double reference)
{
    spectrum.floor = static_cast<float>(floor);
    spectrum.logGain = static_cast<float>(10 / std::numbers::ln10);
    spectrum.logTerm = static_cast<float>(-10 * std::log10(std::max(std::abs(reference), floor)));
}

NodeId peakOf(Builder& builder, NodeId x)
{
    const NodeId peak = builder.reduce(op::Reduce::Kind::Max, x, {1, 2}, true);
    return peak == x ? x : builder.setPart(peak, "peak");
}

NodeId withinRangeOfPeak(Builder& builder, NodeId x, float range)
{
    const NodeId floor = builder.setPart(builder.sum(peakOf(builder, x), builder.scalar(-range)), "floor");
    return builder.binary(op::Binary::Kind::Maximum, x, floor);
}

Array cosineTransform(int count, int length)
{
    if (count < 1 || count > length || length > limits::bands)
        refuse("{} bands cannot give {} coefficients", length, count);
    Array rows{{count, length}};
    for (int k = 0; k < count; ++k)
        for (int n = 0; n < length; ++n)
            rows.values.push_back(static_cast<float>(std::sqrt((k == 0 ? 1.0 : 2.0) / length) *
                                                     std::cos(std::numbers::pi * k * (n + 0.5) / length)));
    return rows;
}

NodeId realTransform(Builder& builder, NodeId x, int length)
{
    checkFrameLength(length);
    Shape shape = builder.shape(x);
    if (shape.empty())
        refuse("a Fourier transform needs an axis");
    const op::Spectrum spectrum{
        .hop = shape.back(), .window = std::vector<float>(std::min(shape.back(), length), 1), .length = length};
    const NodeId bins = builder.add(spectrum, {builder.reshape(x, {builder[x].size() / shape.back(), shape.back()})});
    shape.back() = spectrum.bins();
    shape.push_back(2);
    return builder.reshape(bins, shape);
}

NodeId withMirroredBins(Builder& builder, NodeId bins, int length)
{
    std::vector<int> places = identityOrder(length);
    Array signs{{length, 2}, std::vector<float>(2 * places.size(), 1)};
    for (int k = length / 2 + 1; k < length; ++k) {
        places[k] = length - k;
        signs.values[2 * k + 1] = -1;
    }
    return builder.product(builder.gather(bins, places, -2), builder.constant(std::move(signs)));
}

void markFrontEnd(Builder& builder, NodeId first)
{
    for (NodeId id = first; id < builder.nextId(); ++id)
        builder.setFrontEnd(id);
}

} // namespace binpoint
