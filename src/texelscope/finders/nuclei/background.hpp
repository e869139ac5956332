#pragma once

#include "finders/nuclei/grid.hpp"

namespace txs::finders {

/// What is left of a plane of floats when all that has edges is taken off, by a square that no
/// nucleus holds. It follows the darkest pixels, so it lies some `noise` under the ground's middle.
Grid backgroundOf(const Plane& smooth, double noise);

} // namespace txs::finders
