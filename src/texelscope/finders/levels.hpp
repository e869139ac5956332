#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "finders/plane.hpp"

// The rules for a level that more than one finder uses.

namespace txs::finders {

/// The last bin of the lower class: the lowest that maximises the variance between the classes.
/// Ties are decided exactly.
std::size_t otsuBin(std::span<const std::uint64_t> counts);

/// Li's level of least cross-entropy, in bins from the first, which is not empty. It is refined
/// until it moves by no more than `tolerance`.
double liBin(std::span<const std::uint64_t> counts, double tolerance);

} // namespace txs::finders
