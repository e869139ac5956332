#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/region.hpp"

namespace txs::document {

enum class SetOperation : std::uint8_t { Union, Intersection, Difference };

/// Of two sets of rings, each filled even-odd. Each piece is a part: its outer ring, then its
/// holes. A vertex that stays is exactly where it was, and a ring keeps its first vertex and its
/// direction as far as it can. New vertices have six decimals. What has no area is dropped.
std::vector<Part> combined(SetOperation operation, std::span<const Ring> first,
                           std::span<const Ring> second);

/// Takes the inside of the ring out of the region, which may leave it in pieces or with no parts.
/// A part that it misses stays as it is. False if it misses them all.
bool subtract(Region& region, const Ring& cut);

} // namespace txs::document
