#include "codegen/c/kernels/portable.h"
#include "codegen/c/kernels/result.h"
#include "codegen/c/text/code.h"

#include <bit>
#include <fmt/ranges.h>

namespace binpoint::c {

// The steps are those of model/program/spectrum_rule.h, and their parts are in resources/c/spectrum.c.
namespace {

class SpectrumWriter {
public:
    using Kind = op::Spectrum::Kind;

    explicit SpectrumWriter(const Layer& layer)
        : m_layer(layer), m_spectrum(*layer.node().as<op::Spectrum>()),
          m_rule(layer.isFloat() ? nullptr : &std::get<SpectrumRule>(layer.arithmetic().rule)),
          m_size(static_cast<int>(m_spectrum.window.size())), m_samples(layer.operand().shape[1]),
          m_count(complexCount(m_spectrum.length)), m_type(m_rule ? "int32_t" : "float")
    {
    }

    std::vector<int> radices() const { return radicesOf(m_count, m_rule != nullptr); }

    KernelText write() &&
    {
        const Shape& shape = m_layer.node().shape;
        if (shape[0] > 1)
            m_code.open("for (int row = 0; row < {}; ++row, in += {})", shape[0], m_samples);
        m_code.open("for (int frame = 0; frame < {}; ++frame)", shape[1]);
        m_code.line("const int start = {};", linear({{"frame", m_spectrum.hop}}, -m_spectrum.padBefore));
        readFrame();
        applyWindow();
        transform();
        if (m_spectrum.kind == Kind::Complex) {
            writeComplex();
        } else {
            takeLevels();
            writeLevels();
        }
        return {m_code.finish()};
    }

private:
    std::string sample(const std::string& place) const { return m_layer.centred("in[" + place + "]"); }

    void store(const std::string& value)
    {
        m_code.open("for (int i = 0; i < {}; ++i)", m_size);
        m_code.line("work[i] = {};", value);
        if (m_rule)
            m_code.add("bits |= model_size_bits(work[i]);");
        m_code.close();
    }

    void readFrame()
    {
        const int lastStart = (m_layer.node().shape[1] - 1) * m_spectrum.hop - m_spectrum.padBefore;
        if (m_spectrum.emphasisSpansFrames && m_spectrum.emphasis != 0)
            m_code.line("{} before = start > 0 && start <= {} ? {} : 0;", m_type, m_samples, sample("start - 1"));
        if (m_rule)
            m_code.line("uint32_t bits = 1{};",
                        m_spectrum.emphasisSpansFrames && m_spectrum.emphasis != 0 ? " | model_size_bits(before)" : "");
        const int depth = m_code.depth();
        if (m_spectrum.padBefore > 0 || lastStart + m_size > m_samples) {
            m_code.open("if (start < 0 || start + {} > {})", m_size, m_samples);
            const std::string mirrored =
                fmt::format("start + i < 0 ? {} - start - i : start + i < {} ? start + i : {} - start - i",
                            m_spectrum.sampleAt(-1, m_samples) - 1, m_samples,
                            m_spectrum.sampleAt(m_samples, m_samples) + m_samples);
            store(m_spectrum.border == op::Spectrum::Border::Zeros
                      ? fmt::format("start + i < 0 || start + i >= {} ? 0 : {}", m_samples, sample("start + i"))
                      : sample(mirrored));
            m_code.otherwise();
        }
        store(sample("start + i"));
        m_code.closeTo(depth);
        if (m_rule)
            m_code.line("/* Each frame fills the word, however quiet it is. */\nconst int lift = "
                        "model_leading_zeros(bits) - {};",
                        32 - m_rule->frameBits);
    }

    std::string lifted(const std::string& value) const
    {
        const std::string left = fmt::format("(int32_t)((uint32_t){} << lift)", value);
        return !m_rule                              ? value
               : m_layer.operandType() == Type::I32 ? fmt::format("(lift < 0 ? {} >> -lift : {})", value, left)
                                                    : left;
    }

    void applyWindow()
    {
        const std::string lessMean = m_spectrum.removesMean ? " - mean" : "";
        if (m_spectrum.removesMean)
            m_code.line("{} sum = 0;\nfor (int i = 0; i < {}; ++i)\n    sum += {};\nconst {} mean = ({})(sum / {});",
                        m_rule ? "int64_t" : "float", m_size, lifted("work[i]"), m_type, m_type, m_size);
        const bool emphasises = m_spectrum.emphasis != 0;
        if (emphasises && m_spectrum.emphasisSpansFrames && (m_rule || m_spectrum.removesMean))
            m_code.line("before = {}{};", lifted("before"), lessMean);
        else if (emphasises && !m_spectrum.emphasisSpansFrames)
            m_code.line("{} before = {}{};", m_type, lifted("work[0]"), lessMean);
        m_code.open("for (int i = 0; i < {}; ++i)", m_size);
        m_code.line("const {} x = {}{};", m_type, lifted("work[i]"), lessMean);
        const std::string value = !emphasises ? "x"
                                  : m_rule    ? fmt::format("x - 2 * model_high(before, {})", m_rule->emphasis)
                                              : fmt::format("(x - {} * before)", floatLiteral(m_spectrum.emphasis));
        const std::string windowed = m_rule ? fmt::format("model_high({}, window[i])", value) : value + " * window[i]";
        m_code.line("work[i] = {};", m_spectrum.emphasisSpansFrames
                                         ? fmt::format("start + i < {} ? {} : 0", m_samples, windowed)
                                         : windowed);
        if (emphasises)
            m_code.add("before = x;");
        m_code.close();
        if (m_size < m_spectrum.length)
            m_code.line("for (int i = {}; i < {}; ++i)\n    work[i] = 0;", m_size, m_spectrum.length);
        if (hasNoise())
            estimateNoise();
        if (m_count == m_spectrum.length)
            m_code.line("for (int i = {}; i >= 0; --i) {{\n    work[2 * i] = work[i];\n    work[2 * i + 1] = 0;\n}}",
                        m_count - 1);
    }

    bool hasNoise() const { return m_spectrum.kind == Kind::Power && m_spectrum.roundingNoise > 0; }

    void estimateNoise()
    {
        m_code.add("/* The library's own transform has 16 bits, and the model has learnt its noise. */");
        if (m_rule)
            m_code.line("bits = 1;\nfor (int i = 0; i < {}; ++i)\n    bits |= model_size_bits(work[i]);\nconst int64_t "
                        "noise = model_fixed({}, {} + 2 * model_leading_zeros(bits));",
                        m_size, m_rule->noise.mantissa, -m_rule->noise.exponent - 64);
        else
            m_code.line("float peak = 0.0f;\nfor (int i = 0; i < {}; ++i)\n    peak = model_at_least(fabsf(work[i]), "
                        "peak);\nconst float noise = peak > 0.0f ? ldexpf({}, 2 * ilogbf(peak / {}) + 2) : 0.0f;",
                        m_size,
                        floatLiteral(m_spectrum.roundingNoise * m_spectrum.windowPeak() * m_spectrum.windowPeak()),
                        floatLiteral(m_spectrum.windowPeak()));
    }

    void transform()
    {
        if (radices().empty() || (m_rule && radices() == std::vector{2}))
            m_code.add("(void)turns;");
        const std::string spare = fmt::format("work + {}", 2 * m_count + 2);
        for (int span = m_count; const int radix : radices()) {
            span /= radix;
            if (!m_rule)
                m_code.line("model_float_radix(work, {}, {}, {}, turns, {});", m_count, radix, span, spare);
            else if (radix == 2)
                m_code.line("model_radix_2(work, {});", m_count);
            else if (radix == 4)
                m_code.line("model_radix_4(work, {}, {}, turns);", m_count, span);
            else
                m_code.line("model_radix_odd(work, {}, {}, {}, {}, turns, {});", m_count, radix, span,
                            std::bit_width(static_cast<unsigned>(radix - 1)) - 1, spare);
        }
        m_code.line("model_{}unpack(work, {}, places, half_turns);", m_rule ? "" : "float_", m_count);
    }

    void openBins()
    {
        m_code.open("for (int k = 0; k < {}; ++k)", m_spectrum.bins());
        m_code.line("const {} *bin = work + 2 * places[k];", m_type);
    }

    void writeFixed(const std::string& product, const std::string& shift)
    {
        m_code.line("*out++ = {};", result(m_layer, fmt::format("model_fixed({}, {})", product, shift), Type::I64));
    }

    void writeComplex()
    {
        openBins();
        for (const int part : {0, 1}) {
            if (m_rule)
                writeFixed(fmt::format("(int64_t)bin[{}] * {}", part, m_rule->multiplier),
                           linear({{"lift"}}, m_rule->shift));
            else
                m_code.line("*out++ = bin[{}];", part);
        }
    }

    void takeLevels()
    {
        openBins();
        const std::string noise = hasNoise() ? " + noise" : "";
        const std::string power =
            m_rule ? "(int64_t)bin[0] * bin[0] + (int64_t)bin[1] * bin[1]" : "bin[0] * bin[0] + bin[1] * bin[1]";
        if (m_spectrum.kind == Kind::Power)
            m_code.line("levels[k] = {}{};",
                        m_rule ? fmt::format("(({}) >> {})", power, SpectrumRule::powerShift) : power, noise);
        else
            m_code.line("levels[k] = {};", m_rule ? fmt::format("(int32_t)model_root((uint64_t)({}), roots)", power)
                                                  : fmt::format("sqrtf({})", power));
        m_code.close();
    }

    void writeLevels()
    {
        const char* sumType = m_rule ? "uint64_t" : "float";
        const std::string level = !m_rule ? "" : m_spectrum.kind == Kind::Power ? "(uint64_t)" : "(uint64_t)(uint32_t)";
        if (m_spectrum.bands)
            m_code.line("const {} *weight = weights;", m_rule ? "uint16_t" : "float");
        m_code.open("for (int band = 0; band < {}; ++band)", m_layer.node().shape.back());
        if (m_spectrum.bands)
            m_code.line("{} total = 0;\nfor (int k = runs[2 * band], end = k + runs[2 * band + 1]; k < end; ++k)\n    "
                        "total += {}levels[k] * *weight++;",
                        sumType, level);
        else
            m_code.line("const {} total = {}levels[band];", sumType, level);
        m_rule ? finishFixed() : finishFloat();
    }

    void finishFixed()
    {
        m_code.line("{}model_level_t level = model_level(total, {}lift);",
                    m_spectrum.offset == 0 && m_spectrum.floor == 0 && !m_spectrum.takesRoot ? "const " : "",
                    m_spectrum.kind == Kind::Power ? "-2 * " : "-");
        for (const auto& [name, number] : {std::pair("plus", m_rule->offset), {"at_least", m_rule->floor}})
            if (number.mantissa != 0)
                m_code.line("level = model_level_{}(level, {}u, {});", name, number.mantissa, number.exponent);
        if (m_spectrum.takesLog())
            return writeFixed(linear({{"(int64_t)model_level_log(level, logs)", m_rule->multiplier}}, m_rule->addend),
                              std::to_string(m_rule->shift));
        if (m_spectrum.takesRoot)
            m_code.add("level = model_level_root(level, roots);");
        writeFixed(fmt::format("(int64_t)level.mantissa * {}", m_rule->multiplier),
                   linear({{"level.exponent", -1}}, m_rule->shift));
    }

    void finishFloat()
    {
        std::string value = m_spectrum.offset == 0 ? "total" : "total + " + floatLiteral(m_spectrum.offset);
        if (m_spectrum.floor != 0)
            value = fmt::format("model_at_least({}, {})", value, floatLiteral(m_spectrum.floor));
        if (m_spectrum.takesLog())
            value = fmt::format("{} * logf({}) + {}", floatLiteral(m_spectrum.logGain), value,
                                floatLiteral(m_spectrum.logTerm));
        else if (m_spectrum.takesRoot)
            value = fmt::format("sqrtf({})", value);
        m_code.line("*out++ = {};", value);
    }

    const Layer& m_layer;
    const op::Spectrum& m_spectrum;
    const SpectrumRule* m_rule; ///< null in float
    int m_size;
    int m_samples;
    int m_count;
    const char* m_type;
    Code m_code;
};

void addFixedTables(Kernel& kernel, const SpectrumRule& rule)
{
    const auto add = [&](const char* name, Type type, const std::vector<std::int32_t>& values) {
        if (!values.empty())
            kernel.addConstant(name, Numbers::of(type, values));
    };
    add("window", Type::I16, rule.window);
    add("turns", Type::I16, rule.turns);
    add("half_turns", Type::I16, rule.splitTurns);
    add("runs", Type::U16, rule.bandRuns);
    add("weights", Type::U16, rule.bandWeights);
    add("roots", Type::I32, rule.roots);
    add("logs", Type::I32, rule.logs);
}

void addFloatTables(Kernel& kernel, const op::Spectrum& spectrum)
{
    const int count = complexCount(spectrum.length);
    const auto addTurns = [&](const char* name, const std::vector<double>& turns) {
        kernel.addConstant(name, Numbers::of(std::vector<float>(turns.begin(), turns.end())));
    };
    kernel.addConstant("window", Numbers::of(spectrum.window));
    addTurns("turns", turnsOf(count, count));
    addTurns("half_turns", turnsOf(count / 2 + 1, 2 * count));
    if (!spectrum.bands)
        return;
    const std::vector<std::int32_t> runs = bandRunsOf(spectrum.bands->values, spectrum.bins());
    std::vector<float> weights;
    for (std::size_t band = 0; 2 * band < runs.size(); ++band)
        std::copy_n(&spectrum.bands->values[band * spectrum.bins() + runs[2 * band]], runs[2 * band + 1],
                    std::back_inserter(weights));
    kernel.addConstant("runs", Numbers::of(Type::U16, runs));
    kernel.addConstant("weights", Numbers::of(weights));
}

} // namespace

Kernel spectrumKernel(const Layer& layer)
{
    const op::Spectrum& spectrum = *layer.node().as<op::Spectrum>();
    const std::vector<int> radices = SpectrumWriter(layer).radices();
    Kernel kernel(layer, "spectrum", fmt::format("radices {}", fmt::join(radices, ", ")), {90},
                  [](const Layer& own) { return SpectrumWriter(own).write(); });
    layer.isFloat() ? addFloatTables(kernel, spectrum)
                    : addFixedTables(kernel, std::get<SpectrumRule>(layer.arithmetic().rule));
    kernel.addConstant("places", Numbers::of(Type::U16, frequencyPlaces(radices)));
    const Type word = layer.isFloat() ? Type::Float : Type::I32;
    kernel.scratch.push_back(
        {"work", word, 2 * (complexCount(spectrum.length) + 1 + (radices.empty() ? 0 : std::ranges::max(radices)))});
    if (spectrum.kind != op::Spectrum::Kind::Complex)
        kernel.scratch.push_back({"levels",
                                  !layer.isFloat() && spectrum.kind == op::Spectrum::Kind::Power ? Type::I64 : word,
                                  spectrum.bins()});
    return kernel;
}

} // namespace binpoint::c
