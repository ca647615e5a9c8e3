#pragma once

#include "codegen/verify/tool.h"
#include "codegen/verify/verify.h"

namespace binpoint::c {

/// The commands that build and run a program for this computer or for an emulated core.
struct Machine {
    bool counts = false; ///< instructions and stack
    /// Where the machine has no files: so much input can be linked into the program, which prints its output in hex.
    std::optional<int> linkedInputBytes;
    std::string libraryPackage; ///< Debian's, of a cross compiler's C library
    std::string name;           ///< "an emulated Cortex-M4"
    Command compile;            ///< for the model's own code; it takes `-c FILE -o OBJECT`
    Command link;        ///< it takes the harness, the model's object and `-o PROGRAM`, and adds the board's code
    Command run;         ///< it takes the program
    Command linkPartly;  ///< it takes an object and the symbols to keep, for counting its bytes
    Command libraries;   ///< those whose routines count as the model's
    Command buildPlugin; ///< makes cycles.so, which estimates time under QEMU; empty if none is wanted
    std::string sizeTool;
    std::vector<OutputFile> files; ///< that `link` needs in its folder

    /// Refuses if a tool is missing.
    Machine(const ExportOptions& options, const VerifySettings& settings);

private:
    void addTiming(const Board& board);
    void useHost(Target exported, const VerifySettings& settings);
    void useCortexM(const EmulatedCore& core);
    void useRiscV(const EmulatedCore& core);
    void useAvr(const EmulatedCore& core);
    void useQemu(const EmulatedCore& core, const Command& emulator, const std::string& family, int nanosecondsLog2);
    void useCore(Target target, const VerifySettings& settings);
};

} // namespace binpoint::c
