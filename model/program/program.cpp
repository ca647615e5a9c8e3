#include "model/program/program.h"

#include "model/base/overloaded.h"

#include <bit>

namespace binpoint {
namespace {

/// FNV-1a over whole numbers, so that it does not depend on the machine's byte order.
class Hash {
public:
    void operator()(const auto&... values) { (add(values), ...); }
    std::uint32_t value() const { return static_cast<std::uint32_t>(m_state ^ m_state >> 32); }

private:
    void add(std::integral auto number) { m_state = (m_state ^ static_cast<std::uint64_t>(number)) * 0x100000001B3; }
    void add(double real) { add(std::bit_cast<std::uint32_t>(static_cast<float>(real))); }

    template <class T>
    void add(const std::vector<T>& values)
    {
        add(values.size());
        for (const T& value : values)
            add(value);
    }

    std::uint64_t m_state = 0xCBF29CE484222325;
};

} // namespace

std::uint32_t planHash(const Program& program)
{
    Hash hash;
    hash(program.preprocessing.scale, program.preprocessing.mean, program.preprocessing.deviation);
    for (const Port& port : program.graph->inputs)
        if (port.normalisation)
            hash(port.normalisation->offset.values, port.normalisation->gain.values);
    for (const Node& node : program.graph->nodes) {
        hash(node.operation.index(), node.inputs, node.shape);
        if (program.isFloat() && node.weights())
            hash(node.weights()->kernel.values, node.weights()->bias);
        if (program.isFloat() && node.is<op::Constant>())
            hash(*node.as<op::Constant>()->values);
    }
    for (const Arithmetic& arithmetic : program.arithmetic) {
        hash(arithmetic.format.bits, arithmetic.format.fraction, arithmetic.low, arithmetic.high,
             arithmetic.rescales.shifts());
        if (!arithmetic.format.isPlain())
            hash(double{arithmetic.format.scale}, arithmetic.format.zeroPoint);
        for (const Rescale& rescale : arithmetic.rescales.each)
            if (!rescale.isPlain())
                hash(rescale.multiplier);
        std::visit(Overloaded{[&](const IntegerWeights& weights) { hash(weights.kernel, weights.bias); },
                              [&](const Table& table) { hash(table.first, table.spacing, table.entries); },
                              [&](const Literals& literals) { hash(literals.values); },
                              [&](const SpectrumRule& rule) {
                                  hash(rule.window, rule.bandWeights, rule.emphasis, rule.offset.mantissa,
                                       rule.floor.mantissa, rule.multiplier, rule.addend, rule.shift);
                              },
                              // The rest follows from the shapes and formats.
                              [](const auto&) {}},
                   arithmetic.rule);
    }
    return hash.value();
}

} // namespace binpoint
