#include "codegen/c/kernel_sets/nibbles.h"

namespace binpoint::c {
namespace {

/// So many weights lie in the low halves of 16 bytes, and then in their high halves, each with 8 added.
constexpr int unpackedTogether = 32;

} // namespace

void WeightStore::addTo(Kernel& kernel, const std::vector<std::int16_t>& weights) const
{
    if (!isPacked)
        return kernel.addConstant("weights", Numbers::of(type, weights), 4);
    constexpr int half = unpackedTogether / 2;
    const int padded = roundedUp(piece, unpackedTogether);
    std::vector<int> bytes(weights.size() / piece * padded / 2);
    for (std::size_t i = 0; i < weights.size(); ++i) {
        const std::size_t place = i / piece * padded + i % piece;
        bytes[place / unpackedTogether * half + place % half] |= (weights[i] + 8) << (place / half % 2 * 4);
    }
    kernel.addConstant("packed", Numbers::of(Type::U8, bytes), 4);
    kernel.scratch.push_back({"weights", type, padded});
    kernel.code.statements += 3;
}

void WeightStore::unpack(Code& code, const std::string& pieceIndex) const
{
    const int padded = roundedUp(piece, unpackedTogether);
    if (isPacked)
        code.line("model_unpack_{}(weights, {}, {});", typeTag(type),
                  advanced("packed", linear({{pieceIndex, padded / 2}})), padded);
}

bool WeightStore::isAffordable(Optimize optimize) const
{
    return !isPacked || piece * typeBytes(type) <= (optimize == Optimize::Speed ? 16 : 2) * 1024;
}

} // namespace binpoint::c
