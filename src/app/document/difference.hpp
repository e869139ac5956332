#pragma once

#include <cstdint>

#include "core/image.hpp"

namespace txs::document {

struct DifferenceFigures {
    double largest = 0;
    /// In dB against full scale. Infinite for equal images.
    double psnr = 0;
    std::uint64_t differingSamples = 0;
};

struct Difference {
    /// |a - b| in each colour channel, in the images' sample type.
    Image image;
    DifferenceFigures figures;
};

/// The images have one size and sample type. Grey is compared with each colour channel, alpha is
/// left out, and NaN differs from a number by full scale.
Difference difference(ImageView a, ImageView b);

} // namespace txs::document
