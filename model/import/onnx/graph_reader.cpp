#include "model/import/onnx/graph_reader.h"

#include "model/base/context.h"
#include "model/base/limits.h"
#include "model/import/array_functions.h"
#include "model/import/onnx/element_types.h"
#include "model/import/onnx/operators.h"

#include <QScopeGuard>

#include <algorithm>
#include <utility>

namespace binpoint::onnx_import {
namespace {

const FileGraph& graphIn(const FileNode& node, const std::string& attribute)
{
    if (!node.attribute(attribute).graph)
        refuse("its attribute '{}' is no graph", attribute);
    return *node.attribute(attribute).graph;
}

/// Anywhere in a function, attributes may stand for those of its caller.
FileGraph withArguments(FileGraph graph, const std::map<std::string, Attribute>& arguments)
{
    for (FileNode& node : graph.nodes) {
        std::erase_if(node.attributes, [&](auto& entry) {
            return !entry.second.reference.empty() && !arguments.contains(entry.second.reference);
        });
        for (auto& [name, attribute] : node.attributes) {
            if (!attribute.reference.empty())
                attribute = arguments.at(attribute.reference);
            else if (attribute.graph)
                attribute.graph = std::make_shared<const FileGraph>(withArguments(*attribute.graph, arguments));
            attribute.wasRead = false;
        }
    }
    return graph;
}

/// The values of all rounds, along a new first axis.
Value stacked(Conversion& conversion, const std::vector<Value>& rounds)
{
    if (rounds.empty())
        refuse("a loop that never runs is not supported");
    std::vector<NodeId> rows;
    for (const Value& round : rounds)
        rows.push_back(conversion.node(round));
    return Value::of(stack(conversion.builder, rows, 0), rounds[0].type);
}

bool holds(Conversion& conversion, const Value& condition)
{
    if (!conversion.isConstant(condition))
        refuse("control flow that depends on the data is not supported; export the model without it");
    return conversion.builder.array(conversion.node(condition)).values[0] != 0;
}

} // namespace

Scope::Scope(const FileGraph& graph, const Scope* outer) : m_outer(outer)
{
    for (const auto& [name, tensor] : graph.initializers)
        define(name, Value::of(tensor));
}

const std::optional<Value>& Scope::operator[](const std::string& name) const
{
    if (const auto found = m_values.find(name); found != m_values.end())
        return found->second;
    if (!m_outer)
        refuse("nothing before it makes '{}', so the file is damaged or its nodes are out of order", name);
    return (*m_outer)[name];
}

std::shared_ptr<const Array> Scope::literal(const std::string& name) const
{
    const auto found = m_values.find(name);
    return found != m_values.end() && found->second ? found->second->literal : nullptr;
}

std::set<std::string> namesRead(const FileNode& node)
{
    std::set<std::string> names(node.inputs.begin(), node.inputs.end());
    for (const auto& [key, attribute] : node.attributes) {
        if (!attribute.graph)
            continue;
        const FileGraph& graph = *attribute.graph;
        std::set<std::string> inside(graph.outputs.begin(), graph.outputs.end());
        for (auto inner = graph.nodes.rbegin(); inner != graph.nodes.rend(); ++inner) {
            std::ranges::for_each(inner->outputs, [&](auto& name) { inside.erase(name); });
            inside.merge(namesRead(*inner));
        }
        std::ranges::for_each(graph.inputs, [&](auto& input) { inside.erase(input.name); });
        std::erase_if(inside, [&](auto& name) { return graph.initializers.contains(name); });
        names.merge(inside);
    }
    names.erase("");
    return names;
}

bool isNeeded(const FileNode& node)
{
    return std::ranges::count(node.outputs, "") < std::ssize(node.outputs);
}

std::vector<FileNode> withoutUnusedOutputs(const FileGraph& graph)
{
    std::vector<FileNode> nodes = graph.nodes;
    std::set<std::string> used(graph.outputs.begin(), graph.outputs.end());
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
        std::ranges::replace_if(
            node->outputs, [&](auto& name) { return !used.contains(name); }, "");
        if (isNeeded(*node))
            used.merge(namesRead(*node));
    }
    return nodes;
}

bool GraphReader::isExhausted() const
{
    return m_nodesRead > limits::nodes || m_conversion.builder.nextId() >= limits::nodes ||
           m_constantBytes > limits::modelBytes;
}

void GraphReader::read(const FileNode& node, Scope& scope, int depth)
{
    if (depth > limits::nesting)
        refuse("its graphs are nested more than {} deep, which is the limit", limits::nesting);
    if (node.op != "If" && node.op != "Loop" && !m_file.functionOf(node))
        operatorFor(node);
    if (!std::ranges::all_of(namesRead(node), [&](auto& name) { return scope[name].has_value(); })) {
        for (const std::string& name : node.outputs)
            scope.define(name, std::nullopt);
        return;
    }
    std::vector<std::optional<Value>> operands;
    for (const std::string& name : node.inputs)
        operands.push_back(name.empty() || scope[name]->isAbsent() ? std::nullopt : scope[name]);
    Call call(m_conversion, node, std::move(operands));
    std::vector<Value> results = convert(call, scope, depth);
    call.checkAllWasRead();
    for (int i = 0; i < std::ssize(node.outputs); ++i) {
        if (!call.wants(i))
            continue;
        if (i >= std::ssize(results))
            refuse("{} has no output number {}", node.op, i + 1);
        if (!results[i].type)
            results[i].type = call.has(0) ? call.type(0) : ElementType{};
        scope.define(node.outputs[i], results[i]);
    }
}

std::vector<Value> GraphReader::convert(Call& call, const Scope& scope, int depth)
{
    const FileNode& node = call.node;
    if (const FileFunction* function = m_file.functionOf(node))
        return callFunction(*function, call, depth);
    if (node.op == "Loop")
        return unrollLoop(call, scope, depth);
    if (node.op == "If") {
        const bool isTrue = holds(m_conversion, call.value(0));
        const FileGraph& branch = graphIn(node, isTrue ? "then_branch" : "else_branch");
        node.disregard(isTrue ? "else_branch" : "then_branch");
        return run(branch, Scope(branch, &scope), depth);
    }
    const NodeId firstNew = m_conversion.builder.nextId();
    std::vector<Value> results = operatorFor(node).convert(call).values;
    call.checkAllWasRead(); // before the types are looked at, which would count as reading
    applyElementTypes(call, results);
    count(results, firstNew);
    return results;
}

std::vector<Value> GraphReader::run(const FileGraph& graph, Scope scope, int depth)
{
    m_nodesRead += std::ssize(graph.nodes) + 1;
    if (m_nodesRead > limits::nodes)
        refuse("unrolled, the model has more than {} nodes, which is the limit", limits::nodes);
    for (const FileNode& node : withoutUnusedOutputs(graph))
        if (isNeeded(node))
            concerning("inside it, " + node.op, [&] { read(node, scope, depth + 1); });
    std::vector<Value> results;
    for (const std::string& name : graph.outputs) {
        if (!scope[name] || scope[name]->isAbsent())
            refuse("inside it, nothing makes '{}'", name);
        results.push_back(*scope[name]);
    }
    return results;
}

std::vector<Value> GraphReader::callFunction(const FileFunction& function, const Call& call, int depth)
{
    std::map<std::string, Attribute> arguments = function.defaults;
    for (const auto& [name, attribute] : call.node.attributes)
        arguments[name] = call.node.attribute(name);
    const FileGraph body = withArguments(function.body, arguments);
    Scope scope(body);
    for (int i = 0; i < std::ssize(body.inputs); ++i)
        scope.define(body.inputs[i].name, call.has(i) ? call.value(i) : Value{});
    const int outer = std::exchange(m_conversion.opset, function.opset > 0 ? function.opset : m_conversion.opset);
    const auto restore = qScopeGuard([&] { m_conversion.opset = outer; });
    return run(body, std::move(scope), depth);
}

/// The body takes the round's number, the condition and the carried values. It gives the condition, the carried
/// values, and values to collect.
std::vector<Value> GraphReader::unrollLoop(Call& call, const Scope& scope, int depth)
{
    const FileGraph& body = graphIn(call.node, "body");
    const int carried = call.operandCount() - 2;
    if (carried < 0 || std::ssize(body.inputs) != carried + 2 || std::ssize(body.outputs) < carried + 1)
        refuse("its body does not fit its inputs");
    std::vector<Value> state{call.has(1) ? call.value(1) : Value::of(Array{{}, {1}}, ElementType::boolean())};
    for (int i = 0; i < carried; ++i)
        state.push_back(call.value(i + 2));

    std::vector<std::vector<Value>> collected(body.outputs.size() - state.size());
    const int rounds = call.has(0) ? toInt(call.scalar(0)) : std::numeric_limits<int>::max();
    for (int round = 0; round < rounds && (!call.has(1) || holds(m_conversion, state[0])); ++round) {
        Scope inner(body, &scope);
        inner.define(body.inputs[0].name, Value::of(Array{{}, {static_cast<float>(round)}}, ElementType::int64()));
        for (std::size_t i = 0; i < state.size(); ++i)
            inner.define(body.inputs[i + 1].name, state[i]);
        const std::vector<Value> results = run(body, std::move(inner), depth);
        std::copy_n(results.begin(), state.size(), state.begin());
        for (std::size_t i = 0; i < collected.size(); ++i)
            collected[i].push_back(results[state.size() + i]);
    }
    state.erase(state.begin());
    for (const std::vector<Value>& values : collected)
        state.push_back(stacked(m_conversion, values));
    return state;
}

/// A small file can compute any amount of constants, so these count towards the limit on a model's size.
void GraphReader::count(const std::vector<Value>& results, NodeId firstNew)
{
    const Builder& builder = m_conversion.builder;
    std::int64_t elements = 0;
    for (NodeId id = firstNew; id < builder.nextId(); ++id)
        elements += builder.isConstant(id) ? builder[id].size() : 0;
    for (const Value& result : results)
        elements += result.literal.use_count() == 1 ? std::ssize(result.literal->values) : 0;
    m_constantBytes += elements * std::int64_t{sizeof(float)};
    if (m_constantBytes > limits::modelBytes)
        refuse("with it the model's constants pass the limit of {} MB", limits::modelBytes >> 20);
}

} // namespace binpoint::onnx_import
