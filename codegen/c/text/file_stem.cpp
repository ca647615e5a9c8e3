#include "codegen/c/text/file_stem.h"

#include "codegen/c/text/fragment.h"

#include <QStringList>

#include <algorithm>

namespace binpoint {

std::string fileStem(const std::string& name)
{
    const bool troublesome = name.find_first_of("/\\:*?\"'<>|") != std::string::npos ||
                             std::ranges::any_of(name, [](char c) { return c >= 0 && c < ' '; });
    return name.empty() || name.front() == '.' || troublesome ? c::Prefix(name).lower() : name;
}

std::string headerStem(const std::string& name)
{
    // The standard's, those that the usual C libraries include from them, and the compilers' own.
    static const QStringList taken =
        QString(
            "assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal stdalign stdarg "
            "stdatomic stdbit stdbool stdckdint stddef stdint stdio stdlib stdnoreturn string tgmath threads time "
            "uchar wchar wctype alloca endian fcntl features malloc memory newlib pthread sched strings unistd "
            "_ansi arm_acle arm_mve arm_neon emmintrin immintrin smmintrin xmmintrin")
            .split(' ');
    const std::string stem = fileStem(name);
    return taken.contains(QString::fromStdString(stem), Qt::CaseInsensitive) ? stem + "_model" : stem;
}

} // namespace binpoint
