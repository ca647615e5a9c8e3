#include "model/base/limits.h"
#include "model/graph/operation_facts.h"
#include "model/side_file/damage.h"
#include "model/side_file/packed_counts.h"
#include "model/side_file/versions.h"

#include <side_file_schema/calibration_generated.h>

namespace binpoint::side_file {
namespace {

/// Passes and constants add to the nodes that a model may have.
constexpr std::size_t mostNodes = std::size_t{4} * limits::nodes;
constexpr std::size_t mostTables = 16 * mostNodes;

template <std::size_t... Indices>
std::vector<Operation> everyOperation(std::index_sequence<Indices...>)
{
    return {Operation(std::in_place_index<Indices>)...};
}

Operation operationNamed(const std::string& name)
{
    static const auto all = everyOperation(std::make_index_sequence<std::variant_size_v<Operation>>());
    for (const Operation& operation : all)
        if (factsOf({operation}).name == name)
            return operation;
    refuse("it has the operation '{}', which this version of Binpoint does not know", name);
}

/// Copies between our structs and the schema's, in either direction, so that each field is paired once. Writing leaves
/// ours as they are.
class Mapper {
public:
    explicit Mapper(bool reading) : m_reading(reading) {}

    void map(Calibration& ours, stored::CalibrationT& table)
    {
        require(table.tensors.size() <= mostNodes);
        pair(ours.graph, table.graph);
        pair(ours.samples, table.samples);
        pair(ours.tensors, table.tensors);
        pair(ours.refinements, table.refinements);
        pair(ours.nibbles, table.nibbles);
        pair(ours.widePorts, table.wide_ports);
        pair(ours.techniques, table.techniques);
        pair(ours.widenings, table.widenings);
        pair(ours.withholds, table.withholds);
        pair(ours.doubts, table.doubts);
        pair(ours.kept, table.kept);
        pair(ours.keepingGainDb, table.keeping_gain_db);
    }

private:
    void map(Graph& ours, stored::GraphT& table)
    {
        pair(ours.nodes, table.nodes);
        pair(ours.loops, table.loops);
        pair(ours.inputs, table.inputs);
        pair(ours.outputs, table.outputs);
    }

    void map(Node& ours, stored::NodeT& table)
    {
        if (m_reading)
            ours.operation = operationNamed(table.operation);
        else
            table.operation = factsOf(ours).name;
        std::visit([&](auto& operation) { this->mapOperation(operation, table); }, ours.operation);
        pair(ours.inputs, table.inputs);
        pair(ours.shape, table.shape);
        pair(ours.clamp.low, table.low);
        pair(ours.clamp.high, table.high);
        pair(ours.isIndex, table.is_index);
        pair(ours.inner, table.inner);
        pair(ours.loop, table.loop);
        pair(ours.squared, table.squared);
        pair(ours.frontEnd, table.front_end);
        pair(ours.name, table.name);
        pair(ours.sources, table.sources);
        pair(ours.part, table.part);
    }

    void mapOperation(op::OneOf<op::Input, op::MatMul, op::StepInput, op::StepOutput, op::LoopState> auto&,
                      stored::NodeT&)
    {
    }
    void mapOperation(op::OneOf<op::Reshape, op::Broadcast, op::CallState> auto& ours, stored::NodeT& table)
    {
        pair(ours.shape, table.shape);
    }
    void mapOperation(op::OneOf<op::Concat, op::Gather> auto& ours, stored::NodeT& table)
    {
        pair(ours.axis, table.axis);
    }
    void mapOperation(op::Dense& ours, stored::NodeT& table) { pair(ours.weights, table.weights); }
    void mapOperation(op::Spectrum& ours, stored::NodeT& table) { pair(ours, table.spectrum); }
    void mapOperation(op::Unary& ours, stored::NodeT& table) { pair(ours.curve, table.curve); }
    void mapOperation(op::Softmax& ours, stored::NodeT& table) { mapAxes(ours.axes, table); }
    void mapOperation(op::Transpose& ours, stored::NodeT& table) { pair(ours.order, table.order); }

    void mapOperation(op::Constant& ours, stored::NodeT& table)
    {
        if (m_reading)
            ours.values = std::make_shared<const std::vector<float>>(std::move(table.values));
        else
            table.values = *ours.values;
    }

    void mapOperation(op::Conv& ours, stored::NodeT& table)
    {
        pair(ours.weights, table.weights);
        pair(ours.window, table.window);
        pair(ours.groups, table.groups);
    }

    void mapOperation(op::Pool& ours, stored::NodeT& table)
    {
        pairByName(ours.kind, table.kind, EnumNames<op::Pool::Kind, 2>{{"Max", "Average"}});
        pair(ours.window, table.window);
    }

    void mapOperation(op::Reduce& ours, stored::NodeT& table)
    {
        pairByName(ours.kind, table.kind, EnumNames<op::Reduce::Kind, 4>{{"Sum", "Mean", "Max", "Min"}});
        mapAxes(ours.axes, table);
    }

    void mapOperation(op::Binary& ours, stored::NodeT& table)
    {
        pairByName(ours.kind, table.kind,
                   EnumNames<op::Binary::Kind, 8>{
                       {"Add", "Subtract", "Multiply", "Divide", "Maximum", "Minimum", "Greater", "PRelu"}});
    }

    void mapOperation(op::Normalize& ours, stored::NodeT& table)
    {
        mapAxes(ours.axes, table);
        pair(ours.epsilon, table.epsilon);
        pair(ours.centred, table.centred);
    }

    void mapOperation(op::Slice& ours, stored::NodeT& table)
    {
        pair(ours.starts, table.starts);
        pair(ours.steps, table.steps);
        pair(ours.shape, table.shape);
    }

    void mapOperation(op::Pad& ours, stored::NodeT& table)
    {
        pair(ours.before, table.before);
        pair(ours.after, table.after);
        pair(ours.value, table.padding);
    }

    void mapOperation(op::Interpolate& ours, stored::NodeT& table)
    {
        pair(ours.axis, table.axis);
        pair(ours.positions, table.positions);
    }

    void mapOperation(op::TopK& ours, stored::NodeT& table)
    {
        pair(ours.axis, table.axis);
        pair(ours.count, table.count);
        pair(ours.givesIndices, table.gives_indices);
        pair(ours.smallest, table.smallest);
        pair(ours.lastWins, table.last_wins);
    }

    void mapAxes(AxisRange& ours, stored::NodeT& table)
    {
        pair(ours.first, table.axis);
        pair(ours.count, table.axis_count);
    }

    void map(op::Spectrum& ours, stored::SpectrumT& table)
    {
        pair(ours.hop, table.hop);
        pair(ours.padBefore, table.pad_before);
        pair(ours.padAfter, table.pad_after);
        pair(ours.removesMean, table.removes_mean);
        pair(ours.emphasis, table.emphasis);
        pair(ours.emphasisSpansFrames, table.emphasis_spans_frames);
        pair(ours.window, table.window);
        pair(ours.length, table.length);
        pair(ours.roundingNoise, table.rounding_noise);
        pair(ours.bands, table.bands);
        pair(ours.offset, table.offset);
        pair(ours.floor, table.floor);
        pair(ours.takesRoot, table.takes_root);
        pair(ours.logGain, table.log_gain);
        pair(ours.logTerm, table.log_term);
        pair(ours.sampleRate, table.sample_rate);
        pairByName(ours.border, table.border, EnumNames<op::Spectrum::Border, 3>{{"Zeros", "Reflect", "Symmetric"}});
        pairByName(ours.kind, table.kind, EnumNames<op::Spectrum::Kind, 3>{{"Complex", "Power", "Magnitude"}});
    }

    void map(Array& ours, stored::ArrayT& table)
    {
        pair(ours.shape, table.shape);
        pair(ours.values, table.values);
    }

    void map(Weights& ours, stored::WeightsT& table)
    {
        pair(ours.kernel, table.kernel);
        pair(ours.bias, table.bias);
    }

    void map(WindowAxis& ours, stored::WindowAxisT& table)
    {
        pair(ours.size, table.size);
        pair(ours.stride, table.stride);
        pair(ours.dilation, table.dilation);
        pair(ours.padBefore, table.pad_before);
        pair(ours.padAfter, table.pad_after);
        pair(ours.spread, table.spread);
    }

    void map(Curve& ours, stored::CurveT& table)
    {
        pairByName(ours.kind, table.kind, curveNames);
        pair(ours.alpha, table.alpha);
        pair(ours.beta, table.beta);
        pair(ours.operandScale, table.operand_scale);
        pair(ours.resultScale, table.result_scale);
        pair(ours.lift, table.lift);
    }

    void map(Cell& ours, stored::CellT& table)
    {
        pairByName(ours.kind, table.kind, EnumNames<Cell::Kind, 3>{{"SimpleRNN", "GRU", "LSTM"}});
        pair(ours.inputKernel, table.input_kernel);
        pair(ours.stateKernel, table.state_kernel);
        pair(ours.inputBias, table.input_bias);
        pair(ours.stateBias, table.state_bias);
        pair(ours.peepholes, table.peepholes);
        pair(ours.resetAfter, table.reset_after);
        pair(ours.activation, table.activation);
        pair(ours.gateActivation, table.gate_activation);
    }

    void map(Loop& ours, stored::LoopT& table)
    {
        pair(ours.steps, table.steps);
        pair(ours.backwards, table.backwards);
        pair(ours.cell, table.cell);
    }

    void map(Port& ours, stored::PortT& table)
    {
        pair(ours.name, table.name);
        pair(ours.node, table.node);
        pair(ours.channelAxis, table.channel_axis);
        pair(ours.frontEnd, table.front_end);
        if (m_reading && table.normalisation)
            ours.normalisation.emplace();
        if (ours.normalisation)
            pair(*ours.normalisation, table.normalisation);
    }

    void map(Normalisation& ours, stored::NormalisationT& table)
    {
        pair(ours.offset, table.offset);
        pair(ours.gain, table.gain);
    }

    void map(Score& ours, stored::ScoreT& table)
    {
        pair(ours.format.bits, table.bits);
        pair(ours.format.fraction, table.fraction);
        pair(ours.format.isSigned, table.is_signed);
        pair(ours.kld, table.kld);
        pair(ours.sqnrDb, table.sqnr_db);
        pair(ours.clippedShare, table.clipped_share);
    }

    void map(TensorStatistics& ours, stored::TensorT& table)
    {
        pair(ours.histogram.min, table.min);
        pair(ours.histogram.max, table.max);
        pair(ours.histogram.limit, table.limit);
        pair(ours.histogram.zeros, table.zeros);
        pairCounts(ours.histogram.bins, table.bins, Histogram::binCount);
        pairCounts(ours.histogram.octaves, table.octaves, Histogram::octaveCount);
        pair(ours.channelMin, table.channel_min);
        pair(ours.channelMax, table.channel_max);
        pair(ours.candidates, table.candidates);
        pair(ours.rescaled, table.rescaled);
    }

    void map(Refinement& ours, stored::RefinementT& table)
    {
        pair(ours.biasShifts, table.bias_shifts);
        pair(ours.meanInput, table.mean_input);
        pair(ours.bits, table.bits);
        pair(ours.fractions, table.fractions);
        pair(ours.kernel, table.kernel);
        pair(ours.meanErrors, table.mean_errors);
    }

    void map(Technique& ours, stored::TechniqueT& table)
    {
        pair(ours.name, table.name);
        pair(ours.applied, table.applied);
        pair(ours.gainDb, table.gain_db);
        pair(ours.detail, table.detail);
        pair(ours.widensPorts, table.widens_ports);
        pair(ours.widensLayers, table.widens_layers);
    }

    void map(Widening& ours, stored::WideningT& table)
    {
        pair(ours.node, table.node);
        pair(ours.ofWeights, table.of_weights);
        pair(ours.bits, table.bits);
    }

    void map(KeptFormats& ours, stored::KeptT& table)
    {
        if (m_reading)
            ours.format = table.format == QFormat::index().text() ? QFormat::index() : QFormat::parse(table.format);
        else
            table.format = ours.format.text();
        pair(ours.weights.bits, table.weight_bits);
        pair(ours.weights.fractions, table.fractions);
        pair(ours.weights.scales, table.scales);
        pair(ours.isChosen, table.is_chosen);
    }

    void map(Problem& ours, stored::DoubtT& table)
    {
        if (m_reading)
            ours.severity = Problem::Severity::Warning;
        pair(ours.layer, table.layer);
        pair(ours.text, table.text);
    }

    template <class T>
    void pair(T& ours, T& field)
    {
        (m_reading ? ours : field) = m_reading ? field : ours;
    }

    template <class T, class Table>
    void pair(T& ours, std::unique_ptr<Table>& table)
    {
        if (!m_reading)
            table = std::make_unique<Table>();
        require(table != nullptr);
        map(ours, *table);
    }

    template <class T, class Table>
    void pair(std::shared_ptr<const T>& ours, std::unique_ptr<Table>& table)
    {
        if (m_reading && table)
            ours = std::make_shared<T>();
        if (ours)
            pair(const_cast<T&>(*ours), table);
    }

    template <class List, class Table>
    void pair(List& ours, std::vector<std::unique_ptr<Table>>& tables)
    {
        if (!m_reading)
            tables.resize(ours.size());
        else if constexpr (requires { ours.clear(); })
            ours.resize(tables.size());
        require(ours.size() == tables.size());
        for (std::size_t i = 0; i < tables.size(); ++i)
            pair(ours[i], tables[i]);
    }

    template <class Enum, std::size_t Count>
    void pairByName(Enum& ours, std::string& name, const EnumNames<Enum, Count>& names)
    {
        if (!m_reading)
            name = names[ours];
        else if (const std::optional<Enum> found = names.find(name))
            ours = *found;
        else
            refuse("it has a layer of the kind '{}', which this version of Binpoint does not know", name);
    }

    void pairCounts(std::vector<std::uint64_t>& ours, std::vector<std::uint8_t>& bytes, std::size_t size) const
    {
        if (m_reading)
            ours = unpackedCounts(bytes, size);
        else
            bytes = packedCounts(ours);
    }

    bool m_reading;
};

} // namespace

std::string writeTables(const Calibration& calibration)
{
    stored::CalibrationT root;
    Mapper(false).map(const_cast<Calibration&>(calibration), root);
    flatbuffers::FlatBufferBuilder builder;
    builder.Finish(stored::Calibration::Pack(builder, &root));
    return {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()};
}

Calibration readTables(std::string_view bytes)
{
    constexpr int deepest = 16;
    flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), deepest,
                                   mostTables);
    require(stored::VerifyCalibrationBuffer(verifier));
    Calibration calibration;
    Mapper(true).map(calibration, *stored::UnPackCalibration(bytes.data()));
    return calibration;
}

} // namespace binpoint::side_file
