#pragma once

#include "app/cli/commands.h"
#include "model/data/dataset.h"

namespace binpoint::cli {

/// What the flags say about a model, as they were typed.
struct ModelFlags {
    std::vector<std::string> inputShapes;
    std::vector<std::string> states;
    std::vector<std::string> constants;
    std::vector<std::string> outputs;
    Path frontEnd;
    std::optional<bool> networkAlone;
    Reading reading;

    /// A flag that takes several values takes FILE too where that follows it. Empty if none of them did.
    Path takeFile();
    /// Throws UsageError for a value that is not well formed.
    Subject subjectAt(const Path& path) const;
};

/// The saved options, with those that were given in place of them.
ImportOptions overlaid(ImportOptions saved, const Subject& subject);

} // namespace binpoint::cli
