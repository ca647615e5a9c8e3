#include "model/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <future>
#include <vector>

namespace binpoint {

int threadCount()
{
    const char* wanted = std::getenv("BINPOINT_THREADS");
    return std::clamp(wanted ? std::atoi(wanted) : static_cast<int>(std::thread::hardware_concurrency()), 1, 64);
}

void parallelFor(int count, int workers, const Progress& progress, const std::function<void(int, int)>& work)
{
    std::atomic<int> next = 0;
    const auto drain = [&](int worker) {
        try {
            for (int item = next++; item < count; item = next++) {
                if (worker == 0)
                    progress.report(static_cast<double>(item) / count);
                work(worker, item);
            }
        } catch (...) {
            next = count;
            throw;
        }
    };
    std::vector<std::future<void>> others;
    for (int worker = 1; worker < std::min(workers, count); ++worker)
        others.push_back(std::async(std::launch::async, drain, worker));
    drain(0);
    for (std::future<void>& other : others)
        other.get();
}

} // namespace binpoint
