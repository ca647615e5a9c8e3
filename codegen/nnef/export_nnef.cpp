#include "codegen/nnef/export_nnef.h"

#include "codegen/c/text/file_stem.h"
#include "codegen/nnef/tensor_file.h"
#include "model/base/unique_names.h"
#include "model/data/number_text.h"

#include <QRegularExpression>
#include <fmt/ranges.h>

#include <algorithm>

namespace binpoint::nnef_export {
namespace {

using namespace interchange;

/// The operation for each curve that NNEF has exactly: its gelu is an approximation, and its softplus overflows.
const char* operationName(Curve::Kind kind)
{
    using Kind = Curve::Kind;
    static const std::map<Kind, const char*> names{{Kind::Identity, "copy"},
                                                   {Kind::Abs, "abs"},
                                                   {Kind::Sigmoid, "sigmoid"},
                                                   {Kind::Tanh, "tanh"},
                                                   {Kind::LeakyRelu, "leaky_relu"},
                                                   {Kind::Elu, "elu"},
                                                   {Kind::Exp, "exp"},
                                                   {Kind::Log, "log"},
                                                   {Kind::Sqrt, "sqrt"},
                                                   {Kind::Power, "pow"},
                                                   {Kind::Sin, "sin"},
                                                   {Kind::Cos, "cos"}};
    return names.contains(kind) ? names.at(kind) : nullptr;
}

/// Khronos' interpreter leaves the bias out of what a deconv adds after its whole result.
bool padsFaithfully(const Window& window, const Shape&, bool)
{
    return !isTransposed(window) || std::ranges::max(deconvolution({{}, window}).extra) == 0;
}

/// Names become those of files too, so they are kept short.
std::string identifier(const std::string& name)
{
    constexpr int longest = 100;
    static const QRegularExpression foreign("[^A-Za-z0-9_]+");
    static const QRegularExpression needsPrefix(
        "^(|[0-9].*|version|extension|graph|fragment|tensor|integer|scalar|logical|"
        "string|true|false|for|in|if|else|yield|length_of|shape_of|range_of)$");
    const QString plain = QString::fromStdString(name).split(foreign, Qt::SkipEmptyParts).join('_').right(longest);
    return (plain.contains(needsPrefix) ? "t_" + plain : plain).toStdString();
}

/// NNEF has no literal for infinity, and takes 2 for an integer.
std::string literal(double value)
{
    constexpr double largest = std::numeric_limits<float>::max();
    const std::string text = exactText(static_cast<float>(std::clamp(value, -largest, largest)));
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

template <class Item>
std::string list(const std::vector<Item>& items)
{
    return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string pairs(const std::vector<int>& before, const std::vector<int>& after)
{
    std::vector<std::string> items;
    for (std::size_t i = 0; i < before.size(); ++i)
        items.push_back(fmt::format("({}, {})", before[i], after[i]));
    return list(items);
}

std::string sliding(const Window& window)
{
    return fmt::format("padding = {}, stride = {}, dilation = {}",
                       pairs(perAxis(window, &WindowAxis::padBefore), perAxis(window, &WindowAxis::padAfter)),
                       list(perAxis(window, &WindowAxis::stride)), list(perAxis(window, &WindowAxis::dilation)));
}

/// NNEF lines shapes up from axis 0, so a list for a later axis stands in one more pair of brackets for each before it.
std::string alongAxis(const std::vector<std::string>& items, int axis)
{
    return items.size() == 1 ? items[0] : std::string(axis, '[') + list(items) + std::string(axis, ']');
}

std::string quantization(const Grid& grid)
{
    std::vector<std::string> scales;
    std::ranges::transform(grid.scales(), std::back_inserter(scales), literal);
    return fmt::format(
        "zero_point_linear_quantize(zero_point = {}, scale = {}, bits = {}, signed = {}, symmetric = false)",
        alongAxis(std::vector<std::string>(scales.size(), "0"), grid.axis), alongAxis(scales, grid.axis), grid.bits,
        grid.isSigned);
}

class Writer {
public:
    explicit Writer(Network network) : m_network(std::move(network)), m_names(m_network.uniqueNames(identifier))
    {
        for (const std::string& name : m_names)
            if (!name.empty())
                m_taken.take(name);
        for (const Instruction& instruction : m_network.instructions)
            if (instruction.is<op::Conv, op::Dense>()) {
                Tensor& bias = m_network.tensors[instruction.inputs[2]];
                bias.shape = {1, bias.shape.back()};
                if (bias.grid)
                    bias.grid->axis = 1;
            }
    }

    std::vector<OutputFile> files(const std::string& name)
    {
        for (const TensorId id : m_network.inputs)
            define(id, fmt::format("external<scalar>(shape = {})", list(m_network.tensors[id].shape)));
        for (const TensorId id : m_network.usedConstants())
            addConstant(id);
        m_body += "\n";
        for (const Instruction& instruction : m_network.instructions) {
            m_instruction = &instruction;
            std::string result =
                std::visit([&](const auto& operation) { return call(operation); }, instruction.operation);
            if (const float tieBreaker = m_network.tensors[instruction.output].tieBreaker; tieBreaker != 0)
                result = fmt::format("add({}, {})", helper("tied", result), literal(tieBreaker));
            define(instruction.output, result);
        }
        if (!m_quantization.empty())
            m_files.insert(m_files.begin(), {"graph.quant", m_quantization});
        m_files.insert(
            m_files.begin(),
            {"graph.nnef", fmt::format("version 1.0;\n\n# Written by Binpoint {}.\ngraph {}({}) -> ({})\n{{\n{}}}\n",
                                       BINPOINT_VERSION, identifier(name), names(m_network.inputs),
                                       names(m_network.outputs), m_body)});
        for (OutputFile& file : m_files)
            file.path = Path(fileStem(name) + ".nnef") / file.path;
        return std::move(m_files);
    }

private:
    std::string names(const std::vector<TensorId>& ids) const
    {
        std::vector<std::string> items;
        for (const TensorId id : ids)
            items.push_back(m_names[id]);
        return fmt::format("{}", fmt::join(items, ", "));
    }

    void define(TensorId id, const std::string& expression)
    {
        m_body += fmt::format("    {} = {};\n", m_names[id], expression);
        if (const std::optional<Grid>& grid = m_network.tensors[id].grid)
            m_quantization += fmt::format("\"{}\": {};\n", m_names[id], quantization(*grid));
    }

    /// Calls do not nest, so a value on the way to the instruction's result needs a name.
    std::string helper(const std::string& role, const std::string& expression)
    {
        std::string name = m_taken.take(m_names[m_instruction->output] + "_" + role);
        m_body += fmt::format("    {} = {};\n", name, expression);
        return name;
    }

    void addConstant(TensorId id)
    {
        const Tensor& tensor = m_network.tensors[id];
        if (tensor.shape.empty() && !tensor.grid) {
            m_names[id] = literal(tensor.values[0]);
            return;
        }
        // Some file systems do not tell capitals from small letters.
        const std::string label = m_labels.take(QString::fromStdString(m_names[id]).toLower().toStdString());
        define(id, fmt::format("variable<{}>(shape = {}, label = '{}')", tensor.isIndex ? "integer" : "scalar",
                               list(tensor.shape), label));
        m_files.push_back({label + ".dat", tensorFile(tensor)});
    }

    std::string operands() const { return names(m_instruction->inputs); }
    const Shape& sourceShape() const { return m_network.tensors[m_instruction->inputs[0]].shape; }

    std::string call(const auto&) { throw std::logic_error("an operation was not translated for NNEF"); }
    std::string call(const op::Dense&) { return fmt::format("linear({})", operands()); }
    std::string call(const op::MatMul&) { return fmt::format("matmul({})", operands()); }
    std::string call(const op::Softmax& softmax)
    {
        return fmt::format("softmax({}, axes = [{}])", operands(), softmax.axes.first);
    }
    std::string call(const op::Reshape& reshape)
    {
        return fmt::format("reshape({}, shape = {})", operands(), list(reshape.shape));
    }
    std::string call(const op::Transpose& transpose)
    {
        return fmt::format("transpose({}, axes = {})", operands(), list(transpose.order));
    }
    std::string call(const op::Concat& concat)
    {
        return fmt::format("concat([{}], axis = {})", operands(), concat.axis);
    }

    std::string call(const op::Conv& conv)
    {
        if (!isTransposed(conv.window))
            return fmt::format("conv({}, border = 'constant', {}, groups = {})", operands(), sliding(conv.window),
                               conv.groups);
        return fmt::format("deconv({}, border = 'constant', {}, output_shape = {}, groups = {})", operands(),
                           sliding(deconvolution(conv).window), list(m_network.tensors[m_instruction->output].shape),
                           conv.groups);
    }

    std::string call(const op::Pool& pool)
    {
        Window window = pool.window;
        window.insert(window.begin(), 2, {});
        return fmt::format("{}_pool({}, size = {}, border = 'ignore', {})",
                           pool.kind == op::Pool::Kind::Max ? "max" : "avg", operands(),
                           list(perAxis(window, &WindowAxis::size)), sliding(window));
    }

    std::string call(const op::Reduce& reduce)
    {
        return fmt::format("{}_reduce({}, axes = {})",
                           std::array{"sum", "mean", "max", "min"}.at(static_cast<int>(reduce.kind)), operands(),
                           list(countFrom(reduce.axes.first, reduce.axes.count)));
    }

    std::string call(const op::Binary& binary)
    {
        const char* name =
            std::array{"add", "sub", "mul", "div", "max", "min", "gt", "prelu"}.at(static_cast<int>(binary.kind));
        const std::string result = fmt::format("{}({})", name, operands());
        return binary.kind == op::Binary::Kind::Greater ? fmt::format("select({}, 1.0, 0.0)", helper("truth", result))
                                                        : result;
    }

    std::string call(const op::Unary& unary)
    {
        const Clamp& clamp = m_instruction->clamp;
        if (clamp == Clamp{0})
            return fmt::format("relu({})", operands());
        if (clamp.active())
            return fmt::format("clamp({}, {}, {})", operands(), literal(clamp.low), literal(clamp.high[0]));
        const Curve& curve = unary.curve;
        if (curve.kind == Curve::Kind::Power)
            return fmt::format("pow({}, {})", operands(), literal(curve.alpha));
        const bool hasAlpha = curve.kind == Curve::Kind::LeakyRelu || curve.kind == Curve::Kind::Elu;
        return fmt::format("{}({}{})", operationName(curve.kind), operands(),
                           hasAlpha ? ", alpha = " + literal(curve.alpha) : "");
    }

    std::string call(const op::Slice& slice)
    {
        // Parsers from before NNEF 1.0.3 know no stride.
        const bool isStrided = std::ranges::count(slice.steps, 1) < std::ssize(slice.steps);
        return fmt::format("slice({}, axes = {}, begin = {}, end = {}{})", operands(),
                           list(identityOrder(static_cast<int>(slice.shape.size()))), list(slice.starts),
                           list(sliceEnds(slice, sourceShape())), isStrided ? ", stride = " + list(slice.steps) : "");
    }

    std::string call(const op::Broadcast& broadcast)
    {
        std::vector<int> repeats;
        std::ranges::transform(broadcast.shape, sourceShape(), std::back_inserter(repeats), std::divides{});
        return fmt::format("tile({}, repeats = {})", operands(), list(repeats));
    }

    std::string call(const op::Pad& pad)
    {
        return fmt::format("pad({}, padding = {}, value = {})", operands(), pairs(pad.before, pad.after),
                           literal(pad.value));
    }

    std::string call(const op::Gather& gather)
    {
        const TensorId given = m_instruction->inputs[1];
        const std::string indices = m_network.tensors[given].isIndex
                                        ? m_names[given]
                                        : helper("indices", fmt::format("cast<integer>({})", m_names[given]));
        return fmt::format("gather({}, {}, axis = {})", m_names[m_instruction->inputs[0]], indices, gather.axis);
    }

    Network m_network;
    std::vector<std::string> m_names; ///< by tensor: its identifier, or a number's literal
    UniqueNames m_taken;
    UniqueNames m_labels;
    const Instruction* m_instruction = nullptr;
    std::string m_body;
    std::string m_quantization;
    std::vector<OutputFile> m_files;
};

} // namespace

Problems exportProblems(const Program& program, const ExportOptions&)
{
    return translationProblems(program, "NNEF");
}

std::vector<OutputFile> exportFiles(const Program& program, const ExportOptions& options)
{
    return Writer(
               translate(program, {.hasCurve = [](const Curve& curve) { return operationName(curve.kind) != nullptr; },
                                   .hasPadding = padsFaithfully}))
        .files(options.name);
}

} // namespace binpoint::nnef_export
