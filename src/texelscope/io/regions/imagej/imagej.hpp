#pragma once

#include <string>

#include "io/regions/format.hpp"

namespace txs::io::region_io {

const RegionFormat& imageJFormat();
std::string rewriteImageJ(const Revision& revision, Writing& writing);

/// Starts the line of a ROI's properties that holds its identity, as JSON.
inline constexpr std::string_view identityProperty = "texelscope: ";

} // namespace txs::io::region_io
