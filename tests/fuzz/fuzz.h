#pragma once

#include "model/base/error.h"
#include "model/data/subsets.h"
#include "model/import/importer.h"
#include "model/passes/passes.h"
#include "model/sim/run.h"

#include <QCoreApplication>

#include <cstdint>

namespace binpoint::fuzz {

/// Each program defines this. An Error is a right answer to damaged input; anything else that is thrown is a fault.
void read(std::string_view bytes);

/// Simulates one sample of zeros, unless that would slow the search.
inline void runIfSmall(const Program& program)
{
    const Graph& graph = *program.graph;
    if (effort(graph) > 1e6)
        return;
    Dataset zeros{1};
    for (const Port& port : graph.inputs)
        zeros.inputs.emplace_back(graph[port.node].size());
    run(program, zeros);
}

/// The passes and the simulator have to survive whatever an importer accepts.
inline void deployIfAccepted(ImportedModel imported)
{
    if (!hasErrors(imported.model.problems))
        runIfSmall({std::make_shared<const Graph>(deploy(std::move(imported.graph)))});
}

} // namespace binpoint::fuzz

// NOLINTNEXTLINE(misc-definitions-in-headers): one file of each program includes this
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    try {
        binpoint::fuzz::read({reinterpret_cast<const char*>(data), size});
    } catch (const binpoint::Error&) {
    }
    return 0;
}

/// Reading HDF5 starts this program again, which Qt finds through the application.
// NOLINTNEXTLINE(misc-definitions-in-headers): as above
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv)
{
    static const QCoreApplication application(*argc, *argv);
    return 0;
}
