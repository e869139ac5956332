#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/span_mask.hpp"
#include "core/thread_pool.hpp"

namespace txs::engine {

/// Equal bins, from the least sample to the greatest. Empty if no sample is finite.
struct LevelHistogram {
    std::vector<std::uint64_t> counts{};
    /// The level that stands for the first bin, and the step to the next.
    double first = 0;
    double step = 1;
};

/// The samples of one channel that are not missing.
struct Plane {
    ImageView image{};
    int channel = 0;
    SpanMask present{};

    /// A bin for each value where they are whole numbers under 65,536 apart. Or else 256 bins,
    /// which their centres stand for.
    [[nodiscard]] LevelHistogram histogram(ThreadPool& pool) const;
    /// Appends the pixels of some of the `present` spans that are above the level or, with `dark`,
    /// at or below it. NaN is neither.
    void threshold(std::span<const Span> within, double level, bool dark, SpanMask& into,
                   ThreadPool& pool) const;
};

} // namespace txs::engine
