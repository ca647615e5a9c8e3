#include "tests/app/made_models.h"
#include "tests/app/window_driver.h"
#include "tests/support/paths.h"

#include "tests/support/refusal.h"
#include "tests/support/suites.h"

#include <QInputDialog>
#include <QLineEdit>

namespace binpoint::ui {

class TestPublishedJourneys : public QObject {
    Q_OBJECT

    std::optional<WindowDriver> user;

    const Graph& graph() { return *user->revision().graph(); }

    Path copied(const char* folder)
    {
        std::filesystem::copy(test::sourcePath("tests/data") / folder, user->file("case"));
        return user->file("case");
    }

    void select(const char* layer)
    {
        user->workspace().selectNode(graph().find(layer).value());
        user->settle();
    }

private slots:
    void init() { user.emplace(); }
    void cleanup() { user.reset(); }

    void aQuantizedFileNeedsNoData()
    {
        const Path folder = copied("exported/quantized/residual-int8");
        user->drop({folder / "model.tflite"});
        QVERIFY(user->revision().isCalibrated() && !user->revision().isMeasured());
        for (const char* tab : {"Layers", "Ranges", "Memory", "Code"})
            user->showTab(tab);
        user->drop({folder / "input.npy"});
        QVERIFY(user->revision().isMeasured());
        QCOMPARE(user->project().choices.settings.method, Method::Keep);
        QCOMPARE_GT(user->workspace().figures()->comparison->sqnrDb, 38);
    }

    void aBoardAndItsLibraryAreChosenInTheExportOptions()
    {
        const Path folder = copied("faults/avr-weights-in-ram");
        user->drop({folder / "model.keras", folder / "calib.npy"});
        user->trigger("Export options…");
        user->choose("Export format", "Arduino library");
        user->choose("Board", "Arduino Uno");
        QCOMPARE(user->find<QComboBox>("Export target").currentText(), "AVR");
        user->click("Export");
        QCOMPARE(ExportSettings::of(user->project()).options.maxRamBytes, 2048);
        QVERIFY(user->contents("case/export/model/src/model.c").find("PROGMEM") != std::string::npos);
    }

    void stateIsTiedFromTheBannerOrTheGraph()
    {
        const Path folder = copied("faults/explicit-state-lstm");
        user->drop({folder / "model.onnx"});
        user->click("Keep the state inside");
        QCOMPARE(graph().inputs.size(), 1U);
        user->press(QKeySequence::Undo);
        QCOMPARE(graph().inputs.size(), 3U);
        select("h_in");
        user->click("Feed it from h_out");
        select("c_in");
        user->click("Feed it from c_out");
        user->drop({folder / "calib.npy"});
        QCOMPARE_GT(user->workspace().figures()->comparison->sqnrDb, 35);
    }

    void aRefusedHeadIsCutInOneClick()
    {
        user->drop({copied("faults/nms-head") / "model.onnx"});
        QVERIFY(!user->revision().graph());
        user->click("Cut before them");
        QCOMPARE(graph().outputs.size(), 2U);
    }

    void anInputIsFixedAndALayerBecomesTheOutput()
    {
        test::writeOnnxModel(
            user->file("m.onnx"),
            "m (float[1,2] x, float[1] gain) => (float[1,2] y) { a = Mul(x, gain) b = Tanh(a) y = Exp(b) }");
        user->drop({user->file("m.onnx")});
        select("gain");
        user->click("Fix its value…");
        auto* dialog = user->window().findChild<QInputDialog*>();
        QVERIFY(dialog);
        user->type(*dialog->findChild<QLineEdit*>(), "0.5");
        QCOMPARE(graph().inputs.size(), 1U);
        user->workspace().selectNode(graph()[graph().outputs[0].node].inputs[0]);
        user->settle();
        user->click("Make this the output");
        QCOMPARE(graph()[graph().outputs[0].node].as<op::Unary>()->curve.kind, Curve::Kind::Tanh);
        user->click("Remove the cut");
        QCOMPARE(graph().outputs[0].name, "y");
    }
};

BINPOINT_SUITE(TestPublishedJourneys);

} // namespace binpoint::ui

#include "test_published_journeys.moc"
