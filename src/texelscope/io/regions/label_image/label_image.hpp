#pragma once

#include <string>

#include "io/regions/draft.hpp"
#include "io/regions/format.hpp"

namespace txs::io::region_io {

const RegionFormat& labelImageFormat();
std::string rewriteLabelImage(const Revision& revision, Writing& writing);

/// A Zarr array or image, which is not edited. Throws Error.
std::unique_ptr<RegionSource> openLabelStore(const std::string& folder,
                                             const RegionOptions& options);

/// A region for each value of that frame that is not zero. `name` is for messages.
Draft readLabelImage(std::string_view bytes, const std::string& name, std::size_t frame = 0);

/// The regions that were `drawn`, as a label image holds them from which these were `read`. One
/// that has kept its pixels is as it was drawn.
std::vector<Region> asPainted(const RegionSet& drawn, std::vector<Region> read);

} // namespace txs::io::region_io
