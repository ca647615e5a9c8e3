#pragma once

#include "widgets/state/revision.h"

namespace binpoint::ui {

/// A revision with its final comparison, for what draws the samples. It owns all that its evidence refers to.
struct Results {
    Results(std::shared_ptr<const Revision> compared, std::shared_ptr<const Figures> found)
        : revision(std::move(compared)), figures(std::move(found)), parts(outputParts(*revision->project.calibration))
    {
    }

    const Comparison& comparison() const { return *figures->comparison; }
    const Assessment& assessment() const { return *figures->assessment; }
    Evidence evidence() const
    {
        return {*revision->project.calibration->graph, parts, *revision->inputs, comparison()};
    }

    std::shared_ptr<const Revision> revision;
    std::shared_ptr<const Figures> figures;
    OutputParts parts;
};

} // namespace binpoint::ui
