#include "codegen/c/targets/lanes.h"

#include "codegen/c/kernels/portable.h"
#include "codegen/c/kernels/result.h"
#include "codegen/c/kernels/window_loops.h"

#include <algorithm>
#include <functional>

namespace binpoint::c {
namespace {

/// A larger window stays a loop, even away from the borders.
constexpr int mostUnrolledTaps = 25;
/// Machine code for one line that works on lanes, where they are four scalars.
constexpr int laneLineBytes = 30;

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
    const Step& step = layer.step();
    if (step.low > step.format.lowest())
        update(code, "max", all(step.low));
    if (!ceilings.empty() || step.high.front() < step.format.highest())
        update(code, "min", ceilings.empty() ? all(step.high.front()) : ceilings);
    code.line("model_lanes_store_{}({}, sum);", typeTag(layer.type()), destination);
}

/// For a layer with one shift. The sum has its rounding half already.
void shiftAndStore(Code& code, const Layer& layer, const std::string& destination)
{
    if (const int amount = layer.step().shifts.front(); amount != 0)
        shift(code, all(amount), amount < 0);
    store(code, layer, destination);
}

std::int64_t roundingHalf(const Layer& layer)
{
    const int amount = layer.step().shifts.front();
    return amount > 0 ? std::int64_t{1} << (amount - 1) : 0;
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

Kernel finished(Kernel kernel, Code& code)
{
    kernel.body = code.finish();
    kernel.hiddenCodeBytes = laneLineBytes * static_cast<int>(std::ranges::count(kernel.body, ';'));
    return kernel;
}

/// [groups of four channels][taps][4], in 16 bits so that no tap has to widen them.
Numbers depthwiseWeights(const Weighted& weighted)
{
    std::vector<std::int16_t> packed;
    for (int next = 0; next < weighted.outputs; next += laneCount) {
        const int first = std::min(next, weighted.outputs - laneCount);
        for (int tap = 0; tap < weighted.depth; ++tap)
            for (int lane = 0; lane < laneCount; ++lane)
                packed.push_back(weighted.integers().kernel[(first + lane) * weighted.depth + tap]);
    }
    return Numbers::of(Type::I16, packed);
}

Kernel depthwiseKernel(const Weighted& weighted)
{
    const Layer& layer = weighted.layer;
    const WindowLoops window(layer);
    const int channels = weighted.outputs;
    Kernel kernel{weighted.name()};
    kernel.constant("weights", depthwiseWeights(weighted), 4);
    kernel.constant("bias", Numbers::of(Type::I32, weighted.bias));
    kernel.leads[0] = window.lead();

    Code code;
    const std::string pixel = window.openOutputs(code);
    const std::string addTap = "model_lanes_tap_" + typeTag(layer.operandType());
    const auto writePixel = [&](bool unrolled) {
        openChannels(code, channels);
        code.line("const int16_t *w = weights + {};",
                  linear({{channels % laneCount == 0 ? "c" : "next", window.taps()}}));
        code.add("model_lanes_t sum = model_lanes_i32(bias + c);");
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
        }
        code.closeTo(outside);
        storeWeightedLanes(code, kernel, weighted, "c", advanced("out", linear({{pixel, layer.outputPitch}, {"c"}})));
        code.close();
    };

    const std::string inside = window.insideCondition();
    const bool unrolls = layer.optimize == Optimize::Speed && window.taps() <= mostUnrolledTaps && !inside.empty();
    if (unrolls && window.hasPadding()) {
        code.open("if ({})", inside);
        writePixel(true);
        code.otherwise();
        writePixel(false);
    } else {
        writePixel(unrolls);
    }
    return finished(std::move(kernel), code);
}

std::optional<Kernel> addKernel(const Layer& layer, bool subtracts)
{
    const int size = layer.node().size();
    const auto& alignment = std::get<Alignment>(layer.step().data);
    const std::array shifts{alignment.shiftA, alignment.shiftB};
    Kernel kernel{subtracts ? "subtract" : "add"};
    std::array<std::int64_t, 2> factors{};
    for (const int operand : {0, 1}) {
        if (exactType(layer) != Type::I32 || layer.operand(operand).size() != size || shifts[operand] > 0 ||
            formatOf(layer.operandType(operand)).bits - shifts[operand] > 30)
            return std::nullopt;
        factors[operand] = (operand == 1 && subtracts ? -1 : 1) * (std::int64_t{1} << -shifts[operand]);
        kernel.leads[operand] = elementwiseLead(layer, operand);
    }

    Code code;
    const int inLanes = size - size % laneCount;
    code.open("for (int i = 0; i < {}; i += {})", inLanes, laneCount);
    code.line("model_lanes_t sum = {};", all(roundingHalf(layer)));
    for (const int operand : {0, 1})
        update(code, "add_times",
               fmt::format("{}, {}", loaded(layer.operandType(operand), layer.operandName(operand) + " + i"),
                           factors[operand]));
    shiftAndStore(code, layer, "out + i");
    code.close();
    if (inLanes < size)
        code.line("for (int i = {}; i < {}; ++i)\n    out[i] = {};", inLanes, size,
                  result(layer, linear({{"(int32_t)a[i]", factors[0]}, {"(int32_t)b[i]", factors[1]}}), Type::I32));
    return finished(std::move(kernel), code);
}

/// The largest or the average of four channels over some pixels. `openPixels` opens their loops, and returns the index.
void writePooled(Code& code, Kernel& kernel, const Layer& layer, bool averages, std::optional<int> count,
                 const std::string& outputPixel, int channels, const std::function<std::string()>& openPixels)
{
    const bool counts = averages && !count;
    openChannels(code, channels);
    code.line("model_lanes_t sum = {};", all(averages ? 0 : formatOf(layer.operandType()).lowest()));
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
                  result(layer, "(int64_t)sums[lane] * " + reciprocal(kernel, layer, count), Type::I64));
        return;
    }
    if (averages)
        code.line("sum = model_lanes_add_times({}, sum, {});", all(roundingHalf(layer)),
                  reciprocal(kernel, layer, count));
    else if (roundingHalf(layer) > 0)
        update(code, "add", all(roundingHalf(layer)));
    shiftAndStore(code, layer, advanced("out", first));
}

/// An average may need 64 bits for its reciprocal, as long as the sum fits a lane.
bool fitsLanes(const Layer& layer, bool averages, int count)
{
    return exactType(layer) == Type::I32 || (averages && count <= std::numeric_limits<std::int16_t>::max());
}

std::optional<Kernel> poolLanes(const Layer& layer, bool averages)
{
    const WindowLoops window(layer);
    if (!fitsLanes(layer, averages, window.taps()))
        return std::nullopt;
    Kernel kernel{averages ? "average_pool" : "max_pool"};
    kernel.leads[0] = window.lead();
    Code code;
    const std::string pixel = window.openOutputs(code);
    writePooled(code, kernel, layer, averages, window.hasPadding() ? std::nullopt : std::optional(window.taps()), pixel,
                layer.node().shape.back(), [&] { return window.openTaps(code).pixel; });
    return finished(std::move(kernel), code);
}

std::optional<Kernel> reduceLanes(const Layer& layer, const op::Reduce& reduce)
{
    const AxisSplit split = splitAt(layer.operand().shape, reduce.axes);
    const bool averages = reduce.kind == op::Reduce::Kind::Mean;
    if (split.inner < laneCount || !fitsLanes(layer, averages, split.length) ||
        (!averages && reduce.kind != op::Reduce::Kind::Max))
        return std::nullopt;
    Kernel kernel{averages ? "mean" : "max"};
    Code code;
    const std::string outer = code.loop("n", split.outer);
    writePooled(code, kernel, layer, averages, split.length, outer, split.inner, [&] {
        return linear({{outer, split.length}, {code.loop("i", split.length)}});
    });
    return finished(std::move(kernel), code);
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
        return subtracts || binary->kind == op::Binary::Kind::Add ? addKernel(layer, subtracts) : std::nullopt;
    }
    if (const auto* reduce = node.as<op::Reduce>())
        return reduceLanes(layer, *reduce);
    if (node.shape.back() < laneCount)
        return std::nullopt;
    if (const auto* pool = node.as<op::Pool>())
        return poolLanes(layer, pool->kind == op::Pool::Kind::Average);
    if (node.is<op::Conv>())
        if (const Weighted weighted(layer); weighted.isDepthwise() && weighted.exact == Type::I32)
            return depthwiseKernel(weighted);
    return std::nullopt;
}

void storeWeightedLanes(Code& code, Kernel& kernel, const Weighted& weighted, const std::string& firstChannel,
                        const std::string& destination)
{
    const Layer& layer = weighted.layer;
    const std::vector<int>& amounts = layer.step().shifts;
    const std::string shifts = weighted.shifts(kernel);
    if (!shifts.empty() || amounts.front() != 0)
        shift(code, shifts.empty() ? all(amounts.front()) : loaded(Type::I8, advanced(shifts, firstChannel)),
              std::ranges::min(amounts) < 0);
    const std::string ceilings = weighted.ceilings(kernel);
    store(code, layer, destination, ceilings.empty() ? "" : loaded(layer.type(), advanced(ceilings, firstChannel)));
}

} // namespace binpoint::c
