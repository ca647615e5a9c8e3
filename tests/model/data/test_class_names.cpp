#include "model/compose/builder.h"
#include "model/data/class_names.h"
#include "model/data/dataset.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"

#include <QTemporaryDir>

using namespace binpoint;

class TestClassNames : public QObject {
    Q_OBJECT

    using Names = std::vector<std::string>;
    QTemporaryDir m_folder;

    static Graph threeClasses()
    {
        Builder builder;
        builder.output("scores", builder.softmax(builder.input("x", {1, 3}), 1));
        return std::move(builder).finish();
    }

    Path written(const char* name, const std::string& text) const
    {
        const Path path = pathFromText(m_folder.filePath(name).toStdString());
        writeFile(path, text);
        return path;
    }

private slots:
    void readsThemAsPeopleWriteThem()
    {
        for (const char* text :
             {"up\nstand still\ndown", "\xEF\xBB\xBFup\r\nstand still \r\n\r\ndown\r\n", "up\rstand still\rdown\r",
              "up, stand still, down\n", "\"up\",\"stand still\",\"down\"", "0 up\n1 stand still\n2 down\n",
              "1: up\n3: down\n2: stand still", "0,up\n1,stand still\n2,down", "0\tup\n1\tstand still\n2\tdown"})
            QVERIFY2(parseClassNames(text) == (Names{"up", "stand still", "down"}), text);
        QCOMPARE(parseClassNames("30 km/h\n50 km/h\ntench, a fish"), (Names{"30 km/h", "50 km/h", "tench, a fish"}));
    }

    void refusesTheWrongNumberOfThem()
    {
        VERIFY_REFUSED(readClassNames(written("two.txt", "a\nb\n"), threeClasses()),
                       "2 class name(s), but the model's first output tells 3");
    }

    void namedLabelsFollowTheGivenOrder()
    {
        const DataSource source{{written("log.csv", "a,b,c,label\n1,2,3,up\n4,5,6,down\n")}};
        const Dataset samples = loadDataset(source, threeClasses(), {"up", "still", "down"});
        QCOMPARE(samples.labels, (std::vector{0, 2}));
        QCOMPARE(samples.classNames.size(), 3U);
        QVERIFY(samples.notices.empty());
        const Dataset strange = loadDataset(source, threeClasses(), {"up", "still", "left"});
        VERIFY_CONTAINS(QString::fromStdString(strange.notices.at(0).text), "'down' is not among");
    }
};

BINPOINT_SUITE(TestClassNames);
#include "test_class_names.moc"
