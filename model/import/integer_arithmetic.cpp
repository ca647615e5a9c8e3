#include "model/import/integer_arithmetic.h"

#include "model/base/error.h"

#include <algorithm>
#include <cmath>

namespace binpoint {
namespace {

constexpr float exactIntegers = 1 << 23;

/// Of two magnitudes. The graph has no operation that rounds, so this is long division, one bit at a time.
NodeId remainderOf(Builder& builder, NodeId rest, NodeId divisor)
{
    const float least = builder.isConstant(divisor) ? std::ranges::min(builder.array(divisor).values) : 1;
    if (!(least >= 1))
        refuse("it divides an integer by 0");
    for (int bit = std::ilogb(exactIntegers / least); bit >= 0; --bit) {
        const NodeId step = builder.product(divisor, builder.scalar(std::ldexp(1.0F, bit)));
        const NodeId fits = builder.binary(op::Binary::Kind::Greater, rest, builder.sum(step, builder.scalar(-0.5F)));
        rest = builder.difference(rest, builder.product(fits, step));
    }
    return rest;
}

} // namespace

NodeId integerQuotient(Builder& builder, NodeId a, NodeId b)
{
    const NodeId first = builder.nextId();
    const NodeId magnitude = builder.unary(a, {Curve::Kind::Abs});
    const NodeId rest = remainderOf(builder, magnitude, builder.unary(b, {Curve::Kind::Abs}));
    const NodeId multiple = builder.difference(a, builder.product(rest, builder.clamp(a, -1, 1)));
    const NodeId quotient = builder.binary(op::Binary::Kind::Divide, multiple, b);
    builder.markInner(first);
    return quotient;
}

NodeId integerMean(Builder& builder, NodeId x, const std::vector<int>& axes, bool keepAxes)
{
    const NodeId total = builder.reduce(op::Reduce::Kind::Sum, x, axes, keepAxes);
    const std::int64_t count = builder[x].size() / builder[total].size();
    return integerQuotient(builder, total, builder.scalar(static_cast<float>(count)));
}

} // namespace binpoint
