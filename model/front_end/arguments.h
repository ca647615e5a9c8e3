#pragma once

#include "model/base/error.h"

#include <QHash>
#include <QJsonArray>
#include <QJsonObject>
#include <map>

namespace binpoint::front_end {

/// One argument that a library's function read.
struct Argument {
    QString name;
    QJsonValue value; ///< as given, or the default; null for None
    bool isGiven = false;
    QJsonArray alternatives; ///< other values that people often use
};

/// A front end's description, as its function reads it. Each accessor refuses a value of the wrong kind by name.
class Arguments {
public:
    explicit Arguments(QJsonObject given) : m_given(std::move(given)) {}

    bool has(const char* name) const { return !m_given[name].isUndefined() && !m_given[name].isNull(); }
    /// Null where it is None. Without a fallback it must be given.
    QJsonValue value(const char* name, const QJsonValue& fallback, const QJsonArray& alternatives = {});
    double number(const char* name, std::optional<double> fallback, const QJsonArray& alternatives = {});
    /// Above 0.
    int count(const char* name, std::optional<int> fallback, const QJsonArray& alternatives = {});
    bool flag(const char* name, bool fallback);
    /// The first choice is the default. An empty one stands for None.
    std::string choice(const char* name, const QStringList& choices);
    /// Refuses any value but this one, which is the library's default.
    void require(const char* name, const QJsonValue& only);
    /// Declares that it cannot change the result.
    void ignore(const char* name) { m_read.push_back({name, m_given[name]}); }
    /// Reads the keys of an object among the arguments as if they stood beside it, some under other names.
    void unpack(const char* name, const QHash<QString, QString>& renamed);

    void refuseUnread() const;
    const QJsonObject& given() const { return m_given; }
    const std::vector<Argument>& read() const { return m_read; }

private:
    QJsonObject m_given;
    std::vector<Argument> m_read;
};

/// As JSON has it.
std::string jsonText(const QJsonValue& value);

} // namespace binpoint::front_end
