#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/span_mask.hpp"

namespace txs {

/// A mask of each of two lists, by their places, and the pixels that they share.
struct Overlap {
    std::uint32_t first = 0;
    std::uint32_t second = 0;
    std::uint64_t shared = 0;
    bool operator==(const Overlap&) const = default;
};

struct Overlaps {
    /// Those that share a pixel, in the order of `first` and then of `second`.
    std::vector<Overlap> pairs{};
    std::vector<std::uint64_t> firstAreas{};
    std::vector<std::uint64_t> secondAreas{};

    [[nodiscard]] double iou(const Overlap& pair) const {
        return static_cast<double>(pair.shared) /
               static_cast<double>(firstAreas[pair.first] + secondAreas[pair.second] - pair.shared);
    }
};

inline constexpr std::size_t mostOverlaps = 50'000'000;

/// Time follows the spans, and the pairs that touch or nearly do. Throws Error past `mostOverlaps`.
Overlaps overlaps(std::span<const SpanMask* const> first, std::span<const SpanMask* const> second);
Overlaps overlaps(std::span<const SpanMask> first, std::span<const SpanMask> second);

/// Whether a pair may be made, as where the classes agree. With none, any may.
using MayPair = std::function<bool(const Overlap&)>;

/// Pairs in which no mask appears twice, made in falling order of IoU where that is over `level`.
/// A tie goes to the earlier of `pairs`.
std::vector<Overlap> matchOneToOne(const Overlaps& all, double level, const MayPair& mayPair = {});

/// Of the overlaps of a list with itself: the masks that stay, by falling score, when each drops
/// the later ones whose IoU with it is over `level`. Of equal scores the earlier is first.
std::vector<std::size_t> suppress(const Overlaps& all, std::span<const double> scores, double level,
                                  const MayPair& mayPair = {});

} // namespace txs
