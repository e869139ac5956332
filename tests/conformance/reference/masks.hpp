#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/image.hpp"
#include "core/region.hpp"
#include "core/statistics.hpp"

namespace txs::reference {

/// u8, with 255 inside. Each pixel is tested against the words of the region's rule.
Image mask(const Region& region, Size frame);

/// u16, with the number of the last region that holds each pixel.
Image labels(std::span<const Region> regions, Size frame);

/// Whether this OpenCV is a release whose fillPoly is the `opencv` rule.
bool openCvFollowsTheRule();

/// cv::fillPoly on a canvas that holds the whole part, cropped. Nothing if that canvas is too
/// large, or OpenCV does not follow the rule.
std::optional<Image> maskWithOpenCv(const Part& part, Size frame);

/// Concave, self-crossing, holed, thin, degenerate, off the image and 100,000 pixels off it, with
/// whole, half and fractional coordinates.
std::vector<Part> seededPolygons(int count, Size frame);

/// Triangles that share their edges, and cover more than the frame.
std::vector<Region> triangulatedPlane(Size frame, unsigned seed);

/// Over the whole frame, or where `mask` is not zero. Floats are summed in long double.
Statistics statistics(ImageView image, const Image* mask = nullptr);

/// The sum of the absolute values of a channel, which the error of a float sum is measured by.
double magnitude(ImageView image, int channel);

} // namespace txs::reference
