#pragma once

#include <memory>

#include "io/regions/format.hpp"

namespace txs::io::region_io {

const RegionFormat& cocoFormat();
std::unique_ptr<SetWriter> newCocoWriter(Writing& writing);

} // namespace txs::io::region_io
