#include "model/import/importer.h"

#include "model/base/audience.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace binpoint {
namespace {

bool isFree(const DeclaredInput& input)
{
    const auto& shape = input.shape;
    return !shape || (!shape->empty() && std::any_of(shape->begin() + 1, shape->end(), [](int n) { return n < 0; }));
}

/// "?x40"
std::string pattern(const Shape& shape)
{
    std::vector<std::string> extents;
    for (const int extent : shape)
        extents.push_back(extent < 0 ? "?" : std::to_string(extent));
    return fmt::format("{}", fmt::join(extents, "x"));
}

Shape withBatchOfOne(Shape shape)
{
    if (!shape.empty() && shape[0] < 0)
        shape[0] = 1;
    return shape;
}

/// Nothing if the two contradict each other.
std::optional<Shape> completed(const DeclaredInput& input, Shape given)
{
    const std::optional<Shape>& declared = input.shape;
    if (std::ranges::any_of(given, [](int extent) { return extent < 1; }))
        return std::nullopt;
    if (!declared)
        return given;
    if (given.size() + 1 == declared->size())
        given.insert(given.begin(), withBatchOfOne(*declared)[0]);
    Shape allowed = *declared;
    if (input.anyBatch && !allowed.empty())
        allowed[0] = -1;
    const bool fits = std::ranges::equal(allowed, given, [](int a, int b) { return a < 0 || a == b; });
    return fits ? std::optional(given) : std::nullopt;
}

/// The given shapes with the empty name replaced by the input that it stands for.
InputShapes byName(const std::vector<DeclaredInput>& inputs, const InputShapes& given, Problems& problems)
{
    std::vector<std::string> names;
    std::vector<std::string> unsettled;
    for (const DeclaredInput& input : inputs) {
        names.push_back(input.name);
        if (!given.contains(input.name) && (isFree(input) || inputs.size() == 1))
            unsettled.push_back(input.name);
    }
    InputShapes named;
    for (const auto& [name, shape] : given) {
        if (std::ranges::count(names, name) > 0)
            named[name] = shape;
        else if (name.empty() && unsettled.size() == 1)
            named[unsettled[0]] = shape;
        else if (name.empty())
            problems.push_back({.text = fmt::format("say which input has the shape {0}, as in NAME={0}; the inputs "
                                                    "are '{1}'",
                                                    pattern(shape), fmt::join(names, "', '"))});
        else
            problems.push_back({.text = fmt::format("a shape is given for '{}', but the inputs are '{}'", name,
                                                    fmt::join(names, "', '"))});
    }
    return named;
}

FreeInput freeInput(const DeclaredInput& input)
{
    return {input.name, input.shape ? Shape(input.shape->begin() + 1, input.shape->end()) : Shape{}};
}

std::string whereToGive(const std::string& name, const std::string& shape)
{
    return advice(fmt::format("with --input-shape {}={}", name, shape), "under File > Input shapes");
}

std::string whyOpen(const DeclaredInput& input)
{
    if (!input.shape)
        return "the file gives this input no shape; give it, batch axis included, " + whereToGive(input.name, "1xAxB");
    const std::string open = pattern(freeInput(input).shape);
    return fmt::format("the file leaves this input's shape open ({}); give it {}, with a number for each ?", open,
                       whereToGive(input.name, open));
}

std::string howToLeaveTheBatch(const std::string& name, Shape shape)
{
    const int batch = std::exchange(shape[0], 1);
    return fmt::format("the file fixes a batch of {}, which counts as one sample; to take them one at a time, give "
                       "it a batch of 1 {}",
                       batch, whereToGive(name, pattern(shape)));
}

/// A constant needs no shape of its own: its values fill the last axis.
void addShapesOfConstants(InputShapes& shapes, const std::vector<DeclaredInput>& inputs, const ImportOptions& options,
                          Problems& problems)
{
    std::vector<std::string> names(inputs.size());
    std::ranges::transform(inputs, names.begin(), &DeclaredInput::name);
    for (const auto& [name, values] : options.constants) {
        const auto input = std::ranges::find(inputs, name, &DeclaredInput::name);
        if (input == inputs.end()) {
            problems.push_back({.text = fmt::format("a constant is given for '{}', but the inputs are '{}'", name,
                                                    fmt::join(names, "', '"))});
        } else if (isFree(*input)) {
            Shape shape = input->shape.value_or(Shape(values.size() > 1 ? 1 : 0, -1));
            for (int& extent : shape)
                extent = extent >= 0 ? extent : &extent == &shape.back() ? static_cast<int>(values.size()) : 1;
            shapes.try_emplace(name, shape);
        }
    }
}

} // namespace

std::vector<std::optional<Shape>> resolveInputShapes(const std::vector<DeclaredInput>& inputs,
                                                     const ImportOptions& options, Model& model)
{
    InputShapes named = byName(inputs, options.inputShapes, model.problems);
    addShapesOfConstants(named, inputs, options, model.problems);
    std::vector<std::optional<Shape>> shapes;
    for (const DeclaredInput& input : inputs) {
        std::optional<Shape>& shape = shapes.emplace_back();
        if (const auto found = named.find(input.name); found != named.end()) {
            shape = completed(input, found->second);
            if (!shape)
                model.problems.push_back(
                    {.layer = input.name,
                     .text = fmt::format("the given shape {} does not fit the file's {}", pattern(found->second),
                                         pattern(input.shape.value_or(Shape{-1})))});
        } else if (isFree(input)) {
            model.problems.push_back({.layer = input.name, .text = whyOpen(input)});
        } else {
            shape = withBatchOfOne(*input.shape);
            if (input.anyBatch && !shape->empty() && shape->front() > 1)
                model.problems.push_back(
                    {Problem::Severity::Notice, input.name, howToLeaveTheBatch(input.name, *shape)});
        }
        if (!shape && isFree(input))
            model.freeInputs.push_back(freeInput(input));
    }
    return shapes;
}

NodeId addInput(Builder& builder, const std::string& name, const Shape& shape, const ImportOptions& options)
{
    const auto fixed = options.constants.find(name);
    if (fixed == options.constants.end())
        return builder.input(name, shape);
    const std::vector<float>& values = fixed->second;
    if (values.size() == 1)
        return builder.broadcast(builder.scalar(values[0]), shape);
    if (std::ssize(values) != elementCount(shape))
        refuse("{} values are given for this input, which takes one, or {}", values.size(), elementCount(shape));
    return builder.constant({shape, values});
}

} // namespace binpoint
