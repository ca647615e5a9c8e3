#pragma once

#include "model/analysis/evidence.h"

namespace binpoint {

struct InferredTask {
    Task task = Task::Signal;
    bool isGuess = false; ///< a classifier by nothing but the look of its values
};

InferredTask inferTask(const Evidence& evidence);

} // namespace binpoint
