#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/region.hpp"

/// What Clipper does for the editor. Each set of rings is filled even-odd.
namespace txs::document {

enum class SetOperation : std::uint8_t { Union, Intersection, Difference };

/// Each piece is a part: its outer ring, then its holes. A vertex that stays is exactly where it
/// was, and a ring keeps its first vertex and its direction as far as it can. New vertices have six
/// decimals. What has no area is dropped.
std::vector<Part> combined(SetOperation operation, std::span<const Ring> first,
                           std::span<const Ring> second);

/// Likewise the pieces on the sides of an open path, which share their edges along it.
std::vector<Part> piecesAlong(std::span<const Ring> rings, const Ring& path);

/// The points within `radius` of an open path, to `tolerance`, a power of ten.
std::vector<Ring> swept(const Ring& path, double radius, double tolerance);

/// With every edge moved outwards.
std::vector<Ring> grown(std::span<const Ring> rings, double margin);

/// Of parts that do not overlap.
std::vector<Ring> ringsOf(std::span<const Part> parts);

} // namespace txs::document
