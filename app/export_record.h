#pragma once

#include "widgets/state/revision.h"

#include <QStringList>

namespace binpoint::ui {

/// Tells the files that the window last exported for a model and format from all others, so that it replaces no others
/// unasked. A stamp is a hash of a file's place and bytes, the model's path and the format.
class ExportRecord {
public:
    explicit ExportRecord(QStringList stamps) : m_stamps(std::move(stamps)) {}

    /// Those of the export's files that exist with other bytes, and were not written for this model and format.
    std::vector<Path> strangers(const Project& project, const std::vector<OutputFile>& files) const;
    void add(const Project& project, const std::vector<OutputFile>& files);
    const QStringList& stamps() const { return m_stamps; }

private:
    QStringList m_stamps; ///< the newest first
};

} // namespace binpoint::ui
