#include "codegen/tflite/model.h"

#include "codegen/tflite/translation.h"

#include <algorithm>
#include <set>

namespace binpoint::tflite {
namespace {

using interchange::Instruction;
using interchange::TensorId;

interchange::Capabilities capabilities(bool isInt8)
{
    return {
        .hasCurve = [=](const Curve& curve) { return isInt8 || hasFloatOperator(curve); },
        .hasPadding = [](const Window& window, const Shape& input, bool) { return hasBuiltInPadding(window, input); },
        .hasInterpolation = [=](const op::Interpolate& interpolate,
                                int length) { return resizesFaithfully(interpolate, length, isInt8); },
        .channelsLast = true,
        .hasGroups = !isInt8, // the Arduino library's CMSIS-NN has none
        .hasGeneralDeconvolution = false,
        .fusesClamps = true,
        .integerIndices = true,
        .integersOnly = isInt8};
}

/// What the node computes, if no int8 operator does.
const char* lackingInInt8(const Node& node)
{
    if (node.is<op::Normalize>())
        return "a normalisation";
    const auto* binary = node.as<op::Binary>();
    if (binary && binary->kind == op::Binary::Kind::Divide)
        return "a division";
    return binary && binary->kind == op::Binary::Kind::Greater ? "a comparison" : nullptr;
}

void addInt8Problems(const Graph& graph, Problems& problems)
{
    constexpr int softmaxSumLimit = 512;
    for (const Node& node : graph.nodes) {
        if (const char* what = lackingInInt8(node))
            problems.push_back(
                {.layer = node.name,
                 .text = fmt::format(
                     "TFLite has no int8 operator that computes {} faithfully. Export the model in float, or as C",
                     what)});
        if (const auto* softmax = node.as<op::Softmax>();
            softmax && splitAt(node.shape, softmax->axes).length >= softmaxSumLimit)
            problems.push_back({Problem::Severity::Warning, node.name,
                                fmt::format("TFLite Micro's int8 softmax fails on a row whose largest share is 1/{} or "
                                            "less. If that can happen, end the model before this layer",
                                            softmaxSumLimit)});
    }
}

class NetworkWriter {
public:
    NetworkWriter(const interchange::Network& network, Problems& problems) : m_network(network), m_problems(problems)
    {
        for (const Problem& problem : problems)
            if (problem.severity == Problem::Severity::Error)
                m_refused.insert(problem.layer);
    }

    WrittenModel run() &&
    {
        for (const TensorId id : m_network.inputs)
            m_values[id] = m_writer.input(m_network.tensors[id].name, m_network.tensors[id].shape, formatOf(id));
        for (const Instruction& instruction : m_network.instructions)
            add(instruction);
        if (hasErrors(m_problems))
            return {};
        for (const TensorId id : m_network.outputs)
            m_writer.output(m_network.tensors[id].name, m_writer.reshaped(valueOf(id), m_network.tensors[id].shape));
        return std::move(m_writer).finish();
    }

private:
    Format formatOf(TensorId id, Format otherwise = {}) const
    {
        const interchange::Tensor& tensor = m_network.tensors[id];
        if (tensor.grid)
            return QFormat{tensor.grid->bits, tensor.grid->fractions[0], tensor.grid->isSigned};
        return tensor.isIndex ? QFormat::index() : otherwise;
    }

    const Value& valueOf(TensorId id)
    {
        if (const interchange::Tensor& tensor = m_network.tensors[id]; !m_values.contains(id))
            m_values[id] =
                m_writer.constant({tensor.shape, {tensor.values.begin(), tensor.values.end()}}, formatOf(id));
        return m_values[id];
    }

    void add(const Instruction& instruction)
    {
        m_writer.setLayer(instruction.layer);
        Site site{m_writer, m_network, instruction};
        for (std::size_t i = 0; i < (instruction.is<op::Conv, op::Dense>() ? 1 : instruction.inputs.size()); ++i)
            site.operands.push_back(valueOf(instruction.inputs[i]));
        site.format = formatOf(instruction.output, site.operands[0].format);
        try {
            if (!m_refused.contains(instruction.layer)) {
                m_values[instruction.output] = m_writer.rescaled(translated(site), site.format);
                return;
            }
        } catch (const Error& error) {
            m_problems.push_back({Problem::Severity::Error, instruction.layer, error.what()});
            m_refused.insert(instruction.layer);
        }
        // Any tensor of this shape lets the layers behind it be checked too.
        m_values[instruction.output] = m_writer.input(instruction.layer, site.shape(), site.format);
    }

    static Value translated(const Site& site)
    {
        return std::visit(
            [&](const auto& operation) -> Value {
                if constexpr (requires { translate(site, operation); })
                    return translate(site, operation);
                else
                    throw std::logic_error("an operation was not translated for TFLite");
            },
            site.instruction.operation);
    }

    const interchange::Network& m_network;
    Problems& m_problems;
    Writer m_writer;
    std::map<TensorId, Value> m_values;
    std::set<std::string> m_refused; ///< layers
};

} // namespace

WrittenModel writeModel(const Program& program, Problems& problems)
{
    std::ranges::copy(interchange::translationErrors(program, "TFLite"), std::back_inserter(problems));
    const bool isTranslatable = !hasErrors(problems);
    if (!program.isFloat())
        addInt8Problems(*program.graph, problems);
    if (!isTranslatable)
        return {};
    const interchange::Network network = interchange::translate(program, capabilities(!program.isFloat()));
    return NetworkWriter(network, problems).run();
}

} // namespace binpoint::tflite
