#include "codegen/c/kernels/kernel.h"

#include "codegen/c/text/code.h"

#include <algorithm>

namespace binpoint::c {

Type tensorType(const Program& program, NodeId id)
{
    return program.isFloat() ? Type::Float : typeOf(program.format(id));
}

std::string Layer::operandName(int index) const
{
    if (node().is<op::Binary, op::MatMul>())
        return index == 0 ? "a" : "b";
    if (node().is<op::LoopState>())
        return index == 0 ? "initial" : "next";
    if (node().is<op::Concat>())
        return fmt::format("in{}", index);
    return index == 0 ? "in" : "indices";
}

std::string Layer::centred(const std::string& element, int operand) const
{
    const std::int32_t zero = operandZero(operand);
    return zero == 0 ? element : "(" + linear({{"(int32_t)" + element}}, -zero) + ")";
}

int codeBytes(const CodeSize& size, Target target)
{
    const CodeCosts& costs = factsOf(target).code;
    return static_cast<int>(costs.perStatement * size.statements + costs.perLaneStatement * size.laneStatements +
                            costs.perAssemblyByte * size.assemblyBytes);
}

Kernel::Kernel(const Layer& layer, std::string word, std::string how, CodeSize size, Writer writer)
    : name(std::move(word)), method(std::move(how)), code(size), write(std::move(writer)),
      operands(layer.node().inputs.size())
{
}

void Kernel::addConstant(std::string constantName, Numbers numbers, int alignment)
{
    constants.push_back({std::move(constantName), std::make_shared<const Numbers>(std::move(numbers)), alignment});
}

Access elementwiseAccess(const Layer& layer, int operand)
{
    const int growth = typeBytes(layer.type()) - typeBytes(layer.operandType(operand));
    return {Access::Pattern::Elements, std::int64_t{layer.node().size()} * std::max(growth, 0)};
}

} // namespace binpoint::c
