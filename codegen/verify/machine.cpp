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

Machine::Machine(const ExportOptions& options, const VerifySettings& settings) : files{boardFile("board.h")}
{
    const Target exported = options.target;
    const Target target = settings.machine.value_or(exported);
    if (settings.measure && options.board && options.board->timing && options.board->target == target)
        addTiming(*options.board);
    if (factsOf(target).core)
        useCore(target, settings);
    else
        useHost(exported, settings);

    std::vector<std::string> tools{compile.front(), link.front()};
    if (!run.empty())
        tools.push_back(run.front());
    if (settings.measure)
        tools.push_back(sizeTool);
    if (!buildPlugin.empty())
        tools.push_back(buildPlugin.front());
    requireTools(tools);
}

void Machine::addTiming(const Board& board)
{
    const FlashTiming& flash = board.timing.value();
    buildPlugin = {"cc", "-O2", "-shared", "-fPIC", "cycles.c", "-o", "cycles.so"};
    files.push_back(
        {"cycles.c", filled(boardFile("cycles.c").bytes, {{"core", board.target == Target::CortexM4 ? "M4" : "M0PLUS"},
                                                          {"waits", flash.waitStates},
                                                          {"row", flash.readBytes},
                                                          {"line", flash.lineBytes},
                                                          {"codeLines", flash.codeLines},
                                                          {"dataLines", flash.constantLines},
                                                          {"keepsPrefetched", flash.cachesPrefetch}})});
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

void Machine::useQemu(const EmulatedCore& core, const Command& emulator, const std::string& family, int nanosecondsLog2)
{
    counts = true;
    link = link + Command{"-O1", "-nostartfiles", "-Tcore.ld", "-Wl,--gc-sections", "semihosted.c"};
    run = emulator + wordsOf(fmt::format("-M {} -display none -monitor none -serial none -nic none -semihosting-config "
                                         "enable=on,target=native -icount shift={},align=off,sleep=off -kernel",
                                         core.board, nanosecondsLog2));
    files.push_back(boardFile("semihosted.c"));
    files.push_back({"core.c", boardFile(family + ".c").bytes});
    files.push_back(
        {"core.ld", filled(boardFile(family + ".ld").bytes, {{"origin", std::string(core.memoryOrigin)},
                                                             {"megabytes", core.megabytes},
                                                             {"timed", !buildPlugin.empty()},
                                                             {"code", buildPlugin.empty() ? "RAM" : "FLASH"}})});
}

void Machine::useCortexM(const EmulatedCore& core)
{
    linkPartly = compile = Command{"arm-none-eabi-gcc", "-mthumb"} + wordsOf(core.flags);
    link = compile + Command{fmt::format("-DCOUNTER_ADDRESS={}", core.counterAddress),
                             fmt::format("-DTICK_NS={}", core.tickNs), "--specs=nosys.specs"};
    sizeTool = "arm-none-eabi-size";
    libraryPackage = "libnewlib-arm-none-eabi";
    useQemu(core, {"qemu-system-arm"}, "cortex_m", 7);
}

void Machine::useRiscV(const EmulatedCore& core)
{
    link = compile = Command{"riscv64-unknown-elf-gcc", "--specs=picolibc.specs"} + wordsOf(core.flags);
    linkPartly = compile + Command{"-Tnone.ld"}; // or picolibc brings a whole program's script
    files.push_back({"none.ld", "/* */"});
    sizeTool = "riscv64-unknown-elf-size";
    libraryPackage = "picolibc-riscv64-unknown-elf";
    useQemu(core, {"qemu-system-riscv32", "-bios", "none"}, "risc_v", 0);
}

void Machine::useAvr(const EmulatedCore& core)
{
    linkedInputBytes = 32'000;
    linkPartly = compile = Command{"avr-gcc"} + wordsOf(core.flags);
    // Of its 16 KB of RAM, one is left for the stack.
    link = compile + Command{"-std=gnu99",
                             "-Os",
                             "-Wl,--gc-sections",
                             "-Wl,--defsym=__DATA_REGION_LENGTH__=15360",
                             "-Wl,--defsym=__TEXT_REGION_LENGTH__=131072",
                             "avr.c"};
    run = {"simavr", "-m", std::string(core.board), "-f", "16000000"};
    sizeTool = "avr-size";
    libraryPackage = "avr-libc";
    files.push_back(boardFile("avr.c"));
    files.push_back({"input", {}});
}

void Machine::useCore(Target target, const VerifySettings& settings)
{
    const EmulatedCore& core = *factsOf(target).core;
    name = fmt::format("an emulated {}", factsOf(target).title);
    switch (core.family) {
    case CoreFamily::CortexM:
        useCortexM(core);
        break;
    case CoreFamily::RiscV:
        useRiscV(core);
        break;
    case CoreFamily::Avr:
        useAvr(core);
        break;
    }
    if (!settings.compiler.empty())
        compile = settings.compiler + Command(compile.begin() + 1, compile.end());
    compile = compile + commonFlags() + settings.flags;
    libraries = {"-lm", "-lc", "-lgcc"};
}

} // namespace binpoint::c
