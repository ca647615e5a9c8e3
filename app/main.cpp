#include "app/main_window.h"
#include "widgets/look/text.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QSettings>
#include <QStandardPaths>

int main(int argc, char** argv)
{
    using namespace binpoint;

    QStringList arguments;
    for (int i = 0; i < argc; ++i)
        arguments << QString::fromLocal8Bit(argv[i]);
    QCommandLineParser parser;
    parser.setApplicationDescription(
        "Turns a trained network into fixed-point C. binpoint-cli does so without a display.");
    parser.addPositionalArgument("file", "A model or a project to open, and any data for it.",
                                 "[MODEL|PROJECT] [DATA...]");
    parser.addOption({"example", "Opens the bundled example."});
    parser.addHelpOption();
    parser.addVersionOption();
    QCoreApplication::setOrganizationName("binpoint");
    QCoreApplication::setApplicationName("binpoint");
    QCoreApplication::setApplicationVersion(BINPOINT_VERSION);
    if (parser.parse(arguments) && (parser.isSet("help") || parser.isSet("version")))
        parser.process(QCoreApplication(argc, argv)); // answers and exits, without needing a display

    QApplication application(argc, argv);
    QApplication::setDesktopFileName("org.binpoint.Binpoint");
    parser.process(application);

    QSettings settings;
    ui::MainWindow window(settings, ui::toPath(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation)) /
                                        "binpoint");
    window.show();
    std::vector<Path> paths;
    for (const QString& argument : parser.positionalArguments())
        paths.push_back(ui::toPath(argument));
    if (parser.isSet("example"))
        window.files().openExample();
    else
        window.files().open(paths);
    return QApplication::exec();
}
