#include "codegen/verify/machine.h"

#include "codegen/c/text/fragment.h"
#include <QStringList>

namespace binpoint::c {
namespace {

Command wordsOf(std::string_view flags)
{
    Command words;
    for (const QString& word : QString::fromUtf8(flags).split(' ', Qt::SkipEmptyParts))
        words.push_back(word.toStdString());
    return words;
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
    emulated = factsOf(target).core.has_value();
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
    const Command native = settings.launcher.empty() ? wordsOf(factsOf(exported).nativeFlags) : Command{};
    const Command usersFlags = wordsOfVariable("CFLAGS") + settings.flags;

    name = "this computer";
    compile = compiler + commonFlags() + Command{"-fno-asynchronous-unwind-tables"} + native + usersFlags;
    link = compiler + usersFlags + Command{"-O0", "host.c"};
    run = settings.launcher;
    linkPartly = compiler;
    sizeTool = "size";
    files.push_back(boardFile("host.c"));
}

void Machine::useCore(Target target, const VerifySettings& settings)
{
    const EmulatedCore& core = *factsOf(target).core;
    const Command gcc{"arm-none-eabi-gcc"};
    const Command cpu = Command{"-mthumb"} + wordsOf(core.flags);

    name = fmt::format("an emulated {}", factsOf(target).title);
    compile = (settings.compiler.empty() ? gcc : settings.compiler) + cpu + commonFlags() + settings.flags;
    link = gcc + cpu +
           Command{"-O1",
                   fmt::format("-DCOUNTER_ADDRESS={}", core.counterAddress),
                   fmt::format("-DTICK_NS={}", core.tickNs),
                   "-nostartfiles",
                   "--specs=nosys.specs",
                   "-Tcortex_m.ld",
                   "-Wl,--gc-sections",
                   "cortex_m.c"};
    run = {"qemu-system-arm",
           "-M",
           std::string(core.board),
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
    files.push_back(
        {"cortex_m.ld", filled(resourceText("boards/cortex_m.ld"),
                               {{"origin", std::string(core.memoryOrigin)}, {"megabytes", core.megabytes}})});
}

} // namespace binpoint::c
