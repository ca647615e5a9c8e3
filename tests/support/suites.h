#pragma once

#include <QTest>

#include <functional>

/// Registers a Qt Test class under the name of its file, so that many can share one program.
#define BINPOINT_SUITE(Class)                                                                                          \
    const bool registered##Class = binpoint::test::addSuite(__FILE__, [] { return std::make_unique<Class>(); })

namespace binpoint::test {

bool addSuite(const char* file, std::function<std::unique_ptr<QObject>()> make);

/// Runs the suite that the first argument names. The other arguments are Qt Test's.
int runSuite(QStringList arguments);

} // namespace binpoint::test
