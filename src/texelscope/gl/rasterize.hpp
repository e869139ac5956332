#pragma once

#include <span>

#include "gl/device.hpp"
#include "gl/gpu_masks.hpp"

namespace txs::gl {

/// Fills the regions into mask textures with the rasterizer and the stencil buffer.
/// A region whose geometry is that of a mask in `previous`, which was made for the same frame
/// size, keeps that mask: the pointers are equal.
GpuMasks rasterize(Device& device, std::span<const Region> regions, Size frame,
                   const GpuMasks& previous = {});

} // namespace txs::gl
