#include "model/import/pass_history.h"

#include <fmt/ranges.h>

namespace binpoint {

PassHistory::PassHistory(std::vector<SavedLayer>& layers) : m_layers(layers)
{
    for (int index = 0; index < std::ssize(layers); ++index)
        m_indexOf[layers[index].name] = index;
}

std::string PassHistory::Fate::text() const
{
    constexpr std::size_t mostNamed = 4;
    if (operations.empty())
        return "nothing";
    return operations.size() > mostNamed ? fmt::format("{} operations", operations.size())
                                         : fmt::to_string(fmt::join(operations, ", "));
}

std::vector<PassHistory::Fate> PassHistory::fatesIn(const Graph& graph) const
{
    std::vector<Fate> fates(m_layers.size());
    for (const NodeId id : graph.layers()) {
        const std::vector<std::string>& sources = graph[id].sources;
        const std::string operation = summary(graph[id]);
        for (const std::string& source : sources) {
            const auto index = m_indexOf.find(source);
            if (index == m_indexOf.end())
                continue;
            Fate& fate = fates[index->second];
            fate.operations.push_back(operation);
            if (sources.size() > 1)
                fate.host = source == sources.front() ? sources.back() : sources.front();
        }
    }
    return fates;
}

void PassHistory::observe(std::string_view stage, const Graph& graph)
{
    std::vector<Fate> fates = fatesIn(graph);
    for (std::size_t index = 0; index < m_fates.size(); ++index) {
        const Fate& before = m_fates[index];
        const Fate& after = fates[index];
        if (before == after)
            continue;
        std::string text = before.operations == after.operations ? "" : before.text() + " → " + after.text();
        if (!after.host.empty() && after.host != before.host)
            text += fmt::format("{}merged with {}", text.empty() ? "" : ", ", after.host);
        if (!text.empty())
            m_layers[index].passes.emplace_back(stage, std::move(text));
    }
    m_fates = std::move(fates);
}

} // namespace binpoint
