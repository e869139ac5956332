#pragma once

#include <string>

#include "io/regions/format.hpp"

namespace txs::io::region_io {

const RegionFormat& labelMeFormat();
std::string rewriteLabelMe(const Revision& revision, Writing& writing);

} // namespace txs::io::region_io
