#include "app/cli/rivals.h"

#include "app/cli/console.h"
#include "app/cli/json.h"

namespace binpoint::cli {

void showRivals(const PlanTrial& current, const std::vector<PlanTrial>& rivals)
{
    std::vector<const PlanTrial*> trials{&current};
    for (const PlanTrial& rival : rivals)
        trials.push_back(&rival);

    std::vector<std::vector<std::string>> totals{
        {"plan", "SQNR dB", current.outcome.assessment.measure.name, "16-bit bytes"}};
    std::vector<std::vector<std::string>> layers{{"layer"}};
    for (const PlanTrial* trial : trials) {
        const Assessment& assessment = trial->outcome.assessment;
        totals.push_back({trial->name, fmt::format("{:.1f}", assessment.fidelity.least()),
                          assessment.measure.text(assessment.measure.inFixed),
                          std::to_string(wideBytes(*trial->project.calibration->graph, trial->project.plan))});
        layers[0].insert(layers[0].end(), {trial->name, "weights", "dB"});
    }
    const Graph& graph = *current.project.calibration->graph;
    for (const NodeId id : graph.layers()) {
        std::vector<std::string>& row = layers.emplace_back(std::vector{graph[id].name});
        for (const PlanTrial* trial : trials)
            if (const auto layer = trial->layer(graph[id].name))
                row.insert(row.end(), {layer->plan.format.text(), describe(layer->plan.weights),
                                       fmt::format("{:.1f}", layer->figures.sqnrDb)});
            else
                row.insert(row.end(), {"absent", "", ""});
    }
    for (const auto* rows : {&totals, &layers}) {
        print();
        printTable(*rows, 1);
    }
}

QJsonArray rivalsJson(const std::vector<PlanTrial>& rivals)
{
    QJsonArray array;
    for (const PlanTrial& rival : rivals) {
        const Graph& graph = *rival.project.calibration->graph;
        QJsonArray layers;
        for (const NodeId id : graph.layers())
            layers.append(QJsonObject{{"name", toJson(graph[id].name)},
                                      {"format", toJson(rival.project.plan.nodes[id].format.text())},
                                      {"weight_format", toJson(describe(rival.project.plan.nodes[id].weights))},
                                      {"sqnr_db", rival.outcome.comparison.layers[id].sqnrDb}});
        array.append(QJsonObject{{"name", toJson(rival.name)},
                                 {"sqnr_db", rival.outcome.comparison.sqnrDb},
                                 {"metric", rival.outcome.assessment.measure.inFixed},
                                 {"layers", layers}});
    }
    return array;
}

} // namespace binpoint::cli
