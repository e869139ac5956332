#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/tally.hpp"
#include "finders/plane.hpp"

namespace txs::finders {

/// One pass over the finite samples of a plane of floats, which counts some by their sort keys.
/// Its totals are whole numbers, so they merge exactly, and finer bins can settle any rank.
struct KeyBins {
    static constexpr std::size_t size = 1 << 16;
    /// That of bins which cover every key.
    static constexpr unsigned widest = 16;

    struct Bin {
        std::uint64_t count = 0;
        /// The sum of each key less the bin's first.
        std::uint64_t excess = 0;
    };

    /// A multiple of `size`.
    std::uint32_t first = 0;
    /// Each bin has 2^shift keys.
    unsigned shift = widest;
    std::vector<Bin> bins{};
    /// Of all the samples, with their signs.
    float least = std::numeric_limits<float>::infinity();
    float greatest = -least;

    /// With `magnitudes`, it counts their absolute values.
    static KeyBins of(const Plane& plane, std::uint32_t first, unsigned shift,
                      bool magnitudes = false);

    [[nodiscard]] std::uint32_t keyOf(std::size_t bin) const {
        return first + static_cast<std::uint32_t>(bin << shift);
    }
    /// `size` or more if it has none for that key.
    [[nodiscard]] std::size_t binOf(std::uint32_t key) const {
        return key < first ? size : (key - first) >> shift;
    }
    /// The sum of a bin's samples, each less `origin`.
    [[nodiscard]] double sumOf(std::size_t bin, double origin) const;
};

/// The greatest float from `low` to `high` that passes a test, which `low` and all up to some
/// value pass.
template <typename Test> float lastFloatThat(float low, float high, const Test& passes) {
    std::uint32_t last = sortKey(low);
    for (std::uint32_t most = sortKey(high); last < most;) {
        const std::uint32_t middle = most - (most - last) / 2;
        passes(fromSortKey(middle)) ? last = middle : most = middle - 1;
    }
    return fromSortKey(last);
}

} // namespace txs::finders
