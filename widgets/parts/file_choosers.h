#pragma once

#include "model/base/files.h"

#include <QString>

#include <functional>

class QWidget;

/// Each opens a file dialog, returns at once, and calls back if the user chooses.
namespace binpoint::ui {

using PathsChosen = std::function<void(const std::vector<Path>&)>;
using PathChosen = std::function<void(const Path&)>;

void chooseFiles(QWidget* parent, const QString& title, const Path& folder, const QString& filters, PathsChosen chosen);
void chooseFile(QWidget* parent, const QString& title, const Path& folder, const QString& filters, PathChosen chosen);
void chooseFolder(QWidget* parent, const QString& title, const Path& folder, PathChosen chosen);
/// A name typed without an ending gets the chosen filter's.
void chooseSavePath(QWidget* parent, const QString& title, const Path& suggestion, const QString& filters,
                    PathChosen chosen);

} // namespace binpoint::ui
