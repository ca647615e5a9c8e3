#pragma once

#include "app/cli/commands.h"
#include "model/verdict/verdict.h"

class QJsonObject;

/// How the commands show a plan's measures and its verdict.
namespace binpoint::cli {

/// The task, its measure, and each output's and each part's closeness to float.
void showOutcome(const Outcome& outcome);
void addOutcome(QJsonObject& json, const Outcome& outcome, const Verdict& verdict);

void showVerdict(const Verdict& verdict);
/// Whether --strict is content. If not, it says so.
bool satisfies(const Verdict& verdict, bool strict);

} // namespace binpoint::cli
