#include "codegen/nnom/network.h"

#include "codegen/c/text/code.h"
#include "model/base/error.h"

#include <algorithm>
#include <utility>

namespace binpoint::nnom {
namespace {

std::string tensorText(const std::string& name, const std::string& data, const Shape& dims,
                       const std::string& fractions, std::size_t fractionCount)
{
    return c::fragment("nnom.c", "tensor",
                       {{"name", name},
                        {"data", data},
                        {"dims", braced(dims)},
                        {"rank", dims.size()},
                        {"fractions", fractions},
                        {"count", fractionCount},
                        {"qtype", quantizationType(fractionCount > 1)}});
}

void checkDimensions(const Shape& dims)
{
    if (std::ranges::max(dims) > UINT16_MAX)
        refuse("it needs a tensor of {}, and NNoM's dimensions end at {}", describe(dims), UINT16_MAX);
}

} // namespace

bool Network::isPlanar(const Shape& dims) const
{
    return m_chw && dims.size() == 3 && dims[2] > 1 && dims[0] * dims[1] > 1;
}

std::string Network::definitions() const
{
    std::string helpers;
    for (const char* helper :
         {"binpoint_clip", "binpoint_lookup", "binpoint_transpose", "binpoint_restate", "binpoint_average"})
        if (std::ranges::any_of(m_layers, [&](const Layer& layer) {
                return c::mentions(layer.create, helper) || c::mentions(layer.activation, helper);
            }))
            helpers += c::fragment("nnom.c", helper) + "\n\n";
    return helpers + m_definitions.substr(1, m_definitions.size() - 2);
}

std::string Network::claim(std::string_view text)
{
    constexpr std::size_t longest = 80;
    std::string stem = c::identifierFrom(text).substr(0, longest);
    if (stem.empty() || (stem[0] >= '0' && stem[0] <= '9'))
        stem = "layer_" + stem;
    std::string identifier = stem;
    for (int number = 2; !m_claimed.insert(upperCase(identifier)).second; ++number)
        identifier = fmt::format("{}_{}", stem, number);
    return identifier;
}

void Network::begin(const std::string& identifier, const std::string& description)
{
    m_current = identifier;
    m_heading = fmt::format("\n/* {} */\n", c::commentText(description));
}

std::string Network::name(const std::string& role)
{
    return role.empty() ? m_current : claim(m_current + "_" + role);
}

void Network::define(const std::string& text)
{
    m_definitions += std::exchange(m_heading, {}) + text + "\n";
}

std::string Network::config(const std::string& type, const std::string& name, const Fields& fields)
{
    std::string text = fmt::format("static const nnom_{}_config_t {}_config = {{\n", type, name);
    text += fmt::format("    .super = {{.name = \"{}\"}},\n", name);
    for (const auto& [field, value] : fields)
        text += fmt::format("    .{} = {},\n", field, value);
    define(text + "};");
    return fmt::format("&{}_config", name);
}

std::string Network::constantTensor(const std::string& name, const Shape& dims, const std::vector<int>& values,
                                    const std::vector<int>& fractions)
{
    checkDimensions(dims);
    const std::string tensor = fmt::format("tensor_{}_0", name);
    const std::string macro = upperCase(tensor);
    define(fmt::format("#define {0} {1}\n#define {0}_DEC_BITS {2}", macro, braced(values), braced(fractions)));
    define(fmt::format("static const int8_t {}_data[] = {};", tensor, macro));
    define(tensorText(tensor, tensor + "_data", dims, macro + "_DEC_BITS", fractions.size()));
    return "(nnom_tensor_t *)&" + tensor;
}

std::string Network::port(const std::string& name, const std::string& buffer, const Shape& dims, int fraction)
{
    const std::string tensor = name + "_tensor";
    define(fmt::format("static int8_t {}[{}];", buffer, elementCount(dims)));
    define(tensorText(tensor, buffer, dims, braced({fraction}), 1));
    return config("io", name, {{"tensor", "(nnom_tensor_t *)&" + tensor}});
}

Tensor Network::add(Layer layer, const std::vector<Tensor>& inputs, const Shape& dims)
{
    checkDimensions(dims);
    Tensor result{static_cast<int>(m_layers.size()), dims, isPlanar(dims)};
    for (const Tensor& input : inputs) {
        layer.inputs.push_back(input.layer);
        layer.losesFraction = layer.losesFraction || inputs.size() > 1 || layerOf(input).losesFraction;
    }
    if (!inputs.empty()) {
        result.fraction = inputs[0].fraction;
        result.shared = layer.inPlace && inputs[0].shared;
    }
    layer.outputBytes = result.size();
    m_layers.push_back(std::move(layer));
    return result;
}

std::string braced(const std::vector<int>& values)
{
    constexpr std::size_t perLine = 20;
    std::string text = "{";
    for (std::size_t i = 0; i < values.size(); ++i) {
        const bool breaks = values.size() > perLine && i % perLine == 0;
        text += i > 0 ? "," : "";
        text += breaks ? " \\\n    " : i > 0 ? " " : "";
        text += std::to_string(values[i]);
    }
    return text + "}";
}

std::string upperCase(std::string text)
{
    std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::toupper(letter); });
    return text;
}

std::string quantizationType(bool perAxis)
{
    return perAxis ? "NNOM_QTYPE_PER_AXIS" : "NNOM_QTYPE_PER_TENSOR";
}

} // namespace binpoint::nnom
