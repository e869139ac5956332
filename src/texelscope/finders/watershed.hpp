#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/thread_pool.hpp"
#include "finders/relief.hpp"

namespace txs::finders {

struct Basin {
    SpanMask pixels{};
    /// Its highest pixel, and that one's height.
    Span summit{};
    float peak = 0;
};

/// Parts sets of pixels by their relief. Time and memory follow a set's area, and not its box. It
/// keeps its memory from one to the next, so each thread has its own.
class Watershed {
public:
    /// Whether two hills are apart, given the lower one's peak and the highest pass between them.
    using Apart = std::function<bool(float peak, float pass)>;

    /// `heights` has one for each pixel, in the order of the spans, and no NaN. Each pixel goes
    /// with its highest neighbour, and a hill that is not apart goes over its highest pass.
    std::vector<Basin> basins(const SpanMask& pixels, std::span<const float> heights,
                              const Apart& apart);
    /// Likewise for the heights of `distances`.
    std::vector<Basin> ofDistance(const SpanMask& pixels, Size frame, const Apart& apart);
    /// From each pixel to the nearest of the frame that is not among them, exactly. What lies past
    /// the frame is unknown, and does not count. They are valid until the next call.
    std::span<const float> distances(const SpanMask& pixels, Size frame);

private:
    std::vector<Basin> flood(const Apart& apart);
    /// Lists the tops of the hills. If there are several, it links each pixel to its own.
    void numberHills();
    /// For each hill, the highest that it is not apart from.
    std::vector<std::uint32_t> joinHills(const Apart& apart);

    Relief relief_;
    std::vector<std::uint32_t> tops_;
    /// At the place of each top, its number among them.
    std::vector<std::uint32_t> hills_;
};

std::vector<SpanMask> pixelsOf(std::vector<Basin> basins);

/// As ThreadPool::forEach, with a Watershed that is the thread's own.
void forEachWithWatershed(std::size_t count, ThreadPool& pool,
                          const std::function<void(std::size_t, Watershed&)>& task);

} // namespace txs::finders
