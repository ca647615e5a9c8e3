#include "codegen/c/text/flash_reads.h"

#include "codegen/c/text/c_type.h"

#include <QRegularExpression>
#include <stdexcept>

namespace binpoint::c {
namespace {

QString readerOf(const std::string& declared)
{
    for (const Type type : {Type::I8, Type::U8, Type::I16, Type::U16, Type::I32, Type::I64, Type::Float})
        if (declared == typeName(type) || declared == arenaTypeName(type))
            return QString::fromStdString("model_read_" + typeTag(type));
    throw std::logic_error("no constant has the type " + declared);
}

} // namespace

std::string withFlashReads(const std::string& code, const std::string& parameters, std::set<std::string> pointers)
{
    static const QRegularExpression declaration(R"(const (\w+) \*(\w+)(?: = (\w+))?)");
    QString text = QString::fromStdString(code);
    std::set<std::string> done;
    for (const auto& found : declaration.globalMatch(QString::fromStdString(parameters + ";" + code))) {
        const QString name = found.captured(2);
        if (pointers.contains(found.captured(3).toStdString()))
            pointers.insert(name.toStdString());
        if (!pointers.contains(name.toStdString()) || !done.insert(name.toStdString()).second)
            continue;
        const QString reader = readerOf(found.captured(1).toStdString());
        const QRegularExpression element(R"((?<![\w&]))" + name + R"((\[(?:[^\[\]]++|(?1))*\]))");
        while (text.contains(element)) // an index may hold another read
            text.replace(element, reader + "(&" + name + "\\1)");
        text.replace("*" + name + "++", reader + "(" + name + "++)");
    }
    for (const std::string& pointer : pointers)
        if (text.contains(QRegularExpression(QString(R"((?<![\w&])%1\[)").arg(pointer.c_str()))))
            throw std::logic_error("a read through '" + pointer + "' would miss the flash");
    return text.toStdString();
}

std::string helperWithFlashReads(const std::string& definition)
{
    return withFlashReads(definition, {}, {"table", "zero", "entry", "turn", "turns", "places", "roots", "logs"});
}

} // namespace binpoint::c
