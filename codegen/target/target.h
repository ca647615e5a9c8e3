#pragma once

#include "model/base/names.h"

/// All that is known about a target: one row each.
namespace binpoint {

enum class Target { Portable, CortexM0, CortexM4, CortexM55, Simd, Rv32, Avr };

/// What a target's kernels are written for. Several targets may share one.
enum class InstructionSet { Any, Thumb, Dsp, Helium, Vectors, RiscV, Avr };

/// Bytes of machine code for each part of a kernel's CodeSize, fitted from above to what gcc -O2 makes of the test
/// models and of random graphs.
struct CodeCosts {
    int runtime = 0; ///< the compiler's own routines: division, 64-bit numbers
    double perStatement = 0;
    double perLaneStatement = 0;
    double perAssemblyByte = 0;
};

/// Cores of one family share a compiler and an emulator.
enum class CoreFamily { CortexM, RiscV, Avr };

/// How `verify` builds for a core, and the emulator's board that runs it.
struct EmulatedCore {
    std::string_view flags;
    std::string_view board;
    std::string_view counterAddress;
    int tickNs = 0;
    std::string_view memoryOrigin;
    int megabytes = 0;
    CoreFamily family = CoreFamily::CortexM;
};

struct TargetFacts {
    Target target = Target::Portable;
    std::string_view name; ///< on the command line and in projects
    std::string_view title;
    InstructionSet instructions = InstructionSet::Any;
    bool emulatesFloat = false;
    CodeCosts code;
    std::optional<EmulatedCore> core; ///< without one, it runs on this computer
    std::string_view nativeFlags;     ///< for a build that runs on the computer that compiles it

    constexpr bool isOf(CoreFamily family) const { return core && core->family == family; }
};

inline constexpr std::array targetTable{
    TargetFacts{.target = Target::Portable, .name = "portable", .title = "Portable C", .code = {1000, 48, 0, 0}},
    TargetFacts{.target = Target::CortexM0,
                .name = "cortex-m0",
                .title = "Cortex-M0+",
                .instructions = InstructionSet::Thumb,
                .emulatesFloat = true,
                .code = {2200, 40, 60, 1.35},
                .core = {{"-mcpu=cortex-m0plus -mfloat-abi=soft", "mps2-an385", "0x40028018", 40, "0x21000000", 16}}},
    TargetFacts{.target = Target::CortexM4,
                .name = "cortex-m4",
                .title = "Cortex-M4",
                .instructions = InstructionSet::Dsp,
                .code = {400, 26, 42, 1.1},
                .core = {{"-mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard", "mps2-an386", "0x40028018", 40,
                          "0x21000000", 16}}},
    TargetFacts{.target = Target::CortexM55,
                .name = "cortex-m55",
                .title = "Cortex-M55",
                .instructions = InstructionSet::Helium,
                .code = {900, 22, 22, 1},
                .core = {{"-mcpu=cortex-m55 -mfloat-abi=hard", "mps3-an547", "0x49302018", 50, "0x60000000", 512}}},
    TargetFacts{.target = Target::Simd,
                .name = "simd",
                .title = "Desktop SIMD",
                .instructions = InstructionSet::Vectors,
                .code = {5000, 64, 90, 0},
                .nativeFlags = "-O3 -march=native"},
    TargetFacts{.target = Target::Rv32,
                .name = "rv32",
                .title = "RISC-V RV32",
                .instructions = InstructionSet::RiscV,
                .emulatesFloat = true,
                .code = {4500, 40, 70, 1.1},
                .core = {{.flags = "-march=rv32imc -mabi=ilp32",
                          .board = "virt",
                          .memoryOrigin = "0x80000000",
                          .megabytes = 128,
                          .family = CoreFamily::RiscV}}},
    TargetFacts{.target = Target::Avr,
                .name = "avr",
                .title = "AVR",
                .instructions = InstructionSet::Avr,
                .emulatesFloat = true,
                .code = {2500, 110, 0, 0},
                .core = {{.flags = "-mmcu=atmega1284p", .board = "atmega1284p", .family = CoreFamily::Avr}}},
};

constexpr const TargetFacts& factsOf(Target target)
{
    return targetTable.at(static_cast<std::size_t>(target));
}

inline constexpr auto targetNames = [] {
    EnumNames<Target, targetTable.size()> names;
    for (std::size_t row = 0; row < targetTable.size(); ++row)
        names.names[row] = targetTable[row].target == static_cast<Target>(row) ? targetTable[row].name
                                                                               : throw "the rows are out of order";
    return names;
}();

} // namespace binpoint
