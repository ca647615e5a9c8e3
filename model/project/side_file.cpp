#include "model/project/side_file.h"

#include "model/base/limits.h"
#include "model/graph/channels.h"
#include "model/graph/shape_rules.h"
#include "model/project/archive.h"

#include <QtEndian>

#include <cmath>

// The order of these fields, of Operation's alternatives and of the enums' values is the file format. Add to the end of
// a variant or an enum; any other change needs a new version, and a reader for the old one.

namespace binpoint {

// clang-format off
static void fields(Archive& io, Array& array) { io(array.shape, array.values); }
static void fields(Archive& io, Weights& weights) { io(weights.kernel, weights.bias); }
static void fields(Archive& io, AxisRange& axes) { io(axes.first, axes.count); }
static void fields(Archive& io, WindowAxis& a) { io(a.size, a.stride, a.dilation, a.padBefore, a.padAfter, a.spread); }
static void fields(Archive& io, Curve& curve) { io.choice(curve.kind, Curve::Kind::Cos); io(curve.alpha, curve.beta); }
static void fields(Archive& io, Loop& loop) { io(loop.steps, loop.backwards, loop.cell); }
static void fields(Archive& io, Port& port) { io(port.name, port.node, port.channelAxis); }
static void fields(Archive& io, Graph& graph) { io(graph.nodes, graph.loops, graph.inputs, graph.outputs); }
static void fields(Archive& io, QFormat& format) { io(format.bits, format.fraction, format.isSigned); }
static void fields(Archive& io, Score& score) { io(score.format, score.kld, score.sqnrDb, score.clippedShare); }
static void fields(Archive& io, Histogram& h) { io(h.min, h.max, h.limit, h.zeros, h.bins, h.octaves); }
static void fields(Archive& io, Refinement& r) { io(r.meanInput, r.fractions, r.kernel, r.meanErrors); }
static void fields(Archive& io, Technique& technique) { io(technique.name, technique.applied, technique.gainDb); }

namespace op {
static void fields(Archive& io, Constant& constant) { io(constant.values); }
static void fields(Archive& io, Conv& conv) { io(conv.weights, conv.window, conv.groups); }
static void fields(Archive& io, Dense& dense) { io(dense.weights); }
static void fields(Archive& io, Pool& pool) { io.choice(pool.kind, Pool::Kind::Average); io(pool.window); }
static void fields(Archive& io, Reduce& reduce) { io.choice(reduce.kind, Reduce::Kind::Min); io(reduce.axes); }
static void fields(Archive& io, Binary& binary) { io.choice(binary.kind, Binary::Kind::PRelu); }
static void fields(Archive& io, Unary& unary) { io(unary.curve); }
static void fields(Archive& io, Softmax& softmax) { io(softmax.axes); }
static void fields(Archive& io, Normalize& normalize) { io(normalize.axes, normalize.epsilon, normalize.centred); }
static void fields(Archive& io, Reshape& reshape) { io(reshape.shape); }
static void fields(Archive& io, Transpose& transpose) { io(transpose.order); }
static void fields(Archive& io, Slice& slice) { io(slice.starts, slice.steps, slice.shape); }
static void fields(Archive& io, Broadcast& broadcast) { io(broadcast.shape); }
static void fields(Archive& io, Pad& pad) { io(pad.before, pad.after, pad.value); }
static void fields(Archive& io, Concat& concat) { io(concat.axis); }
static void fields(Archive& io, Gather& gather) { io(gather.axis); }
static void fields(Archive& io, Interpolate& interpolate) { io(interpolate.axis, interpolate.positions); }
static void fields(Archive& io, CallState& state) { io(state.shape); }
} // namespace op
// clang-format on

static void fields(Archive& io, Cell& cell)
{
    io.choice(cell.kind, Cell::Kind::Lstm);
    io(cell.inputKernel, cell.stateKernel, cell.inputBias, cell.stateBias, cell.peepholes, cell.resetAfter,
       cell.activation, cell.gateActivation);
}

static void fields(Archive& io, Node& node)
{
    io(node.operation, node.inputs, node.shape, node.clamp.low, node.clamp.high, node.isIndex, node.inner, node.loop,
       node.name, node.sources, node.part);
}

static void fields(Archive& io, TensorStatistics& tensor)
{
    io(tensor.histogram, tensor.channelMin, tensor.channelMax, tensor.candidates, tensor.rescaled);
}

static void fields(Archive& io, Calibration& calibration)
{
    io(calibration.graph, calibration.samples, calibration.tensors, calibration.refinements, calibration.widePorts,
       calibration.techniques);
}

namespace {

constexpr std::string_view signature = "Binpoint calibration 1\n";

bool within(int value, std::ptrdiff_t count)
{
    return value >= 0 && value < count;
}

std::size_t operandCount(const Node& node)
{
    if (node.is<op::Concat>())
        return node.inputs.size();
    return node.is<op::Input, op::Constant>()                             ? 0
           : node.is<op::Binary, op::MatMul, op::Gather, op::LoopState>() ? 2
                                                                          : 1;
}

void checkNode(const Graph& graph, NodeId id)
{
    const Node& node = graph[id];
    const bool isState = node.is<op::LoopState, op::CallState>();
    Archive::require(node.inputs.size() == operandCount(node) &&
                     (node.loop == -1 || within(node.loop, std::ssize(graph.loops))));
    Archive::require(node.loop >= 0 || !node.is<op::StepInput, op::StepOutput, op::LoopState>());
    Archive::require(node.is<op::Conv, op::Dense>() == (node.weights() != nullptr) &&
                     (!node.is<op::Constant>() || node.as<op::Constant>()->values));
    for (const NodeId& input : node.inputs)
        Archive::require(within(input, isState && &input == &node.inputs.back() ? graph.size() : id));
    Archive::require(resultShape(graph, node) == node.shape &&
                     (!isState || graph[node.inputs.back()].shape == node.shape));
    Archive::require(node.clamp.high.size() == 1 ||
                     (node.weights() && node.clamp.high.size() == node.weights()->bias.size()));
}

void checkRefinement(const Node& node, const TensorStatistics& tensor, const Refinement& refinement)
{
    Archive::require(refinement.meanErrors.empty() ||
                     refinement.meanErrors.size() == tensor.candidates.size() * tensor.channelMin.size());
    const std::size_t weights = node.weights() ? node.weights()->kernel.values.size() : 0;
    const std::size_t channels = node.weights() ? node.weights()->bias.size() : 1;
    Archive::require(refinement.meanInput.empty() ||
                     refinement.meanInput.size() == weights / channels * groupCount(node));
    Archive::require(refinement.kernel.empty()
                         ? refinement.fractions.empty()
                         : refinement.kernel.size() == weights && refinement.fractions.size() == channels);
}

/// Everything later trusts a graph's indices and shapes.
void check(const Calibration& calibration)
{
    Archive::require(calibration.graph && !calibration.graph->inputs.empty() && !calibration.graph->outputs.empty());
    const Graph& graph = *calibration.graph;
    Archive::require(calibration.tensors.size() == graph.nodes.size() &&
                     (calibration.refinements.empty() || calibration.refinements.size() == graph.nodes.size()));
    for (NodeId id = 0; id < graph.size(); ++id) {
        checkNode(graph, id);
        const Histogram& histogram = calibration.tensors[id].histogram;
        Archive::require(histogram.bins.size() == Histogram::binCount &&
                         histogram.octaves.size() == Histogram::octaveCount && std::isfinite(histogram.limit) &&
                         histogram.limit > 0 && histogram.min <= histogram.max);
        const std::size_t channels = graph[id].shape.empty() ? 1 : graph[id].shape.back();
        Archive::require(calibration.tensors[id].channelMin.size() == channels &&
                         calibration.tensors[id].channelMax.size() == channels);
        if (!calibration.refinements.empty())
            checkRefinement(graph[id], calibration.tensors[id], calibration.refinements[id]);
    }
    for (const auto* ports : {&graph.inputs, &graph.outputs})
        for (const Port& port : *ports)
            Archive::require(within(port.node, graph.size()) &&
                             within(port.channelAxis, std::max(1, graph[port.node].rank())));
}

} // namespace

std::string sideFileBytes(const Calibration& calibration)
{
    QByteArray bytes;
    Calibration copy = calibration;
    Archive(bytes, false)(copy);
    return std::string(signature) + qCompress(bytes).toStdString();
}

Calibration parseSideFile(std::string_view bytes)
{
    if (!bytes.starts_with(signature))
        refuse("it is not a calibration that this version of Binpoint reads");
    bytes.remove_prefix(signature.size());
    Archive::require(bytes.size() > 4 && qFromBigEndian<quint32>(bytes.data()) <= 2 * limits::modelBytes);
    QByteArray unpacked = qUncompress(QByteArray::fromRawData(bytes.data(), std::ssize(bytes)));
    Calibration calibration;
    Archive(unpacked, true)(calibration);
    check(calibration);
    return calibration;
}

} // namespace binpoint
