#pragma once

#include "model/base/error.h"
#include "model/base/progress.h"

class QJsonObject;

/// Results go to standard output; messages and progress go to standard error.
namespace binpoint::cli {

/// Control characters, which a model's names may hold, are shown as '?'.
void print(const std::string& line = {});
void print(const QJsonObject& json);

/// The first `textColumns` are aligned left, the others right. The first row is the heading.
void printTable(const std::vector<std::vector<std::string>>& rows, std::size_t textColumns);

/// Refuses if the results could not be written.
void flushResults();

/// "error: text"
void tell(const std::string& kind, const std::string& text);
void tell(const Problems& problems);

/// A line that rewrites itself, if standard error is a terminal.
Progress terminalProgress();

} // namespace binpoint::cli
