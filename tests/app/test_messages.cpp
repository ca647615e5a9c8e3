#include "model/base/limits.h"
#include "tests/app/made_models.h"
#include "tests/app/window_driver.h"
#include "tests/support/paths.h"

#include "tests/support/refusal.h"
#include "tests/support/suites.h"
#include "widgets/help/manual.h"
#include "widgets/look/text.h"
#include "widgets/parts/plot.h"
#include "widgets/parts/table.h"

#include <QApplication>
#include <QStatusBar>
#include <QTextBrowser>

namespace binpoint::ui {

/// What the window tells and asks its user.
class TestMessages : public QObject {
    Q_OBJECT

    std::optional<WindowDriver> user;
    const QStringList tabs{"Layers", "Ranges", "Errors", "Task", "Samples", "Plans", "Memory", "Code", "Problems"};

    QString topicOfF1()
    {
        QWidget* dialog = QApplication::activeModalWidget();
        QWidget& over = dialog ? *dialog : user->window();
        user->activate(over);
        QTest::keyClick(&over, Qt::Key_F1);
        const std::unique_ptr<Manual> manual(over.findChild<Manual*>());
        return manual ? manual->topic() : "no manual";
    }

private slots:
    void init() { user.emplace(); }
    void cleanup() { user.reset(); }

    void exportAsksBeforeReplacingAnothersFile()
    {
        user->openExample();
        user->click("Export header");
        user->press(QKeySequence("Ctrl+]"));
        user->click("Export header");
        VERIFY_CONTAINS(user->text("Message"), "Wrote");
        const std::string header = user->contents("export/lenet.h");

        user->restart();
        test::writeDeepModel(user->file("lenet.tflite"), 4); // another model of the same name
        user->drop({user->file("lenet.tflite")});
        user->click("Export header");
        VERIFY_CONTAINS(user->text("Message"), "would replace");
        QVERIFY(user->contents("export/lenet.h") == header);
        user->click("Replace");
        QVERIFY(user->contents("export/lenet.h") != header);
    }

    void exportAsksBeforeReplacingAnotherFormats()
    {
        user->openExample();
        user->click("Export options…");
        user->type(user->find("Name"), "weights", false);
        user->click("Export");
        user->choose("Profile", "nnom");
        user->click("Export options…");
        user->choose("Export format", "NNoM");
        user->click("Export");
        VERIFY_CONTAINS(user->text("Message"), "weights.h, which is not");
    }

    void adviceNamesControlsRatherThanFlags()
    {
        user->openExample();
        for (int place = 0; place < 5; ++place)
            user->press(QKeySequence("Ctrl+["));
        user->choose("Profile", "nnom");
        user->showTab("Problems");
        QString said = user->find<Table>("Problem list").csv();
        VERIFY_CONTAINS(said, "set Profile to native");
        user->choose("Profile", "native");
        said += user->find<Table>("Problem list").csv();
        VERIFY_CONTAINS(said, "setting the output of '/0/Conv' to");
        writeFile(user->file("raw.bin"), std::string(784, 'x'));
        user->drop({user->file("raw.bin")});
        said += user->text("Message");
        VERIFY_CONTAINS(said, "File > Data");
        QVERIFY2(!said.contains("--") && !said.contains('`'), qPrintable(said));
    }

    void aBannerMovesNothing()
    {
        user->openExample();
        const auto places = [this] {
            QList<QRect> all;
            for (const char* name : {"Summary", "Graph", "Layer", "Views", "Flash"})
                all << QRect(user->find(name).mapToGlobal(QPoint()), user->find(name).size());
            return all;
        };
        const QList<QRect> before = places();
        emit user->workspace().failed("One line.");
        user->settle();
        QCOMPARE(places(), before);
        QVERIFY(user->find("Message").mapTo(&user->window(), QPoint()).y() >= user->window().statusBar()->y());
        emit user->workspace().failed(QString("Many words. ").repeated(60));
        user->settle();
        QCOMPARE(places(), before);
        QWidget& banner = user->find("Message");
        QVERIFY(banner.height() >= banner.heightForWidth(banner.width()));
        QCOMPARE(banner.mapTo(&user->window(), banner.rect().bottomLeft()).y(), user->window().rect().bottom());
    }

    void f1OpensTheManualWhereTheUserIs()
    {
        QCOMPARE(topicOfF1(), "Opening files");
        user->openExample();
        for (const QString& tab : tabs) {
            user->showTab(tab);
            QCOMPARE(topicOfF1(), tab);
        }
        for (const char* pane : {"Graph", "Layer"}) {
            user->find(pane).setFocus();
            QCOMPARE(topicOfF1(), pane);
        }
        for (const QString dialog :
             {"Data…", "Input shapes…", "Model properties", "Tune…", "Export options…", "The chip disagrees…"}) {
            user->trigger(dialog);
            QCOMPARE(topicOfF1(), QString(dialog).remove(u'…'));
            QTest::keyClick(QApplication::activeModalWidget(), Qt::Key_Escape);
            user->settle();
        }
    }

    void theManualsLinksLeadToItsPages()
    {
        user->trigger("Manual");
        auto& page = user->find<QTextBrowser>("Page");
        emit page.anchorClicked(QUrl("verdict.md#tasks"));
        QCOMPARE(user->find<Manual>("Manual").topic(), "Tasks");
        for (const QString& name : QDir(":/manual").entryList({"*.md"})) { // markup in a page can swallow all after it
            emit page.anchorClicked(name);
            const QString source = readFile(test::sourcePath("docs") / toPath(name), limits::jsonBytes).c_str();
            const auto letters = [](QString text) { return text.remove(QRegularExpression(R"(\]\(.*?\)|\W)")); };
            QVERIFY2(letters(page.toPlainText()).endsWith(letters(source).right(10)), qPrintable(name));
        }
    }

    void everyFigureExplainsItself()
    {
        user->openExample();
        for (const QString& tab : tabs) {
            user->showTab(tab);
            for (const QWidget* widget : user->window().findChildren<QWidget*>()) {
                if (widget->isVisible() && dynamic_cast<const Plot*>(widget))
                    QVERIFY2(!widget->accessibleDescription().isEmpty(), qPrintable(widget->accessibleName()));
                const auto* table = widget->isVisible() ? qobject_cast<const Table*>(widget) : nullptr;
                for (int column = 0; table && column < table->model()->columnCount(); ++column)
                    if (const QModelIndex cell = table->model()->index(0, column); !cell.data().toString().isEmpty())
                        QVERIFY2(!cell.data(Qt::ToolTipRole).toString().isEmpty(), qPrintable(table->accessibleName()));
            }
        }
    }
};

BINPOINT_SUITE(TestMessages);

} // namespace binpoint::ui

#include "test_messages.moc"
