#pragma once

#include <functional>
#include <vector>

#include "gl/resources.hpp"

// A GPU cannot be interrupted within a pass, so a long one is cut into bands, for the hang-watchdog
// and so that it can be cancelled.

namespace txs::gl {

struct PassCost {
    /// The reads that each call of the area makes, roughly. With 0, the cost is found by trial.
    std::int64_t taps = 0;
    /// What a trial holds for.
    GLuint program = 0;
    std::vector<double> settings{};
    /// One program may run each of a shader's passes.
    std::size_t pass = 0;
};

/// Throws Cancelled.
void inSlices(Resources& resources, const PassCost& cost, const Rect& area,
              const std::function<void(const Rect&)>& run);

} // namespace txs::gl
