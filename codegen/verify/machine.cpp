#include "codegen/verify/machine.h"

#include "codegen/c/text/fragment.h"

namespace binpoint::c {
namespace {

struct Core {
    std::string name;
    Command flags;
    std::string board;
    std::string counterAddress;
    int tickNs = 0;
    std::string memoryOrigin;
    int megabytes = 0;
};

Core coreOf(Target target)
{
    if (target == Target::CortexM0)
        return {"Cortex-M0+",
                {"-mcpu=cortex-m0plus", "-mfloat-abi=soft"},
                "mps2-an385",
                "0x40028018",
                40,
                "0x21000000",
                16};
    if (target == Target::CortexM4)
        return {"Cortex-M4",
                {"-mcpu=cortex-m4", "-mfpu=fpv4-sp-d16", "-mfloat-abi=hard"},
                "mps2-an386",
                "0x40028018",
                40,
                "0x21000000",
                16};
    return {"Cortex-M55", {"-mcpu=cortex-m55", "-mfloat-abi=hard"}, "mps3-an547", "0x49302018", 50, "0x60000000", 512};
}

Command commonFlags()
{
    return {"-std=c99", "-O2", "-Wall", "-Wextra", "-pedantic", "-ffunction-sections", "-fdata-sections"};
}

OutputFile boardFile(const std::string& name)
{
    return {name, resourceText("boards/" + name)};
}

} // namespace

Machine::Machine(Target exported, const VerifySettings& settings) : files{boardFile("board.h")}
{
    const Target target = settings.machine.value_or(exported);
    emulated = target != Target::Portable && target != Target::Simd;
    if (emulated)
        useCore(target, settings);
    else
        useHost(exported, settings);

    std::vector<std::string> tools{compile.front(), link.front()};
    if (!run.empty())
        tools.push_back(run.front());
    if (settings.measure)
        tools.push_back(sizeTool);
    requireTools(tools);
}

void Machine::useHost(Target exported, const VerifySettings& settings)
{
    Command compiler = settings.compiler.empty() ? wordsOfVariable("CC") : settings.compiler;
    if (compiler.empty())
        compiler = {"cc"};
    // A cross compiler cannot ask this computer what it has.
    const bool native = exported == Target::Simd && settings.launcher.empty();
    const Command usersFlags = wordsOfVariable("CFLAGS") + settings.flags;

    name = "this computer";
    compile = compiler + commonFlags() + Command{"-fno-asynchronous-unwind-tables"} +
              (native ? Command{"-O3", "-march=native"} : Command{}) + usersFlags;
    link = compiler + usersFlags + Command{"-O0", "host.c"};
    run = settings.launcher;
    linkPartly = compiler;
    sizeTool = "size";
    files.push_back(boardFile("host.c"));
}

void Machine::useCore(Target target, const VerifySettings& settings)
{
    const Core core = coreOf(target);
    const Command gcc{"arm-none-eabi-gcc"};
    const Command cpu = Command{"-mthumb"} + core.flags;

    name = "an emulated " + core.name;
    compile = (settings.compiler.empty() ? gcc : settings.compiler) + cpu + commonFlags() + settings.flags;
    link = gcc + cpu +
           Command{"-O1",
                   "-DCOUNTER_ADDRESS=" + core.counterAddress,
                   fmt::format("-DTICK_NS={}", core.tickNs),
                   "-nostartfiles",
                   "--specs=nosys.specs",
                   "-Tcortex_m.ld",
                   "-Wl,--gc-sections",
                   "cortex_m.c"};
    run = {"qemu-system-arm",
           "-M",
           core.board,
           "-display",
           "none",
           "-monitor",
           "none",
           "-serial",
           "none",
           "-nic",
           "none",
           "-semihosting-config",
           "enable=on,target=native",
           "-icount",
           "shift=7,align=off,sleep=off",
           "-kernel"};
    linkPartly = gcc + cpu;
    libraries = {"-lm", "-lc", "-lgcc"};
    sizeTool = "arm-none-eabi-size";
    files.push_back(boardFile("cortex_m.c"));
    files.push_back({"cortex_m.ld", filled(resourceText("boards/cortex_m.ld"),
                                           {{"origin", core.memoryOrigin}, {"megabytes", core.megabytes}})});
}

} // namespace binpoint::c
