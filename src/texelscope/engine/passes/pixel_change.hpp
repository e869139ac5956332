#pragma once

#include <string>

#include "core/image.hpp"
#include "core/span_mask.hpp"

namespace txs::engine {

/// How two results of the same work differ. NaN equals NaN.
struct PixelChange {
    /// Their sizes, channels or types differ, so no pixels were compared.
    bool reshaped = false;
    SpanMask where{};
    /// In sample units. Infinite where only one of a pair is a number.
    double largest = 0;

    [[nodiscard]] bool any() const { return reshaped || !where.spans.empty(); }
    /// Such as "the same pixels" or "120 pixels differ, by up to 3".
    [[nodiscard]] std::string describe() const;
};

enum class Tolerance : std::uint8_t {
    None,
    /// What two compilers may make of one source: a level, or of a float 1e-4 of itself or of 1.
    Rounding
};

PixelChange pixelChange(ImageView before, ImageView after, Tolerance tolerance = Tolerance::None);

/// Pixels come row by row, from the left.
void appendPixel(SpanMask& mask, int x, int y);

} // namespace txs::engine
