#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/filter_plan.hpp"

namespace txs::cpu {

/// Pixels that follow each other in memory, in the input and in the output.
struct Run {
    const void* input = nullptr;
    void* output = nullptr;
    std::size_t pixels = 0;
    /// The input's.
    ImageFormat format{};
    std::span<const float> parameters{};
    /// The output is too large to stay in the cache, so writing it need not read it first.
    bool bypassCache = false;
};

/// The CPU side of a filter whose pixels do not depend on their neighbours.
decltype(FilterPlan::cpu) pointFilter(void (*kernel)(const Run&), std::vector<float> parameters);

} // namespace txs::cpu
