#pragma once

#include "model/import/onnx/call.h"

#include <set>

namespace binpoint::onnx_import {

/// The values of one graph by name. Those behind a node that was refused are known by name only.
class Scope {
public:
    /// A branch or a loop's body sees the names of the graph around it.
    explicit Scope(const FileGraph& graph, const Scope* outer = nullptr);

    void define(const std::string& name, std::optional<Value> value) { m_values[name] = std::move(value); }
    /// Refuses a name that nothing has made.
    const std::optional<Value>& operator[](const std::string& name) const;
    /// Null unless this scope itself holds a constant of that name.
    std::shared_ptr<const Array> literal(const std::string& name) const;

private:
    std::map<std::string, std::optional<Value>> m_values;
    const Scope* m_outer;
};

/// The graph's nodes without the outputs that nothing needs. A node that is left without any can be skipped.
std::vector<FileNode> withoutUnusedOutputs(const FileGraph& graph);

/// Whether withoutUnusedOutputs left the node an output.
bool isNeeded(const FileNode& node);

/// The names that a node reads, with those that its branches or its body take from outside.
std::set<std::string> namesRead(const FileNode& node);

/// Turns nodes into the graph's operations. It follows functions, branches on constants and loops with a constant
/// number of rounds, so that they leave no trace.
class GraphReader {
public:
    GraphReader(const File& file, Conversion& conversion) : m_file(file), m_conversion(conversion) {}

    /// Defines the node's outputs in the scope. Where an operand is unknown it only checks the node's options, and the
    /// outputs are unknown too.
    void read(const FileNode& node, Scope& scope, int depth = 0);

    /// Whether a limit on the whole model was passed, so that it is no use to go on.
    bool isExhausted() const;

private:
    std::vector<Value> convert(Call& call, const Scope& scope, int depth);
    std::vector<Value> run(const FileGraph& graph, Scope scope, int depth);
    std::vector<Value> callFunction(const FileFunction& function, const Call& call, int depth);
    std::vector<Value> unrollLoop(Call& call, const Scope& scope, int depth);
    void count(const std::vector<Value>& results, NodeId firstNew);

    const File& m_file;
    Conversion& m_conversion;
    std::int64_t m_nodesRead = 0;
    std::int64_t m_constantBytes = 0;
};

} // namespace binpoint::onnx_import
