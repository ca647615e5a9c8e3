#include "model/base/files.h"
#include "model/import/supported.h"
#include "tests/support/paths.h"
#include "tests/support/suites.h"

#include <QRegularExpression>
#include <QTest>

using namespace binpoint;

namespace {

/// The names in backticks in the second column of a section's table, from the rows whose first cell matches.
QStringList documented(const QString& heading, const QString& family)
{
    const QString page = QString::fromStdString(readFile(test::sourcePath("docs/supported.md"), 1 << 20));
    const QRegularExpression row("^\\| " + family + "[^|]*\\|([^|]*)\\|", QRegularExpression::MultilineOption);
    const QRegularExpression quoted("`([^`]+)`");
    QStringList names;
    for (const auto& cell : row.globalMatch(page.section("\n## " + heading + "\n", 1).section("\n## ", 0, 0)))
        for (const auto& name : quoted.globalMatch(cell.captured(1)))
            names.append(name.captured(1));
    return names;
}

/// Empty if both have the same names, each once.
QString differences(QStringList documented, const std::vector<std::string>& supported)
{
    QStringList missing;
    for (const std::string& name : supported)
        if (!documented.removeOne(QString::fromStdString(name)))
            missing.append(QString::fromStdString(name));
    return missing.empty() && documented.empty() ? QString()
                                                 : "add: " + missing.join(' ') + "; remove: " + documented.join(' ');
}

} // namespace

class TestSupportedTables : public QObject {
    Q_OBJECT

private slots:
    void onnx() { QCOMPARE(differences(documented("ONNX", ""), supportedOnnxOperators()), ""); }
    void tflite() { QCOMPARE(differences(documented("TFLite", ""), supportedTfliteOperators()), ""); }

    void keras()
    {
        QCOMPARE(differences(documented("Keras", "(?!Functions|Activations)"), supportedKerasLayers()), "");
        QCOMPARE(differences(documented("Keras", "Activations"), supportedKerasActivations()), "");
        QCOMPARE(differences(documented("Keras", "Functions"), supportedKerasOperations()), "");
    }
};

BINPOINT_SUITE(TestSupportedTables);
#include "test_supported_tables.moc"
