#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/region.hpp"

namespace txs {

/// The value of each region in a label image, no two alike. A region has its own if a table shows
/// it by a number that is no class, or if it came with one. Any other gets its place from 1 or, if
/// that is taken, a number above all the rest.
std::vector<std::uint64_t> labelNumbers(std::span<const Region> regions);

/// Moves the numbers of a frame's objects, and so their names, past those of its other regions.
void numberAfter(std::span<const Region> others, std::span<Region> objects);

} // namespace txs
