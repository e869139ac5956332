#pragma once

#include <memory>

#include "io/regions/format.hpp"

namespace txs::io::region_io {

const RegionFormat& cocoFormat();
const RegionFormat& cocoResultsFormat();
/// The name of regions that have no class, which gets a category like any other.
inline constexpr std::string_view classOfUnclassed = "object";
std::unique_ptr<SetWriter> newCocoWriter(Writing& writing);

} // namespace txs::io::region_io
