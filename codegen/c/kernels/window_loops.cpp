#include "codegen/c/kernels/window_loops.h"

#include <algorithm>
#include <limits>

namespace binpoint::c {

WindowLoops::Axis::Axis(const WindowAxis& axis, std::string name, int length)
    : window(axis), letter(std::move(name)), inputs(length), outputs(axis.outputLength(length)),
      firstInput(outputs, length)
{
    for (int output = 0; output < outputs; ++output) {
        int inside = 0;
        for (int tap = 0; tap < window.size; ++tap) {
            const int position = output * window.stride + tap * window.dilation - window.padBefore;
            if (position >= 0 && position % window.spread == 0 && position / window.spread < inputs && inside++ == 0)
                firstInput[output] = position / window.spread;
        }
        if (inside == window.size && window.spread == 1) {
            firstInside = endInside == 0 ? output : firstInside;
            endInside = output + 1;
        }
    }
}

bool WindowLoops::Axis::hasRanges() const
{
    return !isPadded() || phases > 1 ||
           (window.dilation == 1 && window.spread == 1 && std::ranges::count(firstInput, inputs) == 0);
}

std::string WindowLoops::Axis::origin() const
{
    return isPadded() ? "origin_" + letter : isRow ? "0" : linear({{output(), window.stride}});
}

std::string WindowLoops::Axis::firstTap() const
{
    return window.padBefore > 0 || phases > 1 ? "first_" + letter : "0";
}

std::string WindowLoops::Axis::endTap() const
{
    return endInside < outputs ? "end_" + letter : std::to_string(window.size);
}

WindowLoops::WindowLoops(const Layer& layer, bool inPhases)
{
    const Node& node = layer.node();
    const Shape& input = layer.operand().shape;
    m_inputPixelBytes = std::int64_t{input.back()} * typeBytes(layer.operandType());
    m_outputPixelBytes = std::int64_t{node.shape.back()} * typeBytes(layer.type());

    Window window;
    if (const auto* conv = node.as<op::Conv>())
        window = conv->window;
    else if (const auto* pool = node.as<op::Pool>())
        window = pool->window;
    if (window == Window(window.size())) {
        m_batch = node.size() / node.shape.back();
        return;
    }
    m_batch = input.front();
    for (std::size_t i = 0; i < window.size(); ++i)
        m_axes.emplace_back(window[i], std::string(1, "xyz"[window.size() - 1 - i]), input[i + 1]);
    m_axes.front().isRow = layer.byRows;
    for (Axis& axis : m_axes)
        axis.phases = inPhases ? axis.window.spread : 1;
}

int WindowLoops::outputPixels() const
{
    int pixels = m_batch;
    for (const Axis& axis : m_axes)
        pixels *= axis.outputsInACall();
    return pixels;
}

int WindowLoops::taps() const
{
    int taps = 1;
    for (const Axis& axis : m_axes)
        taps *= axis.taps();
    return taps;
}

bool WindowLoops::hasPadding() const
{
    return std::ranges::any_of(m_axes, &Axis::isPadded);
}

bool WindowLoops::isTransposed() const
{
    return std::ranges::any_of(m_axes, [](const Axis& axis) { return axis.window.spread > 1; });
}

bool WindowLoops::hasPhases() const
{
    return std::ranges::all_of(m_axes, [](const Axis& axis) {
        return axis.window.spread == 1 ||
               (axis.window.stride == 1 && axis.window.dilation == 1 && axis.window.padBefore >= 0 &&
                std::ranges::count(axis.firstInput, axis.inputs) == 0);
    });
}

std::vector<std::vector<int>> WindowLoops::phaseTaps() const
{
    std::vector<std::vector<int>> all{{0}};
    for (const Axis& axis : m_axes) {
        std::vector<std::vector<int>> next;
        for (const std::vector<int>& outer : all)
            for (int phase = 0; phase < axis.phases; ++phase) {
                const int first = (axis.window.padBefore + axis.phases - phase) % axis.phases;
                std::vector<int>& taps = next.emplace_back();
                for (const int before : outer)
                    for (int tap = first; tap < first + axis.taps() * axis.phases; tap += axis.phases)
                        taps.push_back(before < 0 || tap >= axis.window.size ? -1 : before * axis.window.size + tap);
            }
        all = std::move(next);
    }
    return all;
}

double WindowLoops::borderShare() const
{
    double inside = 1;
    for (const Axis& axis : m_axes)
        inside *= static_cast<double>(axis.endInside - axis.firstInside) / axis.outputs;
    return 1 - inside;
}

int WindowLoops::runs() const
{
    const bool joins = !m_axes.empty() && m_axes.back().hasRanges() && m_axes.back().window.dilation == 1;
    return joins ? taps() / m_axes.back().taps() : taps();
}

std::string WindowLoops::openPhases(Code& code) const
{
    std::string phase = "0";
    for (const Axis& axis : m_axes)
        phase = linear({{phase, axis.phases}, {code.loop("phase_" + axis.letter, axis.phases)}});
    return phase;
}

std::string WindowLoops::lastCondition() const
{
    std::vector<std::string> conditions;
    if (m_batch > 1)
        conditions.push_back(fmt::format("n == {}", m_batch - 1));
    for (const Axis& axis : m_axes)
        if (axis.outputs > axis.phases)
            conditions.push_back(fmt::format("{} >= {}", axis.output(), axis.outputs - axis.phases));
    return conditions.empty() ? "1" : "(" + joined(conditions, " && ") + ")";
}

std::string WindowLoops::openPhasedOutputs(Code& code, const Axis& axis)
{
    const int padded = (axis.window.padBefore + axis.phases - 1) / axis.phases; // so that no negative number is divided
    std::string output = "o" + axis.letter;
    code.open("for (int {0} = phase_{1}; {0} < {2}; {0} += {3})", output, axis.letter, axis.outputs, axis.phases);
    code.line(
        "const int {} = {};", axis.origin(),
        linear({{fmt::format("({}) / {}", linear({{output}}, (padded + 1) * axis.phases - 1 - axis.window.padBefore),
                             axis.phases)}},
               -padded));
    code.line("const int {0} = {1} < 0 ? -{1} : 0;", axis.firstTap(), axis.origin());
    code.line("const int {0} = {1} > {2} ? {3} - {1} : {4};", axis.endTap(), axis.origin(), axis.inputs - axis.taps(),
              axis.inputs, axis.taps());
    return output;
}

std::string WindowLoops::openOutputs(Code& code) const
{
    std::string pixel = code.loop("n", m_batch);
    for (const Axis& axis : m_axes) {
        const WindowAxis& window = axis.window;
        pixel = linear(
            {{pixel, axis.outputs},
             {axis.phases > 1 ? openPhasedOutputs(code, axis) : code.loop("o" + axis.letter, axis.outputsInACall())}});
        if (!axis.isPadded() || axis.phases > 1)
            continue;
        code.line("const int {} = {};", axis.origin(), linear({{axis.output(), window.stride}}, -window.padBefore));
        if (axis.hasRanges() && window.padBefore > 0)
            code.line("const int {0} = {1} < 0 ? -{1} : 0;", axis.firstTap(), axis.origin());
        if (axis.hasRanges() && axis.endInside < axis.outputs)
            code.line("const int {0} = {1} > {2} ? {3} - {1} : {4};", axis.endTap(), axis.origin(),
                      axis.inputs - window.size, axis.inputs, window.size);
    }
    return pixel;
}

/// Opens a loop that skips the taps on padding, and returns the input's element.
std::string WindowLoops::openTestedTaps(Code& code, const Axis& axis)
{
    const WindowAxis& window = axis.window;
    const std::string tap = "k" + axis.letter;
    std::string position = "i" + axis.letter;
    code.open("for (int {0} = 0; {0} < {1}; ++{0})", tap, window.size);
    code.line("const int {} = {};", position, linear({{axis.origin()}, {tap, window.dilation}}));
    code.line("if ({0} < 0 || {0} > {1}{2})\n    continue;", position, (axis.inputs - 1) * window.spread,
              window.spread > 1 ? fmt::format(" || {} % {} != 0", position, window.spread) : "");
    if (axis.isRow)
        return fmt::format("{0} - ({1} < 0 ? 0 : {1})", position, axis.origin());
    return window.spread > 1 ? fmt::format("{} / {}", position, window.spread) : position;
}

WindowLoops::Tap WindowLoops::open(Code& code, bool runs) const
{
    Tap tap{m_batch == 1 ? "0" : "n", "0", "1"};
    for (const Axis& axis : m_axes) {
        const WindowAxis& window = axis.window;
        std::string index = "k" + axis.letter;
        std::string position;
        if (axis.hasRanges()) {
            if (runs && &axis == &m_axes.back() && window.dilation == 1) {
                index = axis.firstTap();
                tap.count = linear({{axis.endTap()}, {index, -1}});
            } else if (window.size == 1 && axis.phases == 1) {
                index = "0";
            } else {
                code.open("for (int {0} = {1}; {0} < {2}; ++{0})", index, axis.firstTap(), axis.endTap());
            }
            position = axis.isRow ? linear({{index, window.dilation}, {axis.firstTap(), -1}})
                                  : linear({{axis.origin()}, {index, window.dilation}});
        } else {
            position = openTestedTaps(code, axis);
        }
        tap.pixel = linear({{tap.pixel, axis.inputs}, {position}});
        tap.index = linear({{tap.index, axis.taps()}, {index}});
    }
    return tap;
}

std::string WindowLoops::insideCondition() const
{
    std::vector<std::string> conditions;
    for (const Axis& axis : m_axes) {
        if (axis.phases > 1) {
            conditions.push_back(fmt::format("{} - {} == {}", axis.endTap(), axis.firstTap(), axis.taps()));
            continue;
        }
        if (axis.endInside == 0)
            return {};
        if (axis.firstInside > 0)
            conditions.push_back(fmt::format("{} >= {}", axis.output(), axis.firstInside));
        if (axis.endInside < axis.outputs)
            conditions.push_back(fmt::format("{} < {}", axis.output(), axis.endInside));
    }
    return conditions.empty() ? "1" : joined(conditions, " && ");
}

std::string WindowLoops::firstPixel() const
{
    std::string pixel = m_batch == 1 ? "0" : "n";
    for (const Axis& axis : m_axes)
        pixel = linear({{pixel, axis.inputs}, {axis.isRow ? "0" : axis.origin()}});
    return pixel;
}

std::vector<int> WindowLoops::tapDistances() const
{
    std::vector<int> distances{0};
    for (const Axis& axis : m_axes) {
        std::vector<int> next;
        for (const int outer : distances)
            for (int tap = 0; tap < axis.window.size; ++tap)
                next.push_back(outer * axis.inputs + tap * axis.window.dilation);
        distances = std::move(next);
    }
    return distances;
}

int WindowLoops::statements() const
{
    int count = 1;
    for (const Axis& axis : m_axes)
        count += !axis.isPadded() ? 2 : axis.hasRanges() ? 5 : 6;
    return count;
}

Access WindowLoops::access(int gathered) const
{
    if (!m_axes.empty() && m_axes.front().isRow)
        return {Access::Pattern::Windows};

    const auto firstRead = [this](int pixel) {
        std::int64_t input = 0;
        std::int64_t stride = 1;
        for (auto axis = m_axes.rbegin(); axis != m_axes.rend(); ++axis) {
            input += axis->firstInput[pixel % axis->outputs] * stride;
            stride *= axis->inputs;
            pixel /= axis->outputs;
        }
        return (input + pixel * stride) * m_inputPixelBytes;
    };

    // Backwards, so that `unread` is the first byte of the input that this pixel or any later one needs.
    std::int64_t unread = std::numeric_limits<std::int64_t>::max();
    std::int64_t lead = 0;
    for (int pixel = outputPixels() - 1; pixel >= 0; --pixel) {
        unread = std::min(unread, firstRead(pixel));
        const int written = gathered == 0 ? pixel + 1 : pixel - pixel % gathered;
        lead = std::max(lead, written * m_outputPixelBytes - unread);
    }
    return {Access::Pattern::Windows, lead};
}

} // namespace binpoint::c
