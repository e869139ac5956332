#pragma once

#include "core/transform.hpp"
#include "cpu/step.hpp"

namespace txs::cpu {

/// A place in the input is rounded to this share of a pixel. So a matrix that is exact but for the
/// last bits of a cosine takes whole pixels, and ties fall alike on every device.
inline constexpr int warpPlaceBits = 20;

/// The first pixel that the output's pixel (x, y) reads is at the floor of this matrix's result
/// for (x, y), and what is left over is the share of the next.
Transform warpPlaces(const Transform& outputToInput, bool linear);

/// `outside` is one pixel. Unless it is `linear`, the samples may be of any type.
AreaKernel warpKernel(const Transform& places, bool linear, std::shared_ptr<const Image> outside);

} // namespace txs::cpu
