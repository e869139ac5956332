#pragma once

#include <cstdint>

#include <gtest/gtest.h>

#include "core/image.hpp"

namespace txs::test {

/// Every sample has this value.
Image filled(const ImageFormat& format, double value);

/// Seeded noise over the whole range. Floats lie in [0, 1).
Image randomImage(const ImageFormat& format, std::uint32_t seed);

/// Same format, and no sample further off than `tolerance`. NaN equals NaN.
testing::AssertionResult samePixels(ImageView actual, ImageView expected, double tolerance = 0);

} // namespace txs::test
