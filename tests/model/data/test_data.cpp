#include "model/base/zip_archive.h"
#include "model/compose/layers.h"
#include "model/data/number_type.h"
#include "model/data/output_file.h"
#include "model/data/preprocessing.h"
#include "tests/support/paths.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"

#include <QImage>
#include <QTemporaryDir>

#include <numeric>

using namespace binpoint;
using Values = std::vector<float>;
using Classes = std::vector<int>;

namespace {

/// A classifier of three classes. Its inputs are named a, b and so on.
Graph taking(const std::vector<Shape>& shapes, int channelAxis = -1)
{
    Builder builder;
    for (std::size_t i = 0; i < shapes.size(); ++i)
        builder.input(std::string(1, static_cast<char>('a' + i)), shapes[i]);
    builder.output("scores", builder.broadcast(builder.scalar(0), {1, 3}));
    Graph graph = std::move(builder).finish();
    graph.inputs[0].channelAxis = channelAxis;
    return graph;
}

Array counting(const Shape& shape, float first = 0)
{
    Array array{shape, Values(elementCount(shape))};
    std::iota(array.values.begin(), array.values.end(), first);
    return array;
}

} // namespace

class TestData : public QObject {
    Q_OBJECT

    Path saved(const Path& name, const std::string& bytes) const
    {
        const Path path = Path(m_scratch.path().toStdString()) / name;
        writeFile(path, bytes);
        return path;
    }

    Dataset fromNpy(const Array& array, const Shape& input) const
    {
        return loadDataset({{saved("data.npy", npyBytes(array))}}, taking({input}));
    }

    Dataset fromCsv(const QByteArray& text, const Shape& input = {1, 3}) const
    {
        return loadDataset({{saved("data.csv", text.toStdString())}}, taking({input}));
    }

    Dataset withLabels(const std::string& bytes) const
    {
        return loadDataset({{saved("data.npy", npyBytes(counting({3, 2})))}, saved("labels", bytes)}, taking({{1, 2}}));
    }

    void savePicture(const Path& name, QSize size, QRgb colour) const
    {
        QImage picture(size, QImage::Format_RGB32);
        picture.fill(colour);
        QVERIFY(picture.save(saved(name, "").string().c_str(), nullptr, 100));
    }

    QTemporaryDir m_scratch;

private slots:
    void readsWhatNumPyWrites()
    {
        const std::vector<NamedArray> arrays = readNpz(test::sourcePath("tests/data/numpy/types.npz"));
        QCOMPARE(arrays.size(), 10);
        for (const auto& [name, array] : arrays)
            QVERIFY2(array == counting({2, 2, 3}, -3), name.c_str());
        const Dataset dataset = loadDataset({{test::sourcePath("tests/data/numpy/with-text.npz")}}, taking({{1, 3}}));
        QCOMPARE(dataset.inputs[0], Values({0, 255, 1, 200, 2, 3}));
        QCOMPARE(dataset.labels, Classes({1, 0}));
        VERIFY_REFUSED(readNpz(test::sourcePath("tests/data/numpy/with-text.npz")),
                       "array 'names': the array holds text");
    }

    void writesWhatNumPyWrites()
    {
        QVERIFY(npyBytes(counting({2, 2, 3}, -3)) == readFile(test::sourcePath("tests/data/numpy/float32.npy"), 1000));
        const auto arrays = readNpz(saved("out.npz", npzBytes({{"größe/0", counting({4})}, {"a", counting({})}})));
        QCOMPARE(arrays[0].name, "größe/0");
        QVERIFY(arrays[0].array == counting({4}) && arrays[1].array == counting({}));
    }

    void truncatedFilesAreRefusedByName()
    {
        const Array array = counting({2, 3});
        for (const OutputFile& file : {OutputFile{"cut.npy", npyBytes(array)}, {"cut.npz", npzBytes({{"x", array}})}})
            for (std::size_t size = 0; size < file.bytes.size(); size += 7)
                VERIFY_REFUSED(loadDataset({{saved(file.path, file.bytes.substr(0, size))}}, taking({{1, 3}})),
                               file.path.string().c_str());
    }

    void sizesPastTheLimitsAreRefusedFromTheHeader()
    {
        std::string array = npyBytes(counting({1, 1}));
        array.replace(array.find("(1, 1), }"), 17, "(99999, 99999), }");
        VERIFY_REFUSED(readNpz(saved("large.npz", zipBytes({{"x.npy", array}}))), "99999x99999 is past the limit");

        savePicture("large.bmp", {2, 2}, 0);
        std::string picture = readFile(m_scratch.filePath("large.bmp").toStdString(), 1000);
        picture.replace(18, 8, littleEndianBytes(std::vector<std::int32_t>{16000, 16000}));
        VERIFY_REFUSED(loadDataset({{saved("large.bmp", picture)}}, taking({{1, 2, 2, 3}})), "16000x16000 pixels");
    }

    void samplesLieOnAxisZero()
    {
        for (const Shape& shape : {Shape{5, 1, 2, 3}, {5, 2, 3}, {5, 2, 3, 1}, {5, 6}})
            QCOMPARE(fromNpy(counting(shape), {1, 1, 2, 3}).count, 5);
        QCOMPARE(fromNpy(counting({2, 3}), {1, 1, 2, 3}).count, 1);
        QCOMPARE(fromNpy(counting({4, 3}), {4, 3}).count, 1);
        QCOMPARE(fromNpy(counting({7}), {1, 1}).count, 7);
    }

    void aWrongShapeGetsAdvice()
    {
        VERIFY_REFUSED(fromNpy(counting({5, 4, 4, 3}), {1, 3, 4, 4}), "x.transpose(0, 3, 1, 2)");
        VERIFY_REFUSED(fromNpy(counting({5, 3, 4, 4}), {1, 4, 4, 3}), "x.transpose(0, 2, 3, 1)");
        VERIFY_REFUSED(fromNpy(counting({6, 5}), {1, 6}), "from the last axis to axis 0");
        VERIFY_REFUSED(fromNpy(counting({5, 7}), {1, 6}),
                       "data.npy: the array is 5x7, but input 'a' takes samples of 6");
        VERIFY_REFUSED(fromNpy(counting({0, 6}), {1, 6}), "no samples");
    }

    void badValuesAreRefusedBySample()
    {
        VERIFY_REFUSED(fromNpy({{2, 2}, {0, 0, 0, NAN}}, {1, 2}), "data.npy: sample 1 (counted from 0) holds NaN");
        Builder builder;
        const NodeId words = builder.input("words", {1, 2});
        builder.output("y", builder.gather(builder.constant(counting({5, 2})), words, 0));
        const Graph graph = std::move(builder).finish();
        VERIFY_REFUSED(loadDataset({{saved("i.npy", npyBytes({{1, 2}, {0, 5}}))}}, graph), "only 5 entries");
        VERIFY_REFUSED(loadDataset({{saved("i.npy", npyBytes({{1, 2}, {0, 0.5}}))}}, graph), "whole numbers");
    }

    void severalInputsGoByNameOrInOrder()
    {
        const Graph graph = taking({{1, 2}, {1, 3}});
        const Array a = counting({2, 2});
        const Array b = counting({2, 3});
        const Path both = saved("both.npz", npzBytes({{"b", b}, {"y", {{2}, {2, 0}}}, {"a", a}}));
        QCOMPARE(loadDataset({{both}}, graph).inputs, std::vector({a.values, b.values}));
        QCOMPARE(loadDataset({{both}}, graph).labels, Classes({2, 0}));
        const Path first = saved("a.npy", npyBytes(a));
        QCOMPARE(loadDataset({{first, saved("b.npy", npyBytes(b))}}, graph).inputs, std::vector({a.values, b.values}));
        VERIFY_REFUSED(loadDataset({{first}}, graph), "the model has 2 inputs");
        VERIFY_REFUSED(loadDataset({{first, saved("b.npy", npyBytes(counting({3, 3})))}}, graph), "has 3 samples");
        VERIFY_REFUSED(loadDataset({{saved("x.npz", npzBytes({{"x", a}}))}}, graph), "no array for input 'a'");
    }

    void rawFilesNeedTheirType()
    {
        const Path file = saved("data.bin", littleEndianBytes(std::vector<qint16>{-2, 300, 1, 0}));
        QCOMPARE(loadDataset({{file}, {}, "int16"}, taking({{1, 2}})).inputs[0], Values({-2, 300, 1, 0}));
        QCOMPARE(loadDataset({{file}, {}, ">i2"}, taking({{1, 2}})).inputs[0][2], 256);
        VERIFY_REFUSED(loadDataset({{file}}, taking({{1, 2}})), "--raw-type");
        VERIFY_REFUSED(loadDataset({{file}, {}, "int16"}, taking({{1, 3}})), "no whole number of samples");
    }

    void onnxTensors()
    {
        const std::string header = "\x08\x01\x08\x02\x10\x01\x4A\x08"; // dims 1 and 2, float, 8 raw bytes
        const Path file = saved("input_0.pb", header + littleEndianBytes(Values{1.5, -2}));
        QCOMPARE(loadDataset({{file}}, taking({{1, 2}})).inputs[0], Values({1.5, -2}));
    }

    void csvAsPeopleSaveIt_data()
    {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<bool>("hasLabels");
        const auto add = [](const char* name, const QByteArray& text, bool hasLabels = false) {
            QTest::newRow(name) << text << hasLabels;
        };
        add("plain", "1.5,-2,1000\n4,0.25,6");
        add("header, BOM and CRLF", "\xEF\xBB\xBFx,y,z\r\n1.5,-2,1000\r\n4,0.25,6\r\n");
        add("UTF-16", QByteArray(reinterpret_cast<const char*>(u"\uFEFF1.5\t-2\t1000\r\n4\t0.25\t6"), 44));
        add("decimal comma", "a;b;c\n1,5;-2;1.000\n4;0,25;6\n");
        add("quoted", "\"a, b\",\"c\"\"\",d\n\"1.5\",\"-2\",\"1,000\"\n4,0.25,6\n");
        add("spaces", "# made by savetxt\n1.5e+00  \u22122 +1e3\n 4 .25 6.\n");
        add("titles, units and empty rows",
            "Run 7,,,\nRate,100,,\n,,,\nx,y,z,\ng,g,g,\n1.5,-2,1000,\n\n4,0.25,6,\n,,,\n");
        add("restarted logger", "time (s),x,y,z\n0.1,1.5,-2,1000\ntime (s),x,y,z\n0.1,4,0.25,6\n");
        add("dates", "2024-01-02 10:00:00,1.5,-2,1000\n2024-01-02 10:00:01,4,0.25,6\n");
        add("pandas", ",0,1,2\n0,1.5,-2,1000\n1,4,0.25,6\n");
        add("named labels", "a,Label,b,c\n1.5,2,-2,1000\n4,0,0.25,6\n", true);
        add("labels named y", "a,b,c,y\n1.5,-2,1000,2\n4,0.25,6,0\n", true);
        add("labels first", "2,1.5,-2,1000\n0,4,0.25,6\n", true);
        add("labels last", "1.5,-2,1000,2\n4,0.25,6,0\n", true);
    }

    void csvAsPeopleSaveIt()
    {
        QFETCH(QByteArray, text);
        QFETCH(bool, hasLabels);
        const Dataset dataset = fromCsv(text);
        QCOMPARE(dataset.inputs[0], Values({1.5, -2, 1000, 4, 0.25, 6}));
        QCOMPARE(dataset.labels, hasLabels ? Classes({2, 0}) : Classes());
    }

    void csvRowsMayBeSteps()
    {
        const Dataset dataset = fromCsv("t,x,y,class\n0,1,2,walk\n1,3,4,walk\n2,5,6,run\n3,7,8,run\n", {1, 2, 2});
        QCOMPARE(dataset.inputs[0], counting({8}, 1).values);
        QCOMPARE(dataset.labels, Classes({1, 0}));
        QCOMPARE(dataset.classNames, std::vector<std::string>({"run", "walk"}));
        VERIFY_CONTAINS(dataset.notices.back().text.c_str(), "the model has 3 classes");
    }

    void csvFaultsAreRefusedByLine()
    {
        VERIFY_REFUSED(fromCsv("a,b,c\n1,2,3\n\n4,,6\n7,8,9\n"), "data.csv: line 4: column 2 ('b') has no value");
        VERIFY_REFUSED(fromCsv("1,2,x\n4,5,6\n7,8,9\n"), "line 1: 'x' in column 3");
        VERIFY_REFUSED(fromCsv("1,2,3\n4,nan,6\n"), "line 2: 'nan'");
        VERIFY_REFUSED(fromCsv("1,2,3\n4,5,6\n7,8,9\n1,2,3,4\n"), "line 4 has 4 cell(s)");
        VERIFY_REFUSED(fromCsv("1\t2\t3\n4\t1,234\t6\n"), "line 2: '1,234' may have a decimal comma");
        VERIFY_REFUSED(fromCsv("1,5;2;3\n4.5;5;6\n"), "line 2: '4.5'");
        VERIFY_REFUSED(fromCsv("May 1,1,2,3\nMay 2,4,5,6\nTotal,5,7,9\n"), "line 3 sums up");
        VERIFY_REFUSED(fromCsv("0,5,5,1\n1,5,5,0\n"), "head it 'label'");
        VERIFY_REFUSED(fromCsv("1,2\n3,4\n5,6\n", {1, 2, 3}), "after a transpose");
    }

    void csvOutputIsExactAndKeepsNamesAsText()
    {
        QCOMPARE(csvBytes({{"y", {{2, 2}, {0.1F, -2, 0x1p-15F, 0}}}}), "0.1,-2\n3.0517578125e-05,0\n");
        QCOMPARE(csvBytes({{"=a", {{1}, {1}}}, {"b,\"c", {{1, 1}, {2}}}}), "'=a[0],\"b,\"\"c[0]\"\n1,2\n");
    }

    void labelFiles()
    {
        for (const std::string& bytes :
             {npyBytes({{3}, {2, 0, 1}}), npyBytes({{3, 3}, {0, 0, 1, 1, 0, 0, 0, 1, 0}}), std::string("2\r\n0\r\n1"),
              std::string("2, 0, 1"), std::string("id;digit\n7;2\n8;0\n9;1\n"), std::string("top\nankle boot\nshirt\n"),
              std::string("file,label\na.png,top\nb.png,ankle boot\nc.png,shirt\n")})
            QCOMPARE(withLabels(bytes).labels, Classes({2, 0, 1}));
        QCOMPARE(withLabels("file,label\na,caf\u00E9\nb,cafe\u0301\nc,tea 1 2 3\n").labels, Classes({0, 0, 1}));
        VERIFY_REFUSED(withLabels("file,label\na,\nb,\nc,\n"), "the column of labels is empty");
        VERIFY_REFUSED(withLabels("2\n0\n"), "labels: there are 2 labels for 3 samples");
        VERIFY_REFUSED(withLabels("2\n0.5\n1\n"), "line 2: 0.5");
        VERIFY_CONTAINS(withLabels("1\n2\n3\n").notices.at(0).text.c_str(), "the labels reach 3");
    }

    void anAutoencodersLabelsNeedNotNameItsOutputs()
    {
        Builder builder;
        builder.output("copy", builder.clamp(builder.input("a", {1, 20}), 0));
        const DataSource source{{saved("data.npy", npyBytes(counting({2, 20})))},
                                saved("labels", "label\nnormal\nworn\n")};
        const Dataset dataset = loadDataset(source, std::move(builder).finish());
        QCOMPARE(dataset.labels, Classes({0, 1}));
        QVERIFY(dataset.notices.empty());
    }

    void pictureFoldersHaveAClassInEachSubfolder()
    {
        savePicture("pictures/dog/1.png", {2, 1}, qRgb(10, 20, 30));
        savePicture("pictures/cat/1.PNG", {8, 8}, qRgb(255, 0, 0));
        savePicture("pictures/emu/1.jpg", {2, 1}, qRgb(100, 100, 100));
        saved("pictures/cat/._1.png", "a resource fork");
        const Path folder = saved("pictures/notes.txt", "").parent_path();
        const Dataset dataset = loadDataset({{folder}}, taking({{1, 3, 1, 2}}, 1));
        QCOMPARE(dataset.inputs[0],
                 Values({255, 255, 0, 0, 0, 0, 10, 10, 20, 20, 30, 30, 100, 100, 100, 100, 100, 100}));
        QCOMPARE(dataset.labels, Classes({0, 1, 2}));
        QCOMPARE(dataset.classNames, std::vector<std::string>({"cat", "dog", "emu"}));
        VERIFY_CONTAINS(dataset.notices.at(0).text.c_str(), "1 picture(s) were stretched");
        QCOMPARE(loadDataset({{folder / "dog"}}, taking({{1, 1, 2, 3}})).inputs[0], Values({10, 20, 30, 10, 20, 30}));
        QCOMPARE(loadDataset({{folder / "cat/1.PNG"}}, taking({{1, 1, 1, 1}})).inputs[0], Values({76}));
        saved("pictures/dog/2.png", "not a picture");
        VERIFY_REFUSED(loadDataset({{folder}}, taking({{1, 1, 2, 3}})), "dog/2.png cannot be read");
    }

    void preprocessingGoesByChannel()
    {
        const Preprocessing steps{0.5, {1, 2}, {0.25}};
        const Dataset raw{1, {{2, 4, 6, 8}}};
        QCOMPARE(preprocessed(raw, steps, taking({{1, 2, 2}})).inputs[0], Values({0, 0, 8, 8}));
        QCOMPARE(preprocessed(raw, steps, taking({{1, 2, 2}}, 1)).inputs[0], Values({0, 4, 4, 8}));
        QCOMPARE(preprocessed(raw, steps, taking({{1, 4}})).inputs[0], Values({0, 0, 8, 8}));
        VERIFY_REFUSED(preprocessed(raw, {1, {1, 2, 3}}, taking({{1, 4}})), "input 'a' has 4 channel(s)");
        VERIFY_REFUSED(preprocessed(raw, {1, {0}, {0}}, taking({{1, 4}})), "deviation of 0");
    }
};

BINPOINT_SUITE(TestData);
#include "test_data.moc"
