#include "model/import/state_pairs.h"

#include "model/base/audience.h"
#include "model/base/text.h"
#include "model/graph/operation_facts.h"
#include "model/graph/state.h"

#include <QRegularExpression>
#include <algorithm>
#include <fmt/ranges.h>

namespace binpoint {
namespace {

/// The nodes that one is made from, through those that `passes` lets through, with itself.
std::vector<bool> reachedBack(const Graph& graph, std::vector<NodeId> pending,
                              const std::function<bool(const Node&)>& passes)
{
    std::vector<bool> seen(graph.size());
    while (!pending.empty()) {
        const NodeId id = pending.back();
        pending.pop_back();
        if (!seen[id] && passes(graph[id]))
            pending.insert(pending.end(), graph[id].inputs.begin(), graph[id].inputs.end());
        seen[id] = true;
    }
    return seen;
}

bool anyNode(const Node&)
{
    return true;
}

bool onlyMoves(const Node& node)
{
    return node.loop < 0 && (isPlainCopy(node) || factsOf(node).effect == Effect::Moves);
}

/// "h" for "h_in", "new_h" and "hN".
QString stemOf(const std::string& name)
{
    static const QRegularExpression side("(?<![a-z])(in|out|inputs?|outputs?|new|next|prev|previous|old|past|present|"
                                         "updated|initial|final|serving_default)(?![a-z])|:0$",
                                         QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression rest("[^A-Za-z0-9]|(?<=[a-z])(N|In|Out)$|(?<=^[hc])[0n]$");
    const QString stem = QString::fromStdString(name).remove(side).remove(rest).toLower();
    return stem.contains(QRegularExpression("[a-z]")) ? stem : QString();
}

class StateFinder {
public:
    explicit StateFinder(const Graph& graph) : m_graph(graph)
    {
        if (graph.inputs.size() < 2 || graph.outputs.size() < 2)
            return;
        for (const Port& output : graph.outputs) {
            const std::vector<bool> before = reachedBack(graph, {output.node}, anyNode);
            for (const Port& input : graph.inputs)
                if (before[input.node] && !graph[input.node].isIndex &&
                    withoutOnes(graph[input.node].shape) == withoutOnes(graph[output.node].shape))
                    m_candidates.push_back({&output, &input});
        }
        takeClear([&](const Pair& pair) { return handsOver(pair); });
        takeClear([](const Pair& pair) {
            return !stemOf(pair.input->name).isEmpty() && stemOf(pair.input->name) == stemOf(pair.output->name);
        });
        // A model that turns a signal into one of the same shape has them first.
        const auto firstPorts = [&](const Pair& pair) {
            return (pair.input == graph.inputs.data() ? 1 : 0) + (pair.output == graph.outputs.data() ? 1 : 0);
        };
        if (std::ranges::count(m_candidates, 2, firstPorts) > 0)
            std::erase_if(m_candidates, firstPorts);
        takeClear([](const Pair&) { return true; });
    }

    StatePairs pairs() const
    {
        // What is left must be a model. The pair that was found last, or that has the first input, is the least sure.
        std::vector<Pair> found = m_found;
        if (found.size() == std::min(m_graph.inputs.size(), m_graph.outputs.size()) && !found.empty())
            found.erase(std::max_element(found.rbegin(), found.rend(),
                                         [&](const Pair& a, const Pair& b) { return doubtOn(a) < doubtOn(b); })
                            .base() -
                        1);
        StatePairs pairs;
        for (const Pair& pair : found)
            pairs[pair.output->name] = pair.input->name;
        return pairs;
    }

    /// The outputs that fit several inputs, or share their input with another.
    std::vector<std::string> unclearOutputs() const
    {
        std::vector<std::string> names;
        for (const Pair& pair : m_candidates)
            if (names.empty() || names.back() != pair.output->name)
                names.push_back(pair.output->name);
        return names;
    }

private:
    struct Pair {
        const Port* output;
        const Port* input;
    };

    int doubtOn(const Pair& pair) const { return handsOver(pair) ? 0 : pair.input == m_graph.inputs.data() ? 2 : 1; }

    /// Whether the output is the input's elements, moved on, or the last value of a recurrent state that it starts.
    bool handsOver(const Pair& pair) const
    {
        const std::vector<bool> moved = reachedBack(m_graph, {pair.output->node}, onlyMoves);
        std::vector<NodeId> starts;
        for (const Node& node : m_graph.nodes)
            if (node.is<op::LoopState>() && node.inputs.size() == 2 && moved[node.inputs[1]])
                starts.push_back(node.inputs[0]);
        return moved[pair.input->node] || reachedBack(m_graph, starts, onlyMoves)[pair.input->node];
    }

    /// Takes each pair that is the only one of its output, and of its input, to pass the test.
    void takeClear(const std::function<bool(const Pair&)>& holds)
    {
        std::vector<Pair> passing;
        std::ranges::copy_if(m_candidates, std::back_inserter(passing), holds);
        for (const Pair& pair : passing) {
            const auto meets = [&](const Pair& other) {
                return other.output == pair.output || other.input == pair.input;
            };
            if (std::ranges::count_if(passing, meets) > 1)
                continue;
            m_found.push_back(pair);
            std::erase_if(m_candidates, meets);
        }
    }

    const Graph& m_graph;
    std::vector<Pair> m_candidates;
    std::vector<Pair> m_found;
};

Port takePort(std::vector<Port>& ports, const std::string& name, const char* kind)
{
    const auto found = std::ranges::find(ports, name, &Port::name);
    if (found == ports.end()) {
        std::vector<std::string> names(ports.size());
        std::ranges::transform(ports, names.begin(), &Port::name);
        refuse("a state is OUTPUT=INPUT, and '{}' is not among the {}s that are left: '{}'", name, kind,
               fmt::join(names, "', '"));
    }
    Port port = *found;
    ports.erase(found);
    return port;
}

void tie(Graph& graph, const std::string& outputName, const std::string& inputName)
{
    const Port output = takePort(graph.outputs, outputName, "output");
    const Port input = takePort(graph.inputs, inputName, "input");
    const Shape shape = graph[input.node].shape;
    if (withoutOnes(shape) != withoutOnes(graph[output.node].shape))
        refuse("the output '{}' is {}, so it cannot be the next value of the input '{}', which is {}", outputName,
               describe(graph[output.node].shape), inputName, describe(shape));
    if (graph[input.node].isIndex || graph[output.node].isIndex)
        refuse("'{}' holds indices, which cannot be state", inputName);
    graph.nodes.push_back({.operation = op::Reshape{shape},
                           .inputs = {output.node},
                           .shape = shape,
                           .sources = {outputName},
                           .part = "next"});
    graph[input.node].operation = op::CallState{shape};
    graph[input.node].inputs = {graph.size() - 1};
}

void dropPortsBehindCut(Graph& graph, const std::vector<std::string>& cut)
{
    std::erase_if(graph.outputs, [&](const Port& port) { return std::ranges::count(cut, port.name) == 0; });
    std::vector<NodeId> outputs(graph.outputs.size());
    std::ranges::transform(graph.outputs, outputs.begin(), &Port::node);
    const std::vector<bool> needed = reachedBack(graph, outputs, anyNode);
    std::erase_if(graph.inputs, [&](const Port& port) { return !needed[port.node]; });
}

void suggest(Model& model)
{
    std::string flags;
    std::vector<std::string> texts;
    for (const auto& [output, input] : model.likelyStates) {
        flags += " --state " + shellWord(fmt::format("{}={}", output, input));
        texts.push_back(fmt::format("'{}' looks like the next value of '{}'", output, input));
    }
    model.problems.push_back(
        {Problem::Severity::Notice,
         {},
         fmt::format("{}; to keep that state between calls, {}", fmt::join(texts, ", and "),
                     advice("give" + flags + ", or --state auto", "choose File > Carry state between calls"))});
}

} // namespace

void settlePorts(Graph& graph, Model& model, const ImportOptions& options)
{
    for (const auto& [output, input] : options.states)
        tie(graph, output, input);
    const StateFinder finder(graph);
    const StatePairs likely = finder.pairs();
    if (options.findsState) {
        if (const std::vector<std::string> unclear = finder.unclearOutputs(); !unclear.empty())
            refuse("it is not clear which inputs the outputs '{}' feed; {}", fmt::join(unclear, "', '"),
                   advice("name each pair with --state OUTPUT=INPUT", "tie each input to its output in the graph"));
        for (const auto& [output, input] : likely)
            tie(graph, output, input);
        if (!graph.isStateful())
            model.problems.push_back({Problem::Severity::Notice, {}, "nothing in this model looks like state"});
    } else if (model.likelyStates = likely; !likely.empty()) {
        suggest(model);
    }
    if (!options.outputs.empty())
        dropPortsBehindCut(graph, options.outputs);
}

} // namespace binpoint
