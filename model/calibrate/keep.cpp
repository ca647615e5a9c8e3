#include "model/calibrate/keep.h"

#include "model/base/audience.h"
#include "model/calibrate/measure.h"
#include "model/calibrate/possible_ranges.h"
#include "model/calibrate/weight_steps.h"
#include "model/graph/state.h"
#include "model/quant/formats.h"

#include <algorithm>

namespace binpoint {
namespace {

bool onlyLimits(const Node& node)
{
    return node.is<op::Unary>() && node.as<op::Unary>()->curve == Curve{};
}

/// A tensor that is quantized as soon as it is made, such as a float input, can have that scale at once.
Graph withScalesHandedBack(Graph graph)
{
    const std::vector<std::vector<NodeId>> readers = graph.readers();
    for (const Port& port : graph.outputs)
        for (NodeId id = port.node; port.fileScale && !graph[id].is<op::Input, op::CallState>() && graph[id].loop < 0;
             id = graph[id].inputs[0]) {
            graph[id].fileScale = port.fileScale;
            if (!isLayoutChange(graph[id]))
                break;
        }
    for (NodeId id = graph.size() - 1; id >= 0; --id) {
        const auto hasScale = [&](NodeId reader) {
            const Node& node = graph[reader];
            return node.fileScale && node.fileScale == graph[readers[id][0]].fileScale &&
                   (onlyLimits(node) || isLayoutChange(node));
        };
        if (Node& node = graph[id]; !node.fileScale && !node.inner && !node.is<op::Constant>() && !graph.isOutput(id) &&
                                    !readers[id].empty() && std::ranges::all_of(readers[id], hasScale))
            node.fileScale = graph[readers[id][0]].fileScale;
    }
    return graph;
}

/// Files hold what is never negative as int8 from -128 on. Unsigned, the same steps need no zero point.
QFormat withoutNeedlessZeroPoint(QFormat format)
{
    if (format.isSigned && format.zeroPoint == format.lowest()) {
        format.isSigned = false;
        format.zeroPoint = 0;
    }
    return format;
}

class Keeper {
public:
    explicit Keeper(Calibration& calibration)
        : m_calibration(calibration), m_graph(withScalesHandedBack(*calibration.graph)),
          m_ranges(possibleRanges(m_graph))
    {
    }

    void run() &&
    {
        for (NodeId id = 0; id < m_graph.size(); ++id) {
            if (m_calibration.samples == 0)
                m_calibration.tensors.push_back(unmeasured(id));
            const std::optional<QFormat> given = givenFormat(id);
            const Weights* weights = m_graph[id].weights();
            m_calibration.kept.push_back({given ? *given : chosenFormat(id),
                                          weights ? formatsOfQuantized(weights->kernel) : WeightFormat{},
                                          !given && !m_graph[id].is<op::Constant>()});
        }
        for (NodeId id = 0; id < m_graph.size(); ++id)
            if (const Node& node = m_graph[id];
                node.is<op::LoopState, op::CallState>() && m_ranges[id].values == m_ranges[node.inputs.back()].values)
                m_calibration.kept[id] = {
                    m_calibration.kept[node.inputs.back()].format, {}, m_calibration.kept[node.inputs.back()].isChosen};
    }

private:
    bool isPort(NodeId id) const
    {
        const auto shows = [&](const Port& port) {
            return computingNode(m_graph, port.node) == computingNode(m_graph, id);
        };
        return m_graph[id].is<op::Input>() || std::ranges::any_of(m_graph.outputs, shows);
    }

    std::optional<QFormat> givenFormat(NodeId id) const
    {
        const Node& node = m_graph[id];
        if (node.isIndex)
            return QFormat::index();
        const std::vector<KeptFormats>& kept = m_calibration.kept;
        const bool passesOn = keepsValues(node) || onlyLimits(node) || node.is<op::Concat, op::StepOutput>();
        const std::optional<QFormat> operand =
            passesOn && !kept[node.inputs[0]].isChosen && !m_graph[node.inputs[0]].is<op::Constant>()
                ? std::optional(kept[node.inputs[0]].format)
                : std::nullopt;
        if (!node.fileScale) {
            const auto isAlike = [&](NodeId input) { return kept[input].format == operand; };
            return !node.is<op::Concat>() || std::ranges::all_of(node.inputs, isAlike) ? operand : std::nullopt;
        }
        const QFormat own = QFormat::of(*node.fileScale);
        if (isPort(id))
            return own;
        return operand && withoutNeedlessZeroPoint(*operand) == withoutNeedlessZeroPoint(own)
                   ? *operand
                   : withoutNeedlessZeroPoint(own);
    }

    QFormat chosenFormat(NodeId id) const
    {
        const Node& node = m_graph[id];
        const TensorStatistics& tensor = m_calibration.tensors[id];
        if (keepsValues(node) && !m_graph[node.inputs[0]].is<op::Constant>())
            return m_calibration.kept[node.inputs[0]].format;
        const auto [values, isLoose] = m_ranges[id];
        const bool isSigned = values.low < 0;
        if (m_calibration.samples > 0 && !node.is<op::Constant>() && (isLoose || !values.isFinite()))
            return chooseFormat(tensor, Method::MinMax, node.squared ? 32 : 16, isSigned);
        const int bits = node.squared || (isLoose && !node.inner && !node.frontEnd) ? 32 : 16;
        return minMaxFormat(values.low, values.high, bits, isSigned || bits == 32);
    }

    TensorStatistics unmeasured(NodeId id) const
    {
        const Node& node = m_graph[id];
        const Interval values = node.isIndex ? Interval{0, 0} : m_ranges[id].values;
        if (!values.isFinite() || std::max(-values.low, values.high) > 1e30)
            refuse("the file has no scale for layer '{}', and nothing bounds its values; {}", node.name,
                   advice("give samples with --calib", "drop sample inputs on the window"));
        const auto low = static_cast<float>(values.low);
        const auto high = static_cast<float>(values.high);
        const int channels = node.shape.empty() ? 1 : node.shape.back();
        TensorStatistics tensor{Histogram::covering(low, high), std::vector(channels, low),
                                std::vector(channels, high)};
        for (int finer = 0; Score & candidate : tensor.candidates)
            candidate.format = withPointMoved(minMaxFormat(low, high, 8, low < 0), finer--);
        return tensor;
    }

    Calibration& m_calibration;
    Graph m_graph;
    std::vector<PossibleRange> m_ranges;
};

} // namespace

Calibration calibrateByKeeping(const std::shared_ptr<const Graph>& graph, const Dataset& samples,
                               const Progress& progress)
{
    if (!graph->isQuantized())
        refuse("the method keep needs a quantized file, and this one has no scales for its tensors; {}",
               advice("give samples with --calib, and choose another --method", "choose another method"));
    Calibration calibration{graph, samples.count};
    if (samples.count > 0)
        calibration.tensors = measureTensors(graph, samples, progress.part(0, 1, "Measuring tensors"));
    Keeper(calibration).run();
    return calibration;
}

} // namespace binpoint
