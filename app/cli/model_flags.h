#pragma once

#include "app/cli/commands.h"

namespace binpoint::cli {

/// What the flags say about a model, as they were typed.
struct ModelFlags {
    std::vector<std::string> inputShapes;
    std::vector<std::string> states;
    std::vector<std::string> constants;
    std::vector<std::string> outputs;

    /// A flag that takes several values takes FILE too where that follows it. Empty if none of them did.
    Path takeFile();
    /// Throws UsageError for a value that is not well formed.
    ImportOptions parsed() const;
};

/// The saved options, with those that were given in place of them.
ImportOptions overlaid(ImportOptions saved, const ImportOptions& given);

} // namespace binpoint::cli
