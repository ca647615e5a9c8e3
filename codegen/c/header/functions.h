#pragma once

#include "codegen/c/header/printer.h"

namespace binpoint::c {

/// The schedule's kernels as C functions. Layers whose kernels have the same text share one.
class Functions {
public:
    explicit Functions(const Blueprint& blueprint);

    bool empty() const { return m_functions.empty(); }
    /// Their definitions, after what those need.
    std::string print(Printer& printer) const;
    /// The call that computes a node whose kernel is not idle, inside so many blocks.
    std::string callFor(Printer& printer, NodeId id, int depth) const;

private:
    struct Function {
        std::string name; ///< without the export's prefix
        std::vector<std::string> parameters;
        std::string body;
    };

    std::vector<std::string> m_support;
    std::vector<Function> m_functions;
    std::vector<int> m_functionOf; ///< by node
};

std::string printRun(Printer& printer, const Functions& functions);

} // namespace binpoint::c
