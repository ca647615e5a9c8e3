#pragma once

#include <string>

namespace binpoint {

/// An export's name as it is, unless a folder or an #include could not take it.
std::string fileStem(const std::string& name);

/// Likewise, and "float" becomes "float_model": a header's folder is searched before the C library's.
std::string headerStem(const std::string& name);

} // namespace binpoint
