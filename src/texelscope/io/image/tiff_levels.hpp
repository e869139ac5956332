#pragma once

#include <vector>

#include "io/image/tiff_layout.hpp"

namespace txs::io {

class TiffSource;

/// Sets the layout's `levels`, and gives every series the pages and the scale of the level that the
/// options ask for. Throws BadImage if one lacks it.
void chooseTiffLevel(TiffSource& source);

} // namespace txs::io
