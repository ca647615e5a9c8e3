#include "tests/support/suites.h"

#include <QFileInfo>

namespace binpoint::test {
namespace {

auto& suites()
{
    static QMap<QString, std::function<std::unique_ptr<QObject>()>> byName;
    return byName;
}

} // namespace

bool addSuite(const char* file, std::function<std::unique_ptr<QObject>()> make)
{
    suites()[QFileInfo(file).baseName()] = std::move(make);
    return true;
}

int runSuite(QStringList arguments)
{
    if (!suites().contains(arguments.value(1))) {
        qWarning("Name a suite: %s", qPrintable(suites().keys().join(' ')));
        return 2;
    }
    const std::unique_ptr<QObject> suite = suites()[arguments.takeAt(1)]();
    return QTest::qExec(suite.get(), arguments);
}

} // namespace binpoint::test
