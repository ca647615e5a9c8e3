#include "codegen/c/kernels/portable.h"
#include "codegen/c/kernels/result.h"

#include <algorithm>
#include <cmath>

namespace binpoint::c {
namespace {

/// Whether a view of that shape is made of aligned words of so many elements.
bool movesWords(const Shape& shape, StridedView view, int perWord)
{
    view.shape = shape;
    int run = 1;
    for (; !view.shape.empty() && (view.shape.back() == 1 || view.strides.back() == run); view.strides.pop_back()) {
        run *= view.shape.back();
        view.shape.pop_back();
    }
    for (std::size_t axis = 0; axis < view.shape.size(); ++axis)
        view.strides[axis] = view.shape[axis] == 1 ? 0 : view.strides[axis];
    const auto isWhole = [=](int elements) { return elements % perWord == 0; };
    return isWhole(run) && isWhole(view.offset) && std::ranges::all_of(view.strides, isWhole);
}

/// Copies four bytes at a time, if the elements stay as they are and lie in whole words.
bool copyWords(Code& code, const Layer& layer, int operand, StridedView source, StridedView destination)
{
    const int perWord = typeBytes(Type::I32) / typeBytes(layer.type());
    Shape shape = source.shape;
    const auto last = std::find_if(shape.rbegin(), shape.rend(), [](int size) { return size > 1; });
    const auto axis = shape.rend() - last - 1;
    // The shift of a cache reads from a hop into its own memory, which may be any number of bytes.
    const bool mayBeUnaligned = layer.operand(operand).is<op::Constant>() ||
                                (layer.node().is<op::CallState>() && layer.operand().is<op::Slice>() &&
                                 stridedView(layer.graph(), layer.node().inputs[0])->offset % perWord != 0);
    if (perWord == 1 || last == shape.rend() || *last % perWord != 0 || mayBeUnaligned ||
        !movesUnchanged(layer, operand) || !movesWords(shape, source, perWord) ||
        !movesWords(shape, destination, perWord))
        return false;
    *last /= perWord;
    for (StridedView* view : {&source, &destination}) {
        view->offset /= perWord;
        std::ranges::for_each(view->strides, [=](int& stride) { stride /= perWord; });
        view->strides[axis] = 1;
    }
    const int outside = code.depth();
    const std::vector<std::string> index = openViews(code, shape, {source, destination});
    code.line("((model_i32_t *)(void *)out)[{}] = ((const model_i32_t *)(const void *){})[{}];", index[1],
              layer.operandName(operand), index[0]);
    code.closeTo(outside);
    return true;
}

/// Copies a view of an operand to a view of the result. `from` and `to` are added to the views' indices.
void copy(Code& code, const Layer& layer, int operand, const StridedView& source, const StridedView& destination,
          const Term& from = {"0"}, const Term& to = {"0"})
{
    if (from.expression == "0" && to.expression == "0" && copyWords(code, layer, operand, source, destination))
        return;
    const int outside = code.depth();
    const std::vector<std::string> index = openViews(code, source.shape, {source, destination});
    const std::string element = fmt::format("{}[{}]", layer.operandName(operand), linear({from, {index[0]}}));
    code.line("out[{}] = {};", linear({to, {index[1]}}), moved(layer, element, operand));
    code.closeTo(outside);
}

void copyWhole(Code& code, const Layer& layer, int operand)
{
    const StridedView all = plainView({layer.node().size()});
    copy(code, layer, operand, all, all);
}

/// What copy() is worth in a kernel's CodeSize.
int copyStatements(const Layer& layer, int operand = 0)
{
    const auto loops = static_cast<int>(std::ranges::count_if(layer.node().shape, [](int size) { return size > 1; }));
    return std::min(loops, 3) + (movesUnchanged(layer, operand) ? 1 : 1 + resultStatements(layer));
}

KernelText writeView(const Layer& layer)
{
    const StridedView view = stridedView(layer.graph(), layer.id).value();
    Code code;
    copy(code, layer, 0, view, plainView(view.shape));
    return {code.finish()};
}

KernelText writePad(const Layer& layer)
{
    const op::Pad& pad = *layer.node().as<op::Pad>();
    const std::string value = layer.isFloat()
                                  ? floatLiteral(pad.value)
                                  : integerLiteral(std::get<Literals>(layer.arithmetic().rule).values.front());
    StridedView inside = plainView(layer.node().shape);
    for (std::size_t axis = 0; axis < pad.before.size(); ++axis)
        inside.offset += pad.before[axis] * inside.strides[axis];

    Code code;
    code.line("out[{}] = {};", code.loop("i", layer.node().size()), value);
    code.closeTo(0);
    copy(code, layer, 0, plainView(layer.operand().shape), inside);
    return {code.finish()};
}

KernelText writeConcat(const Layer& layer)
{
    const op::Concat& concat = *layer.node().as<op::Concat>();
    Code code;
    StridedView place = plainView(layer.node().shape);
    for (int operand = 0; operand < std::ssize(layer.node().inputs); ++operand) {
        const Shape& shape = layer.operand(operand).shape;
        if (!layer.operandsInPlace[operand])
            copy(code, layer, operand, plainView(shape), place);
        else if (!movesUnchanged(layer, operand))
            copy(code, layer, operand, {shape, place.strides}, place);
        place.offset += shape[concat.axis] * place.strides[concat.axis];
    }
    if (const std::optional<Ring>& ring = layer.ring) {
        const int perWord = typeBytes(Type::I32) / typeBytes(layer.type());
        const int size = layer.node().size();
        const bool inWords = perWord > 1 && size % perWord == 0;
        const int unit = inWords ? perWord : 1;
        code.open("if (*cursor > {})", ring->period - size);
        code.add("/* The new frames go a period back too, where the cache will start over. */");
        code.line("{0} *frames = ({0} *)(void *)out;", arenaTypeName(inWords ? Type::I32 : layer.type()));
        code.line("for (int i = {}; i < {}; ++i)\n    frames[i - {}] = frames[i];", (size - ring->hop) / unit,
                  size / unit, ring->period / unit);
    }
    return {code.finish()};
}

/// The whole number that an element of a Gather's indices stands for, as an int32_t.
std::string wholeNumber(const Layer& layer, const std::string& element)
{
    if (layer.isFloat())
        return fmt::format("model_nearest({}, INT32_MIN, INT32_MAX)", element);
    const int fraction = layer.program.format(layer.node().inputs[1]).fraction;
    if (fraction == 0)
        return element;
    return shifted(rounded("(int64_t)" + element, fraction), Type::I64, std::max(fraction, Rescale::leastShortShift));
}

KernelText writeGather(const Layer& layer)
{
    const AxisSplit split = splitAt(layer.operand().shape, {layer.node().as<op::Gather>()->axis});
    const int count = layer.operand(1).size();

    Code code;
    const std::string outer = code.loop("n", split.outer);
    const std::string k = code.loop("k", count);
    code.line("const int32_t wanted = {};", wholeNumber(layer, fmt::format("indices[{}]", k)));
    code.line("const int index = (int)model_clamp(wanted < 0 ? wanted + {} : wanted, 0, {});", split.length,
              split.length - 1);
    const StridedView row = plainView({split.inner});
    copy(code, layer, 0, row, row, {linear({{outer, split.length}, {"index"}}), split.inner},
         {linear({{outer, count}, {k}}), split.inner});
    return {code.finish()};
}

KernelText writeStep(const Layer& layer)
{
    const Loop& loop = layer.graph().loops[layer.node().loop];
    const bool reads = layer.node().is<op::StepInput>();
    const AxisSplit split = splitAt(reads ? layer.operand().shape : layer.node().shape, {1});
    const StridedView oneStep = plainView({split.outer, split.inner});
    const StridedView inSequence{oneStep.shape, {split.length * split.inner, 1}};
    const Term place{loop.backwards ? linear({{"step", -1}}, loop.steps - 1) : "step", split.inner};

    Code code;
    if (reads)
        copy(code, layer, 0, inSequence, oneStep, place);
    else
        copy(code, layer, 0, oneStep, inSequence, {"0"}, place);
    return {code.finish()};
}

KernelText writeState(const Layer& layer)
{
    Code code;
    if (layer.ring) {
        code.line("(void)out;\n*cursor = *cursor == {} ? 0 : *cursor + {};", layer.ring->period - layer.ring->hop,
                  layer.ring->hop);
    } else if (layer.node().is<op::LoopState>()) {
        code.open("if (step == 0)");
        copyWhole(code, layer, 0);
        code.otherwise();
        copyWhole(code, layer, 1);
    } else {
        copyWhole(code, layer, 0);
    }
    return {code.finish()};
}

KernelText writeInterpolate(const Layer& layer)
{
    const op::Interpolate& interpolate = *layer.node().as<op::Interpolate>();
    const AxisSplit split = splitAt(layer.operand().shape, {interpolate.axis});
    const int count = static_cast<int>(interpolate.positions.size());
    const Type exact = exactType(layer);

    Code code;
    const std::string outer = code.loop("n", split.outer);
    const std::string k = code.loop("k", count);
    code.line("const int lower = (int)places[{}];", k);
    code.line("const int upper = lower < {} ? lower + 1 : lower;", split.length - 1);
    code.line("const {} weight = weights[{}];", typeName(exact), k);
    const std::string c = code.loop("c", split.inner);
    const auto index = [&](int length, const std::string& place) {
        return linear({{linear({{outer, length}, {place}}), split.inner}, {c}});
    };
    const auto element = [&](const char* place) {
        return layer.centred(fmt::format("in[{}]", index(split.length, place)));
    };
    code.line("const {} mix = {} * ({} - weight) + {} * weight;", typeName(exact), element("lower"),
              layer.isFloat() ? 1 : 1 << Interpolation::weightBits, element("upper"));
    code.line("out[{}] = {};", index(count, k), result(layer, "mix", exact));
    return {code.finish()};
}

} // namespace

std::vector<std::string> openViews(Code& code, const Shape& shape, const std::vector<StridedView>& views)
{
    // Neighbouring axes share a loop where every view runs through them evenly. A loop has its last axis's strides.
    std::vector<std::pair<int, std::size_t>> loops;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] == 1)
            continue;
        const auto continues = [&](const StridedView& view) {
            return view.strides[loops.back().second] == view.strides[axis] * shape[axis];
        };
        if (!loops.empty() && std::ranges::all_of(views, continues))
            loops.back() = {loops.back().first * shape[axis], axis};
        else
            loops.emplace_back(shape[axis], axis);
    }

    std::vector<std::vector<Term>> terms(views.size());
    for (std::size_t i = 0; i < loops.size(); ++i) {
        const std::string variable = code.loop(loops.size() == 1 ? "i" : fmt::format("i{}", i), loops[i].first);
        for (std::size_t view = 0; view < views.size(); ++view)
            terms[view].push_back({variable, views[view].strides[loops[i].second]});
    }
    std::vector<std::string> indices;
    for (std::size_t view = 0; view < views.size(); ++view)
        indices.push_back(linear(terms[view], views[view].offset));
    return indices;
}

Kernel viewKernel(const Layer& layer)
{
    Kernel kernel(layer, layer.node().is<op::Transpose>() ? "transpose" : "copy", "loops", {copyStatements(layer)},
                  writeView);
    if (layer.node().is<op::Reshape>())
        kernel.operands[0] = elementwiseAccess(layer);
    return kernel;
}

Kernel padKernel(const Layer& layer)
{
    return {layer, "pad", "loops", {2 + copyStatements(layer)}, writePad};
}

Kernel concatKernel(const Layer& layer)
{
    Kernel kernel(layer, "concat", "loops", {}, nullptr);
    for (int operand = 0; operand < std::ssize(kernel.operands); ++operand) {
        if (layer.operandsInPlace[operand] && movesUnchanged(layer, operand)) {
            kernel.operands[operand].pattern = Access::Pattern::Unread;
            continue;
        }
        kernel.code.statements += copyStatements(layer, operand);
        kernel.write = writeConcat;
    }
    return kernel;
}

Kernel gatherKernel(const Layer& layer)
{
    return {layer, "gather", "loops", {5 + copyStatements(layer)}, writeGather};
}

Kernel stepKernel(const Layer& layer)
{
    Kernel kernel(layer, layer.node().is<op::StepInput>() ? "step_input" : "step_output", "loops",
                  {copyStatements(layer)}, writeStep);
    kernel.readsStep = true;
    return kernel;
}

Kernel stateKernel(const Layer& layer)
{
    const auto operands = static_cast<int>(layer.node().inputs.size());
    Kernel kernel(layer, layer.ring ? "slide" : "state", layer.ring ? "a ring" : "loops",
                  {operands * copyStatements(layer)}, writeState);
    kernel.readsStep = layer.node().is<op::LoopState>();
    if (layer.ring)
        kernel.operands[0].pattern = Access::Pattern::Unread;
    return kernel;
}

Kernel interpolateKernel(const Layer& layer, const op::Interpolate& interpolate)
{
    Kernel kernel(layer, "interpolate", "loops", {8 + resultStatements(layer)}, writeInterpolate);
    if (layer.isFloat()) {
        std::vector<std::int32_t> lower;
        std::vector<float> weights;
        for (const float position : interpolate.positions) {
            lower.push_back(static_cast<std::int32_t>(position));
            weights.push_back(position - std::floor(position));
        }
        kernel.addConstant("places", Numbers::narrowest(lower));
        kernel.addConstant("weights", Numbers::of(weights));
    } else {
        const auto& interpolation = std::get<Interpolation>(layer.arithmetic().rule);
        kernel.addConstant("places", Numbers::narrowest(interpolation.lower));
        kernel.addConstant("weights", Numbers::narrowest(interpolation.weights));
    }
    return kernel;
}

} // namespace binpoint::c
