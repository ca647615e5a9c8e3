#include "model/side_file/packed_counts.h"

#include "model/side_file/damage.h"

#include <algorithm>

namespace binpoint::side_file {

std::vector<std::uint8_t> packedCounts(const std::vector<std::uint64_t>& counts)
{
    std::vector<std::uint8_t> bytes;
    const auto put = [&](std::uint64_t number) {
        for (; number >= 0x80; number >>= 7)
            bytes.push_back(static_cast<std::uint8_t>(number | 0x80));
        bytes.push_back(static_cast<std::uint8_t>(number));
    };
    for (auto next = counts.begin(); next != counts.end();) {
        const std::uint64_t count = *next++;
        put(count);
        if (count == 0) {
            const auto end = std::find_if(next, counts.end(), [](std::uint64_t later) { return later != 0; });
            put(end - next);
            next = end;
        }
    }
    return bytes;
}

std::vector<std::uint64_t> unpackedCounts(const std::vector<std::uint8_t>& bytes, std::size_t size)
{
    auto next = bytes.begin();
    const auto take = [&] {
        std::uint64_t number = 0;
        for (int shift = 0;; shift += 7) {
            require(next != bytes.end() && shift < 64);
            number |= std::uint64_t{*next & 0x7FU} << shift;
            if (*next++ < 0x80)
                return number;
        }
    };
    std::vector<std::uint64_t> counts(size);
    for (std::size_t index = 0; index < size; ++index) {
        counts[index] = take();
        const std::uint64_t furtherZeros = counts[index] == 0 ? take() : 0;
        require(furtherZeros < size - index);
        index += furtherZeros;
    }
    require(next == bytes.end());
    return counts;
}

} // namespace binpoint::side_file
