#include "model/import/onnx/onnx_file.h"

#include "model/base/error.h"

#include <fmt/ranges.h>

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

const Attribute& FileNode::attribute(const std::string& attribute) const
{
    if (!has(attribute))
        refuse("it lacks the attribute '{}'", attribute);
    const Attribute& found = attributes.at(attribute);
    if (!found.reference.empty())
        refuse("its attribute '{}' stands for a caller's, but it is in no function", attribute);
    found.wasRead = true;
    return found;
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
    if (!has(attribute))
        return fallback;
    const std::vector<std::string>& texts = this->attribute(attribute).texts;
    if (texts.size() != 1)
        refuse("its attribute '{}' is not one text", attribute);
    return texts[0];
}

std::vector<int> FileNode::integers(const std::string& attribute, std::vector<int> fallback) const
{
    if (!has(attribute))
        return fallback;
    const Attribute& found = this->attribute(attribute);
    if (!found.texts.empty() || found.tensor || found.graph)
        refuse("its attribute '{}' is no list of numbers", attribute);
    std::vector<int> list;
    std::ranges::transform(found.numbers, std::back_inserter(list), toInt);
    return list;
}

std::string FileNode::choice(const std::string& attribute, const std::vector<std::string>& choices) const
{
    std::string chosen = text(attribute, choices.front());
    if (std::ranges::count(choices, chosen) == 0)
        refuse("{} has no {} '{}', only '{}'", op, attribute, chosen, fmt::join(choices, "', '"));
    return chosen;
}

void FileNode::disregard(const std::string& attribute) const
{
    if (has(attribute))
        attributes.at(attribute).wasRead = true;
}

const FileFunction* File::functionOf(const FileNode& node) const
{
    const auto found = functions.find({node.op, node.overload});
    return found == functions.end() ? nullptr : &found->second;
}

} // namespace binpoint::onnx_import
