#include "model/program/rounding.h"
#include "model/sim/spectrum_kernels.h"

#include <bit>
#include <numeric>

namespace binpoint {

// The steps are those of spectrum_rule.h.
namespace {

struct Complex {
    std::int64_t re = 0;
    std::int64_t im = 0;

    Complex operator+(Complex other) const { return {re + other.re, im + other.im}; }
    Complex operator-(Complex other) const { return {re - other.re, im - other.im}; }
    Complex operator>>(int bits) const { return {re >> bits, im >> bits}; }
    Complex conjugate() const { return {re, -im}; }
    Complex timesMinusI() const { return {im, -re}; }
};

std::int64_t highPart(std::int64_t a, std::int64_t b)
{
    return a * b >> 16;
}

Complex turned(Complex x, const std::vector<std::int32_t>& turns, std::size_t k)
{
    const Complex turn{turns[2 * k], turns[2 * k + 1]};
    return {highPart(x.re, turn.re) - highPart(x.im, turn.im), highPart(x.re, turn.im) + highPart(x.im, turn.re)};
}

int widthOf(const std::vector<std::int64_t>& values)
{
    std::uint64_t bits = 1;
    for (const std::int64_t value : values)
        bits |= static_cast<std::uint64_t>(value < 0 ? ~value : value);
    return static_cast<int>(std::bit_width(bits));
}

std::int64_t fixedPoint(std::int64_t value, int shift)
{
    return rescale(value, std::clamp(shift, 0, Rescale::mostShift));
}

std::int64_t betweenEntries(const std::vector<std::int32_t>& table, std::uint64_t index, std::uint64_t fraction)
{
    return table[index] + highPart(table[index + 1] - table[index], static_cast<std::int64_t>(fraction % 65536));
}

Floating floatingFrom(std::uint64_t value, int exponent)
{
    const int excess = static_cast<int>(std::bit_width(value)) - 31;
    return value == 0 ? Floating{}
                      : Floating{static_cast<std::uint32_t>(excess > 0 ? value >> excess : value << -excess),
                                 exponent + excess};
}

bool operator<(Floating a, Floating b)
{
    return std::pair(a.exponent, a.mantissa) < std::pair(b.exponent, b.mantissa);
}

class FixedSpectrum {
public:
    FixedSpectrum(const Program& program, NodeId id)
        : m_spectrum(*(*program.graph)[id].as<op::Spectrum>()), m_arithmetic(program.arithmetic[id]),
          m_rule(std::get<SpectrumRule>(m_arithmetic.rule)), m_places(frequencyPlaces(m_rule.radices)),
          m_count(complexCount(m_spectrum.length))
    {
    }

    /// Gives the end of what it wrote.
    std::int32_t* writeFrame(std::span<const std::int32_t> row, int frame, std::int32_t* out) const
    {
        using Kind = op::Spectrum::Kind;
        const auto [samples, lift] = windowedFrame(row, frame * m_spectrum.hop - m_spectrum.padBefore);
        const std::int64_t noise = fixedPoint(m_rule.noise.mantissa, -m_rule.noise.exponent - 2 * widthOf(samples));
        std::vector<std::uint64_t> levels;
        for (const Complex bin : binsOf(samples)) {
            const auto power = static_cast<std::uint64_t>(bin.re * bin.re + bin.im * bin.im);
            if (m_spectrum.kind != Kind::Complex)
                levels.push_back(m_spectrum.kind == Kind::Power ? (power >> SpectrumRule::powerShift) + noise
                                                                : root(power));
            else
                for (const std::int64_t part : {bin.re, bin.im})
                    *out++ = element(fixedPoint(part * m_rule.multiplier, m_rule.shift + lift));
        }
        for (const std::uint64_t level : m_spectrum.bands && !levels.empty() ? bandsOf(levels) : levels)
            *out++ = element(finished(floatingFrom(level, m_spectrum.kind == Kind::Power ? -2 * lift : -lift)));
        return out;
    }

private:
    /// With the shift that it took.
    std::pair<std::vector<std::int64_t>, int> windowedFrame(std::span<const std::int32_t> row, int start) const
    {
        const int size = static_cast<int>(m_rule.window.size());
        const auto sample = [&](int place) {
            const int at = m_spectrum.sampleAt(place, static_cast<int>(row.size()));
            return at < 0 ? 0 : row[at];
        };
        // The sample before the frame stands last.
        std::vector<std::int64_t> x(size + 1, sample(m_spectrum.emphasisSpansFrames ? start - 1 : start));
        for (int i = 0; i < size; ++i)
            x[i] = sample(start + i);
        const int lift = m_rule.frameBits - widthOf(x);
        for (std::int64_t& value : x)
            value = lift < 0 ? value >> -lift : value << lift;
        const std::int64_t mean = m_spectrum.removesMean ? std::reduce(x.begin(), x.end() - 1) / size : 0;
        std::vector<std::int64_t> windowed(m_spectrum.length);
        for (int i = 0; i < size && !(m_spectrum.emphasisSpansFrames && start + i >= std::ssize(row)); ++i)
            windowed[i] = highPart(x[i] - mean - 2 * highPart(x[i == 0 ? size : i - 1] - mean, m_rule.emphasis),
                                   m_rule.window[i]);
        return {std::move(windowed), lift};
    }

    void butterfly(Complex* x, int radix, std::ptrdiff_t span, std::size_t j) const
    {
        const std::size_t stride = m_count / (span * radix);
        if (radix == 2) {
            std::tie(x[0], x[1]) = std::pair((x[0] + x[1]) >> 1, (x[0] - x[1]) >> 1);
        } else if (radix == 4) {
            const Complex even = x[0] + x[2 * span];
            const Complex odd = x[span] + x[3 * span];
            const Complex evenRest = x[0] - x[2 * span];
            const Complex oddRest = (x[span] - x[3 * span]).timesMinusI();
            for (std::size_t q = 0;
                 const Complex sum : {even + odd, evenRest + oddRest, even - odd, evenRest - oddRest}) {
                x[q * span] = j * q == 0 ? sum >> 2 : turned(sum, m_rule.turns, j * q * stride) >> 1;
                ++q;
            }
        } else {
            const int rest = static_cast<int>(std::bit_width(static_cast<unsigned>(radix - 1))) - 1;
            std::vector<Complex> sums(radix);
            for (int q = 0; q < radix; ++q)
                for (int r = 0; r < radix; ++r)
                    sums[q] =
                        sums[q] + (turned(x[r * span], m_rule.turns, q * (j + r * span) * stride % m_count) >> rest);
            for (int q = 0; q < radix; ++q)
                x[q * span] = sums[q];
        }
    }

    std::vector<Complex> binsOf(const std::vector<std::int64_t>& samples) const
    {
        std::vector<Complex> z(m_count);
        for (std::size_t i = 0; i < z.size(); ++i)
            z[i] = z.size() == samples.size() ? Complex{samples[i]} : Complex{samples[2 * i], samples[2 * i + 1]};
        for (int span = m_count; const int radix : m_rule.radices) {
            span /= radix;
            for (int block = 0; block < m_count; block += span * radix)
                for (int j = 0; j < span; ++j)
                    butterfly(&z[block + j], radix, span, j);
        }
        std::vector<Complex> bins(m_count + 1);
        bins.front() = {z[0].re + z[0].im};
        bins.back() = {z[0].re - z[0].im};
        for (int k = 1; k <= m_count / 2; ++k) {
            const Complex a = z[m_places[k]];
            const Complex b = z[m_places[m_count - k]].conjugate();
            const Complex rest = turned((a - b).timesMinusI(), m_rule.splitTurns, k);
            bins[m_count - k] = (((a + b) >> 1) - rest).conjugate();
            bins[k] = ((a + b) >> 1) + rest;
        }
        bins.resize(m_spectrum.bins());
        return bins;
    }

    std::vector<std::uint64_t> bandsOf(const std::vector<std::uint64_t>& levels) const
    {
        std::vector<std::uint64_t> sums(m_rule.bandRuns.size() / 2);
        auto weight = m_rule.bandWeights.begin();
        for (std::size_t band = 0; band < sums.size(); ++band)
            for (const std::uint64_t level :
                 std::span(levels).subspan(m_rule.bandRuns[2 * band], m_rule.bandRuns[2 * band + 1]))
                sums[band] += level * *weight++;
        return sums;
    }

    std::uint64_t root(std::uint64_t value) const
    {
        if (value == 0)
            return 0;
        const int zeros = std::countl_zero(value) / 2 * 2;
        const std::uint64_t top = value << zeros >> 32;
        return betweenEntries(m_rule.roots, (top >> 25) - 32, top >> 9) << 10 >> zeros / 2;
    }

    std::int64_t finished(Floating level) const
    {
        const Floating larger = level.exponent < m_rule.offset.exponent ? m_rule.offset : level;
        const Floating smaller = level.exponent < m_rule.offset.exponent ? level : m_rule.offset;
        level = floatingFrom(larger.mantissa +
                                 (std::uint64_t{smaller.mantissa} >> std::min(larger.exponent - smaller.exponent, 31)),
                             larger.exponent);
        level = level < m_rule.floor ? m_rule.floor : level;
        if (m_spectrum.takesLog()) {
            const std::uint32_t mantissa = std::max(level.mantissa, 1U << 30);
            const std::int64_t log = std::int64_t{level.exponent + 30} * 65536 +
                                     betweenEntries(m_rule.logs, (mantissa >> 24) - 64, mantissa >> 8);
            return fixedPoint(log * m_rule.multiplier + m_rule.addend, m_rule.shift);
        }
        if (const int lift = level.exponent % 2 == 0 ? 28 : 29; m_spectrum.takesRoot)
            level = {static_cast<std::uint32_t>(root(std::uint64_t{level.mantissa} << lift)),
                     (level.exponent - lift) / 2};
        return fixedPoint(std::int64_t{level.mantissa} * m_rule.multiplier, m_rule.shift - level.exponent);
    }

    std::int32_t element(std::int64_t value) const
    {
        return static_cast<std::int32_t>(
            std::clamp<std::int64_t>(value + m_arithmetic.format.zeroPoint, m_arithmetic.low, m_arithmetic.high[0]));
    }

    op::Spectrum m_spectrum;
    Arithmetic m_arithmetic;
    const SpectrumRule& m_rule;
    std::vector<std::int32_t> m_places;
    int m_count;
};

} // namespace

FixedSimulator::Kernel fixedSpectrumKernel(const Program& program, NodeId id)
{
    const Graph& graph = *program.graph;
    return [spectrum = std::make_shared<const FixedSpectrum>(program, id), shape = graph[graph[id].inputs[0]].shape,
            frames = graph[id].shape[1]](std::span<const std::int32_t* const> in, std::span<std::int32_t> out) {
        std::int32_t* next = out.data();
        for (std::ptrdiff_t row = 0; row < shape[0]; ++row)
            for (int frame = 0; frame < frames; ++frame)
                next = spectrum->writeFrame(std::span(in[0] + row * shape[1], shape[1]), frame, next);
    };
}

} // namespace binpoint
