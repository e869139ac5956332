#pragma once

#include <string>

#include "core/metadata.hpp"

namespace txs::engine {

/// It lies along x.
struct ScaleBar {
    double pixels = 0;
    /// Such as "500 nm".
    std::string label{};
};

/// `length` is in the pixel size's unit.
ScaleBar scaleBarOf(double length, const PixelSize& pixel);

/// The longest of 1, 2 or 5 times a power of ten that is within so many pixels.
ScaleBar scaleBarWithin(double pixels, const PixelSize& pixel);

} // namespace txs::engine
