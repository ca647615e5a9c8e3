#include "codegen/onnx/export_onnx.h"

#include "codegen/c/text/file_stem.h"
#include "codegen/interchange/network.h"
#include "model/base/unique_names.h"
#include "model/data/number_type.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <set>

namespace binpoint::onnx_export {
namespace {

using namespace interchange;
using Proto = onnx::TensorProto;

/// The operator for each curve that has one in opset 17.
const char* operatorName(Curve::Kind kind)
{
    using Kind = Curve::Kind;
    static const std::map<Kind, const char*> names{{Kind::Identity, "Identity"},
                                                   {Kind::Abs, "Abs"},
                                                   {Kind::Sigmoid, "Sigmoid"},
                                                   {Kind::Tanh, "Tanh"},
                                                   {Kind::HardSigmoid, "HardSigmoid"},
                                                   {Kind::HardSwish, "HardSwish"},
                                                   {Kind::LeakyRelu, "LeakyRelu"},
                                                   {Kind::Elu, "Elu"},
                                                   {Kind::Selu, "Selu"},
                                                   {Kind::Softplus, "Softplus"},
                                                   {Kind::Softsign, "Softsign"},
                                                   {Kind::Erf, "Erf"},
                                                   {Kind::Exp, "Exp"},
                                                   {Kind::Log, "Log"},
                                                   {Kind::Sqrt, "Sqrt"},
                                                   {Kind::Power, "Pow"},
                                                   {Kind::Sin, "Sin"},
                                                   {Kind::Cos, "Cos"}};
    return names.contains(kind) ? names.at(kind) : nullptr;
}

/// onnxruntime refuses a pool that is padded by its own size or more.
bool padsItself(const Window& window, const Shape&, bool isPool)
{
    return !isPool || std::ranges::all_of(window, [](const WindowAxis& axis) {
        return std::max(axis.padBefore, axis.padAfter) < axis.size;
    });
}

/// The oldest of the two that will do, since embedded toolchains lag: 16-bit integers and dilated averages need 21.
int opsetFor(const Network& network)
{
    const auto isWide = [](const Tensor& tensor) { return tensor.grid && tensor.grid->bits == 16; };
    const auto isDilatedAverage = [](const Instruction& instruction) {
        const auto* pool = std::get_if<op::Pool>(&instruction.operation);
        return pool && pool->kind == op::Pool::Kind::Average &&
               std::ranges::max(perAxis(pool->window, &WindowAxis::dilation)) > 1;
    };
    return std::ranges::any_of(network.tensors, isWide) || std::ranges::any_of(network.instructions, isDilatedAverage)
               ? 21
               : 17;
}

Proto::DataType typeOf(const Grid& grid)
{
    if (grid.bits == 8)
        return grid.isSigned ? Proto::INT8 : Proto::UINT8;
    if (grid.bits == 16)
        return grid.isSigned ? Proto::INT16 : Proto::UINT16;
    return Proto::INT32;
}

/// The 8-bit constants that a convolution or a matrix product multiplies by.
std::set<TensorId> narrowWeights(const Network& network)
{
    std::set<TensorId> weights;
    for (const Instruction& instruction : network.instructions) {
        if (!instruction.is<op::Conv, op::Dense, op::MatMul>())
            continue;
        const Tensor& factor = network.tensors[instruction.inputs[1]];
        if (factor.isConstant() && factor.grid && typeOf(*factor.grid) == Proto::INT8)
            weights.insert(instruction.inputs[1]);
    }
    return weights;
}

class Writer {
public:
    explicit Writer(const Network& network)
        : m_network(network), m_opset(opsetFor(network)), m_graph(*m_model.mutable_graph()),
          m_values(network.uniqueNames(std::identity{}))
    {
        for (const std::string& name : m_values)
            if (!name.empty())
                m_names.take(name);
    }

    std::string bytes(const std::string& name)
    {
        m_model.set_ir_version(m_opset == 21 ? 10 : 8);
        m_model.add_opset_import()->set_version(m_opset);
        m_model.set_producer_name("Binpoint");
        m_model.set_producer_version(BINPOINT_VERSION);
        m_graph.set_name(name.empty() ? "model" : name);
        for (const TensorId id : m_network.outputs)
            declare(*m_graph.add_output(), id);
        for (const TensorId id : m_network.inputs) {
            declare(*m_graph.add_input(), id);
            if (m_network.tensors[id].grid)
                m_values[id] =
                    round(m_values[id], m_names.take(m_values[id] + "_rounded"), *m_network.tensors[id].grid);
        }
        const std::set<TensorId> weights = narrowWeights(m_network);
        for (const TensorId id : m_network.usedConstants())
            addConstant(id, weights.contains(id));
        for (const Instruction& instruction : m_network.instructions)
            addInstruction(instruction);
        return m_model.SerializeAsString();
    }

private:
    void declare(onnx::ValueInfoProto& info, TensorId id)
    {
        info.set_name(m_values[id]);
        onnx::TypeProto::Tensor& type = *info.mutable_type()->mutable_tensor_type();
        type.set_elem_type(Proto::FLOAT);
        onnx::TensorShapeProto& shape = *type.mutable_shape();
        for (const int length : m_network.tensors[id].shape)
            shape.add_dim()->set_dim_value(length);
    }

    std::string initializer(const std::string& name, Proto::DataType type, const Shape& shape, std::string bytes)
    {
        Proto& tensor = *m_graph.add_initializer();
        tensor.set_name(name);
        tensor.set_data_type(type);
        tensor.mutable_dims()->Add(shape.begin(), shape.end());
        tensor.set_raw_data(std::move(bytes));
        return name;
    }

    std::string fresh(const std::string& role) { return m_names.take(m_subject + "_" + role); }

    std::string integers(const std::string& role, const std::vector<int>& list)
    {
        return initializer(fresh(role), Proto::INT64, {static_cast<int>(list.size())},
                           littleEndianBytes(std::vector<qint64>(list.begin(), list.end())));
    }

    std::string real(const std::string& role, float value)
    {
        return initializer(fresh(role), Proto::FLOAT, {}, littleEndianBytes(std::vector{value}));
    }

    /// The setters below apply to the node that was added last.
    std::string node(const char* type, const std::vector<std::string>& inputs, const std::string& output)
    {
        m_node = m_graph.add_node();
        m_node->set_name(output);
        m_node->set_op_type(type);
        m_node->mutable_input()->Add(inputs.begin(), inputs.end());
        m_node->add_output(output);
        return output;
    }

    onnx::AttributeProto& attribute(const char* name, onnx::AttributeProto::AttributeType type)
    {
        onnx::AttributeProto& attribute = *m_node->add_attribute();
        attribute.set_name(name);
        attribute.set_type(type);
        return attribute;
    }

    void set(const char* name, int value) { attribute(name, onnx::AttributeProto::INT).set_i(value); }
    void set(const char* name, float value) { attribute(name, onnx::AttributeProto::FLOAT).set_f(value); }
    void set(const char* name, const std::vector<int>& list)
    {
        attribute(name, onnx::AttributeProto::INTS).mutable_ints()->Add(list.begin(), list.end());
    }

    void setWindow(const Window& window)
    {
        set("kernel_shape", perAxis(window, &WindowAxis::size));
        set("strides", perAxis(window, &WindowAxis::stride));
        set("pads", concatenated({perAxis(window, &WindowAxis::padBefore), perAxis(window, &WindowAxis::padAfter)}));
        if (const std::vector<int> dilations = perAxis(window, &WindowAxis::dilation); std::ranges::max(dilations) > 1)
            set("dilations", dilations);
    }

    /// The names of the scale and the zero point.
    std::pair<std::string, std::string> parameters(const std::string& subject, const Grid& grid, char zero = 0)
    {
        const int count = static_cast<int>(grid.fractions.size());
        const Shape shape = count > 1 ? Shape{count} : Shape{};
        return {initializer(m_names.take(subject + "_scale"), Proto::FLOAT, shape, littleEndianBytes(grid.scales())),
                initializer(m_names.take(subject + "_zero"), typeOf(grid), shape,
                            std::string(count * grid.bits / 8, zero))};
    }

    std::string round(const std::string& from, const std::string& to, const Grid& grid)
    {
        const auto [scale, zero] = parameters(to, grid);
        const std::string rounded = node("QuantizeLinear", {from, scale, zero}, m_names.take(to + "_integers"));
        return node("DequantizeLinear", {rounded, scale, zero}, to);
    }

    /// 8-bit weights are stored unsigned, around 128: on x86 without VNNI, onnxruntime saturates the sums of its
    /// products with signed ones to 16 bits.
    void addConstant(TensorId id, bool isNarrowWeight)
    {
        const Tensor& tensor = m_network.tensors[id];
        const std::string& name = m_values[id];
        if (tensor.grid) {
            Grid grid = *tensor.grid;
            std::string bytes = tensor.integerBytes(grid.bits);
            char zeroPoint = 0;
            if (isNarrowWeight) {
                grid.isSigned = false;
                zeroPoint = '\x80';
                for (char& byte : bytes)
                    byte ^= zeroPoint;
            }
            const auto [scale, zero] = parameters(name, grid, zeroPoint);
            const std::string stored =
                initializer(m_names.take(name + "_integers"), typeOf(grid), tensor.shape, std::move(bytes));
            node("DequantizeLinear", {stored, scale, zero}, name);
            if (grid.fractions.size() > 1)
                set("axis", grid.axis);
        } else if (tensor.isIndex) {
            initializer(name, Proto::INT64, tensor.shape, tensor.integerBytes(64));
        } else {
            initializer(name, Proto::FLOAT, tensor.shape, tensor.floatBytes());
        }
    }

    void addInstruction(const Instruction& instruction)
    {
        const std::optional<Grid>& grid = m_network.tensors[instruction.output].grid;
        m_instruction = &instruction;
        m_subject = m_values[instruction.output];
        m_result = grid ? fresh("unrounded") : m_subject;
        m_operands.clear();
        for (const TensorId input : instruction.inputs)
            m_operands.push_back(m_values[input]);
        std::visit([&](const auto& operation) { add(operation); }, instruction.operation);
        if (const float tieBreaker = m_network.tensors[instruction.output].tieBreaker; tieBreaker != 0)
            m_result = node("Add", {m_result, real("tie_breaker", tieBreaker)}, fresh("untied"));
        if (grid)
            round(m_result, m_subject, *grid);
    }

    /// The instruction's own node, with any further operands.
    void result(const char* type, const std::vector<std::string>& more = {})
    {
        m_operands.insert(m_operands.end(), more.begin(), more.end());
        node(type, m_operands, m_result);
    }

    void add(const auto&) { throw std::logic_error("an operation was not translated for ONNX"); }
    void add(const op::MatMul&) { result("MatMul"); }
    void add(const op::Reshape& reshape) { result("Reshape", {integers("shape", reshape.shape)}); }
    void add(const op::Broadcast& broadcast) { result("Expand", {integers("shape", broadcast.shape)}); }
    void add(const op::Pad& pad)
    {
        result("Pad", {integers("pads", concatenated({pad.before, pad.after})), real("value", pad.value)});
    }

    void add(const op::Conv& conv)
    {
        result(isTransposed(conv.window) ? "ConvTranspose" : "Conv");
        setWindow(isTransposed(conv.window) ? deconvolution(conv).window : conv.window);
        set("group", conv.groups);
        if (isTransposed(conv.window))
            set("output_padding", deconvolution(conv).extra);
    }

    void add(const op::Dense&)
    {
        result("Gemm");
        set("transB", 1);
    }

    void add(const op::Pool& pool)
    {
        result(pool.kind == op::Pool::Kind::Max ? "MaxPool" : "AveragePool");
        setWindow(pool.window);
    }

    void add(const op::Reduce& reduce)
    {
        const char* type =
            std::array{"ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin"}.at(static_cast<int>(reduce.kind));
        const std::vector<int> axes = countFrom(reduce.axes.first, reduce.axes.count);
        const int rank = static_cast<int>(m_network.tensors[m_instruction->output].shape.size());
        if (reduce.kind == op::Reduce::Kind::Mean && reduce.axes == AxisRange{2, rank - 2}) {
            result("GlobalAveragePool");
        } else if (m_opset >= 18 || reduce.kind == op::Reduce::Kind::Sum) {
            result(type, {integers("axes", axes)});
        } else {
            result(type);
            set("axes", axes);
        }
    }

    void add(const op::Binary& binary)
    {
        const Shape& shape = m_network.tensors[m_instruction->output].shape;
        if (binary.kind == op::Binary::Kind::PRelu && m_network.tensors[m_instruction->inputs[0]].shape != shape)
            m_operands[0] = node("Expand", {m_operands[0], integers("shape", shape)}, fresh("expanded"));
        if (binary.kind != op::Binary::Kind::Greater)
            return result(
                std::array{"Add", "Sub", "Mul", "Div", "Max", "Min", "", "PRelu"}.at(static_cast<int>(binary.kind)));
        node("Cast", {node("Greater", m_operands, fresh("truth"))}, m_result);
        set("to", Proto::FLOAT);
    }

    void add(const op::Unary& unary)
    {
        using Kind = Curve::Kind;
        const Kind kind = unary.curve.kind;
        if (const Clamp& clamp = m_instruction->clamp; clamp == Clamp{0})
            result("Relu");
        else if (clamp.active())
            result("Clip", {clamp.low > -unbounded ? real("low", clamp.low) : "",
                            clamp.high[0] < unbounded ? real("high", clamp.high[0]) : ""});
        else
            result(operatorName(kind),
                   kind == Kind::Power ? std::vector{real("exponent", unary.curve.alpha)} : std::vector<std::string>{});
        if (kind == Kind::HardSigmoid || kind == Kind::LeakyRelu || kind == Kind::Elu || kind == Kind::Selu)
            set("alpha", unary.curve.alpha);
        if (kind == Kind::HardSigmoid || kind == Kind::Selu)
            set(kind == Kind::Selu ? "gamma" : "beta", unary.curve.beta);
    }

    void add(const op::Softmax& softmax)
    {
        result("Softmax");
        set("axis", softmax.axes.first);
    }

    void add(const op::Transpose& transpose)
    {
        result("Transpose");
        set("perm", transpose.order);
    }

    void add(const op::Slice& slice)
    {
        result("Slice",
               {integers("starts", slice.starts),
                integers("ends", sliceEnds(slice, m_network.tensors[m_instruction->inputs[0]].shape)),
                integers("axes", identityOrder(static_cast<int>(slice.shape.size()))), integers("steps", slice.steps)});
    }

    void add(const op::Concat& concat)
    {
        result("Concat");
        set("axis", concat.axis);
    }

    void add(const op::Gather& gather)
    {
        if (!m_network.tensors[m_instruction->inputs[1]].isIndex) {
            m_operands[1] = node("Cast", {m_operands[1]}, fresh("indices"));
            set("to", Proto::INT64);
        }
        result("Gather");
        set("axis", gather.axis);
    }

    const Network& m_network;
    int m_opset;
    onnx::ModelProto m_model;
    onnx::GraphProto& m_graph;
    std::vector<std::string> m_values; ///< by tensor: the name to read it by
    UniqueNames m_names;

    // The instruction being written.
    const Instruction* m_instruction = nullptr;
    std::string m_subject;
    std::string m_result;
    std::vector<std::string> m_operands;
    onnx::NodeProto* m_node = nullptr;
};

} // namespace

Problems exportProblems(const Program& program, const ExportOptions&)
{
    Problems problems = translationProblems(program, "ONNX");
    for (const Node& node : program.graph->nodes)
        if (const auto* pool = node.as<op::Pool>();
            pool && pool->kind == op::Pool::Kind::Average && !padsItself(pool->window, {}, true))
            problems.push_back(
                {.layer = node.name,
                 .text =
                     "onnxruntime refuses an average pool that is padded by its own size or more; export C or NNEF"});
    return problems;
}

std::vector<OutputFile> exportFiles(const Program& program, const ExportOptions& options)
{
    const Network network =
        translate(program, {.hasCurve = [](const Curve& curve) { return operatorName(curve.kind) != nullptr; },
                            .hasPadding = padsItself});
    return {{fileStem(options.name) + ".onnx", Writer(network).bytes(options.name)}};
}

} // namespace binpoint::onnx_export
