#pragma once

#include "widgets/state/revision.h"

#include <QString>

namespace binpoint::ui {

/// What the model would see of a choice of data.
struct DataPreview {
    struct Picture {
        std::shared_ptr<const Graph> graph;
        Port port;
        std::vector<float> values;
        QString caption;
        bool isFeatures = false;
    };

    std::vector<Picture> pictures;
    QStringList columns;
    QString summary;
};

/// Reads and checks both sets. Sound is shown with its features, each in a picture of its own.
DataPreview previewOf(const DataChoice& choice, const Revision& revision, int pictures);

} // namespace binpoint::ui
