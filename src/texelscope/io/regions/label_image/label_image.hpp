#pragma once

#include <string>

#include "io/regions/draft.hpp"
#include "io/regions/format.hpp"

namespace txs::io::region_io {

const RegionFormat& labelImageFormat();
std::string rewriteLabelImage(const Revision& revision, Writing& writing);

/// A region for each value of its first frame that is not zero. `name` is for messages.
Draft readLabelImage(std::string_view bytes, const std::string& name);

} // namespace txs::io::region_io
