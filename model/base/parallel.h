#pragma once

#include "model/base/progress.h"

namespace binpoint {

/// The number of cores, or what the environment variable BINPOINT_THREADS says.
int threadCount();

/// Calls work(worker, item) for items 0 to count - 1. Each of the workers is a thread, and takes its items in rising
/// order. The first exception stops the rest and is thrown again here.
void parallelFor(int count, int workers, const Progress& progress,
                 const std::function<void(int worker, int item)>& work);

} // namespace binpoint
