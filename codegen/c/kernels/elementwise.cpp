#include "codegen/c/kernels/portable.h"
#include "codegen/c/kernels/result.h"

#include <cmath>

namespace binpoint::c {
namespace {

using Kind = op::Binary::Kind;

constexpr EnumNames<Kind, 8> binaryNames{
    {"add", "subtract", "multiply", "divide", "maximum", "minimum", "greater", "prelu"}};

/// The operation on the variables u and v. PRelu's is its negative side.
std::string combination(Kind kind, bool isFloat)
{
    switch (kind) {
    case Kind::Add:
        return "u + v";
    case Kind::Subtract:
        return "u - v";
    case Kind::Divide:
        return isFloat ? "u / v" : "model_quotient(u, v)";
    case Kind::Maximum:
        return "(u > v ? u : v)";
    case Kind::Minimum:
        return "(u < v ? u : v)";
    case Kind::Greater:
        return isFloat ? "(u > v ? 1.0f : 0.0f)" : "(u > v)";
    case Kind::Multiply:
    case Kind::PRelu:
        break;
    }
    return "u * v";
}

int alignmentShift(const Layer& layer, int operand)
{
    const auto* alignment = layer.isFloat() ? nullptr : std::get_if<Alignment>(&layer.arithmetic().rule);
    if (!alignment)
        return 0;
    return operand == 0 ? alignment->shiftA : alignment->shiftB;
}

std::int32_t alignmentFactor(const Layer& layer, int operand)
{
    const auto* alignment = layer.isFloat() ? nullptr : std::get_if<Alignment>(&layer.arithmetic().rule);
    return !alignment ? 1 : operand == 0 ? alignment->factorA : alignment->factorB;
}

/// The node's width speaks of the combined value, and the aligned operands can be wider than that.
Type binaryType(const Layer& layer, Kind kind)
{
    if (layer.isFloat())
        return Type::Float;
    for (const int operand : {0, 1})
        if (formatOf(layer.operandType(operand)).bits + std::abs(alignmentShift(layer, operand)) > 31)
            return Type::I64;
    return kind == Kind::Divide ? Type::I64 : exactType(layer);
}

std::string aligned(const Layer& layer, int operand, const std::string& element, Type exact)
{
    const int shift = alignmentShift(layer, operand);
    const std::int64_t factor = alignmentFactor(layer, operand);
    if (shift == 0 && factor == 1)
        return layer.centred(element, operand);
    const std::string value = fmt::format("({}){}", typeName(exact), layer.centred(element, operand));
    if (shift <= 0)
        return linear({{value, factor << -shift}});
    return fmt::format("({}) >> {}", rounded(value, shift), shift);
}

/// The curve of the variable x.
std::string floatCurve(const Curve& curve)
{
    // In the order of Curve::Kind, with alpha as {0} and beta as {1}.
    constexpr EnumNames<Curve::Kind, curveNames.names.size()> formulas{{
        "x",
        "fabsf(x)",
        "1.0f / (1.0f + expf(-x))",
        "tanhf(x)",
        "model_at_most(model_at_least({0} * x + {1}, 0.0f), 1.0f)",
        "x * model_at_most(model_at_least(x / 6.0f + 0.5f, 0.0f), 1.0f)",
        "x < 0.0f ? {0} * x : x",
        "x < 0.0f ? {0} * expm1f(x) : x",
        "{1} * (x < 0.0f ? {0} * expm1f(x) : x)",
        "model_softplus(x)",
        "x / (1.0f + fabsf(x))",
        "x / (1.0f + expf(-x))",
        "x * tanhf(model_softplus(x))",
        "0.5f * x * erfcf(-0.70710678f * x)",
        "x / (1.0f + expf(-1.5957691f * (x + 0.044715f * x * x * x)))",
        "erff(x)",
        "expf(x)",
        "logf(x)",
        "sqrtf(x)",
        "powf(x, {0})",
        "sinf(x)",
        "cosf(x)",
        "floorf(x)",
    }};
    if (curve == Curve{Curve::Kind::Power, 2})
        return "x * x";
    return fmt::format(fmt::runtime(formulas[curve.kind]), floatLiteral(curve.alpha), floatLiteral(curve.beta));
}

Numbers storedEntries(const Table& table)
{
    std::vector<std::int32_t> entries = table.entries;
    // The last position may lie on the last entry, and its neighbour is read all the same.
    if (table.spacing > 0 && ((table.last - table.first) >> table.spacing) + 1 >= std::ssize(entries))
        entries.push_back(entries.back());
    return Numbers::narrowest(entries);
}

const Table* tableOf(const Layer& layer)
{
    return layer.isFloat() ? nullptr : std::get_if<Table>(&layer.arithmetic().rule);
}

KernelText writeBinary(const Layer& layer)
{
    const Kind kind = layer.node().as<op::Binary>()->kind;
    const Shape& shape = layer.node().shape;
    const Type exact = binaryType(layer, kind);

    Code code;
    const std::vector<std::string> index = openViews(
        code, shape,
        {broadcastView(layer.operand(0).shape, shape), broadcastView(layer.operand(1).shape, shape), plainView(shape)});
    for (const int operand : {0, 1}) {
        const std::string element = fmt::format("{}[{}]", layer.operandName(operand), index[operand]);
        code.line("const {} {} = {};", typeName(exact), "uv"[operand], aligned(layer, operand, element, exact));
    }

    std::string value = combination(kind, layer.isFloat());
    if (kind == Kind::Greater && !layer.isFloat())
        value = fmt::format("({}){}", typeName(exact), value);
    if (kind == Kind::PRelu)
        code.line("if (u < 0)\n    out[{0}] = {1};\nelse\n    out[{0}] = {2};", index[2],
                  result(layer, value, exact, 1), result(layer, "u", exact, 0));
    else
        code.line("out[{}] = {};", index[2], result(layer, value, exact));
    return {code.finish()};
}

KernelText writeUnary(const Layer& layer)
{
    const Curve& curve = layer.node().as<op::Unary>()->curve;
    Code code;
    const std::string i = code.loop("i", layer.node().size());
    const std::string element = fmt::format("in[{}]", i);
    if (const Table* table = tableOf(layer)) {
        const QFormat input = formatOf(layer.operandType());
        const std::string value =
            lookUp(*table, element, table->first > input.lowest() || table->last < input.highest());
        code.line("out[{}] = {};", i,
                  limitsAreTheTypes(layer) ? fmt::format("({}){}", typeName(layer.type()), value)
                                           : limited(layer, value));
    } else if (const auto* whole = layer.isFloat() ? nullptr : std::get_if<WholePart>(&layer.arithmetic().rule)) {
        const Type exact = exactType(layer);
        code.line("out[{}] = {};", i,
                  result(layer, fmt::format("({})((int32_t){} >> {})", typeName(exact), element, whole->bits), exact));
    } else if (curve.kind == Curve::Kind::Identity) {
        code.line("out[{}] = {};", i, moved(layer, element));
    } else if (curve.isScaled()) {
        code.line("const float x = {} * {};\nout[{}] = {} * (({}) + {});", floatLiteral(curve.operandScale), element, i,
                  floatLiteral(curve.resultScale), floatCurve(curve.unscaled()), floatLiteral(curve.lift));
    } else {
        code.line("const float x = {};\nout[{}] = {};", element, i, floatCurve(curve));
    }
    return {code.finish()};
}

} // namespace

void addTable(Kernel& kernel, const Table& table)
{
    kernel.addConstant("table", storedEntries(table));
}

std::string lookUp(const Table& table, const std::string& value, bool mayLieOutside)
{
    const std::string inside =
        mayLieOutside ? fmt::format("model_clamp({}, {}, {})", value, integerLiteral(table.first), table.last)
                      : "(int32_t)" + value;
    if (table.octaveBits > 0)
        return fmt::format("model_look_up_octaves_{}({}, {}, {})", typeTag(storedEntries(table).type),
                           advanced("table", std::to_string(table.origin)), inside, table.octaveBits);
    const std::string position = linear({{inside}}, -std::int64_t{table.first});
    if (table.spacing == 0)
        return fmt::format("table[{}]", position);
    return fmt::format("model_look_up_{}(table, {}, {})", typeTag(storedEntries(table).type), position, table.spacing);
}

Kernel binaryKernel(const Layer& layer, const op::Binary& binary)
{
    const int results = binary.kind == Kind::PRelu || binaryType(layer, binary.kind) == Type::I64 ? 2 : 1;
    Kernel kernel(layer, binaryNames[binary.kind], "loops", {3 + results * resultStatements(layer)}, writeBinary);
    for (const int operand : {0, 1}) {
        if (layer.operand(operand).shape == layer.node().shape)
            kernel.operands[operand] = elementwiseAccess(layer, operand);
        else
            kernel.code.statements += 2;
    }
    return kernel;
}

Kernel unaryKernel(const Layer& layer, const Curve& curve)
{
    const Table* table = tableOf(layer);
    Kernel kernel(layer, curve.kind == Curve::Kind::Identity ? "limit" : "curve", table ? "table" : "loops",
                  {!table                  ? 4
                   : table->octaveBits > 0 ? 16
                   : table->spacing > 0    ? 4
                                           : 2},
                  writeUnary);
    kernel.operands[0] = elementwiseAccess(layer);
    if (table)
        addTable(kernel, *table);
    return kernel;
}

} // namespace binpoint::c
