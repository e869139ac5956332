#pragma once

#include "device/device.hpp"
#include "io/image/image_file.hpp"

// A maximum of maxima is the maximum, so a run of frames can stand as one. Read a band of rows at a
// time, those frames never leave the processor's cache.

namespace txs::engine {

constexpr std::size_t framesInBandedRun = 32;

/// Whether the projection is an extreme, and the frames are large and can be read in bands.
bool suitsBands(device::ProjectionKind kind, const io::ImageFile& stack);

/// The projection of those frames of such a stack.
void projectInBands(device::ProjectionKind kind, io::ImageFile& stack, std::size_t first,
                    std::size_t count, device::Device& host, Image& into);

} // namespace txs::engine
