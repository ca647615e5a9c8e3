#include "model/import/onnx/onnx_file.h"

#include "model/base/error.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace binpoint::onnx_import {
namespace {

double number(const FileNode& node, const std::string& name, std::optional<double> fallback)
{
    if (fallback && !node.has(name))
        return *fallback;
    const std::vector<double>& numbers = node.attribute(name).numbers;
    if (numbers.size() != 1)
        refuse("its attribute '{}' is not one number", name);
    return numbers[0];
}

} // namespace

float ElementType::lowest() const
{
    return kind == Kind::Signed ? -std::ldexp(1.0F, bits - 1) : 0;
}

float ElementType::highest() const
{
    return std::ldexp(1.0F, kind == Kind::Signed ? bits - 1 : bits) - 1;
}

int toInt(double number)
{
    constexpr double largest = std::numeric_limits<int>::max();
    return std::isnan(number) ? 0 : static_cast<int>(std::clamp(number, -largest, largest));
}

const Attribute& FileNode::attribute(const std::string& attribute) const
{
    if (!has(attribute))
        refuse("it lacks the attribute '{}'", attribute);
    return attributes.at(attribute);
}

int FileNode::integer(const std::string& attribute, std::optional<int> fallback) const
{
    return toInt(number(*this, attribute, fallback));
}

float FileNode::real(const std::string& attribute, std::optional<float> fallback) const
{
    return static_cast<float>(number(*this, attribute, fallback));
}

std::string FileNode::text(const std::string& attribute, const std::string& fallback) const
{
    return has(attribute) && !attributes.at(attribute).texts.empty() ? attributes.at(attribute).texts[0] : fallback;
}

std::vector<int> FileNode::integers(const std::string& attribute, std::vector<int> fallback) const
{
    if (!has(attribute))
        return fallback;
    std::vector<int> list;
    std::ranges::transform(attributes.at(attribute).numbers, std::back_inserter(list), toInt);
    return list;
}

} // namespace binpoint::onnx_import
