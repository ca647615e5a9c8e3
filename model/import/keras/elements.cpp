#include "model/import/keras/elements.h"

#include "model/import/array_functions.h"

#include <QRegularExpression>

#include <algorithm>

namespace binpoint::keras {
namespace {

/// What a layer or a function makes of integers.
enum class OnIntegers { GivesReals, GivesTruths, Picks, Computes, Rounds };

OnIntegers onIntegers(const Layer& layer)
{
    const auto anyOf = [](const char* names) { return QRegularExpression(QRegularExpression::anchoredPattern(names)); };
    static const QRegularExpression logic =
        anyOf("(not_)?equal|eq|ne|(greater|less)(_equal)?|logical_.*|(reduce_)?(any|all)");
    static const QRegularExpression picking =
        anyOf("Flatten|Reshape|Permute|RepeatVector|(ZeroPadding|Cropping|UpSampling|(Global)?MaxPooling).D|Identity|"
              ".*Dropout.*|ActivityRegularization|Masking|Concatenate|Maximum|Minimum|ReLU|identity|copy|stop_gradient|"
              "convert_to_tensor|reshape|squeeze|tile|broadcast_to|expand_dims|transpose|swapaxes|concat(enate)?|"
              "(un)?stack|split|get_?item|pad|flip|reverse|depth_to_space|space_to_depth|(zeros|ones)_like|where|"
              "gather|take|top_k|maximum|minimum|(a|reduce_)?(max|min)|clip(_by_value)?|relu6?|floor_?div(ide)?");
    static const QRegularExpression computing =
        anyOf("Add|Subtract|Multiply|Dot|add|bias_add|subtract|multiply|negative|abs(olute)?|square|squared_difference|"
              "pow(er)?|(reduce_)?sum|reduce_mean|matmul|einsum");
    const QString name = QString::fromStdString(layer.function.empty() ? layer.className : layer.function);
    if (name == "reciprocal" || (!layer.keras3 && name.startsWith("GlobalAveragePooling")) ||
        (name.startsWith("UpSampling") && layer.config["interpolation"] == "bilinear"))
        return OnIntegers::Rounds;
    if (name.contains(logic))
        return OnIntegers::GivesTruths;
    if (name.contains(picking) || (name == "Activation" && layer.config["activation"] == "linear"))
        return OnIntegers::Picks;
    return name.contains(computing) ? OnIntegers::Computes : OnIntegers::GivesReals;
}

/// The widest kind among the tensors that the result is made of.
Elements operandElements(const Call& call)
{
    const std::string& function = call.layer.function;
    std::vector<Tensor> operands = call.allTensors();
    if (function == "where")
        operands = call.tensors(QJsonArray{call.argument(1, {"x", "x1"}), call.argument(2, {"y", "x2"})});
    const auto widest = std::ranges::min_element(operands, {}, &Tensor::elements);
    return widest == operands.end() ? Elements::Reals : widest->elements;
}

} // namespace

Elements elementsOf(const QString& dtype)
{
    static const QRegularExpression reals("^((mixed_)?b?float(16|32|64)|_infer|)$");
    static const QRegularExpression integers("^u?int(8|16|32|64)$");
    if (dtype.contains(reals))
        return Elements::Reals;
    if (dtype == "bool")
        return Elements::Truths;
    if (!dtype.contains(integers))
        refuse("the dtype '{}' is not supported", dtype.toStdString());
    return dtype == "int32" || dtype == "int64" ? Elements::Integers : Elements::NarrowIntegers;
}

QString dtypeOf(const Layer& layer)
{
    const QJsonValue policy = layer.config["dtype"];
    return policy.isObject() ? policy["config"]["name"].toString(policy["class_name"].toString()) : policy.toString();
}

Tensor castTo(Builder& builder, Tensor tensor, Elements elements)
{
    const bool keepsEveryValue = elements == Elements::Reals || tensor.elements == Elements::Truths ||
                                 tensor.elements == elements ||
                                 (elements == Elements::Integers && tensor.elements != Elements::Reals);
    if (elements == Elements::Truths)
        tensor.node = truthOf(builder, tensor);
    else if (!keepsEveryValue && elements == Elements::NarrowIntegers)
        refuse("a cast to narrow or unsigned integers, which wrap round, is not supported");
    else if (!keepsEveryValue)
        tensor.node = truncated(builder, tensor.node);
    tensor.elements = elements;
    return tensor;
}

Elements resultElements(const Call& call)
{
    const Layer& layer = call.layer;
    if (layer.function == "shape" || layer.function == "argmax" || layer.function == "argmin")
        return Elements::Integers;
    if (const QString asked = call.askedDtype(); !asked.isEmpty())
        return elementsOf(asked);

    const OnIntegers behaviour = onIntegers(layer);
    Elements elements = operandElements(call);
    if (layer.kind != Layer::Kind::Operation && elementsOf(dtypeOf(layer)) != Elements::Reals &&
        (behaviour == OnIntegers::GivesReals || (layer.keras3 && elements == Elements::Reals)))
        refuse("a layer that computes in the dtype '{}' is not supported", dtypeOf(layer).toStdString());
    if (behaviour == OnIntegers::Rounds && elements != Elements::Reals)
        refuse("it would round its result, as its input holds integers. Cast that to float32 first");
    if (behaviour == OnIntegers::GivesReals)
        return Elements::Reals;
    if (behaviour == OnIntegers::GivesTruths)
        return Elements::Truths;

    // Keras 3 widens a type to suit a constant or a sum, and its readers say to what.
    if (!layer.resultDtype.empty())
        elements = elementsOf(QString::fromStdString(layer.resultDtype));
    else if (elements == Elements::Truths && (behaviour == OnIntegers::Computes || layer.function == "where"))
        elements = Elements::Integers;
    if (behaviour == OnIntegers::Computes && elements == Elements::NarrowIntegers)
        refuse("arithmetic on narrow or unsigned integers, which wrap round, is not supported. Cast to float32 first");
    return elements;
}

} // namespace binpoint::keras
