// take_screenshots FOLDER                  the manual's pictures
// take_screenshots FOLDER MODEL [DATA...]  every view of that model in both themes, to look over the design

#include "model/data/numpy.h"
#include "tests/app/made_models.h"
#include "tests/app/window_driver.h"
#include "tests/support/paths.h"
#include "widgets/look/text.h"
#include "widgets/parts/table.h"

#include <QApplication>
#include <QLineEdit>
#include <QTest>

#include <random>

namespace binpoint::ui {
namespace {

class Photographer : public WindowDriver {
public:
    explicit Photographer(Path folder) : m_folder(std::move(folder)) { std::filesystem::create_directories(m_folder); }

    void shoot(const QString& name, QWidget* part = nullptr)
    {
        QTest::qWait(200);
        QWidget* dialog = QApplication::activeModalWidget();
        const QString path = pathText(m_folder / toPath(name.toLower() + ".png"));
        if (!(part ? part : dialog ? dialog : &window())->grab().save(path))
            throw std::runtime_error("cannot write " + path.toStdString());
    }

    void shootDialog(const QString& name)
    {
        shoot(name);
        QTest::keyClick(QApplication::activeModalWidget(), Qt::Key_Escape);
        settle();
    }

    void shootTab(const QString& name)
    {
        showTab(name);
        shoot(name, &find("Views"));
    }

    void manual()
    {
        window().resize(1366, 800);
        click("Open the example");
        clickCell(find<Table>("Layer table"), 4);
        shoot("example");

        restart();
        std::filesystem::copy(test::sourcePath("docs/fashion.keras"), file("fashion.keras"));
        drop({file("fashion.keras")});
        shoot("model");
        drop({file("calib.npz"), file("test.npz")});
        choose("Target", "Cortex-M4");
        shootTab("Samples");
        shootTab("Memory");
        trigger("Verify");
        shootDialog("verify");

        showTab("Layers");
        clickCell(find<Table>("Layer table"), 1);
        press(QKeySequence("Ctrl+["));
        press(QKeySequence("Ctrl+["));
        shootTab("Ranges");
        trigger("Dark");
        showTab("Errors");
        shoot("errors");

        restart();
        trigger("Light");
        test::writeOnnxModel(
            file("load.onnx"),
            "g (float[1, 2] x) => (float[1, 1] y) <float[2, 1] w = {1.1, -0.4}> { z = MatMul(x, w) y = Softplus(z) }");
        std::mt19937 random(1);
        std::normal_distribution<float> normal;
        Array inputs{{300, 2}};
        Array targets{{300, 1}};
        for (int sample = 0; sample < 300; ++sample) {
            const std::array x{normal(random), normal(random)};
            inputs.values.insert(inputs.values.end(), x.begin(), x.end());
            targets.values.push_back(std::log1p(std::exp(1.1F * x[0] - 0.4F * x[1])) + 0.1F * normal(random));
        }
        writeFile(file("points.npz"), npzBytes({{"x", inputs}, {"y", targets}}));
        drop({file("load.onnx"), file("points.npz")});
        shootTab("Task");

        restart();
        test::writeDeepModel(file("deep.onnx"), 48);
        writeFile(file("points.npy"), npyBytes(inputs));
        drop({file("deep.onnx"), file("points.npy")});
        type(find("Find a layer"), "b1", false);
        type(find("Find a layer"), "", false);
        shoot("blocks", &find("Graph"));

        restart();
        std::filesystem::copy(test::sourcePath("examples/keyword-spotter"), file("kws"),
                              std::filesystem::copy_options::recursive);
        drop({file("kws/model.keras"), file("kws/recordings"), file("kws/front-end.json")});
        type(find<QLineEdit>("Calibration set"), "recordings", false);
        QTest::qWait(1000);
        shoot("sound-data");
        click("Calibrate");
        drop({file("kws/said.wav")});
        shoot("sound-scores", &find("Views"));
    }

    void survey(const std::vector<Path>& paths)
    {
        shoot("start");
        drop(paths);
        if (revision().inputs) {
            showTab("Plans");
            click("Keep");
            press(QKeySequence("Ctrl+]"));
        }
        for (const QString theme : {"Light", "Dark"}) {
            trigger(theme);
            for (const QString tab :
                 {"Layers", "Ranges", "Errors", "Memory", "Code", "Problems", "Task", "Plans", "Samples"}) {
                showTab(tab);
                shoot(theme + "-" + tab);
            }
            if (revision().inputs)
                surveyDetails(theme);
        }
    }

private:
    void surveyDetails(const QString& theme)
    {
        choose("Colour by", "Error");
        click("Channels");
        click("Selected layer");
        shoot(theme + "-values");
        click("Table");
        click("Confusion");
        type(find("Find a layer"), "add");
        shoot(theme + "-search");
        type(find("Find a layer"), "", false);
        click("Links");
        click("As saved");
        shoot(theme + "-saved");
        for (const char* name : {"Histogram", "As deployed", "Outputs"})
            click(name);
        choose("Colour by", "Kind");
        for (const QString command : {"Data…", "Export options…", "The chip disagrees…", "Tune…", "Model properties"}) {
            trigger(command);
            shootDialog(theme + "-" + command.section(' ', 0, 0).remove(u'…'));
        }
    }

    Path m_folder;
};

} // namespace
} // namespace binpoint::ui

int main(int argc, char** argv)
{
    QApplication application(argc, argv);
    if (argc < 2) {
        qWarning("usage: take_screenshots FOLDER [MODEL [DATA...]]");
        return 2;
    }
    binpoint::ui::Photographer photographer(argv[1]);
    argc == 2 ? photographer.manual() : photographer.survey({argv + 2, argv + argc});
}
