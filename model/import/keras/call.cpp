#include "model/import/keras/call.h"

#include "model/graph/layers.h"
#include "model/import/array_functions.h"

#include <algorithm>

namespace binpoint::keras {
namespace {

bool isAbsent(const QJsonValue& value)
{
    return value.isNull() || value.isUndefined();
}

void appendNumbers(const QJsonValue& value, std::vector<float>& numbers)
{
    if (value.isArray())
        for (const QJsonValue item : value.toArray())
            appendNumbers(item, numbers);
    else if (value.isDouble() || value.isBool())
        numbers.push_back(value.isBool() ? static_cast<float>(value.toBool()) : static_cast<float>(value.toDouble()));
    else
        refuse("an operand is neither a tensor nor made of numbers");
}

} // namespace

bool isSet(const QJsonValue& value, bool fallback)
{
    return value.isDouble() ? value.toDouble() != 0 : value.toBool(fallback);
}

Call::Call(Builder& builder, const Layer& layer, const Arguments& arguments, std::vector<Tensor> tensors)
    : builder(builder), layer(layer), m_arguments(arguments), m_tensors(std::move(tensors))
{
}

std::vector<Tensor> Call::inputs() const
{
    std::vector<Tensor> found = tensors(argument(0, {"inputs", "query", "sequences", "x"}));
    if (found.empty())
        refuse("it has no input tensor");
    return found;
}

std::optional<NodeId> Call::mask() const
{
    const std::vector<Tensor> named = tensors(option("mask"));
    return named.empty() ? inputs().front().mask : named.front().node;
}

QJsonValue Call::option(std::initializer_list<const char*> names) const
{
    for (const QJsonObject* source : {&m_arguments.keywords, &layer.config})
        for (const char* name : names)
            if (const QJsonValue value = source->value(QLatin1StringView(name)); !isAbsent(value))
                return value;
    return {};
}

QJsonValue Call::argument(int position, std::initializer_list<const char*> names) const
{
    return position < m_arguments.positional.size() ? m_arguments.positional[position] : option(names);
}

bool Call::flag(const char* name, bool fallback) const
{
    return isSet(option(name), fallback);
}

float Call::number(const char* name, float fallback) const
{
    const QJsonValue value = option(name);
    if (!value.isNull() && !value.isDouble())
        refuse("its option {} is not a number", name);
    return static_cast<float>(value.toDouble(fallback));
}

int Call::integer(const char* name, std::optional<int> fallback) const
{
    const std::vector<int> values = integers(option(name));
    if (values.size() > 1 || (values.empty() && !fallback))
        refuse("its option {} is not one number", name);
    return values.empty() ? *fallback : values.front();
}

std::vector<int> Call::sizes(const char* name, int count) const
{
    std::vector<int> values = integers(option(name));
    if (values.size() <= 1)
        values.resize(count, values.empty() ? 1 : values.front());
    if (std::ssize(values) != count || std::ranges::any_of(values, [](int value) { return value < 1; }))
        refuse("its option {} needs {} numbers above 0", name, count);
    return values;
}

std::vector<int> Call::axes() const
{
    std::vector<int> values = option("axis").isNull() ? std::vector{-1} : integers(option("axis"));
    for (int& axis : values)
        axis = resolveAxis(axis, builder.rank(x()));
    std::ranges::sort(values);
    return values;
}

std::vector<Tensor> Call::tensors(const QJsonValue& value) const
{
    if (const std::optional<int> index = Arguments::placeholderIndex(value)) {
        if (*index < 0 || *index >= std::ssize(m_tensors))
            refuse("an argument is damaged");
        return {m_tensors[*index]};
    }
    std::vector<Tensor> found;
    for (const QJsonValue item : value.toArray())
        std::ranges::copy(tensors(item), std::back_inserter(found));
    for (const QJsonValue member : value.toObject())
        std::ranges::copy(tensors(member), std::back_inserter(found));
    return found;
}

NodeId Call::operand(const QJsonValue& value) const
{
    if (const std::vector<Tensor> found = tensors(value); found.size() == 1)
        return found.front().node;
    Array array;
    for (QJsonValue level = value; level.isArray(); level = level.toArray().at(0))
        array.shape.push_back(static_cast<int>(level.toArray().size()));
    appendNumbers(value, array.values);
    if (elementCount(array.shape) != std::ssize(array.values))
        refuse("a constant's rows differ in length");
    return builder.constant(std::move(array));
}

std::vector<int> Call::integers(const QJsonValue& value) const
{
    if (isAbsent(value))
        return {};
    if (value.isDouble())
        return {wholeNumber(value.toDouble())};
    if (!value.isArray())
        return wholeNumbers(builder.array(operand(value)));
    std::vector<int> values;
    for (const QJsonValue item : value.toArray())
        std::ranges::copy(integers(item), std::back_inserter(values));
    return values;
}

const Array& Call::weight()
{
    if (!layer.weights || m_weightsUsed >= layer.weights->size())
        refuse("the file lacks some of its weights");
    return (*layer.weights)[m_weightsUsed++];
}

Array Call::weight(const Shape& shape)
{
    const Array& array = weight();
    const auto fits = [](int found, int wanted) { return found > 0 && (wanted == -1 || found == wanted); };
    if (!std::ranges::equal(array.shape, shape, fits))
        refuse("its weights of shape {} do not fit its input and options", describe(array.shape));
    return array;
}

Array Call::weightAs(Shape shape)
{
    const Array& array = weight();
    if (elementCount(array.shape) != elementCount(shape))
        refuse("its weights have the shape {}, but its input and options need {}", describe(array.shape),
               describe(shape));
    return {std::move(shape), array.values};
}

std::vector<float> Call::bias(int count)
{
    return flag("use_bias", true) ? weightAs({count}).values : std::vector<float>{};
}

NodeId Call::channelsLastInput() const
{
    if (builder.rank(x()) < 3)
        refuse("it needs an input with spatial axes, but gets {}", describe(builder.shape(x())));
    return channelsFirst() ? toChannelsLast(builder, x()) : x();
}

NodeId Call::inOwnLayout(NodeId channelsLast) const
{
    return channelsFirst() ? toChannelsFirst(builder, channelsLast) : channelsLast;
}

} // namespace binpoint::keras
