#include "codegen/c/targets/simd_products.h"

#include "codegen/c/kernels/weighted.h"
#include "codegen/c/kernels/window_loops.h"
#include "codegen/c/targets/vectors.h"

#include <algorithm>
#include <numeric>

namespace binpoint::c {
namespace {

constexpr int mostDepthwiseTaps = 25;
/// A tile's sums, with the weights and an input, fit into the 16 registers of SSE and AVX2.
constexpr int mostSums = 12;
/// Each pixel of a tile takes a general register for its address.
constexpr int mostTilePixels = 8;
constexpr int vectorLineBytes = 80;

int roundedUp(int count, int multiple)
{
    return (count + multiple - 1) / multiple * multiple;
}

/// The input with its padding around it, in which every output pixel's taps lie at the same distances.
struct PaddedInput {
    Shape shape;
    StridedView rows; ///< where each run of the input goes
    int rowLength = 0;
    StridedView origins; ///< each output pixel's first tap
    StridedView taps;

    explicit PaddedInput(const Layer& layer)
    {
        const auto* conv = layer.node().as<op::Conv>();
        const int channels = layer.operand().shape.back();
        const Shape input = conv ? layer.operand().shape : Shape{layer.operand().size() / channels, channels};
        shape = input;
        const Window window = conv ? conv->window : Window{};
        for (std::size_t i = 0; i < window.size(); ++i)
            shape[i + 1] += window[i].padBefore + window[i].padAfter;
        const std::vector<int> strides = stridesOf(shape);
        origins = {{input[0]}, {strides[0]}};
        for (std::size_t i = 0; i < window.size(); ++i) {
            origins.shape.push_back(layer.node().shape[i + 1]);
            origins.strides.push_back(window[i].stride * strides[i + 1]);
            taps.shape.push_back(window[i].size);
            taps.strides.push_back(window[i].dilation * strides[i + 1]);
            rows.offset += window[i].padBefore * strides[i + 1];
        }
        const int outerAxes = shape == input ? 0 : static_cast<int>(window.size());
        rows.shape.assign(input.begin(), input.begin() + outerAxes);
        rows.strides.assign(strides.begin(), strides.begin() + outerAxes);
        rowLength = static_cast<int>(elementCount(input) / elementCount(rows.shape));
    }

    int size() const { return static_cast<int>(elementCount(shape)); }
    bool hasPadding() const { return !rows.shape.empty(); }
};

class ProductWriter {
public:
    explicit ProductWriter(const Layer& layer)
        : m_layer(layer), m_weighted(layer), m_vectors(layer), m_input(layer), m_kernel{m_weighted.name()}
    {
    }

    Kernel depthwise() &&
    {
        const Type wide = m_layer.isFloat() ? Type::Float : Type::I32;
        const int filled = roundedUp(m_weighted.outputs, widestVector);
        std::vector<int> order;
        for (int tap = 0; tap < m_weighted.depth; ++tap)
            for (int channel = 0; channel < filled; ++channel)
                order.push_back(channel < m_weighted.outputs ? channel * m_weighted.depth + tap : -1);
        addConstants(order, wide, filled);
        m_kernel.constant("origins", Numbers::narrowest(m_input.origins.elements()));
        copyInput(wide);

        m_code.open("for (int c = 0; c < {}; c += MODEL_LANES)", m_weighted.outputs);
        for (int tap = 0; tap < m_weighted.depth; ++tap)
            m_code.line("const {} w{} = {};", m_vectors.type(), tap,
                        m_vectors.loaded("weights + " + linear({{"c"}}, std::int64_t{tap} * filled)));
        const std::string pixel = m_code.loop("p", static_cast<int>(elementCount(m_input.origins.shape)));
        m_code.line("const {} *x = padded + origins[{}] + c;", arenaTypeName(wide), pixel);
        m_code.line("{} sum = {};", m_vectors.type(), m_vectors.loaded("bias + c"));
        int tap = 0;
        for (const int distance : m_input.taps.elements()) {
            const std::string x = m_vectors.loaded(advanced("x", std::to_string(distance)));
            const std::string w = fmt::format("w{}", tap++);
            m_code.add(m_layer.isFloat() ? m_vectors.multiplyAdd("sum", x, w) : fmt::format("sum += {} * {};", x, w));
        }
        store("sum", pixel, "c", filled);
        return finish();
    }

    /// A tile of pixels by vectors of channels stays in registers while the taps pass.
    Kernel tiled() &&
    {
        std::vector<int> origins = m_input.origins.elements();
        const int pixels = static_cast<int>(origins.size());
        const int filled = roundedUp(m_weighted.outputs, widestVector);
        const int vectors = std::gcd(filled / widestVector, pixels <= 3 ? 4 : 2);
        const int mostPixels = std::min(mostTilePixels, mostSums / vectors);
        const int tiles = roundedUp(pixels, mostPixels) / mostPixels;
        const int tilePixels = roundedUp(pixels, tiles) / tiles;
        origins.resize(roundedUp(pixels, tilePixels), int{origins.back()});

        // Taps that lie side by side make one run. Integers are multiplied in pairs.
        StridedView runs = m_input.taps;
        int runLength = m_weighted.inputs;
        while (!runs.shape.empty() && (runs.strides.back() == runLength || runs.shape.back() == 1)) {
            runLength *= runs.shape.back();
            runs.shape.pop_back();
            runs.strides.pop_back();
        }
        const int together = m_layer.isFloat() ? 1 : 2;
        const int group = vectors * widestVector;
        const Type type = m_layer.isFloat() ? Type::Float : Type::I16;
        const std::vector<int> order = tileOrder(filled, group, runLength, together);
        addConstants(order, type, filled);
        m_kernel.constant("origins", Numbers::narrowest(origins));
        const bool copies = !m_layer.isFloat() || m_input.hasPadding();
        if (copies)
            copyInput(type);

        m_code.open("for (int c = 0; c < {}; c += {} * MODEL_LANES)", m_weighted.outputs, vectors);
        m_code.open("for (int p = 0; p < {}; p += {})", pixels, tilePixels);
        m_code.line("const {} *w = weights + c / {} * {} + {};", typeName(type), group,
                    std::ssize(order) / (filled / group), linear({{fmt::format("c % {}", group), together}}));
        for (int pixel = 0; pixel < tilePixels; ++pixel)
            m_code.line("const {} *x{} = {} + origins[{}];", arenaTypeName(type), pixel, copies ? "padded" : "in",
                        linear({{"p"}}, pixel));
        writeSums(tilePixels, vectors, runs.elements(), runLength, together);
        for (int pixel = 0; pixel < tilePixels; ++pixel) {
            const int outside = m_code.depth();
            if (pixels % tilePixels != 0 && pixel >= pixels % tilePixels)
                m_code.open("if (p + {} < {})", pixel, pixels);
            for (int vector = 0; vector < vectors; ++vector)
                store(sum(pixel, vector), linear({{"p"}}, pixel),
                      linear({{"c"}, {vector == 0 ? "0" : "MODEL_LANES", vector}}), filled);
            m_code.closeTo(outside);
        }
        return finish();
    }

private:
    static std::string sum(int pixel, int vector)
    {
        return fmt::format("sum{}{}", pixel, static_cast<char>('a' + vector));
    }

    /// [groups of channels][runs][run / together][group][together], as places in the kernel, with -1 for a zero.
    std::vector<int> tileOrder(int filled, int group, int runLength, int together) const
    {
        std::vector<int> order;
        for (int first = 0; first < filled; first += group)
            for (int run = 0; run < m_weighted.depth; run += runLength)
                for (int k = 0; k < runLength; k += together)
                    for (int channel = first; channel < first + group; ++channel)
                        for (int i = k; i < k + together; ++i)
                            order.push_back(channel < m_weighted.outputs && i < runLength
                                                ? channel * m_weighted.depth + run + i
                                                : -1);
        return order;
    }

    void writeSums(int pixels, int vectors, const std::vector<int>& runs, int runLength, int together)
    {
        const auto lanes = [](int vector, int factor) {
            return Term{vector == 0 ? "0" : "MODEL_LANES", std::int64_t{vector} * factor};
        };
        for (int pixel = 0; pixel < pixels; ++pixel)
            for (int vector = 0; vector < vectors; ++vector)
                m_code.line("{} {} = {};", m_vectors.type(), sum(pixel, vector),
                            m_vectors.loaded("bias + " + linear({{"c"}, lanes(vector, 1)})));
        const int outside = m_code.depth();
        std::string start = "0";
        if (runs.size() > 1)
            start = fmt::format("{}[{}]", m_kernel.constant("runs", Numbers::narrowest(runs)),
                                m_code.loop("run", static_cast<int>(runs.size())));
        m_code.open("for (ptrdiff_t k = {}; k < {}; k += {}, w += {})", start, linear({{start}}, runLength), together,
                    vectors * widestVector * together);
        for (int vector = 0; vector < vectors; ++vector)
            m_code.line("const {} w{} = {};", m_vectors.type(), vector,
                        m_vectors.loaded(advanced("w", linear({lanes(vector, together)}))));
        for (int pixel = 0; pixel < pixels; ++pixel) {
            const std::string x = m_layer.isFloat() ? m_vectors.all(fmt::format("x{}[k]", pixel))
                                                    : fmt::format("model_ints_pair(x{} + k)", pixel);
            for (int vector = 0; vector < vectors; ++vector)
                m_code.add(m_vectors.multiplyAdd(sum(pixel, vector), x, fmt::format("w{}", vector)));
        }
        m_code.closeTo(outside);
    }

    template <class T>
    void addByChannel(const std::string& name, std::vector<T> values, int filled)
    {
        values.resize(m_weighted.outputs, T{values.front()});
        values.resize(filled);
        if constexpr (std::is_same_v<T, float>)
            m_kernel.constant(name, Numbers::of(values));
        else
            m_kernel.constant(name, Numbers::of(Type::I32, values));
    }

    void addConstants(const std::vector<int>& order, Type type, int filled)
    {
        constexpr int cacheLine = 64;
        const auto reordered = [&]<class T>(const std::vector<T>& kernel) {
            std::vector<T> packed;
            for (const int place : order)
                packed.push_back(place < 0 ? T{0} : kernel[place]);
            return packed;
        };
        if (m_layer.isFloat()) {
            m_kernel.constant("weights", Numbers::of(reordered(m_layer.node().weights()->kernel.values)), cacheLine);
            addByChannel("bias", m_layer.node().weights()->bias, filled);
            if (hasChannelCeilings())
                addByChannel("ceilings", m_layer.node().clamp.high, filled);
        } else {
            m_kernel.constant("weights", Numbers::of(type, reordered(m_weighted.integers().kernel)), cacheLine);
            addByChannel("bias", m_weighted.bias, filled);
            addByChannel("shifts", m_layer.step().shifts, filled);
            if (hasChannelCeilings())
                addByChannel("ceilings", m_layer.step().high, filled);
        }
    }

    bool hasChannelCeilings() const { return m_layer.node().clamp.high.size() > 1; }

    /// The zeros at the end are for vectors and pairs that reach past the last pixel.
    void copyInput(Type type)
    {
        const int count = m_input.size() + widestVector;
        const int zeroFrom = m_input.hasPadding() ? 0 : m_input.size();
        m_kernel.scratch.push_back({"padded", type, count});
        m_kernel.leads[0] = 0;
        m_code.line("memset({}, 0, {});", advanced("padded", std::to_string(zeroFrom)),
                    (count - zeroFrom) * typeBytes(type));
        std::vector<Term> from;
        std::vector<Term> to;
        const std::vector<int> strides = stridesOf(m_input.rows.shape);
        for (std::size_t axis = 0; axis < strides.size(); ++axis) {
            const std::string index = m_code.loop(fmt::format("i{}", axis), m_input.rows.shape[axis]);
            from.push_back({index, std::int64_t{strides[axis]} * m_input.rowLength});
            to.push_back({index, m_input.rows.strides[axis]});
        }
        const std::string source = advanced("in", linear(from));
        const std::string destination = advanced("padded", linear(to, m_input.rows.offset));
        if (type == m_layer.operandType()) {
            m_code.line("memcpy({}, {}, {});", destination, source, m_input.rowLength * typeBytes(type));
        } else {
            const std::string element = m_code.loop("i", m_input.rowLength);
            from.push_back({element});
            to.push_back({element});
            m_code.line("padded[{}] = in[{}];", linear(to, m_input.rows.offset), linear(from));
        }
        m_code.closeTo(0);
    }

    void store(std::string value, const std::string& pixel, const std::string& channel, int filled)
    {
        if (!m_layer.isFloat())
            value += " >> " + m_vectors.loaded("shifts + " + channel);
        value = m_vectors.limited(value, hasChannelCeilings() ? m_vectors.loaded("ceilings + " + channel) : "");
        // Narrow vectors can lie wholly past the last channel, where even their address may be outside the result.
        const int outside = m_code.depth();
        if (filled > m_weighted.outputs && channel != "c")
            m_code.open("if ({} < {})", channel, m_weighted.outputs);
        m_code.add(m_vectors.stored("out + " + linear({{pixel, m_layer.outputPitch}, {channel}}), value,
                                    filled == m_weighted.outputs ? "MODEL_LANES"
                                                                 : linear({{channel, -1}}, m_weighted.outputs)));
        m_code.closeTo(outside);
    }

    Kernel finish()
    {
        m_kernel.body = m_code.finish();
        m_kernel.hiddenCodeBytes = vectorLineBytes * static_cast<int>(std::ranges::count(m_kernel.body, ';'));
        return std::move(m_kernel);
    }

    const Layer& m_layer;
    Weighted m_weighted;
    Vectors m_vectors;
    PaddedInput m_input;
    Kernel m_kernel;
    Code m_code;
};

} // namespace

std::optional<Kernel> simdProductKernel(const Layer& layer)
{
    const Weighted weighted(layer);
    if (weighted.exact == Type::I64 || WindowLoops(layer).isTransposed())
        return std::nullopt;
    if (weighted.isDepthwise() && weighted.depth <= mostDepthwiseTaps)
        return ProductWriter(layer).depthwise();
    // Pairs are signed 16-bit values.
    if (weighted.groups == 1 && layer.operandType() != Type::U16)
        return ProductWriter(layer).tiled();
    return std::nullopt;
}

} // namespace binpoint::c
