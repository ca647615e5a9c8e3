#include "tests/support/paths.h"

#include <cstdlib>

namespace binpoint::test {

std::filesystem::path sourcePath(const std::filesystem::path& relative)
{
    return SOURCE_DIR / relative;
}

std::filesystem::path buildPath(const std::filesystem::path& relative)
{
    return BINARY_DIR / relative;
}

std::filesystem::path corpusPath(const std::filesystem::path& relative)
{
    const char* folder = std::getenv("BINPOINT_CORPUS");
    return (folder ? folder : sourcePath("../shared/corpus").lexically_normal()) / relative;
}

} // namespace binpoint::test
