#pragma once

#include "model/base/error.h"

namespace binpoint {

/// Runs the work, and puts the subject (a file, an array) before the text of any refusal.
template <class Work>
auto concerning(const std::string& subject, Work work)
{
    try {
        return work();
    } catch (const Error& error) {
        refuse("{}: {}", subject, error.what());
    }
}

} // namespace binpoint
