#include "model/import/keras/call.h"

#include "model/compose/layers.h"
#include "model/import/array_functions.h"
#include "model/import/keras/options.h"

#include <algorithm>
#include <cmath>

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
    else if ((value.isDouble() && !std::isnan(value.toDouble())) || value.isBool())
        numbers.push_back(value.isBool() ? static_cast<float>(value.toBool()) : static_cast<float>(value.toDouble()));
    else
        refuse("an operand is neither a tensor nor made of numbers");
}

} // namespace

bool isSet(const QJsonValue& value, bool fallback)
{
    return value.isDouble() ? value.toDouble() != 0 : value.toBool(fallback);
}

NodeId truthOf(Builder& builder, const Tensor& tensor)
{
    return tensor.elements == Elements::Truths ? tensor.node
                                               : compare(builder, Relation::NotEqual, tensor.node, builder.scalar(0));
}

Call::Call(Builder& builder, const Layer& layer, const Arguments& arguments, std::vector<Tensor> tensors)
    : builder(builder), layer(layer), m_arguments(arguments), m_tensors(std::move(tensors))
{
}

Call Call::passedTo(const Layer& other) const
{
    Call call(builder, other, m_arguments, m_tensors);
    call.m_asked = m_asked;
    m_asked->settings.try_emplace(&other);
    return call;
}

void Call::refuseUnread() const
{
    for (int position = 0; position < m_arguments.positional.size(); ++position)
        if (!m_asked->positions.contains(position) && !isAbsent(m_arguments.positional[position]))
            refuse("its argument number {} is not supported", position + 1);
    refuseUnreadOptions(layer, m_arguments.keywords, m_asked->keywords);
    m_asked->settings.try_emplace(&layer);
    for (const auto& [owner, names] : m_asked->settings)
        refuseUnreadOptions(*owner, owner->config, names);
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
    return named.empty() ? inputs().front().mask : truthOf(builder, named.front());
}

QJsonValue Call::option(std::initializer_list<const char*> names) const
{
    m_asked->keywords.insert(names.begin(), names.end());
    m_asked->settings[&layer].insert(names.begin(), names.end());
    for (const QJsonObject* source : {&m_arguments.keywords, &layer.config})
        for (const char* name : names)
            if (const QJsonValue value = source->value(QLatin1StringView(name)); !isAbsent(value))
                return value;
    return {};
}

QJsonValue Call::argument(int position, std::initializer_list<const char*> names) const
{
    m_asked->positions.insert(position);
    return position < m_arguments.positional.size() ? m_arguments.positional[position] : option(names);
}

bool Call::flag(const char* name, bool fallback) const
{
    return isSet(option(name), fallback);
}

float Call::number(const char* name, float fallback) const
{
    const QJsonValue value = option(name);
    if (!value.isNull() && (!value.isDouble() || std::isnan(value.toDouble())))
        refuse("its option {} is not a number", name);
    return static_cast<float>(value.toDouble(fallback));
}

QString Call::askedDtype() const
{
    // In Keras 2 the setting of this name is the policy of the layer that wraps the function.
    const QJsonObject& options = layer.keras3 ? layer.config : m_arguments.keywords;
    const bool takesOne =
        layer.function == "cast" || layer.function == "convert_to_tensor" || layer.function.ends_with("_like");
    return takesOne ? options["dtype"].toString() : QString();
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

std::vector<int> Call::axesOrAll() const
{
    return option("axis").isNull() ? identityOrder(builder.rank(x())) : axes();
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

NodeId Call::truth(const QJsonValue& value) const
{
    const std::vector<Tensor> found = tensors(value);
    return truthOf(builder, found.size() == 1 ? found.front() : Tensor{operand(value)});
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
