#pragma once

#include "codegen/c/layout.h"
#include "codegen/c/memory/arena.h"

namespace binpoint::c {

/// One kernel as a C function.
struct Function {
    std::string name; ///< without the export's prefix
    std::vector<std::string> parameters;
    std::string body;
    int hiddenCodeBytes = 0;
};

/// One constant array, however many layers read it.
struct StoredArray {
    std::string role; ///< "weights"
    NodeId firstReader = 0;
    Numbers numbers;
    int alignment = 1;
    std::int64_t offset = 0; ///< in the file of external weights
};

/// What a kernel's function is called with.
struct Argument {
    enum class Kind { Tensor, Array, Scratch, Step };

    Kind kind = Kind::Tensor;
    std::int64_t value = 0; ///< the node, the entry of Blueprint::arrays, or the offset in the arena
    Type type = Type::I8;
};

struct Call {
    int function = -1; ///< none where the node costs nothing
    std::vector<Argument> arguments;
};

/// Every decision about a C export, before any of it is printed. Nodes are those of `laidOut`.
struct Blueprint {
    ExportOptions options;
    std::uint32_t planHash = 0;
    LaidOut laidOut;
    std::vector<std::string> helperFiles;
    std::vector<std::string> support;
    std::vector<Function> functions;
    std::vector<StoredArray> arrays;
    std::int64_t arrayBytes = 0;   ///< of all arrays, with the gaps that align them
    std::map<NodeId, int> arrayOf; ///< for each Constant node
    std::vector<Call> calls;       ///< by node
    std::vector<Home> homes;       ///< by node
    Arena arena;

    const Program& program() const { return laidOut.program; }
    const Graph& graph() const { return *laidOut.program.graph; }
};

Blueprint makeBlueprint(const Program& program, const ExportOptions& options);

} // namespace binpoint::c
