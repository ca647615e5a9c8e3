#include "codegen/c/kernel_sets/simd_products.h"

#include "codegen/c/kernel_sets/vectors.h"
#include "codegen/c/kernels/weighted.h"
#include "codegen/c/kernels/window_loops.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace binpoint::c {
namespace {

constexpr int mostDepthwiseTaps = 25;
/// A tile's sums, with the weights and an input, fit into the 16 registers of SSE and AVX2.
constexpr int mostSums = 12;
/// Each pixel of a tile takes a general register for its address.
constexpr int mostTilePixels = 8;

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

/// A tile of pixels by vectors of channels, which stays in registers while the taps pass.
struct VectorTile {
    int pixels = 0;  ///< of the layer
    int filled = 0;  ///< channels, up to whole vectors
    int vectors = 0; ///< of the tile
    int tilePixels = 0;
    /// Taps that lie side by side make one run.
    std::vector<int> runs;
    int runLength = 0;
    int together = 1; ///< integers are multiplied in pairs
    Type type = Type::Float;
    bool copies = false;
    int centre = 0; ///< taken off each input, since pairs are signed; the bias makes up for it

    VectorTile(const Weighted& weighted, const PaddedInput& input)
        : pixels(static_cast<int>(elementCount(input.origins.shape))),
          filled(roundedUp(weighted.outputs, widestVector)),
          vectors(std::gcd(filled / widestVector, pixels <= 3 ? 4 : 2)), runLength(weighted.inputs),
          together(weighted.layer.isFloat() ? 1 : 2), type(weighted.layer.isFloat() ? Type::Float : Type::I16),
          copies(!weighted.layer.isFloat() || input.hasPadding()),
          centre(weighted.layer.operandType() == Type::U16 ? 1 << 15 : 0)
    {
        const int mostPixels = std::min(mostTilePixels, mostSums / vectors);
        const int tiles = roundedUp(pixels, mostPixels) / mostPixels;
        tilePixels = roundedUp(pixels, tiles) / tiles;

        StridedView starts = input.taps;
        while (!starts.shape.empty() && (starts.strides.back() == runLength || starts.shape.back() == 1)) {
            runLength *= starts.shape.back();
            starts.shape.pop_back();
            starts.strides.pop_back();
        }
        runs = starts.elements();
    }

    int group() const { return vectors * widestVector; }
    std::int64_t groupWeights() const { return std::ssize(runs) * roundedUp(runLength, together) * group(); }

    /// [groups of channels][runs][run / together][group][together], as places in the kernel, with -1 for a zero.
    std::vector<int> weightOrder(const Weighted& weighted) const
    {
        std::vector<int> order;
        for (int first = 0; first < filled; first += group())
            for (int run = 0; run < weighted.depth; run += runLength)
                for (int k = 0; k < runLength; k += together)
                    for (int channel = first; channel < first + group(); ++channel)
                        for (int i = k; i < k + together; ++i)
                            order.push_back(
                                channel < weighted.outputs && i < runLength ? channel * weighted.depth + run + i : -1);
        return order;
    }
};

/// Lanes only shift right, so a left shift goes into the channel's weights and bias.
int leftShiftOf(const Layer& layer, int channel)
{
    return std::max(-layer.arithmetic().rescales.ofChannel(channel).shift, 0);
}

std::span<const std::int16_t> weightsOf(const Weighted& weighted, int channel)
{
    return std::span(weighted.integers().kernel).subspan(std::size_t{1} * channel * weighted.depth, weighted.depth);
}

bool absorbsLeftShifts(const Weighted& weighted)
{
    const QFormat input = formatOf(weighted.layer.operandType());
    const double largestInput = std::max<double>(input.highest(), -static_cast<double>(input.lowest()));
    return std::ranges::all_of(identityOrder(weighted.outputs), [&](int channel) {
        const int shift = leftShiftOf(weighted.layer, channel);
        double largest = 0;
        double bound = std::abs(static_cast<double>(weighted.bias[channel]));
        for (const int weight : weightsOf(weighted, channel)) {
            largest = std::max<double>(largest, std::abs(weight));
            bound += std::abs(weight) * largestInput;
        }
        return shift == 0 || (std::ldexp(largest, shift) <= INT16_MAX && std::ldexp(bound, shift) <= INT32_MAX);
    });
}

bool hasChannelCeilings(const Layer& layer)
{
    return layer.node().clamp.high.size() > 1;
}

Type laneType(const Layer& layer)
{
    return layer.isFloat() ? Type::Float : Type::I32;
}

/// The zeros at the end are for vectors and pairs that reach past the last pixel.
int paddedCount(const PaddedInput& input)
{
    return input.size() + widestVector;
}

class ProductWriter {
public:
    explicit ProductWriter(const Layer& layer) : m_layer(layer), m_weighted(layer), m_vectors(layer), m_input(layer) {}

    KernelText depthwise() &&
    {
        const Type wide = laneType(m_layer);
        const int filled = roundedUp(m_weighted.outputs, widestVector);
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
        return {m_code.finish()};
    }

    KernelText tiled() &&
    {
        const VectorTile tile(m_weighted, m_input);
        if (tile.copies)
            copyInput(tile.type, tile.centre);
        m_code.open("for (int c = 0; c < {}; c += {} * MODEL_LANES)", m_weighted.outputs, tile.vectors);
        m_code.open("for (int p = 0; p < {}; p += {})", tile.pixels, tile.tilePixels);
        m_code.line("const {} *w = weights + c / {} * {} + {};", typeName(tile.type), tile.group(), tile.groupWeights(),
                    linear({{fmt::format("c % {}", tile.group()), tile.together}}));
        for (int pixel = 0; pixel < tile.tilePixels; ++pixel)
            m_code.line("const {} *x{} = {} + origins[{}];", arenaTypeName(tile.type), pixel,
                        tile.copies ? "padded" : "in", linear({{"p"}}, pixel));
        writeSums(tile.tilePixels, tile.vectors, tile.runs, tile.runLength, tile.together);
        for (int pixel = 0; pixel < tile.tilePixels; ++pixel) {
            const int outside = m_code.depth();
            if (tile.pixels % tile.tilePixels != 0 && pixel >= tile.pixels % tile.tilePixels)
                m_code.open("if (p + {} < {})", pixel, tile.pixels);
            for (int vector = 0; vector < tile.vectors; ++vector)
                store(sum(pixel, vector), linear({{"p"}}, pixel),
                      linear({{"c"}, {vector == 0 ? "0" : "MODEL_LANES", vector}}), tile.filled);
            m_code.closeTo(outside);
        }
        return {m_code.finish()};
    }

private:
    static std::string sum(int pixel, int vector)
    {
        return fmt::format("sum{}{}", pixel, static_cast<char>('a' + vector));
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
            start = fmt::format("runs[{}]", m_code.loop("run", static_cast<int>(runs.size())));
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

    void copyInput(Type type, int centre = 0)
    {
        const int count = paddedCount(m_input);
        const int zeroFrom = m_input.hasPadding() ? 0 : m_input.size();
        const int padding = m_weighted.paddingValue - centre;
        if (padding == 0) {
            m_code.line("memset({}, 0, {});", advanced("padded", std::to_string(zeroFrom)),
                        (count - zeroFrom) * typeBytes(type));
        } else {
            const std::string element = m_code.loop("i", count - zeroFrom);
            m_code.line("padded[{}] = {};", linear({{element}}, zeroFrom), padding);
            m_code.closeTo(0);
        }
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
            const std::string value = fmt::format("in[{}]", linear(from));
            m_code.line("padded[{}] = {};", linear(to, m_input.rows.offset),
                        centre == 0 ? value : fmt::format("({})({} - {})", typeName(type), value, centre));
        }
        m_code.closeTo(0);
    }

    void store(std::string value, const std::string& pixel, const std::string& channel, int filled)
    {
        if (m_weighted.hasMultipliers())
            value = fmt::format("model_ints_scale({}, multipliers + {}, shifts + {}, {})", value, channel, channel,
                                m_layer.arithmetic().format.zeroPoint);
        else if (!m_layer.isFloat())
            value += " >> " + m_vectors.loaded("shifts + " + channel);
        value = m_vectors.limited(value, hasChannelCeilings(m_layer) ? m_vectors.loaded("ceilings + " + channel) : "");
        // Narrow vectors can lie wholly past the last channel, where even their address may be outside the result.
        const int outside = m_code.depth();
        if (filled > m_weighted.outputs && channel != "c")
            m_code.open("if ({} < {})", channel, m_weighted.outputs);
        m_code.add(m_vectors.stored("out + " + linear({{pixel, m_layer.outputPitch}, {channel}}), value,
                                    filled == m_weighted.outputs ? "MODEL_LANES"
                                                                 : linear({{channel, -1}}, m_weighted.outputs)));
        m_code.closeTo(outside);
    }

    const Layer& m_layer;
    Weighted m_weighted;
    Vectors m_vectors;
    PaddedInput m_input;
    Code m_code;
};

template <class T>
void addByChannel(Kernel& kernel, const Weighted& weighted, const std::string& name, std::vector<T> values)
{
    values.resize(weighted.outputs, T{values.front()});
    values.resize(roundedUp(weighted.outputs, widestVector));
    if constexpr (std::is_same_v<T, float>)
        kernel.addConstant(name, Numbers::of(values));
    else
        kernel.addConstant(name, Numbers::of(Type::I32, values));
}

void addVectorConstants(Kernel& kernel, const Weighted& weighted, const std::vector<int>& order, Type type,
                        int centre = 0)
{
    constexpr int cacheLine = 64;
    const Layer& layer = weighted.layer;
    const auto reordered = [&]<class T>(const std::vector<T>& weights) {
        std::vector<T> packed;
        for (const int place : order)
            packed.push_back(place < 0 ? T{0} : weights[place]);
        return packed;
    };
    if (layer.isFloat()) {
        kernel.addConstant("weights", Numbers::of(reordered(layer.node().weights()->kernel.values)), cacheLine);
        addByChannel(kernel, weighted, "bias", layer.node().weights()->bias);
        if (hasChannelCeilings(layer))
            addByChannel(kernel, weighted, "ceilings", layer.node().clamp.high);
    } else {
        std::vector<int> weights;
        std::vector<std::int64_t> bias = weighted.bias;
        std::vector<int> shifts = weighted.wordShifts();
        for (int channel = 0; channel < weighted.outputs; ++channel) {
            const std::int64_t factor = std::int64_t{1} << leftShiftOf(layer, channel);
            bias[channel] *= factor;
            for (const int weight : weightsOf(weighted, channel)) {
                weights.push_back(static_cast<int>(weight * factor));
                bias[channel] += weight * factor * centre;
            }
            shifts[channel] = std::max(shifts[channel], 0);
        }
        kernel.addConstant("weights", Numbers::of(type, reordered(weights)), cacheLine);
        addByChannel(kernel, weighted, "bias", bias);
        if (weighted.hasMultipliers())
            addByChannel(kernel, weighted, "multipliers", weighted.multipliers());
        addByChannel(kernel, weighted, "shifts", shifts);
        if (hasChannelCeilings(layer))
            addByChannel(kernel, weighted, "ceilings", layer.arithmetic().high);
    }
}

void addInputCopy(Kernel& kernel, const PaddedInput& input, Type type)
{
    kernel.scratch.push_back({"padded", type, paddedCount(input)});
    kernel.operands[0] = {Access::Pattern::Copied, 0};
    kernel.code.laneStatements += 4;
}

Kernel vectorDepthwiseKernel(const Weighted& weighted)
{
    const Layer& layer = weighted.layer;
    const PaddedInput input(layer);
    Kernel kernel(layer, weighted.name(), "vectors", {3, 3 + 2 * weighted.depth},
                  [](const Layer& same) { return ProductWriter(same).depthwise(); });
    std::vector<int> order;
    for (int tap = 0; tap < weighted.depth; ++tap)
        for (int channel = 0; channel < roundedUp(weighted.outputs, widestVector); ++channel)
            order.push_back(channel < weighted.outputs ? channel * weighted.depth + tap : -1);
    addVectorConstants(kernel, weighted, order, laneType(layer));
    kernel.addConstant("origins", Numbers::narrowest(input.origins.elements()));
    addInputCopy(kernel, input, laneType(layer));
    return kernel;
}

Kernel vectorTileKernel(const Weighted& weighted)
{
    const PaddedInput input(weighted.layer);
    const VectorTile tile(weighted, input);
    Kernel kernel(weighted.layer, weighted.name(),
                  fmt::format("tiles of {} by {} vectors", tile.tilePixels, tile.vectors),
                  {5 + tile.tilePixels, tile.vectors * (1 + 4 * tile.tilePixels)},
                  [](const Layer& same) { return ProductWriter(same).tiled(); });
    addVectorConstants(kernel, weighted, tile.weightOrder(weighted), tile.type, tile.centre);
    std::vector<int> origins = input.origins.elements();
    origins.resize(roundedUp(tile.pixels, tile.tilePixels), int{origins.back()});
    kernel.addConstant("origins", Numbers::narrowest(origins));
    if (tile.runs.size() > 1)
        kernel.addConstant("runs", Numbers::narrowest(tile.runs));
    if (tile.copies)
        addInputCopy(kernel, input, tile.type);
    return kernel;
}

} // namespace

std::optional<Kernel> simdProductKernel(const Layer& layer)
{
    const Weighted weighted(layer);
    if (WindowLoops(layer).isTransposed() ||
        (!layer.isFloat() && (!weighted.finishesInWords() || !absorbsLeftShifts(weighted))))
        return std::nullopt;
    if (weighted.isDepthwise() && weighted.depth <= mostDepthwiseTaps)
        return vectorDepthwiseKernel(weighted);
    if (weighted.groups == 1)
        return vectorTileKernel(weighted);
    return std::nullopt;
}

} // namespace binpoint::c
