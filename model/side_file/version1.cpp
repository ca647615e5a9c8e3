#include "model/side_file/damage.h"
#include "model/side_file/versions.h"

#include <QDataStream>

// Version 1 has no names: the order of these fields and the numbers of these cases are the format. It is closed, so
// nothing here changes with the structs.

namespace binpoint::side_file {
namespace {

class Version1Reader {
public:
    explicit Version1Reader(std::string_view bytes)
        : m_bytes(QByteArray::fromRawData(bytes.data(), std::ssize(bytes))), m_stream(m_bytes)
    {
        m_stream.setVersion(QDataStream::Qt_6_0);
    }

    Calibration calibration()
    {
        Calibration c;
        all(c.graph, c.samples, c.tensors, c.refinements, c.widePorts, c.techniques);
        return c;
    }

private:
    void all(auto&... values) { (read(values), ...); }

    // clang-format off
    void read(Array& array) { all(array.shape, array.values); }
    void read(Weights& weights) { all(weights.kernel, weights.bias); }
    void read(AxisRange& axes) { all(axes.first, axes.count); }
    void read(WindowAxis& a) { all(a.size, a.stride, a.dilation, a.padBefore, a.padAfter, a.spread); }
    void read(Curve& curve) { choose(curve.kind, Curve::Kind::Cos); all(curve.alpha, curve.beta); }
    void read(Loop& loop) { all(loop.steps, loop.backwards, loop.cell); }
    void read(Port& port) { all(port.name, port.node, port.channelAxis); }
    void read(Graph& graph) { all(graph.nodes, graph.loops, graph.inputs, graph.outputs); }
    void read(QFormat& format) { all(format.bits, format.fraction, format.isSigned); }
    void read(Score& score) { all(score.format, score.kld, score.sqnrDb, score.clippedShare); }
    void read(Histogram& h) { all(h.min, h.max, h.limit, h.zeros, h.bins, h.octaves); }
    void read(Refinement& r) { all(r.meanInput, r.fractions, r.kernel, r.meanErrors); }
    void read(Technique& technique) { all(technique.name, technique.applied, technique.gainDb); }

    Operation operation(int number)
    {
        switch (number) {
        case 0: return op::Input{};
        case 1: { op::Constant o; all(o.values); return o; }
        case 2: { op::Conv o; all(o.weights, o.window, o.groups); return o; }
        case 3: { op::Dense o; all(o.weights); return o; }
        case 4: return op::MatMul{};
        case 5: { op::Pool o; choose(o.kind, op::Pool::Kind::Average); all(o.window); return o; }
        case 6: { op::Reduce o; choose(o.kind, op::Reduce::Kind::Min); all(o.axes); return o; }
        case 7: { op::Binary o; choose(o.kind, op::Binary::Kind::PRelu); return o; }
        case 8: { op::Unary o; all(o.curve); return o; }
        case 9: { op::Softmax o; all(o.axes); return o; }
        case 10: { op::Normalize o; all(o.axes, o.epsilon, o.centred); return o; }
        case 11: { op::Reshape o; all(o.shape); return o; }
        case 12: { op::Transpose o; all(o.order); return o; }
        case 13: { op::Slice o; all(o.starts, o.steps, o.shape); return o; }
        case 14: { op::Broadcast o; all(o.shape); return o; }
        case 15: { op::Pad o; all(o.before, o.after, o.value); return o; }
        case 16: { op::Concat o; all(o.axis); return o; }
        case 17: { op::Gather o; all(o.axis); return o; }
        case 18: { op::Interpolate o; all(o.axis, o.positions); return o; }
        case 19: return op::StepInput{};
        case 20: return op::StepOutput{};
        case 21: return op::LoopState{};
        default: { require(number == 22); op::CallState o; all(o.shape); return o; }
        }
    }
    // clang-format on

    void read(Cell& cell)
    {
        choose(cell.kind, Cell::Kind::Lstm);
        all(cell.inputKernel, cell.stateKernel, cell.inputBias, cell.stateBias, cell.peepholes, cell.resetAfter,
            cell.activation, cell.gateActivation);
    }

    void read(Node& node)
    {
        node.operation = operation(number<qint32>());
        all(node.inputs, node.shape, node.clamp.low, node.clamp.high, node.isIndex, node.inner, node.loop, node.name,
            node.sources, node.part);
    }

    void read(TensorStatistics& tensor)
    {
        all(tensor.histogram, tensor.channelMin, tensor.channelMax);
        for (Score& candidate : tensor.candidates)
            read(candidate);
        read(tensor.rescaled);
    }

    template <class Enum>
    void choose(Enum& value, Enum last)
    {
        const auto chosen = number<qint32>();
        require(chosen >= 0 && chosen <= static_cast<int>(last));
        value = static_cast<Enum>(chosen);
    }

    template <class T>
    T number()
    {
        T value{};
        m_stream.setFloatingPointPrecision(sizeof(T) == 4 ? QDataStream::SinglePrecision
                                                          : QDataStream::DoublePrecision);
        m_stream >> value;
        require(m_stream.status() == QDataStream::Ok);
        return value;
    }

    template <class T>
    requires std::is_arithmetic_v<T>
    void read(T& value) { value = number<T>(); }
    void read(std::uint64_t& value) { value = number<quint64>(); }
    void read(char& letter) { letter = static_cast<char>(number<qint8>()); }

    /// A list grows only as its items arrive, so a false count cannot claim memory.
    template <class List>
    requires requires(List list) { list.clear(); }
    void read(List& list)
    {
        list.clear();
        for (auto count = number<quint32>(); count > 0; --count) {
            list.push_back({});
            read(list.back());
        }
    }

    template <class T>
    void read(std::shared_ptr<const T>& pointer)
    {
        if (!number<bool>())
            return;
        T value;
        read(value);
        pointer = std::make_shared<const T>(std::move(value));
    }

    QByteArray m_bytes;
    QDataStream m_stream;
};

} // namespace

Calibration readVersion1(std::string_view bytes)
{
    return Version1Reader(bytes).calibration();
}

} // namespace binpoint::side_file
