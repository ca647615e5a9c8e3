#pragma once

#include "codegen/verify/tool.h"
#include "codegen/verify/verify.h"

namespace binpoint::c {

/// The commands that build and run a program for this computer or for an emulated core.
struct Machine {
    bool emulated = false;
    std::string name;   ///< "an emulated Cortex-M4"
    Command compile;    ///< for the model's own code; it takes `-c FILE -o OBJECT`
    Command link;       ///< it takes the harness, the model's object and `-o PROGRAM`, and adds the board's code
    Command run;        ///< it takes the program
    Command linkPartly; ///< it takes an object and the symbols to keep, for counting its bytes
    Command libraries;  ///< those whose routines count as the model's
    std::string sizeTool;
    std::vector<OutputFile> files; ///< that `link` needs in its folder

    /// Refuses if a tool is missing.
    Machine(Target exported, const VerifySettings& settings);

private:
    void useHost(Target exported, const VerifySettings& settings);
    void useCore(Target target, const VerifySettings& settings);
};

} // namespace binpoint::c
