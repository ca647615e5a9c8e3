#include "model/import/onnx/operators.h"

#include "model/import/supported.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace binpoint::onnx_import {
namespace {

using Table = std::map<std::string_view, Operator>;

const Table& table()
{
    static const Table rows = [] {
        Table all;
        for (const auto family :
             {activationOperators, arithmeticOperators, constantOperators, indexingOperators, machineLearningOperators,
              matrixOperators, normalizationOperators, rankingOperators, quantizationOperators, recurrentOperators,
              resizeOperators, shapeOperators, signalOperators, windowOperators})
            for (const Operator& row : family())
                all.emplace(row.name, row);
        return all;
    }();
    return rows;
}

std::string adviceOn(const std::string& op)
{
    if (lists("Hardmax NonMaxSuppression", op))
        return "it is a last step that the firmware can take";
    if (lists("NonZero Unique Compress", op))
        return "the size of its result depends on the data, and every shape has to be fixed";
    if (op == "MelWeightMatrix")
        return "export the model with the matrix as a constant";
    if (op.starts_with("Random") || lists("Bernoulli Multinomial", op))
        return "export the model for inference, without random numbers";
    if (op.find("QLinear") != std::string::npos || op.ends_with("Integer") || op.ends_with("QGemm") ||
        op.find("DynamicQuantize") != std::string::npos)
        return "open the float model, or one quantized in QDQ form";
    if (op.starts_with("com.microsoft."))
        return "open the model as it was before onnxruntime optimised it";
    return "export the model without it, or write it with operators that are";
}

} // namespace

bool lists(std::string_view words, const std::string& word)
{
    return fmt::format(" {} ", words).find(" " + word + " ") != std::string::npos;
}

const Operator& operatorFor(const FileNode& node)
{
    const auto found = table().find(node.op);
    if (found == table().end())
        refuse("the operator {} is not supported; {}", node.op, adviceOn(node.op));
    const Operator& row = found->second;
    std::vector<std::string> unknown;
    for (const auto& [name, attribute] : node.attributes)
        if (lists(row.attributes, "[" + name + "]"))
            node.disregard(name);
        else if (!lists(row.attributes, name))
            unknown.push_back(name);
    if (!unknown.empty())
        refuse("{} with the option '{}' is not supported; export the model without it", node.op,
               fmt::join(unknown, "', '"));
    if (row.check)
        row.check(node);
    return row;
}

} // namespace binpoint::onnx_import

std::vector<std::string> binpoint::supportedOnnxOperators()
{
    std::vector<std::string> names{"If", "Loop"}; // the graph's reader follows these itself
    for (const auto& [name, row] : onnx_import::table())
        names.emplace_back(name);
    std::ranges::sort(names);
    return names;
}
