#pragma once

#include "widgets/state/revision.h"

/// The slow ways from one revision to the next. They run in the background, and refuse without changing anything.
namespace binpoint::ui {

struct Opened {
    Revision revision;
    bool modelChanged = false; ///< the model file is no longer the one that the project was calibrated for
    bool worthSaving = false;
};

/// A model or a project, with its data.
Opened openRevision(const Path& path, const Progress& progress);

/// Reads the data, and gives the project its preprocessing.
Revision withData(Revision revision, const DataChoice& data, const Progress& progress);

Revision withChoices(Revision revision, const Choices& choices, const Progress& progress);
Revision withPlan(const Revision& before, const NamedPlan& plan, const Progress& progress);

/// Reads the model again and calibrates it on the same data. The overrides carry over by name.
Revision reloaded(Revision revision, const ImportOptions& importOptions, const Progress& progress);

} // namespace binpoint::ui
