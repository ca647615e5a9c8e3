#pragma once

#include "model/base/progress.h"
#include "model/data/dataset.h"

namespace binpoint {

/// As loadDataset, but for an input whose network was taken alone, recordings become its features.
Dataset loadModelData(const DataSource& source, const Graph& graph, const std::vector<std::string>& classNames = {});

/// The front end alone, ready to run.
std::shared_ptr<const Graph> frontEndGraph(const std::string& description);

/// What the graph's own front end makes of the samples, in float, as its only output. Null if it has none.
std::shared_ptr<const Graph> untilFeatures(const Graph& graph);

struct FeatureCheck {
    bool agrees = false;
    std::optional<double> sqnrDb; ///< unless the shapes differ
    std::string text;             ///< for the user, with the likely cause
    std::string mended;           ///< a description that does better, if one was found
};

/// Holds the features of one clip against those that the user computed. Where they differ, it tries other values of
/// one argument after another.
FeatureCheck checkFeatures(const std::string& description, const Path& clip, const Path& theirFeatures,
                           const Progress& progress = {});

} // namespace binpoint
