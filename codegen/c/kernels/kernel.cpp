#include "codegen/c/kernels/kernel.h"

#include <algorithm>

namespace binpoint::c {

Type tensorType(const Program& program, NodeId id)
{
    return program.isFloat() ? Type::Float : typeOf(program.steps[id].format);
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

std::string Kernel::constant(const std::string& constantName, Numbers numbers, int alignment)
{
    if (std::ranges::find(constants, constantName, &Constant::name) == constants.end())
        constants.push_back({constantName, std::move(numbers), alignment});
    return constantName;
}

} // namespace binpoint::c
