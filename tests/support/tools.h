#pragma once

#include <QStandardPaths>

namespace binpoint::test {

inline bool hasTool(const char* name)
{
    return !QStandardPaths::findExecutable(name).isEmpty();
}

inline bool canRunCortexM()
{
    return hasTool("arm-none-eabi-gcc") && hasTool("qemu-system-arm");
}

inline bool canRunRiscV()
{
    return hasTool("riscv64-unknown-elf-gcc") && hasTool("qemu-system-riscv32");
}

inline bool canRunAvr()
{
    return hasTool("avr-gcc") && hasTool("simavr");
}

} // namespace binpoint::test

#define SKIP_WITHOUT_CORTEX_M()                                                                                        \
    if (!binpoint::test::canRunCortexM())                                                                              \
    QSKIP("needs arm-none-eabi-gcc and qemu-system-arm")
