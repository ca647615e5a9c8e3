#include "model/data/numpy.h"
#include "tests/cli/command_line.h"
#include "tests/support/model_cases.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"

#include <onnx/defs/parser.h>

using namespace binpoint;
using test::Reply;

class TestModelFlags : public QObject, test::CommandLine {
    Q_OBJECT

    double sqnrOfProject() const
    {
        return cli("run p.binpoint --input input.npy -o y.npy").status == 0
                   ? test::sqnrOf({readNpy(m_here / "y.npy")}, {readNpy(m_here / "expected.npy")})
                   : 0;
    }

    void enterQuantized()
    {
        m_here = m_folder / QTest::currentTestFunction();
        std::filesystem::copy(test::sourcePath("tests/data/exported/quantized/residual-int8"), m_here);
    }

private slots:
    void stateIsSuggestedAndTiedOnlyWhenAsked()
    {
        enter("explicit-state-lstm");
        VERIFY_CONTAINS(cli("inspect model.onnx").messages, "--state c_out=c_in --state h_out=h_in");
        QCOMPARE(quantize().status, 1);
        QCOMPARE(quantize("--state auto").status, 0);
        QCOMPARE_GT(sqnrOfProject(), 35);
        QCOMPARE(cli("export p.binpoint -o .").status, 0);
        QVERIFY(!QString::fromStdString(contents("p.h")).contains("set_input_h_in"));
    }

    /// An echo canceller takes two signals, and its mask has the shape of both.
    void aSecondSignalIsNotTakenForState()
    {
        m_here = m_folder / QTest::currentTestFunction();
        std::filesystem::create_directory(m_here);
        onnx::ModelProto model;
        QVERIFY(onnx::OnnxParser::Parse(model, R"(<ir_version: 8, opset_import: ["": 17]>
            m (float[1,4] a, float[1,1] b, float[1,4] c) => (float[1,4] p, float[1,1] q) {
                s = Add(a, c)  t = Add(s, b)  p = Sigmoid(t)  q = ReduceMean<axes=[1]>(t) })")
                    .IsOK());
        writeFile(m_here / "model.onnx", model.SerializeAsString());
        VERIFY_CONTAINS(cli("inspect model.onnx").messages, "give --state q=b, or");
    }

    void theProjectRemembersItsState()
    {
        enter("explicit-state-cache");
        QCOMPARE(quantize("--state cache1_out=cache1_in --state cache2_out=cache2_in").status, 0);
        const double before = sqnrOfProject();
        QCOMPARE_GT(before, 31);
        std::filesystem::remove(m_here / "p.binpoint.calib");
        QCOMPARE(sqnrOfProject(), before);
        QCOMPARE(cli("quantize p.binpoint --method mse -o p.binpoint").status, 0);
        QCOMPARE(cli("tune p.binpoint --data calib.npy --min-sqnr 45 -o p.binpoint").status, 0);
        QCOMPARE_GT(sqnrOfProject(), 42);
        QCOMPARE(cli("verify p.binpoint --data input.npy").status, 0);
    }

    void wrongPairsAreNamed()
    {
        enter("explicit-state-cache");
        VERIFY_CONTAINS(quantize("--state nothing=cache1_in").messages, "'nothing' is not among the outputs");
        VERIFY_CONTAINS(quantize("--state cache1_out=cache2_in").messages, "cannot be the next value");
        QCOMPARE(quantize("--state cache1_out").status, 2);
        QCOMPARE(quantize("--constant cache1_in=one").status, 2);
        VERIFY_CONTAINS(quantize("--constant nothing=1").messages, "'nothing'");
    }

    void aRefusalNamesTheCutThatWorks()
    {
        enter("nms-head");
        const Reply refused = quantize();
        QCOMPARE(refused.status, 1);
        const QString flags = refused.messages.section("cut the model with", 1).section(", and", 0, 0);
        QCOMPARE(flags.count("--output"), 2);
        QCOMPARE(quantize(flags).status, 0);
        QCOMPARE(cli("run p.binpoint --input input.npy -o y.npz").status, 0);
        QCOMPARE(readNpz(m_here / "y.npz").size(), 2U);
    }

    void aRefusalNamesTheConstantThatWorks()
    {
        SKIP_WITHOUT_CORPUS();
        m_here = m_folder;
        std::filesystem::copy(test::corpusPath("published/silero-vad/model.onnx"), m_here);
        const QString inspect = "inspect model.onnx --input-shape input=1x576 --input-shape state=2x1x128 ";
        VERIFY_CONTAINS(cli(inspect).messages, "--constant sr=VALUE");
        QCOMPARE(cli(inspect + "--constant sr=16000").status, 0);
    }

    void outputStillNamesThePathWhereItIsAlone()
    {
        enter("argmax-head");
        QCOMPARE(cli("quantize model.onnx --calib calib.npy --output p.binpoint").status, 0);
        QCOMPARE(cli("export --output here p.binpoint").status, 0);
        VERIFY_CONTAINS(QString::fromStdString(contents("here/p.h")), "typedef p_i32_t p_output_t");
    }

    void aQuantizedFileGoesToCWithoutData()
    {
        enterQuantized();
        QCOMPARE(cli("quantize model.tflite --strict -o p.binpoint").status, 0);
        QCOMPARE_GT(sqnrOfProject(), 38);
        QCOMPARE(cli("export p.binpoint -o .").status, 0);
        for (const char* macro :
             {"P_INPUT_SCALE", "P_INPUT_ZERO_POINT", "P_OUTPUT_SCALE 0.00390625f", "P_OUTPUT_ZERO_POINT (-128)"})
            VERIFY_CONTAINS(QString::fromStdString(contents("p.h")), macro);
        QCOMPARE(cli("verify p.binpoint").status, 0);
        QCOMPARE(cli("compare p.binpoint --data input.npy --min-sqnr 38").status, 0);
        std::filesystem::remove(m_here / "p.binpoint.calib");
        QCOMPARE_GT(sqnrOfProject(), 38);
    }

    void whatKeepingCannotDoIsRefused()
    {
        enterQuantized();
        VERIFY_CONTAINS(cli("quantize model.tflite --bits 16 -o p.binpoint").messages, "--calib");
        QCOMPARE(cli("quantize model.tflite -o p.binpoint").status, 0);
        VERIFY_CONTAINS(cli("export p.binpoint --format onnx -o .").messages, "scale");
        VERIFY_CONTAINS(cli("quantize p.binpoint --method mse -o p.binpoint").messages, "--calib");
        QCOMPARE(cli("quantize p.binpoint --method mse --calib input.npy -o p.binpoint").status, 0);
        QCOMPARE(cli("export p.binpoint --format onnx -o exported").status, 0);
    }

    void aKeptLayerCanBePinned()
    {
        enterQuantized();
        const QString output =
            cli("quantize model.tflite -o p.binpoint").results.section("Output ", 1).section(": ", 0, 0);
        QCOMPARE(cli("quantize p.binpoint --set " + output + "=UQ1.15 -o p.binpoint").status, 0);
        QCOMPARE_GT(sqnrOfProject(), 38);
        QCOMPARE(cli("export p.binpoint -o .").status, 0);
        VERIFY_CONTAINS(QString::fromStdString(contents("p.h")), "typedef uint16_t p_output_t");
    }
};

BINPOINT_SUITE(TestModelFlags);
#include "test_model_flags.moc"
