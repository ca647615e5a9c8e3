#pragma once

#include <filesystem>

namespace binpoint::test {

/// A file of this repository.
std::filesystem::path sourcePath(const std::filesystem::path& relative);

/// A file of the build tree, such as "bin/binpoint-cli".
std::filesystem::path buildPath(const std::filesystem::path& relative);

/// A file of the model corpus, which lies outside the repository: in ../shared/corpus, or where BINPOINT_CORPUS says.
std::filesystem::path corpusPath(const std::filesystem::path& relative = {});

} // namespace binpoint::test

#define SKIP_WITHOUT_CORPUS()                                                                                          \
    if (!std::filesystem::exists(binpoint::test::corpusPath()))                                                        \
    QSKIP("needs the model corpus in ../shared/corpus")
