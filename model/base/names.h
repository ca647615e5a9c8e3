#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace binpoint {

/// The spellings of an enum's values on the command line and in files, in the enum's order.
template <class Enum, std::size_t Count>
struct EnumNames {
    std::array<std::string_view, Count> names;

    std::string operator[](Enum value) const { return std::string(names.at(static_cast<std::size_t>(value))); }

    std::optional<Enum> find(std::string_view name) const
    {
        for (std::size_t i = 0; i < Count; ++i)
            if (names[i] == name)
                return static_cast<Enum>(i);
        return std::nullopt;
    }
};

} // namespace binpoint
