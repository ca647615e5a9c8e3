#include "codegen/c/header/printer.h"
#include "codegen/c/header/raw_input.h"
#include "codegen/c/kernels/result.h"

#include <QString>
#include <algorithm>
#include <cmath>

namespace binpoint::c {
namespace {

/// The statements of a function that fills `input` from `values`.
class InputSetter {
public:
    InputSetter(const Program& program, int input, bool byRows = false)
        : m_program(program), m_byRows(byRows), m_node(program.graph->inputs[input].node),
          m_transform(inputTransform(program.preprocessing, *program.graph, input))
    {
    }

    /// For raw values of the given type. `value` is the one for element i.
    std::string body(Type raw, const std::string& value = "values[i]")
    {
        m_tables = {};
        const std::string element = raw == Type::Float || m_program.isFloat() ? fromFloat(raw) : fromInteger(raw);
        Code code = m_tables;
        const Node& node = (*m_program.graph)[m_node];
        const int count = m_byRows ? node.size() / node.shape[1] : node.size();
        const bool needsRow =
            m_byRows && count % (m_transform.channelStride * m_transform.gain.size()) != 0 && mentions(element, "c");
        const std::string i = needsRow ? fmt::format("(row * {} + i)", count) : "i";
        if (m_byRows && !needsRow)
            code.add("(void)row;");
        code.open("for (int i = 0; i < {}; ++i)", count);
        if (mentions(element, "c"))
            code.line("const int c = {} % {};",
                      m_transform.channelStride == 1 ? i : fmt::format("{} / {}", i, m_transform.channelStride),
                      m_transform.gain.size());
        code.line("input[i] = {};", QString::fromStdString(element).replace("values[i]", value.c_str()).toStdString());
        return code.finish();
    }

private:
    /// This channel's one of the numbers: a literal where they are all alike.
    std::string byChannel(const std::string& name, const Numbers& numbers)
    {
        if (numbers.bytes.ends_with(numbers.bytes.substr(0, numbers.bytes.size() - typeBytes(numbers.type))))
            return numbers.literal(0);
        addTable(name, numbers);
        return name + "[c]";
    }

    void addTable(const std::string& name, const Numbers& numbers)
    {
        m_tables.line("static const {} {}[{}] = {{{}}};", typeName(numbers.type), name, numbers.size(),
                      initializer(numbers));
    }

    std::string fromFloat(Type raw)
    {
        std::string value = raw == Type::Float ? "values[i]" : "(float)values[i]";
        if (const std::string offset = byChannel("offset", Numbers::of(m_transform.offset));
            std::ranges::any_of(m_transform.offset, [](float each) { return each != 0; }))
            value = fmt::format("({} - {})", value, offset);
        if (const std::string gain = byChannel("gain", Numbers::of(m_transform.gain)); gain != floatLiteral(1))
            value += " * " + gain;
        if (m_program.isFloat())
            return value;
        const QFormat format = m_program.format(m_node);
        if (format.step() != 1)
            value += " * " + floatLiteral(static_cast<float>(1 / format.step()));
        value = fmt::format("model_nearest({}, {}, {})", value, integerLiteral(format.lowest() - format.zeroPoint),
                            format.highest() - format.zeroPoint);
        return fmt::format("({}){}", typeName(typeOf(format)),
                           format.zeroPoint == 0 ? value : "(" + linear({{value}}, format.zeroPoint) + ")");
    }

    std::string fromInteger(Type raw)
    {
        const QFormat format = m_program.format(m_node);
        const Type type = typeOf(format);
        if (m_transform.isIdentity() && format.isPlain() && format.fraction == 0 && (type == raw || type == Type::I32))
            return "values[i]";

        std::string value;
        if (const std::optional<AffineInput> form = affineInput(m_transform, format, raw)) {
            value = fmt::format("({})values[i]", typeName(form->exact));
            if (const std::string factor = byChannel("factor", Numbers::of(form->exact, form->factors)); factor != "1")
                value += " * " + factor;
            if (const std::string term = byChannel("term", Numbers::of(form->exact, form->terms)); term != "0")
                value += term.starts_with('-') ? " - " + term.substr(1) : " + " + term;
            value = shifted(value, form->exact, form->shift);
        } else if (!format.isPlain()) {
            return fromFloat(raw);
        } else {
            addTable("constants", Numbers::of(Type::I64, preprocessConstants(m_transform, format)));
            value =
                fmt::format("model_preprocess(values[i], constants{})", m_transform.gain.size() > 1 ? " + c * 4" : "");
        }
        return fmt::format("model_saturate_{}({})", typeTag(type), value);
    }

    const Program& m_program;
    bool m_byRows; ///< it fills only the `row`
    NodeId m_node;
    InputTransform m_transform;
    Code m_tables;
};

/// For an input that is a picture, in colour or grey: element i as a byte from `pixels`.
std::optional<std::string> fromCamera(const Graph& graph, const Port& port)
{
    constexpr int leastSide = 2;
    const Node& node = graph[port.node];
    const bool isFirst = port.channelAxis == 1;
    if (node.rank() != 4 || node.shape[0] != 1 || node.isIndex ||
        std::min(node.shape[2], node.shape[isFirst ? 3 : 1]) < leastSide)
        return std::nullopt;
    const int channels = node.shape[isFirst ? 1 : 3];
    if (channels == 1)
        return "model_grey_565(bytes + 2 * i, high_byte_first)";
    if (channels != 3)
        return std::nullopt;
    return isFirst ? fmt::format("model_colour_565(bytes + 2 * (i % {0}), high_byte_first, i / {0})", node.size() / 3)
                   : "model_colour_565(bytes + 2 * (i / 3), high_byte_first, i % 3)";
}

Values portValues(Printer& printer, const std::vector<Port>& ports, std::size_t index)
{
    const Program& program = printer.blueprint.program();
    const Port& port = ports[index];
    const Node& node = (*program.graph)[port.node];
    const QFormat format = program.isFloat() ? QFormat::index() : program.format(port.node);
    const auto literal = [](int number) { return number < 0 ? fmt::format("({})", number) : std::to_string(number); };
    std::string description = printer.describeTensor(port.node);
    if (node.rank() >= 3 && !node.isIndex)
        description += port.channelAxis == 1 ? ", channels first" : ", channels last";
    return {{"n", portSuffix(index, ports)},
            {"name", commentText(port.name)},
            {"description", description},
            {"type", printer.code(arenaTypeName(tensorType(program, port.node)))},
            {"size", node.size()},
            {"fraction", literal(format.fraction)},
            {"scale", floatLiteral(static_cast<float>(format.step()))},
            {"zeroPoint", literal(format.zeroPoint)},
            {"scaled", !format.isPlain()},
            {"step", format.step() == 1 ? "" : floatLiteral(static_cast<float>(format.step()))},
            {"float", program.isFloat()},
            {"normalised", port.normalisation.has_value()},
            {"pointer", printer.tensorPointer(port.node)}};
}

} // namespace

PortText printPorts(Printer& printer)
{
    const Graph& graph = printer.blueprint.graph();
    std::vector<std::string> declarations;
    std::vector<std::string> definitions;
    const auto print = [&](const std::string& kind, const Values& values) {
        declarations.push_back(printer.part("declare_" + kind, values));
        definitions.push_back(printer.part("define_" + kind, values));
    };

    for (std::size_t index = 0; index < graph.inputs.size(); ++index) {
        Values values = portValues(printer, graph.inputs, index);
        const bool byRows = printer.blueprint.options.inputRows;
        InputSetter setter(printer.blueprint.program(), static_cast<int>(index), byRows);
        values["rows"] = byRows ? graph[graph.inputs[index].node].shape[1] : 0;
        for (const Type raw : {Type::Float, Type::U8, Type::I16})
            values["from_" + typeTag(raw)] = printer.code(setter.body(raw));
        const std::optional<std::string> pixel = fromCamera(graph, graph.inputs[index]);
        values["from_camera"] = pixel ? printer.code(setter.body(Type::U8, *pixel)) : "";
        print("input", values);
    }
    if (graph.inputs.size() > 1)
        print("first_input", {{"camera", fromCamera(graph, graph.inputs[0]).has_value()}});
    for (std::size_t index = 0; index < graph.outputs.size(); ++index) {
        Values values = portValues(printer, graph.outputs, index);
        values["constant"] = !mentions(values["pointer"].text, "arena");
        print("output", values);
    }
    if (graph.outputs.size() > 1)
        print("first_output", {});
    if (const std::vector<std::string>& classes = printer.blueprint.program().classNames; !classes.empty()) {
        std::vector<std::string> literals;
        std::ranges::transform(classes, std::back_inserter(literals), stringLiteral);
        print("classes", {{"count", classes.size()}, {"names", joined(literals, ",\n")}});
    }
    return {joined(declarations, "\n\n"), joined(definitions, "\n\n")};
}

std::string inputSetter(const Program& program, int input, Type raw)
{
    return InputSetter(program, input).body(raw);
}

} // namespace binpoint::c
