#include "model/calibrate/layer_inputs.h"

#include "model/calibrate/measure.h"
#include "model/sim/indexing.h"

#include <cmath>
#include <utility>

namespace binpoint {
namespace {

class InputObserver {
public:
    InputObserver(const Graph& graph, NodeId id, int samples, bool isThorough)
        : m_taps(graph, id), m_visits(std::int64_t{samples} * graph.repeats(graph[id].inputs[0])),
          m_sums(shardCount, std::vector<double>(static_cast<std::size_t>(m_taps.perPixel) * m_taps.channels)),
          m_rows(shardCount)
    {
        if (graph[graph[id].inputs[0]].is<op::StepOutput>())
            m_visits = samples;
        constexpr std::int64_t mostThoroughValues = 2 << 20;
        const std::int64_t usual = std::clamp(16 * m_taps.depth(), 256, 4096);
        const std::int64_t wanted =
            isThorough ? std::clamp(mostThoroughValues / std::ssize(m_sums[0]), usual, 4 * usual) : usual;
        m_rowsPerVisit = static_cast<int>(std::min<std::int64_t>(m_taps.pixels, (wanted + m_visits - 1) / m_visits));
    }

    void add(const Visit& visit, std::span<const float> input)
    {
        std::vector<float> sums(m_sums[0].size());
        for (int pixel = 0; pixel < m_taps.pixels; ++pixel) {
            float* sum = sums.data();
            for (const int source : m_taps.of(pixel)) {
                if (source >= 0)
                    std::transform(sum, sum + m_taps.channels, &input[source * m_taps.channels], sum, std::plus{});
                sum += m_taps.channels;
            }
        }
        std::ranges::transform(m_sums[visit.shard], sums, m_sums[visit.shard].begin(), std::plus{});

        // Steps of the golden ratio spread the positions over the picture without lining up with its width.
        constexpr double golden = 0.6180339887498949;
        std::vector<float>& rows = m_rows[visit.shard];
        for (int i = 0; i < m_rowsPerVisit; ++i) {
            const double place = std::fmod((visit.sample * m_rowsPerVisit + i) * golden, 1.0);
            const int pixel = m_rowsPerVisit == m_taps.pixels ? i : static_cast<int>(place * m_taps.pixels);
            for (int group = 0; group < m_taps.groups; ++group) {
                rows.resize(rows.size() + m_taps.depth());
                m_taps.unfold(input.data(), group, pixel, 1, &rows[rows.size() - m_taps.depth()], 0);
            }
        }
    }

    LayerInputs result() &&
    {
        LayerInputs inputs;
        const Shape byTap{m_taps.perPixel, m_taps.groups, m_taps.channels / m_taps.groups};
        for (const int element : transposedView(byTap, {1, 0, 2}).elements()) {
            double sum = 0;
            for (const std::vector<double>& shard : m_sums)
                sum += shard[element];
            inputs.mean.push_back(static_cast<float>(sum / static_cast<double>(m_visits * m_taps.pixels)));
        }
        for (const std::vector<float>& rows : std::exchange(m_rows, {}))
            inputs.rows.insert(inputs.rows.end(), rows.begin(), rows.end());
        return inputs;
    }

private:
    Taps m_taps;
    std::int64_t m_visits;
    int m_rowsPerVisit = 0;
    std::vector<std::vector<double>> m_sums; ///< by shard
    std::vector<std::vector<float>> m_rows;  ///< by shard
};

} // namespace

std::vector<LayerInputs> observeLayerInputs(const std::shared_ptr<const Graph>& graph, const Dataset& samples,
                                            const Progress& progress, bool isThorough)
{
    std::vector<std::optional<InputObserver>> observers(graph->size());
    for (NodeId id = 0; id < graph->size(); ++id)
        if ((*graph)[id].weights())
            observers[id].emplace(*graph, id, samples.count, isThorough);
    const auto readers = graph->readers();
    visitTensors(graph, samples, progress, [&](const Visit& visit, NodeId id, std::span<const float> values) {
        for (const NodeId reader : readers[id])
            if (observers[reader])
                observers[reader]->add(visit, values);
    });
    std::vector<LayerInputs> inputs;
    for (std::optional<InputObserver>& observer : observers)
        inputs.push_back(observer ? std::move(*observer).result() : LayerInputs{});
    return inputs;
}

} // namespace binpoint
