#include "tests/support/suites.h"

#include <QApplication>

int main(int argc, char** argv)
{
    const QApplication application(argc, argv);
    return binpoint::test::runSuite(QApplication::arguments());
}
