#pragma once

#include <span>

#include "cpu/step.hpp"

// These only move bytes, so they take samples of any type.

namespace txs::cpu {

/// Each row backwards. The views have one format, and do not overlap.
void copyMirrored(ImageView from, MutableImageView to, bool upsideDown);

/// A quarter turn. The views do not overlap.
void copyTurned(ImageView from, MutableImageView to, bool clockwise);

/// Channel i of its result is channel order[i] of the input.
Step pickChannels(const ImageFormat& input, std::span<const int> order);

/// One view of one channel for each of the image's.
void copyToPlanes(ImageView from, std::span<const MutableImageView> planes);
void copyFromPlanes(std::span<const ImageView> planes, MutableImageView to);

} // namespace txs::cpu
