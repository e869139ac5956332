#pragma once

#include <cstddef>
#include <vector>

#include "core/image.hpp"
#include "core/metadata.hpp"
#include "core/region.hpp"
#include "engine/picture/picture.hpp"

namespace txs::engine {

struct Profile {
    /// Of each step from the line's start, in the pixel size's unit.
    std::vector<double> distances{};
    /// For each channel, one for each step. It is NaN where there is no sample to take.
    std::vector<std::vector<double>> channels{};
    /// The steps at which some of the line's width lies off the image.
    std::size_t stepsOff = 0;
};

/// Bilinear samples a pixel apart along a line, each the mean of a row of them across its width.
/// Whole coordinates are the centres of pixels. Samples that are off the image, or that touch a
/// NaN, are left out of the mean. Throws Error past the limits on steps and samples.
Profile profileAlong(ImageView image, const Mark& line, const PixelSize& pixel = {});

/// A picture's samples as a profile takes them: calibrated, and NaN where they are missing. They
/// are its own, or else in `scratch`.
ImageView valuesOf(const Picture& picture, Image& scratch);

/// The profile of those, for a picture that has `windows`. It reads only what lies near the line.
Profile profileInWindows(const Picture& picture, const Mark& line, const PixelSize& pixel = {});

} // namespace txs::engine
