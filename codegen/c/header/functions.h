#pragma once

#include "codegen/c/header/printer.h"

namespace binpoint::c {

/// The schedule's kernels as C functions. Layers whose kernels have the same text share one.
class Functions {
public:
    explicit Functions(const Blueprint& blueprint);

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

    void add(const Blueprint& blueprint);

    std::vector<std::string> m_support;
    std::map<std::string, int> m_byText;
    std::map<std::string, int> m_named;
    std::vector<Function> m_functions;
    std::map<std::pair<const Blueprint*, NodeId>, int> m_functionOf;
};

std::string printRun(Printer& printer, const Functions& functions);

/// The declarations and definitions that streaming adds; empty without it.
PortText printPush(Printer& printer, const Functions& functions);

} // namespace binpoint::c
