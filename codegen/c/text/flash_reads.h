#pragma once

#include <set>
#include <string>

namespace binpoint::c {

/// The code with each read through one of those pointers made a call of model_read_T. That holds for the pointers that
/// it derives from them too. Each must be declared in the code or among the parameters, as `const TYPE *name`.
std::string withFlashReads(const std::string& code, const std::string& parameters, std::set<std::string> pointers);

/// For a helper, whose pointers to constants go by a few names.
std::string helperWithFlashReads(const std::string& definition);

} // namespace binpoint::c
