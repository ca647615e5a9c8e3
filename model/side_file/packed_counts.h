#pragma once

#include <cstdint>
#include <vector>

/// A histogram is mostly zeros and small counts, so each count is stored as a LEB128 number, and a zero is followed by
/// how many more zeros come after it.
namespace binpoint::side_file {

std::vector<std::uint8_t> packedCounts(const std::vector<std::uint64_t>& counts);

/// Refuses bytes that do not hold exactly so many counts.
std::vector<std::uint64_t> unpackedCounts(const std::vector<std::uint8_t>& bytes, std::size_t size);

} // namespace binpoint::side_file
