#pragma once

#include "model/base/error.h"

#include <QTest>

namespace binpoint::test {

/// The text of the Error that the work throws.
template <class Work>
QString refusal(Work work)
{
    try {
        work();
    } catch (const Error& error) {
        return error.what();
    }
    return "(not refused)";
}

} // namespace binpoint::test

#define VERIFY_CONTAINS(text, part)                                                                                    \
    do {                                                                                                               \
        const QString& verified = text;                                                                                \
        QVERIFY2(verified.contains(part), qPrintable(verified));                                                       \
    } while (false)

#define VERIFY_REFUSED(statement, part) VERIFY_CONTAINS(binpoint::test::refusal([&] { statement; }), part)
