#include "codegen/verify/input_faults.h"

#include "model/base/audience.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace binpoint::c {
namespace {

using Sample = Reference::Values;

constexpr double convincingCorrelation = 0.95;
constexpr double suspectSaturation = 0.3;
constexpr double suspectPeak = 1.0 / 32; ///< of the format's range

constexpr std::string_view scaleAdvice =
    "Give set_input the raw values, as the calibration data holds them: it applies the preprocessing itself.";

/// logged = slope * expected + intercept
struct Line {
    double slope = 0;
    double intercept = 0;
    double correlation = 0;
};

/// What is needed to know of the input's elements.
struct Elements {
    std::optional<QFormat> format; ///< none in float
    double step = 1;

    Elements(const Program& program, const Port& input)
    {
        if (!program.isFloat()) {
            format = program.format(input.node);
            step = format->step();
        }
    }

    bool isSaturated(double value) const
    {
        return format && (value == format->highest() || (format->isSigned && value == format->lowest()));
    }
    bool isAtLimit(double value) const { return format && (value == format->highest() || value == format->lowest()); }
};

/// Least squares, without the elements that a limit may have changed.
Line fitLine(const Sample& expected, const Sample& logged, const Elements& elements)
{
    double n = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (std::size_t i = 0; i < logged.size(); ++i) {
        if (elements.isAtLimit(logged[i]) || elements.isAtLimit(expected[i]))
            continue;
        n += 1;
        x += expected[i];
        y += logged[i];
        xx += expected[i] * expected[i];
        xy += expected[i] * logged[i];
        yy += logged[i] * logged[i];
    }
    const double spreadX = n * xx - x * x;
    const double spreadY = n * yy - y * y;
    // A few points would fit some sample by chance.
    if (n < std::min(8.0, static_cast<double>(logged.size())) || !(spreadX > 0 && spreadY > 0))
        return {};
    const double slope = (n * xy - x * y) / spreadX;
    return {slope, (y - slope * x) / n, (n * xy - x * y) / std::sqrt(spreadX * spreadY)};
}

struct Mistake {
    std::string cause;
    std::function<Sample(const Sample&)> commit;
};

Mistake reordering(std::string cause, const StridedView& view)
{
    return {std::move(cause), [order = view.elements()](const Sample& values) {
                Sample result;
                for (const int element : order)
                    result.push_back(values[element]);
                return result;
            }};
}

std::vector<Mistake> channelMistakes(const Shape& shape, bool channelsFirst)
{
    const int axis = channelsFirst ? 1 : static_cast<int>(shape.size()) - 1;
    if (shape.size() < 3 || shape[axis] == 1)
        return {};
    const AxisSplit split = splitAt(shape, {axis});
    const int pixels = split.outer * split.inner / shape.front();
    const Shape planes =
        channelsFirst ? Shape{shape.front(), split.length, pixels} : Shape{shape.front(), pixels, split.length};
    const StridedView reversed{{split.outer, split.length, split.inner},
                               {split.length * split.inner, -split.inner, 1},
                               (split.length - 1) * split.inner};
    return {reordering(fmt::format("Channel order: the firmware writes channels {}, and the header takes them {}. "
                                   "Export with {} {}.",
                                   channelsFirst ? "last" : "first", channelsFirst ? "first" : "last",
                                   advice("--layout", "the layout"), channelsFirst ? "hwc" : "chw"),
                       transposedView(planes, {0, 2, 1})),
            reordering("Channel order: the firmware has the channels in reverse, such as BGR for RGB.", reversed)};
}

std::vector<Mistake> signMistakes(const QFormat& format)
{
    const double span = std::ldexp(1.0, format.bits);
    const auto eachElement = [](auto change) {
        return [change](Sample values) {
            std::ranges::transform(values, values.begin(), change);
            return values;
        };
    };
    const std::string cause = fmt::format(
        "Signedness: the input is {} ({}), and the firmware treats it as {}. Use set_input, set_input_u8 or "
        "set_input_i16, whichever fits the data's own type.",
        format.isSigned ? "signed" : "unsigned", format.text(), format.isSigned ? "unsigned" : "signed");
    const double middle = format.lowest() + span / 2;
    return {{cause, eachElement([=](double v) { return v >= middle ? v - span / 2 : v + span / 2; })},
            {cause, eachElement([=](double v) { return format.isSigned ? std::max(v, 0.0)
                                                       : v >= middle   ? 0
                                                                       : v; })}};
}

/// Whether the two agree but for rounding.
bool resemble(const Sample& a, const Sample& b, const Elements& elements)
{
    const double slack = elements.format ? 1 : 1e-4;
    return std::ranges::equal(a, b, [slack](double x, double y) { return std::abs(x - y) <= slack; });
}

std::string describeLine(const Line& line, const Elements& elements)
{
    if (std::abs(line.slope - 1) > 0.02)
        return fmt::format("Input scale: the firmware's values are {:.3g} times what the model expects. {}", line.slope,
                           scaleAdvice);
    return fmt::format("Input offset: the firmware's values lie {:.3g} from what the model expects. {}",
                       line.intercept * elements.step, scaleAdvice);
}

} // namespace

InputFault explainInput(const Program& program, const Port& input, const Sample& logged,
                        const std::vector<Sample>& samples)
{
    const Elements elements(program, input);
    std::vector<Mistake> mistakes{
        {"Rounding: the firmware's integers are within 1 of the right ones. Use set_input, which "
         "rounds as the simulator does.",
         [](const Sample& values) { return values; }}};
    std::ranges::move(channelMistakes((*program.graph)[input.node].shape, input.channelAxis == 1),
                      std::back_inserter(mistakes));
    if (elements.format)
        std::ranges::move(signMistakes(*elements.format), std::back_inserter(mistakes));
    for (const Mistake& mistake : mistakes)
        for (int sample = 0; sample < std::ssize(samples); ++sample)
            if (resemble(mistake.commit(samples[sample]), logged, elements))
                return {sample, mistake.cause};

    InputFault fault;
    Line best;
    for (int sample = 0; sample < std::ssize(samples); ++sample) {
        if (const Line line = fitLine(samples[sample], logged, elements); line.correlation > best.correlation) {
            best = line;
            fault.sample = sample;
        }
    }
    fault.cause =
        best.correlation > convincingCorrelation ? describeLine(best, elements) : suspectScale(program, input, logged);
    if (fault.cause.empty())
        fault.cause = "The input resembles none of the samples. Check that the firmware runs this data, and that it "
                      "writes the input before every run, since a run may overwrite it.";
    return fault;
}

std::string suspectScale(const Program& program, const Port& input, const Sample& logged)
{
    const Elements elements(program, input);
    if (!elements.format || (*program.graph)[input.node].isIndex)
        return {};
    const auto saturated = std::ranges::count_if(logged, [&](double value) { return elements.isSaturated(value); });
    const double share = static_cast<double>(saturated) / static_cast<double>(logged.size());
    if (share > suspectSaturation)
        return fmt::format(
            "Input scale: {:.0f} % of the input '{}' lies at the limits of {}, so its values are probably "
            "too large. {}",
            100 * share, input.name, elements.format->text(), scaleAdvice);
    const auto [least, greatest] = std::ranges::minmax(logged);
    if (const double peak = std::max(-least, greatest); peak < suspectPeak * elements.format->highest())
        return fmt::format(
            "Input scale: the input '{}' reaches only {:.3g}, where {} goes up to {:.3g}, so its values are "
            "probably too small. {}",
            input.name, peak * elements.step, elements.format->text(), elements.format->highestReal(), scaleAdvice);
    return {};
}

} // namespace binpoint::c
