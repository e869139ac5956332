#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// Each gives the last bin of the lower class. The first and the last of the counts are not zero.

namespace txs::engine {

/// The lowest that maximises the variance between the classes. Ties are decided exactly.
std::size_t otsuBin(std::span<const std::uint64_t> counts);

/// The furthest below the line from the peak to the end of its longer tail, as scikit-image finds
/// it.
std::size_t triangleBin(std::span<const std::uint64_t> counts);

} // namespace txs::engine
