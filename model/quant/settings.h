#pragma once

#include "model/base/names.h"
#include "model/program/profile.h"
#include "model/program/qformat.h"

#include <map>
#include <optional>
#include <vector>

namespace binpoint {

enum class Method { Auto, MinMax, Kld, Mse, Keep };
inline constexpr EnumNames<Method, 5> methodNames{{"auto", "minmax", "kld", "mse", "keep"}};

struct Settings {
    Method method = Method::Auto;
    Profile profile = Profile::Native;
    int activationBits = 8;
    int weightBits = 8;
    std::optional<int> ioBits; ///< unset: the activations' width, or wider where `auto` found that it pays
    bool perTensor = false;    ///< one shift for all of a layer's weights
    /// The user asked for that width, so `auto` widens nothing beyond it.
    bool activationBitsGiven = false;
    bool weightBitsGiven = false;

    bool operator==(const Settings&) const = default;
};

/// What --bits asks for: one width for everything, or with none, the choice of `auto`.
inline Settings withWidths(Settings settings, std::optional<int> bits)
{
    settings.activationBits = settings.weightBits = bits.value_or(8);
    settings.activationBitsGiven = settings.weightBitsGiven = bits.has_value();
    settings.ioBits.reset();
    return settings;
}

/// Formats by layer name.
using FormatMap = std::map<std::string, QFormat>;

/// The user's pins.
struct Overrides {
    FormatMap outputs;
    FormatMap weights;
    /// For weights that were pinned as they stood: each channel's fraction bits beyond those of the layer's pin.
    std::map<std::string, std::vector<int>> channelShifts;

    bool operator==(const Overrides&) const = default;
};

/// What `tune` chose in place of the method's own choice.
struct Tuning {
    FormatMap outputs;
    std::map<std::string, int> weightBits;

    bool operator==(const Tuning&) const = default;
};

/// All that a plan depends on besides the calibration. Overrides win over the interface, and that over the tuning.
struct Choices {
    Settings settings;
    Overrides overrides;
    FormatMap interface; ///< the inputs' and outputs' formats that firmware already relies on, by port name
    Tuning tuning;

    bool operator==(const Choices&) const = default;
};

} // namespace binpoint
