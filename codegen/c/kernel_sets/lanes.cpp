#include "codegen/c/kernel_sets/lanes.h"

#include "codegen/c/kernel_sets/nibbles.h"
#include "codegen/c/kernels/portable.h"
#include "codegen/c/kernels/result.h"
#include "codegen/c/kernels/window_loops.h"

#include <algorithm>
#include <functional>

namespace binpoint::c {
namespace {

/// A larger window stays a loop, even away from the borders.
constexpr int mostUnrolledTaps = 25;

std::string loaded(Type type, const std::string& pointer)
{
    return fmt::format("model_lanes_{}({})", typeTag(type), pointer);
}

std::string all(std::int64_t value)
{
    return fmt::format("model_lanes_all({})", value);
}

void update(Code& code, std::string_view operation, const std::string& operand)
{
    code.line("sum = model_lanes_{}(sum, {});", operation, operand);
}

void shift(Code& code, const std::string& shifts, bool mayGoLeft)
{
    update(code, mayGoLeft ? "shift" : "shift_right", shifts);
}

void store(Code& code, const Layer& layer, const std::string& destination, const std::string& ceilings = {})
{
    const Arithmetic& arithmetic = layer.arithmetic();
    if (arithmetic.low > arithmetic.format.lowest())
        update(code, "max", all(arithmetic.low));
    if (!ceilings.empty() || arithmetic.high.front() < arithmetic.format.highest())
        update(code, "min", ceilings.empty() ? all(arithmetic.high.front()) : ceilings);
    code.line("model_lanes_store_{}({}, sum);", typeTag(layer.type()), destination);
}

/// For a layer with one shift. The sum has its addend already.
void shiftAndStore(Code& code, const Layer& layer, const std::string& destination)
{
    if (const int amount = layer.arithmetic().rescales.whole().shift; amount != 0)
        shift(code, all(amount), amount < 0);
    store(code, layer, destination);
}

std::int64_t addendOf(const Layer& layer)
{
    return layer.arithmetic().rescales.whole().addend();
}

/// Opens a loop over the channels, four at a time from `c`. The last four may repeat some of those before them.
void openChannels(Code& code, int channels)
{
    if (channels % laneCount == 0) {
        code.open("for (int c = 0; c < {}; c += {})", channels, laneCount);
        return;
    }
    code.open("for (int next = 0; next < {}; next += {})", channels, laneCount);
    code.line("const int c = next < {0} ? next : {0};", channels - laneCount);
}

/// [groups of four channels][taps][4], in 16 bits so that no tap has to widen them.
std::vector<std::int16_t> depthwiseWeights(const Weighted& weighted)
{
    std::vector<std::int16_t> packed;
    for (int next = 0; next < weighted.outputs; next += laneCount) {
        const int first = std::min(next, weighted.outputs - laneCount);
        for (int tap = 0; tap < weighted.depth; ++tap)
            for (int lane = 0; lane < laneCount; ++lane)
                packed.push_back(weighted.integers().kernel[(first + lane) * weighted.depth + tap]);
    }
    return packed;
}

WeightStore laneWeights(const Weighted& weighted)
{
    return {Type::I16, weighted.hasNibbles(), roundedUp(weighted.outputs, laneCount) * weighted.depth};
}

/// Whether pixels whose taps all lie on the input get a statement for each tap.
bool unrollsTaps(const Layer& layer, const WindowLoops& window)
{
    return layer.optimize == Optimize::Speed && window.taps() <= mostUnrolledTaps && !window.insideCondition().empty();
}

KernelText writeDepthwise(const Layer& layer)
{
    const Weighted weighted(layer);
    const WindowLoops window(layer);
    const int channels = weighted.outputs;

    Code code;
    laneWeights(weighted).unpack(code, "0");
    const std::string pixel = window.openOutputs(code);
    const std::string addTap = "model_lanes_tap_" + typeTag(layer.operandType());
    const auto writePixel = [&](bool unrolled) {
        openChannels(code, channels);
        code.line("const int16_t *w = weights + {};",
                  linear({{channels % laneCount == 0 ? "c" : "next", window.taps()}}));
        const bool centres = !unrolled && weighted.paddingValue != 0;
        code.line("model_lanes_t sum = model_lanes_i32({}bias + c);", centres ? "border_" : "");
        const int outside = code.depth();
        if (unrolled) {
            code.line("const {} *x = {};", typeName(layer.operandType()),
                      advanced("in", linear({{window.firstPixel(), channels}, {"c"}})));
            for (int tap = 0; const int distance : window.tapDistances())
                code.line("sum = {}(sum, x, {}, w, {});", addTap, distance * channels, laneCount * tap++);
        } else {
            const WindowLoops::Tap tap = window.openTaps(code);
            code.line("const {} *x = {};", typeName(layer.operandType()),
                      advanced("in", linear({{tap.pixel, channels}, {"c"}})));
            code.line("sum = {}(sum, x, 0, {}, 0);", addTap, advanced("w", linear({{tap.index, laneCount}})));
            if (centres)
                update(code, "add_times",
                       fmt::format("{}, {}", loaded(Type::I16, advanced("w", linear({{tap.index, laneCount}}))),
                                   -weighted.paddingValue));
        }
        code.closeTo(outside);
        storeWeightedLanes(code, weighted, "c", advanced("out", linear({{pixel, layer.outputPitch}, {"c"}})));
        code.close();
    };

    const bool unrolls = unrollsTaps(layer, window);
    if (unrolls && window.hasPadding()) {
        code.open("if ({})", window.insideCondition());
        writePixel(true);
        code.otherwise();
        writePixel(false);
    } else {
        writePixel(unrolls);
    }
    return {code.finish()};
}

Kernel depthwiseKernel(const Weighted& weighted)
{
    const WindowLoops window(weighted.layer);
    const bool unrolls = unrollsTaps(weighted.layer, window);
    const int looped = !unrolls || window.hasPadding() ? 3 + weightedStoreStatements(weighted) : 0;
    Kernel kernel(
        weighted.layer, weighted.name(), unrolls ? "lanes, with the taps unrolled" : "lanes",
        {window.statements() + 3, looped + (unrolls ? 1 + window.taps() + weightedStoreStatements(weighted) : 0)},
        writeDepthwise);
    kernel.operands[0] = window.access();
    laneWeights(weighted).addTo(kernel, depthwiseWeights(weighted));
    const double results = 1.0 * window.outputPixels() * roundedUp(weighted.outputs, laneCount);
    const double loopedShare = unrolls ? window.borderShare() : 1;
    kernel.work.constantPasses = window.outputPixels();
    kernel.work.add(Effort::LaneTap, results * window.taps() * (1 - loopedShare));
    kernel.work.add(Effort::LoopedLaneTap, results * window.taps() * loopedShare);
    weighted.addResultWork(kernel.work, results);
    if (unrolls || weighted.paddingValue == 0)
        kernel.addConstant("bias", Numbers::of(Type::I32, weighted.bias));
    if (weighted.paddingValue != 0)
        kernel.addConstant("border_bias", Numbers::of(Type::I32, weighted.biasWithoutPadding()));
    weighted.addResultConstants(kernel);
    return kernel;
}

KernelText writeSum(const Layer& layer, std::array<std::int64_t, 2> factors)
{
    const int size = layer.node().size();
    Code code;
    const int inLanes = size - size % laneCount;
    code.open("for (int i = 0; i < {}; i += {})", inLanes, laneCount);
    const std::int64_t zeros = layer.operandZero(0) * factors[0] + layer.operandZero(1) * factors[1];
    code.line("model_lanes_t sum = {};", all(addendOf(layer) - zeros));
    for (const int operand : {0, 1})
        update(code, "add_times",
               fmt::format("{}, {}", loaded(layer.operandType(operand), layer.operandName(operand) + " + i"),
                           factors[operand]));
    shiftAndStore(code, layer, "out + i");
    code.close();
    if (inLanes < size)
        code.line("for (int i = {}; i < {}; ++i)\n    out[i] = {};", inLanes, size,
                  limited(layer, shifted(linear({{"(int32_t)a[i]", factors[0]}, {"(int32_t)b[i]", factors[1]}},
                                                addendOf(layer) - zeros),
                                         Type::I32, layer.arithmetic().rescales.whole().shift)));
    return {code.finish()};
}

std::optional<Kernel> sumLanes(const Layer& layer, bool subtracts)
{
    const int size = layer.node().size();
    const auto& alignment = std::get<Alignment>(layer.arithmetic().rule);
    const std::array shifts{alignment.shiftA, alignment.shiftB};
    std::array<std::int64_t, 2> factors{};
    for (const int operand : {0, 1}) {
        if (exactType(layer) != Type::I32 || layer.operand(operand).size() != size || shifts[operand] > 0 ||
            formatOf(layer.operandType(operand)).bits - shifts[operand] > 30)
            return std::nullopt;
        factors[operand] = (operand == 1 && subtracts ? -1 : 1) *
                           (std::int64_t{operand == 0 ? alignment.factorA : alignment.factorB} << -shifts[operand]) *
                           layer.arithmetic().rescales.whole().multiplier;
    }
    Kernel kernel(layer, subtracts ? "subtract" : "add", "lanes", {size % laneCount == 0 ? 1 : 5, 2 + storeStatements},
                  [factors](const Layer& same) { return writeSum(same, factors); });
    kernel.operands = {elementwiseAccess(layer, 0), elementwiseAccess(layer, 1)};
    kernel.work.add(Effort::LaneElement, 3.0 * size);
    return kernel;
}

/// The largest or the average of four channels over some pixels. `openPixels` opens their loops, and returns the index.
void writePooled(Code& code, const Layer& layer, bool averages, std::optional<int> count,
                 const std::string& outputPixel, int channels, const std::function<std::string()>& openPixels)
{
    const bool counts = averages && !count;
    openChannels(code, channels);
    code.line("model_lanes_t sum = {};", all(averages ? -std::int64_t{layer.operandZero()} * count.value_or(0)
                                                      : formatOf(layer.operandType()).lowest()));
    if (counts)
        code.add("int count = 0;");
    const int outside = code.depth();
    const std::string pixel = openPixels();
    update(code, averages ? "add" : "max",
           loaded(layer.operandType(), advanced("in", linear({{pixel, channels}, {"c"}}))));
    if (counts)
        code.add("++count;");
    code.closeTo(outside);

    const std::string first = linear({{outputPixel, channels}, {"c"}});
    if (exactType(layer) == Type::I64) {
        code.line("model_i32_t sums[{0}];\nmodel_lanes_store_i32(sums, sum);\nfor (int lane = 0; lane < {0}; ++lane)",
                  laneCount);
        code.line("    out[{} + lane] = {};", first,
                  result(layer, "(int64_t)sums[lane] * " + reciprocal(layer, count), Type::I64));
        return;
    }
    if (averages)
        code.line("sum = model_lanes_add_times({}, sum, {});", all(addendOf(layer)), reciprocal(layer, count));
    else if (const std::int64_t addend = addendOf(layer) - layer.operandZero(); addend != 0)
        update(code, "add", all(addend));
    shiftAndStore(code, layer, advanced("out", first));
}

/// An average may need 64 bits for its reciprocal, as long as the sum fits a lane.
bool fitsLanes(const Layer& layer, bool averages, int count)
{
    const int mostCounted = std::numeric_limits<std::int16_t>::max() / (layer.operandZero() == 0 ? 1 : 2);
    return layer.arithmetic().rescales.whole().multiplier == 1 &&
           (exactType(layer) == Type::I32 || (averages && count <= mostCounted));
}

std::optional<Kernel> poolLanes(const Layer& layer, bool averages)
{
    const WindowLoops window(layer);
    if (!fitsLanes(layer, averages, window.taps()) || (averages && window.hasPadding() && layer.operandZero() != 0))
        return std::nullopt;
    const auto write = [averages](const Layer& same) {
        const WindowLoops loops(same);
        Code code;
        const std::string pixel = loops.openOutputs(code);
        writePooled(code, same, averages, loops.hasPadding() ? std::nullopt : std::optional(loops.taps()), pixel,
                    same.node().shape.back(), [&] { return loops.openTaps(code).pixel; });
        return KernelText{code.finish()};
    };
    Kernel kernel(layer, averages ? "average_pool" : "max_pool", "lanes",
                  {window.statements() + resultStatements(layer), 2 + storeStatements}, write);
    kernel.operands[0] = window.access();
    addReciprocals(kernel, layer);
    const double results = 1.0 * window.outputPixels() * layer.node().shape.back();
    kernel.work.add(Effort::LaneElement, results * window.taps());
    kernel.work.add(exactType(layer) == Type::I64 ? Effort::WideElement : Effort::Element, results);
    return kernel;
}

std::optional<Kernel> reduceLanes(const Layer& layer, const op::Reduce& reduce)
{
    const AxisSplit split = splitAt(layer.operand().shape, reduce.axes);
    const bool averages = reduce.kind == op::Reduce::Kind::Mean;
    if (split.inner < laneCount || !fitsLanes(layer, averages, split.length) ||
        (!averages && reduce.kind != op::Reduce::Kind::Max))
        return std::nullopt;
    const auto write = [averages, split](const Layer& same) {
        Code code;
        const std::string outer = code.loop("n", split.outer);
        writePooled(code, same, averages, split.length, outer, split.inner, [&] {
            return linear({{outer, split.length}, {code.loop("i", split.length)}});
        });
        return KernelText{code.finish()};
    };
    Kernel kernel(layer, averages ? "mean" : "max", "lanes", {2 + resultStatements(layer), 2 + storeStatements}, write);
    kernel.work.add(Effort::LaneElement, layer.operand().size());
    kernel.work.add(Effort::Run, 2.0 * layer.node().size());
    kernel.work.add(exactType(layer) == Type::I64 ? Effort::WideElement : Effort::Element, layer.node().size());
    return kernel;
}

} // namespace

bool hasNarrowTensors(const Layer& layer)
{
    const auto isNarrow = [&](NodeId id) { return typeBytes(tensorType(layer.program, id)) <= 2; };
    return isNarrow(layer.id) && std::ranges::all_of(layer.node().inputs, isNarrow);
}

std::optional<Kernel> laneKernel(const Layer& layer)
{
    const Node& node = layer.node();
    if (!hasNarrowTensors(layer) || node.size() < laneCount)
        return std::nullopt;
    if (const auto* binary = node.as<op::Binary>()) {
        const bool subtracts = binary->kind == op::Binary::Kind::Subtract;
        return subtracts || binary->kind == op::Binary::Kind::Add ? sumLanes(layer, subtracts) : std::nullopt;
    }
    if (const auto* reduce = node.as<op::Reduce>())
        return reduceLanes(layer, *reduce);
    if (node.shape.back() < laneCount)
        return std::nullopt;
    if (const auto* pool = node.as<op::Pool>())
        return poolLanes(layer, pool->kind == op::Pool::Kind::Average);
    if (node.is<op::Conv>())
        if (const Weighted weighted(layer); weighted.isDepthwise() && weighted.finishesInWords() &&
                                            laneWeights(weighted).isAffordable(layer.optimize) &&
                                            (weighted.paddingValue == 0 || typeBytes(layer.operandType()) == 1))
            return depthwiseKernel(weighted);
    return std::nullopt;
}

void storeWeightedLanes(Code& code, const Weighted& weighted, const std::string& firstChannel,
                        const std::string& destination)
{
    const Layer& layer = weighted.layer;
    const Rescales& rescales = layer.arithmetic().rescales;
    const auto byChannel = [&](Type type, const char* name, int first) {
        return weighted.hasShifts() ? loaded(type, advanced(name, firstChannel)) : all(first);
    };
    const int firstShift = weighted.wordShifts().front();
    if (weighted.hasMultipliers())
        update(code, "high", byChannel(Type::I16, "multipliers", rescales.each.front().multiplier));
    if (weighted.hasShifts() || firstShift != 0)
        shift(code, byChannel(Type::I8, "shifts", firstShift), rescales.shiftsLeft());
    if (weighted.hasMultipliers()) {
        update(code, "add", all(weighted.lastAddend()));
        shift(code, all(1), false);
    }
    store(code, layer, destination,
          weighted.hasCeilings() ? loaded(layer.type(), advanced("ceilings", firstChannel)) : "");
}

} // namespace binpoint::c
