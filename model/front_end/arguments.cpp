#include "model/front_end/arguments.h"

#include "model/base/limits.h"

#include <QJsonDocument>
#include <cmath>

namespace binpoint::front_end {

QJsonValue Arguments::value(const char* name, const QJsonValue& fallback, const QJsonArray& alternatives)
{
    const bool isGiven = m_given.contains(name);
    const QJsonValue found = isGiven ? m_given.value(name) : fallback;
    if (found.isUndefined())
        refuse("\"{}\" is missing", name);
    QJsonArray others = alternatives;
    if (!fallback.isUndefined() && !others.contains(fallback))
        others.prepend(fallback);
    m_read.push_back({name, found, isGiven, others});
    return found;
}

double Arguments::number(const char* name, std::optional<double> fallback, const QJsonArray& alternatives)
{
    QJsonValue found = value(name, fallback ? QJsonValue(*fallback) : QJsonValue::Undefined, alternatives);
    if (found.isNull() && fallback)
        found = *fallback;
    if (!found.isDouble() || std::abs(found.toDouble()) > 1e30)
        refuse("\"{}\" should be a number, not {}", name, jsonText(found));
    return found.toDouble();
}

int Arguments::count(const char* name, std::optional<int> fallback, const QJsonArray& alternatives)
{
    const double found = number(name, fallback, alternatives);
    if (found < 1 || found > limits::tensorElements || found != std::floor(found))
        refuse("\"{}\" should be a whole number from 1 to {}, not {}", name, limits::tensorElements, found);
    return static_cast<int>(found);
}

bool Arguments::flag(const char* name, bool fallback)
{
    const QJsonValue found = value(name, fallback, {!fallback});
    if (!found.isBool())
        refuse("\"{}\" should be true or false, not {}", name, jsonText(found));
    return found.toBool();
}

std::string Arguments::choice(const char* name, const QStringList& choices)
{
    QJsonArray allowed;
    for (const QString& each : choices)
        allowed.append(each.isEmpty() ? QJsonValue() : each);
    const QJsonValue found = value(name, allowed.first(), allowed);
    if (!allowed.contains(found))
        refuse("\"{}\" is {}, and the supported values are {}", name, jsonText(found), jsonText(allowed));
    return found.toString().toStdString();
}

void Arguments::require(const char* name, const QJsonValue& only)
{
    if (m_given.contains(name) && m_given.value(name) != only)
        refuse("\"{}\" is {}, and only {} is supported", name, jsonText(m_given.value(name)), jsonText(only));
    ignore(name);
}

void Arguments::unpack(const char* name, const QHash<QString, QString>& renamed)
{
    const QJsonValue inner = m_given.take(name);
    if (!inner.isUndefined() && !inner.isNull() && !inner.isObject())
        refuse("\"{}\" should be an object, not {}", name, jsonText(inner));
    for (const QString& key : inner.toObject().keys()) {
        if (m_given.contains(renamed.value(key, key)))
            refuse("\"{}\" is given twice", key.toStdString());
        m_given[renamed.value(key, key)] = inner[key];
    }
}

void Arguments::refuseUnread() const
{
    QStringList unknown = m_given.keys();
    QStringList known;
    for (const Argument& argument : m_read) {
        unknown.removeAll(argument.name);
        known.append(argument.name);
    }
    known.removeDuplicates();
    if (!unknown.empty())
        refuse("the argument \"{}\" is not known to {} here, which takes {}", unknown.join("\", \"").toStdString(),
               m_given["like"].toString().toStdString(), known.join(", ").toStdString());
}

std::string jsonText(const QJsonValue& value)
{
    return QJsonDocument(QJsonArray{value}).toJson(QJsonDocument::Compact).mid(1).chopped(1).toStdString();
}

} // namespace binpoint::front_end
