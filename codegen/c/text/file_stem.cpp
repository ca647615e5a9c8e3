#include "codegen/c/text/file_stem.h"

#include "codegen/c/text/fragment.h"

#include <algorithm>

namespace binpoint {

std::string fileStem(const std::string& name)
{
    const bool troublesome = name.find_first_of("/\\:*?\"'<>|") != std::string::npos ||
                             std::ranges::any_of(name, [](char c) { return c >= 0 && c < ' '; });
    return name.empty() || name.front() == '.' || troublesome ? c::Prefix(name).lower() : name;
}

} // namespace binpoint
